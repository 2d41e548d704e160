//! Shows observers a `cgscc(...)` once it has run: for each step, a module with every function as that step left it.
//!
//! In such a module a caller may hold code that later steps made of its callees. So when an observer objects, the
//! culprit is sought anew among the versions in the order in which they were really made.

use std::ops::Range;

use mini_ir::{Function, FunctionHeader, GlobalId, GlobalKind, Module};

use crate::manager::Manager;
use crate::report::Outcome;

/// A function as one step left it.
pub(crate) struct Version {
    pub(crate) step: usize,
    /// The function's place in the module.
    pub(crate) index: usize,
    pub(crate) function: Function,
    pub(crate) header: FunctionHeader,
}

/// Puts the versions into the module in turn. Returns the functions that they are of, in order.
fn apply<'a>(module: &mut Module, versions: impl Iterator<Item = &'a Version>) -> Vec<GlobalId> {
    let mut edited = Vec::new();
    for Version { index, function, header, .. } in versions {
        module.context.globals[function.id].kind = GlobalKind::Function(header.clone());
        module.functions[*index] = function.clone();
        edited.push(function.id);
    }
    edited.sort_unstable();
    edited.dedup();
    edited
}

impl Manager<'_> {
    /// `versions` lead from `start` to `result`, callees first.
    pub(crate) fn replay(
        &mut self,
        steps: Range<usize>,
        start: &Module,
        versions: &[Version],
        result: &Module,
    ) -> Outcome {
        let passes: Vec<usize> = steps.filter(|&step| self.shared.steps[step].pass().is_some()).collect();
        let mut replica = start.clone();
        for &step in &passes {
            let dump = self.dump_before(step, &replica);
            let mut edited = apply(&mut replica, versions.iter().filter(|version| version.step == step));
            let module = if Some(&step) == passes.last() { result } else { &replica };
            edited.retain(|&id| module.body_of(id).is_some());
            self.dump_after(step, module, dump);
            for observer in 0..self.observers.len() {
                self.show_to(observer, step, module, &edited).or_else(|failure| {
                    self.find_culprit(observer, start, versions)?;
                    Err(failure)
                })?;
            }
        }
        Ok(())
    }

    /// Bisects for the first version that the observer objects to, and fails with that objection.
    fn find_culprit(&mut self, observer: usize, start: &Module, versions: &[Version]) -> Outcome {
        let (mut suspects, mut outcome) = (0..versions.len(), Ok(()));
        while !suspects.is_empty() {
            let (middle, mut module) = (suspects.start.midpoint(suspects.end), start.clone());
            apply(&mut module, versions[..suspects.start].iter());
            let edited = apply(&mut module, versions[suspects.start..=middle].iter());
            match self.show_to(observer, versions[middle].step, &module, &edited) {
                Ok(()) => suspects.start = middle + 1,
                failure => (suspects.end, outcome) = (middle, failure),
            }
        }
        outcome
    }
}
