//! The command line. Options take one dash, as `opt`'s do, or two.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use mini_pm::Pass;

use super::Stop;
use super::switches::Switches;
use crate::debug_report::Query;
use crate::diagnostic::Diagnostic;

const EXAMPLES: &str = "Examples:
  mini-opt -S -passes=mem2reg,loop-rotate,licm,adce,loop-reduce input.ll -o output.ll
  clang-22 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm prog.c -o - | mini-opt -S -passes=mem2reg
  mini-opt -compare before.ll after.ll
  mini-opt run prog.ll

Exit status: 0 on success, 1 for bad input or flags, 2 when a pass fails a check.";

/// Optimises LLVM IR text, checking every pass and keeping debug info true.
#[derive(Parser)]
#[command(name = "mini-opt", version, after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Arguments {
    /// The module to read; `-` or nothing for standard input
    #[arg(value_name = "FILE")]
    pub(super) input: Option<PathBuf>,
    /// The passes to run, as a list or in LLVM's nested spelling
    #[arg(long, value_name = "PIPELINE", default_value = "", hide_default_value = true)]
    pub(super) passes: String,
    /// Where to write the result; `-` or nothing for standard output
    #[arg(short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Write text (there is no other form)
    #[arg(short = 'S')]
    text: bool,
    /// Write no module
    #[arg(long)]
    pub(super) disable_output: bool,
    #[command(flatten)]
    pub(super) switches: Switches,
    /// Run two versions of a module side by side, and check the second's behaviour and variables
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"], conflicts_with_all = ["input", "passes", "output"])]
    pub(super) compare: Vec<PathBuf>,
    /// List the passes and analyses
    #[arg(long)]
    pub(super) print_passes: bool,
    /// Print the share of variables and lines that a debugger still has after each pass, and what was lost
    #[arg(long)]
    pub(super) debug_report: bool,
    /// Print one variable's history: which pass changed or lost it, and why
    #[arg(long, value_name = "FUNCTION:NAME")]
    pub(super) explain_var: Option<Query>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) threads: Option<u16>,
}

/// `given` lacks the program's name.
pub(crate) fn parse<Tool: Parser>(given: &[OsString]) -> Result<Tool, Stop> {
    let command = Tool::command();
    Tool::try_parse_from(std::iter::once(command.get_name().into()).chain(with_two_dashes(given))).map_err(|error| {
        match error.kind() {
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => error.exit(),
            _ => Stop::Refused(explain(&command, &error, given)),
        }
    })
}

/// Respells `-name` as clap expects it. What follows `--` is left alone.
fn with_two_dashes(given: &[OsString]) -> Vec<OsString> {
    let options_end = given.iter().position(|word| word == "--").unwrap_or(given.len());
    let respell = |(index, word): (usize, &OsString)| match word.as_encoded_bytes() {
        [b'-', first, second, ..] if *first != b'-' && *second != b'=' && index < options_end => {
            let mut long = OsString::from("-");
            long.push(word);
            long
        }
        _ => word.clone(),
    };
    given.iter().enumerate().map(respell).collect()
}

/// Points at the offending word of the command line.
fn explain(command: &clap::Command, error: &clap::Error, given: &[OsString]) -> String {
    let words: Vec<String> = given.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let culprit = match error.get(ContextKind::InvalidArg) {
        Some(ContextValue::String(argument)) => argument.split([' ', '=']).next().unwrap_or_default(),
        _ => "",
    };
    let name = culprit.trim_start_matches('-');
    let place =
        words.iter().rposition(|word| word.trim_start_matches('-').split('=').next() == Some(name)).unwrap_or(0);
    let message = match error.kind() {
        ErrorKind::UnknownArgument if !culprit.starts_with('-') => "only one input file can be given".to_owned(),
        ErrorKind::UnknownArgument if Pass::named(name).is_some() => {
            format!("'{name}' is a pass; write -passes={name}")
        }
        ErrorKind::UnknownArgument => {
            format!(
                "unknown option '-{name}'{}",
                mini_pm::suggestion(name, command.get_arguments().filter_map(clap::Arg::get_long))
            )
        }
        _ => error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").replace("'--", "'-"),
    };
    let offset = words[..place.min(words.len())].iter().map(|word| word.len() + 1).sum();
    Diagnostic::error("<command line>", words.join(" ").as_bytes(), offset, &message).to_string()
}
