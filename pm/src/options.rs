//! What a run is asked to check and to tell.

use crate::check::Checks;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub checks: Checks,
    pub print_after_all: bool,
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
