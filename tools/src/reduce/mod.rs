//! `mini-opt reduce`, also known as `mini-reduce`: shrinks a module and a pipeline while they fail in the same way.
//!
//! A reduction need not keep the module's meaning, nor even its validity: each candidate is read back from text, and
//! only those that the reader accepts are shown to the [`Oracle`].

mod case;
mod code;
mod globals;
mod lit_test;
mod oracle;
mod pipeline;
mod script;
mod shrinker;
mod text;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use mini_pm::{Checks, Options};

use self::case::Case;
use self::oracle::{Oracle, SameFailure};
use self::script::Script;
use self::shrinker::Shrinker;
use crate::command_text::{self, passes_option, quoted};
use crate::driver::setup::{self, Threads};
use crate::driver::{Stop, Target, files, refuse, tell};

const EXAMPLES: &str = "Examples:
  mini-reduce big.ll -passes=mem2reg,licm,adce
  mini-reduce big.ll -passes='default<O2>' -check=variables -o wrong-value.ll
  mini-reduce big.ll -test=./crashes-llc.sh

Exit status: 0 if a reduced test was written; 1 for bad input or flags, or if the input does not fail.";

/// Shrinks a module and a pipeline while the same check fails or the same pass panics, and writes a lit test.
#[derive(Parser)]
#[command(name = "mini-reduce", version, after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Arguments {
    /// The module to shrink; `-` or nothing for standard input
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    /// The pipeline that fails; with -test, the script finds it in $PASSES
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// The checks to run, as for mini-opt [default: the usual three; if nothing fails, all]
    #[arg(long, value_name = "LIST")]
    check: Option<Checks>,
    /// A command that is given a candidate's path, and exits with 0 if the failure remains
    #[arg(long, value_name = "SCRIPT")]
    test: Option<String>,
    /// An argument for the script, before the path; may be repeated
    #[arg(long, value_name = "WORD", requires = "test", allow_hyphen_values = true)]
    test_arg: Vec<String>,
    /// After how many seconds the script is stopped, and its candidate rejected
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Where to write the test; `-` for standard output
    #[arg(short, value_name = "FILE", default_value = "reduced.ll")]
    output: PathBuf,
    /// Give each pass fresh synthetic debug info, as for mini-opt
    #[arg(long)]
    debugify_each: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    threads: Threads,
}

/// The command that reduces a failure of `pipeline` on the file `input`.
pub(crate) fn command(input: &Path, pipeline: &str, options: &Options) -> String {
    let input = input.to_string_lossy();
    format!(
        "{} reduce {}{} {} {}",
        quoted(&command_text::driver().to_string_lossy()),
        if input.starts_with('-') { "./" } else { "" },
        quoted(&input),
        passes_option(pipeline),
        command_text::checking(options)
    )
}

/// The line that follows a failure of `mini-opt`.
pub(crate) fn advice(input: Option<&Path>, pipeline: &str, options: &Options, target: &Target) -> String {
    let file = input.filter(|input| *input != Path::new("-") && input.is_file());
    let overrides = [("mtriple", &target.mtriple), ("data-layout", &target.data_layout)];
    let overrides = overrides.iter().filter_map(|(name, value)| Some(format!(" -{name}={}", quoted(value.as_ref()?))));
    let command = command(file.unwrap_or(Path::new("input.ll")), pipeline, options) + &String::from_iter(overrides);
    let saving = if file.is_some() { "" } else { "save the input as input.ll and " };
    format!("To make a small test of this, {saving}run:\n  {command}")
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Stop> {
    if arguments.passes.is_none() && arguments.test.is_none() {
        return refuse("say what fails, with -passes=PIPELINE or -test=SCRIPT");
    }
    let pipeline = arguments.passes.as_deref().unwrap_or_default();
    setup::parse_pipeline("-passes", pipeline)?;
    arguments.threads.start()?;
    let module = files::read_module_for(arguments.input.as_deref(), &arguments.target)?;
    let original = Case::new(command_text::elements(pipeline), module);
    setup::hushing_panics(|| match &arguments.test {
        Some(script) => {
            let timeout = Duration::from_secs(arguments.timeout.into());
            reduce(arguments, &Script::new(script, &arguments.test_arg, timeout, &original)?, original)
        }
        None => reduce(arguments, &SameFailure::new(&original, arguments.check, arguments.debugify_each)?, original),
    })
}

fn reduce(arguments: &Arguments, oracle: &dyn Oracle, original: Case) -> Result<(), Stop> {
    let save = |case: &Case| {
        files::write(Some(&arguments.output), |output| output.write_all(lit_test::of(case, oracle).as_bytes()))
    };
    // An interrupted run then leaves its best so far. A stream would get every version.
    let is_rewritable = arguments.output != Path::new("-")
        && !arguments.output.symlink_metadata().is_ok_and(|existing| !existing.is_file());
    tell(&format!("from {}", original.describe()));
    let mut shrinker = Shrinker::new(original, oracle);
    while shrinker.round() {
        if is_rewritable {
            save(shrinker.best())?;
        }
    }
    let (reduced, tries) = shrinker.finish();
    save(&reduced)?;
    tell(&format!("to   {}, in {tries} tries", reduced.describe()));
    if arguments.output != Path::new("-") {
        tell(&format!("wrote {}", arguments.output.display()));
    }
    Ok(())
}
