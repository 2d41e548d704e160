//! The command line. Options take one dash, as `opt`'s do, or two.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use mini_ir::DataLayout;
use mini_pm::Pass;

use super::Stop;
use super::setup::Threads;
use super::switches::Switches;
use crate::debug_report::Query;
use crate::diagnostic::Diagnostic;

const EXAMPLES: &str = "Examples:
  mini-opt -S -passes=mem2reg,loop-rotate,licm,adce,loop-reduce input.ll -o output.ll
  clang-22 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm prog.c -o - | mini-opt -S -passes=mem2reg
  mini-opt -compare before.ll after.ll
  mini-opt run prog.ll
  mini-opt explore --help
  mini-opt reduce --help

Exit status: 0 on success, 1 for bad input or flags, 2 when a pass fails a check.";

/// Optimises LLVM IR text, checking every pass and keeping debug info true.
#[derive(Parser)]
#[command(name = "mini-opt", version, after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Arguments {
    /// The module to read; `-` or nothing for standard input
    #[arg(value_name = "FILE")]
    pub(super) input: Option<PathBuf>,
    /// The passes to run, as a list or in LLVM's nested spelling
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// The standard pipeline of that level: -O2 is short for -passes='default<O2>'
    #[arg(short = 'O', value_name = "LEVEL", value_parser = standard_pipeline, conflicts_with = "passes")]
    level: Option<String>,
    /// Where to write the result; `-` or nothing for standard output
    #[arg(short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Write text (there is no other form)
    #[arg(short = 'S')]
    text: bool,
    /// Write no module
    #[arg(long)]
    pub(super) disable_output: bool,
    /// How to write what the debug info says about variables
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    pub(super) debug_format: DebugFormat,
    /// Remove all debug info before the first pass
    #[arg(long)]
    pub(super) strip_debug: bool,
    #[command(flatten)]
    pub(super) target: Target,
    #[command(flatten)]
    pub(super) switches: Switches,
    /// Run two versions of a module side by side, and check the second's behaviour and variables
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"], conflicts_with_all = ["input", "passes", "level", "output"])]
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
    /// Write a page that shows what each pass did to each function
    #[arg(long, value_name = "FILE", value_parser = crate::html::page_path)]
    pub(super) html: Option<PathBuf>,
    #[command(flatten)]
    pub(super) threads: Threads,
}

impl Arguments {
    pub(super) fn pipeline(&self) -> &str {
        self.passes.as_deref().or(self.level.as_deref()).unwrap_or_default()
    }
}

fn standard_pipeline(level: &str) -> Result<String, &'static str> {
    if matches!(level, "0" | "1" | "2") { Ok(format!("default<O{level}>")) } else { Err("the levels are 0, 1 and 2") }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum DebugFormat {
    /// As `#dbg_value(...)` and its like
    #[default]
    Records,
    /// As calls of `llvm.dbg.*`
    Intrinsics,
}

#[derive(clap::Args, Default)]
pub(crate) struct Target {
    /// The target triple, in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    pub(crate) mtriple: Option<String>,
    /// The data layout, in place of the module's
    #[arg(long, value_name = "LAYOUT", value_parser = data_layout)]
    pub(crate) data_layout: Option<String>,
}

fn data_layout(text: &str) -> Result<String, String> {
    DataLayout::parse(text).map(|_| text.to_owned()).map_err(|specifier| format!("'{specifier}' is malformed"))
}

/// `given` lacks the program's name.
pub(crate) fn parse<Tool: Parser>(given: &[OsString]) -> Result<Tool, Stop> {
    let command = Tool::command();
    Tool::try_parse_from(std::iter::once(command.get_name().into()).chain(respelt(&command, given))).map_err(|error| {
        match error.kind() {
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => error.exit(),
            _ => Stop::Refused(explain(&command, &error, given)),
        }
    })
}

/// Respells `opt`'s forms of options as clap expects them. What follows `--` is left alone.
fn respelt(command: &clap::Command, given: &[OsString]) -> Vec<OsString> {
    let (options, rest) = given.split_at(given.iter().position(|word| word == "--").unwrap_or(given.len()));
    let mut words = Vec::new();
    for word in options {
        let text = word.to_string_lossy();
        let name = option_name(&text);
        let is_named = |argument: &&clap::Arg| {
            argument.get_long() == Some(name) || argument.get_short().is_some_and(|letter| name.chars().eq([letter]))
        };
        let is_switch = command.get_arguments().find(is_named).is_some_and(|found| !found.get_action().takes_values());
        let dashes = if name.len() == 1 { "-" } else { "--" };
        match text.split_once('=').map(|(_, value)| value) {
            _ if !text.starts_with('-') || name.is_empty() => words.push(word.clone()),
            Some("true" | "1") if is_switch => words.push(format!("{dashes}{name}").into()),
            Some("false" | "0") if is_switch => words.retain(|earlier| *earlier != *format!("{dashes}{name}")),
            _ => words.push(match (text.starts_with("--"), dashes) {
                (false, "--") => [OsStr::new("-"), word].into_iter().collect(),
                (true, "-") => text[1..].into(),
                _ => word.clone(),
            }),
        }
    }
    words.extend_from_slice(rest);
    words
}

/// `passes` for `--passes=dce`, and `O` for `-O2`.
fn option_name(word: &str) -> &str {
    let name = word.trim_start_matches('-').split([' ', '=']).next().unwrap_or_default();
    if name.len() == 2 && name.starts_with('O') { "O" } else { name }
}

/// Points at the offending word of the command line.
fn explain(command: &clap::Command, error: &clap::Error, given: &[OsString]) -> String {
    let words: Vec<String> = given.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let culprit = match error.get(ContextKind::InvalidArg) {
        Some(ContextValue::String(argument)) => argument,
        _ => "",
    };
    let name = option_name(culprit);
    let place = words.iter().rposition(|word| option_name(word) == name).unwrap_or(0);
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
