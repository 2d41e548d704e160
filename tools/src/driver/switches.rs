//! The options that steer and watch the pass manager.

use mini_pm::{Checks, Options};

#[derive(clap::Args)]
pub(crate) struct Switches {
    /// What to check after each pass: any of ir, analyses, debug-invariance, behaviour and variables; or all, or none
    #[arg(long, value_name = "LIST", default_value = "ir,analyses,debug-invariance")]
    check: Checks,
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
            checks: self.check,
            print_after_all: self.print_after_all,
            debug_pass_manager: self.debug_pass_manager,
            time_passes: self.time_passes,
            statistics: self.stats,
        }
    }
}
