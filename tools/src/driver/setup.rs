//! What the tools that run passes do before they start.

use std::panic::{self, AssertUnwindSafe};

use mini_pm::Pipeline;

use super::{Stop, refuse};
use crate::diagnostic::Diagnostic;

/// `option` is where the text came from, such as `-passes`.
pub(crate) fn parse_pipeline(option: &str, text: &str) -> Result<Pipeline, Stop> {
    Pipeline::parse(text).map_err(|error| {
        Stop::Refused(Diagnostic::error(option, text.as_bytes(), error.offset, &error.message).to_string())
    })
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn start(&self) -> Result<(), Stop> {
        self.start_for(false)
    }

    /// A job that `is_brief` would be over before a second thread had started.
    pub(crate) fn start_for(&self, is_brief: bool) -> Result<(), Stop> {
        let one_for_each_core = 0;
        let usual = if is_brief { 1 } else { one_for_each_core };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(usual, usize::from));
        pool.use_current_thread().build_global().or_else(|error| refuse(format!("cannot start threads: {error}")))
    }
}

/// Keeps panics off standard error, for a tool that provokes hundreds. One that nothing catches is still printed.
pub(crate) fn hushing_panics<T>(work: impl FnOnce() -> T) -> T {
    static LATEST: parking_lot::Mutex<String> = parking_lot::Mutex::new(String::new());
    let usual = panic::take_hook();
    panic::set_hook(Box::new(|panic| *LATEST.lock() = panic.to_string()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(usual);
    outcome.unwrap_or_else(|payload| {
        super::tell(&LATEST.lock());
        panic::resume_unwind(payload)
    })
}
