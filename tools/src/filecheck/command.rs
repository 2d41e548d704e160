//! The command line of `mini-filecheck`, which `mini-lit` also runs in its own process as `FileCheck`.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, Parser, ValueEnum};

use super::{Failure, verdict};
use crate::driver::tell;

const EXAMPLES: &str = "Examples:
  mini-opt -S -passes=licm test.ll | mini-filecheck test.ll
  mini-filecheck test.ll --input-file=output.ll --check-prefixes=CHECK,O2 -DTYPE=i32 -D#WIDTH=32

Options take one dash or two.
Exit status: 0 if the input matches, 1 if it does not, 2 for a bad test, input or flag.";

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum DumpInput {
    Never,
    #[default]
    Fail,
    Always,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Options {
    /// What directives begin with [default: CHECK]
    #[arg(long = "check-prefix", visible_alias = "check-prefixes", value_name = "PREFIX,...", value_delimiter = ',')]
    pub prefixes: Vec<String>,
    /// What begins a remark, in which directives are ignored [default: COM,RUN]
    #[arg(long, value_name = "PREFIX,...", value_delimiter = ',')]
    pub comment_prefixes: Vec<String>,
    /// A pattern that may match nowhere between the other matches
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub implicit_check_not: Vec<String>,
    /// Define a string variable or, with `#` before its name, a numeric one
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub definitions: Vec<String>,
    /// A pattern must cover its whole line, except in -NOT
    #[arg(long)]
    pub match_full_lines: bool,
    /// Tell spaces, tabs and runs of them apart
    #[arg(long)]
    pub strict_whitespace: bool,
    /// Match letters in either case
    #[arg(long)]
    pub ignore_case: bool,
    /// Forget at each label the variables that do not begin with `$`
    #[arg(long)]
    pub enable_var_scope: bool,
    /// Accept an empty input
    #[arg(long)]
    pub allow_empty: bool,
    /// Accept a prefix that no directive has
    #[arg(long)]
    pub allow_unused_prefixes: bool,
    /// Skip lines that look like misspelled directives, as LLVM's FileCheck does
    #[arg(long)]
    pub allow_near_misses: bool,
    /// Let the matches of -DAG directives overlap
    #[arg(long)]
    pub allow_deprecated_dag_overlap: bool,
    /// What a failure shows of the input: the marked lines, those around them too, or all
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    pub dump_input: DumpInput,
    /// How many lines to show around each marked one [default: 3]
    #[arg(long, value_name = "N")]
    pub dump_input_context: Option<usize>,
}

impl Options {
    pub(crate) fn check_prefixes(&self) -> Vec<&str> {
        given_or(&self.prefixes, &["CHECK"])
    }

    pub(super) fn comment_prefixes(&self) -> Vec<&str> {
        given_or(&self.comment_prefixes, &["COM", "RUN"])
    }
}

fn given_or<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}

/// Checks a program's output against the CHECK lines of a test, in the language of LLVM's FileCheck.
#[derive(Parser)]
#[command(name = "mini-filecheck", version, after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Invocation {
    /// The file that holds the directives
    pub(crate) test: PathBuf,
    /// The text to check [default: standard input]
    #[arg(long, value_name = "FILE")]
    input_file: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) options: Options,
    // These change only how LLVM's FileCheck reports, so they are accepted and ignored.
    #[arg(short, long, alias = "vv", hide = true, action = ArgAction::Count)]
    verbose: u8,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true)]
    color: Option<Option<String>>,
    #[arg(long, hide = true)]
    dump_input_filter: Option<String>,
}

impl Invocation {
    pub(crate) fn from_words(words: &[OsString]) -> Result<Self, clap::Error> {
        let mut is_value = false;
        let respell = |word: &OsString| {
            let Some(text) = word.to_str().filter(|_| !std::mem::take(&mut is_value)) else {
                return Some(word.clone());
            };
            let Some(option) = text.strip_prefix("--").or(text.strip_prefix('-')) else { return Some(word.clone()) };
            is_value = option == "implicit-check-not";
            let is_short = option.len() == 1 || option.starts_with('D');
            match option.split_once('=') {
                _ if option.is_empty() => Some(word.clone()),
                _ if is_short => Some(format!("-{option}").into()),
                Some((_, "false")) if option.starts_with("allow-") => None,
                Some((switch, "true")) if option.starts_with("allow-") => Some(format!("--{switch}").into()),
                _ => Some(format!("--{option}").into()),
            }
        };
        Self::try_parse_from(std::iter::once("mini-filecheck".into()).chain(words.iter().filter_map(respell)))
    }

    /// The input's name and text. Relative paths begin at `folder`.
    pub(crate) fn input(&self, folder: &Path, standard_input: &mut dyn Read) -> Result<(String, Vec<u8>), Failure> {
        read(self.input_file.as_deref().unwrap_or(Path::new("-")), folder, standard_input)
    }

    pub(crate) fn run(&self, folder: &Path, standard_input: &mut dyn Read) -> Result<(), Failure> {
        let (test_name, test) = read(&self.test, folder, standard_input)?;
        let (input_name, input) = self.input(folder, standard_input)?;
        verdict(&test_name, &test, &input_name, input.into(), &self.options)
    }
}

fn read(path: &Path, folder: &Path, standard_input: &mut dyn Read) -> Result<(String, Vec<u8>), Failure> {
    let (name, text) = if path == Path::new("-") {
        let mut text = Vec::new();
        ("<stdin>".to_owned(), standard_input.read_to_end(&mut text).map(|_| text))
    } else {
        (path.display().to_string(), fs::read(folder.join(path)))
    };
    text.map_err(|error| Failure::refusal(&format!("cannot read {name}: {error}"))).map(|text| (name, text))
}

/// Runs `mini-filecheck` on these arguments, and returns its exit status.
pub fn main(arguments: &[OsString]) -> u8 {
    let invocation = Invocation::from_words(arguments).unwrap_or_else(|error| error.exit());
    invocation.run(Path::new(""), &mut io::stdin()).err().map_or(0, |failure| {
        tell(&failure.report);
        failure.status
    })
}
