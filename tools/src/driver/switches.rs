//! The options that steer and watch the pass manager.

use mini_pm::{Changes, Checks, Options, Pass};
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
    /// Print the code before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name)]
    print_before: Vec<&'static str>,
    /// Print the code after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name)]
    print_after: Vec<&'static str>,
    /// Print the code before each pass
    #[arg(long)]
    print_before_all: bool,
    /// Print the code after each pass
    #[arg(long)]
    print_after_all: bool,
    /// Print the code after each pass that changes it; FORM may be diff, quiet or diff-quiet
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "", value_parser = changes)]
    print_changed: Option<Changes>,
    /// Print the whole module, once for each pass, in place of each function
    #[arg(long)]
    print_module_scope: bool,
    /// Print only these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    filter_print_funcs: Vec<String>,
    /// Number each run of a pass on a function, and skip those after the Nth; -1 skips none
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-1..))]
    opt_bisect_limit: Option<i64>,
    /// Give the module made-up debug info before each pass, and say what the pass lost of it
    #[arg(long)]
    debugify_each: bool,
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
            print_before_all: self.print_before_all,
            print_after_all: self.print_after_all,
            print_before: self.print_before.clone(),
            print_after: self.print_after.clone(),
            print_changed: self.print_changed,
            print_module_scope: self.print_module_scope,
            filter_print_funcs: self.filter_print_funcs.clone(),
            bisect_limit: self.opt_bisect_limit.map(|limit| usize::try_from(limit).unwrap_or(usize::MAX)),
            debugify_each: self.debugify_each,
            debug_pass_manager: self.debug_pass_manager,
            time_passes: self.time_passes,
            statistics: self.stats,
            remarks: passes_matching(self.pass_remarks.as_ref()),
            missed_remarks: passes_matching(self.pass_remarks_missed.as_ref()),
            history: false,
        }
    }
}

fn pass_name(name: &str) -> Result<&'static str, String> {
    let hint = || mini_pm::suggestion(name, Pass::all().iter().map(|pass| pass.name));
    Pass::named(name).map(|pass| pass.name).ok_or_else(|| format!("unknown pass{}", hint()))
}

fn changes(form: &str) -> Result<Changes, &'static str> {
    match form {
        "" | "quiet" | "diff" | "diff-quiet" => {
            Ok(Changes { as_diff: form.starts_with("diff"), is_quiet: form.ends_with("quiet") })
        }
        _ => Err("write diff, quiet or diff-quiet"),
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
