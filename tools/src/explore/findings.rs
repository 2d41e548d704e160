//! Pipelines that failed, gathered by what went wrong.

use mini_pm::{Checks, Failure, Options};
use serde::Serialize;

use super::laboratory::{Laboratory, Trial};
use super::tree;
use crate::reduce;

/// Why one pipeline has no figures.
pub(super) struct Fault {
    /// The index of the input.
    subject: usize,
    check: &'static str,
    /// `None` if only running the result showed the fault.
    pass: Option<String>,
    message: String,
    /// As much of the pipeline as ran.
    stages: Vec<String>,
}

impl Fault {
    pub(super) fn of_check(subject: usize, failure: &Failure, stages: &[String]) -> Self {
        let pass = Some(failure.step.as_ref().map_or_else(String::new, |step| step.0.clone()));
        Self { subject, check: failure.check, pass, message: failure.to_string(), stages: stages.to_vec() }
    }

    pub(super) fn of_run(subject: usize, misbehaviour: &str, stages: &[String]) -> Self {
        let message = format!("the result misbehaves: {misbehaviour}");
        Self { subject, check: "behaviour", pass: None, message, stages: stages.to_vec() }
    }

    fn kind(&self) -> (usize, &str, &Option<String>) {
        (self.subject, self.check, &self.pass)
    }
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub(super) file: String,
    pub(super) check: &'static str,
    pub(super) message: String,
    /// The shortest start of a pipeline that shows it.
    pub(super) shortest: String,
    /// The command that reduces it, if `mini-opt`'s checks see it too.
    pub(super) reduce: Option<String>,
    pub(super) pipelines: Vec<String>,
}

pub(super) fn gather(laboratory: &Laboratory) -> Vec<Finding> {
    let mut kinds: Vec<(&Fault, Vec<String>)> = Vec::new();
    for Trial { candidate, outcome } in &laboratory.trials {
        let Err(fault) = outcome else { continue };
        match kinds.iter_mut().find(|(known, _)| known.kind() == fault.kind()) {
            Some((shortest, pipelines)) => {
                *shortest = std::cmp::min_by_key(*shortest, fault, |fault| fault.stages.len());
                pipelines.push(candidate.text());
            }
            None => kinds.push((fault, vec![candidate.text()])),
        }
    }
    kinds.into_iter().map(|(fault, pipelines)| confirm(laboratory, fault, pipelines)).collect()
}

/// Runs the pipeline in one piece, as the user will. That numbers its passes rightly, and can blame a wrong result on one.
fn confirm(laboratory: &Laboratory, fault: &Fault, pipelines: Vec<String>) -> Finding {
    let (subject, shortest) = (&laboratory.subjects[fault.subject], fault.stages.join(","));
    let checks = Checks { behaviour: laboratory.checks.behaviour || fault.pass.is_none(), ..laboratory.checks };
    let options = Options { checks, ..Options::default() };
    let failure = tree::run(subject.tree.input(), &shortest, &options).1.failure;
    Finding {
        file: subject.path.display().to_string(),
        check: failure.as_ref().map_or(fault.check, |failure| failure.check),
        message: failure.as_ref().map_or_else(|| fault.message.clone(), Failure::to_string),
        reduce: failure.map(|_| reduce::command(&subject.path, &shortest, &options)),
        shortest,
        pipelines,
    }
}
