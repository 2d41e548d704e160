//! What a run has to tell: messages, figures, times, and the check that failed.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::manager::Options;

/// A pass broke a rule, made a false claim, or panicked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The name of the check, or `panic`.
    pub check: &'static str,
    /// The pass's name, its index among the pipeline's steps, and their number. `None` for the final verification.
    pub step: Option<(String, usize, usize)>,
    pub function: Option<String>,
    /// One sentence, then perhaps a diff.
    pub detail: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let what =
            if self.check == "panic" { "panic in".to_owned() } else { format!("check '{}' failed after", self.check) };
        match &self.step {
            Some((pass, index, total)) => write!(formatter, "{what} {pass} (pass {} of {total})", index + 1)?,
            None => write!(formatter, "{what} the last pass (-check=ir finds the one at fault)")?,
        }
        if let Some(function) = &self.function {
            write!(formatter, " in {function}")?;
        }
        write!(formatter, ": {}", self.detail.trim_end())
    }
}

#[derive(Debug, Default)]
pub struct Report {
    /// Advice for the user.
    pub notes: Vec<String>,
    /// What passes and printing options wrote, in pipeline order.
    pub output: Vec<String>,
    /// By pass and description.
    pub statistics: BTreeMap<(String, &'static str), usize>,
    /// By pass or check, summed over all threads.
    pub times: BTreeMap<String, Duration>,
    /// If several functions fail, the first one in the earliest pass.
    pub failure: Option<Failure>,
}

/// Collects a [`Report`] from many threads.
pub(crate) struct Log<'a> {
    pub(crate) options: &'a Options,
    /// Each line with its step and function.
    lines: Mutex<Vec<(usize, usize, String)>>,
    report: Mutex<Report>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { options, lines: Mutex::default(), report: Mutex::default() }
    }

    pub(crate) fn note(&self, note: String) {
        self.report.lock().notes.push(note);
    }

    pub(crate) fn timed<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let start = self.options.time_passes.then(Instant::now);
        let result = work();
        if let Some(elapsed) = start.map(|start| start.elapsed()) {
            *self.report.lock().times.entry(name.to_owned()).or_default() += elapsed;
        }
        result
    }

    pub(crate) fn finish(self, failure: Option<Failure>) -> Report {
        let last_step = failure.as_ref().and_then(|failure| failure.step.as_ref()).map_or(usize::MAX, |step| step.1);
        let mut lines = self.lines.into_inner();
        lines.sort_by_key(|line| (line.0, line.1));
        let output = lines.into_iter().filter(|line| line.0 <= last_step).map(|line| line.2).collect();
        Report { output, failure, ..self.report.into_inner() }
    }
}

/// The [`Log`] as seen by one step on one function.
#[derive(Clone, Copy)]
pub(crate) struct StepLog<'a> {
    pub(crate) log: &'a Log<'a>,
    pub(crate) pass: &'a str,
    pub(crate) step: usize,
    pub(crate) function: usize,
}

impl StepLog<'_> {
    pub(crate) fn print(&self, line: String) {
        self.log.lines.lock().push((self.step, self.function, line));
    }

    /// Prints a line of `-debug-pass-manager`.
    pub(crate) fn trace(&self, line: impl FnOnce() -> String) {
        if self.log.options.debug_pass_manager {
            self.print(line());
        }
    }

    pub(crate) fn count(&self, what: &'static str, amount: usize) {
        if self.log.options.statistics && amount > 0 {
            *self.log.report.lock().statistics.entry((self.pass.to_owned(), what)).or_default() += amount;
        }
    }
}
