//! Where did my variable go? The observers behind `-debug-report` and `-explain-var`.
//!
//! A *point* is a source line that has code, in one scope of one inlined copy of a function. A *reading* is a variable
//! at a point in its scope. Points outlive the instructions that a pass erases, moves or copies, so a reading can be
//! followed from pass to pass, and a loss blamed on the pass that caused it.

mod availability;
mod explain;
mod histories;
mod measure;
mod points;
mod query;
mod report;
mod score;
mod source;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use self::explain::Explainer;
pub(crate) use self::histories::Histories;
pub(crate) use self::measure::Tally;
pub(crate) use self::query::Query;
pub(crate) use self::report::Reporter;
pub(crate) use self::score::Baseline;
pub(crate) use self::words::{counted, percentage};
