//! A parsed pipeline: its steps, and the stages that they fall into.

use std::fmt;
use std::ops::Range;

use crate::analysis::AnalysisInfo;
use crate::pass::{Pass, Run};

#[derive(Clone)]
pub(crate) enum Action {
    Pass(&'static Pass, Vec<(&'static str, u64)>),
    Require(&'static AnalysisInfo),
    /// One analysis, or all.
    Invalidate(Option<&'static AnalysisInfo>),
    /// An analysis, or the function.
    Print(Option<&'static AnalysisInfo>),
    /// A cached analysis, or the function.
    Verify(Option<&'static AnalysisInfo>),
    /// A request about one of LLVM's analyses that has no counterpart here.
    Nothing,
}

#[derive(Clone)]
pub(crate) struct Step {
    /// With its parameters, as written.
    pub(crate) name: String,
    pub(crate) action: Action,
    /// The same for the steps that share one walk up the call graph.
    pub(super) walk: Option<usize>,
}

impl Step {
    pub(crate) fn pass(&self) -> Option<&'static Pass> {
        if let Action::Pass(pass, _) = self.action { Some(pass) } else { None }
    }

    pub(crate) fn is_optional(&self) -> bool {
        self.pass().is_some_and(|pass| !pass.is_required)
    }

    pub(crate) fn is_on_module(&self) -> bool {
        matches!(self.pass(), Some(Pass { run: Run::Module(_), .. }))
    }

    pub(crate) fn is_on_call_graph(&self) -> bool {
        matches!(self.pass(), Some(Pass { run: Run::CallGraph(_), .. }))
    }

    fn stage(&self) -> Stage {
        match self.walk {
            Some(_) => Stage::CallGraph,
            None if self.is_on_module() => Stage::Module,
            None => Stage::Functions,
        }
    }
}

/// How some consecutive steps are run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Module,
    CallGraph,
    Functions,
}

#[derive(Clone, Default)]
pub struct Pipeline {
    pub(crate) steps: Vec<Step>,
}

impl Pipeline {
    pub(crate) fn has_passes(&self) -> bool {
        self.steps.iter().any(|step| step.pass().is_some())
    }

    /// The stages. If `after_each_pass`, no stretch of function passes goes on after a pass.
    pub(crate) fn split(&self, after_each_pass: bool) -> impl Iterator<Item = (Stage, Range<usize>)> {
        let goes_on = move |step: &Step, next: &Step| match (step.stage(), next.stage()) {
            (Stage::CallGraph, _) => step.walk == next.walk,
            (Stage::Functions, Stage::Functions) => !after_each_pass || step.pass().is_none(),
            _ => false,
        };
        self.steps.chunk_by(goes_on).scan(0, |end, steps| {
            *end += steps.len();
            Some((steps[0].stage(), *end - steps.len()..*end))
        })
    }

    pub(super) fn push(&mut self, name: String, action: Action) {
        let step = Step { name, action, walk: None };
        self.steps.push(Step { walk: step.is_on_call_graph().then_some(self.steps.len()), ..step });
    }

    pub(super) fn append(&mut self, other: &Self) {
        let start = self.steps.len();
        self.steps
            .extend(other.steps.iter().map(|step| Step { walk: step.walk.map(|walk| start + walk), ..step.clone() }));
    }
}

/// The steps, supplied ones included, as text that parses to the same.
impl fmt::Display for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let spell = |(stage, steps): (Stage, Range<usize>)| {
            let names: Vec<&str> = self.steps[steps].iter().map(|step| step.name.as_str()).collect();
            if stage == Stage::CallGraph && names.len() > 1 {
                format!("cgscc({})", names.join(","))
            } else {
                names.join(",")
            }
        };
        self.split(false).map(spell).collect::<Vec<_>>().join(",").fmt(formatter)
    }
}
