//! What a run has to tell: messages, figures, times, and the check that failed.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use mini_ir::Ident;
use parking_lot::Mutex;

use crate::options::Options;
use crate::remark::Remark;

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

pub(crate) type Outcome = Result<(), Box<Failure>>;

/// The first of the failures in the earliest step.
pub(crate) fn earliest(outcomes: Vec<Outcome>) -> Outcome {
    let failures = outcomes.into_iter().filter_map(Result::err);
    failures.min_by_key(|failure| failure.step.as_ref().map_or(usize::MAX, |step| step.1)).map_or(Ok(()), Err)
}

/// What one pass did to one function.
#[derive(Clone, Debug, Default)]
pub struct PassRun {
    /// The index among the pipeline's steps.
    pub step: usize,
    pub pass: String,
    /// Such as `@f`.
    pub function: String,
    /// Whether the pass says that it changed the code.
    pub changed: bool,
    /// The cached analyses that outlived the pass.
    pub kept: Vec<&'static str>,
    /// The cached analyses that did not.
    pub dropped: Vec<&'static str>,
    pub remarks: Vec<Remark>,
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
    /// By step, then by function; empty unless [`Options::history`] asks for it.
    pub history: Vec<PassRun>,
    /// If several functions fail, the first one in the earliest pass.
    pub failure: Option<Failure>,
}

/// Collects a [`Report`] from many threads.
pub(crate) struct Log<'a> {
    pub(crate) options: &'a Options,
    /// Each line with its step and function.
    lines: Mutex<Vec<(usize, usize, String)>>,
    /// By step and function.
    history: Mutex<BTreeMap<(usize, usize), PassRun>>,
    report: Mutex<Report>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { options, lines: Mutex::default(), history: Mutex::default(), report: Mutex::default() }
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
        let history = self.history.into_inner().into_values().filter(|run| run.step <= last_step).collect();
        Report { output, history, failure, ..self.report.into_inner() }
    }
}

/// The [`Log`] as seen by one step on one function.
#[derive(Clone, Copy)]
pub(crate) struct StepLog<'a> {
    pub(crate) log: &'a Log<'a>,
    pub(crate) pass: &'a str,
    pub(crate) step: usize,
    /// The function's place in the module.
    pub(crate) function: usize,
    /// `None` for a step on the whole module.
    pub(crate) name: Option<Ident>,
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

    pub(crate) fn is_among(&self, passes: &[&str]) -> bool {
        passes.iter().any(|&name| self.pass.split('<').next() == Some(name))
    }

    pub(crate) fn function_name(&self) -> String {
        self.name.map_or("the module".into(), |name| format!("@{name}"))
    }

    /// Adds to this step's entry in the history, if one is kept.
    pub(crate) fn chronicle(&self, add: impl FnOnce(&mut PassRun)) {
        if self.log.options.history {
            let (step, pass, function) = (self.step, self.pass.to_owned(), self.function_name());
            let new = PassRun { step, pass, function, ..PassRun::default() };
            add(self.log.history.lock().entry((step, self.function)).or_insert(new));
        }
    }

    #[inline]
    pub(crate) fn remark(&self, is_missed: bool, make: impl FnOnce() -> Remark) {
        let options = self.log.options;
        let is_shown = self.is_among(if is_missed { &options.missed_remarks } else { &options.remarks });
        if is_shown || options.history {
            let remark = make();
            if is_shown {
                self.print(remark.to_text(self.pass, self.function_name()));
            }
            self.chronicle(|run| run.remarks.push(remark));
        }
    }

    pub(crate) fn count(&self, what: &'static str, amount: usize) {
        if self.log.options.statistics && amount > 0 {
            *self.log.report.lock().statistics.entry((self.pass.to_owned(), what)).or_default() += amount;
        }
    }
}
