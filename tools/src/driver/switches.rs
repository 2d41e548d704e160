//! The options that steer and watch the pass manager.

use mini_pm::{Checks, Options, Pass};
use regex::Regex;

const ANALYSIS_VERIFIERS: [&str; 6] = [
    "verify-dom-info",
    "verify-loop-info",
    "verify-loop-lcssa",
    "verify-memoryssa",
    "verify-scev",
    "verify-scev-strict",
];

#[derive(clap::Args)]
pub(crate) struct Switches {
    /// What to check after each pass: any of ir, analyses, debug-invariance, behaviour and variables; or all, or none
    #[arg(long, value_name = "LIST", default_value = "ir,analyses,debug-invariance")]
    check: Checks,
    /// Add ir to the checks
    #[arg(long)]
    verify_each: bool,
    /// Add analyses to the checks; so do -verify-dom-info, -verify-loop-info, -verify-scev and their like
    #[arg(long, aliases = ANALYSIS_VERIFIERS)]
    verify_analysis_invalidation: bool,
    /// Accepted for opt's sake: the one alias analysis has all the rules of basic-aa, tbaa and scoped-noalias-aa
    #[arg(long, value_name = "LIST")]
    aa_pipeline: Option<String>,
    /// Say what the matching passes did, with file and line
    #[arg(long, value_name = "REGEX", value_parser = regex)]
    pass_remarks: Option<Regex>,
    /// Say what the matching passes did not do, and why
    #[arg(long, value_name = "REGEX", value_parser = regex)]
    pass_remarks_missed: Option<Regex>,
    /// Print the pipeline with every step spelled out, and stop
    #[arg(long)]
    pub(crate) print_pipeline_passes: bool,
    /// Print the code after each pass
    #[arg(long)]
    print_after_all: bool,
    /// Print each pass as it runs, and each analysis as it is computed or dropped
    #[arg(long)]
    debug_pass_manager: bool,
    /// Print the time that each pass and check took
    #[arg(long)]
    time_passes: bool,
    /// Print what each pass did
    #[arg(long)]
    stats: bool,
}

impl Switches {
    pub(crate) fn options(&self) -> Options {
        Options {
            checks: Checks {
                ir: self.check.ir || self.verify_each,
                analyses: self.check.analyses || self.verify_analysis_invalidation,
                ..self.check
            },
            print_after_all: self.print_after_all,
            debug_pass_manager: self.debug_pass_manager,
            time_passes: self.time_passes,
            statistics: self.stats,
            remarks: passes_matching(self.pass_remarks.as_ref()),
            missed_remarks: passes_matching(self.pass_remarks_missed.as_ref()),
            history: false,
        }
    }
}

/// The library's message draws the pattern over several lines, and ends with the reason.
fn regex(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| error.to_string().lines().last().unwrap_or_default().replace("error: ", ""))
}

fn passes_matching(pattern: Option<&Regex>) -> Vec<&'static str> {
    let names = Pass::all().into_iter().map(|pass| pass.name);
    names.filter(|name| pattern.is_some_and(|pattern| pattern.is_match(name))).collect()
}
