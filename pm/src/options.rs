//! What a run is asked to check and to tell.

use crate::check::Checks;

/// How [`run`](crate::run) checks and watches a pipeline. Each field but `history` is the switch of its name.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub checks: Checks,
    pub print_before_all: bool,
    pub print_after_all: bool,
    pub print_before: Vec<&'static str>,
    pub print_after: Vec<&'static str>,
    pub print_changed: Option<Changes>,
    pub print_module_scope: bool,
    /// The functions to print, without their `@`. Empty for all.
    pub filter_print_funcs: Vec<String>,
    /// How many runs of a pass on a function or the module take place. The rest are skipped.
    pub bisect_limit: Option<usize>,
    pub debugify_each: bool,
    pub debug_pass_manager: bool,
    pub time_passes: bool,
    pub statistics: bool,
    /// The passes whose remarks on what they did are printed.
    pub remarks: Vec<&'static str>,
    /// The passes whose remarks on what they declined are printed.
    pub missed_remarks: Vec<&'static str>,
    /// Whether to fill [`Report::history`](crate::Report::history).
    pub history: bool,
}

/// How `-print-changed` shows what each pass did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Changes {
    /// Marks the lines that came and went.
    pub as_diff: bool,
    /// Says nothing of the input, nor of passes that changed nothing.
    pub is_quiet: bool,
}
