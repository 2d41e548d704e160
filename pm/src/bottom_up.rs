//! Runs the steps of a `cgscc(...)` on one level of the call graph after another.
//!
//! A function sees only the bodies of lower levels, and new headers take effect only when its whole level has run the
//! pass that asked for them. So the functions of a level can run in parallel, in any order.

use std::ops::Range;

use cranelift_entity::EntitySet;
use mini_ir::parallel::map_heaviest_first;
use mini_ir::{Context, GlobalId, GlobalKind, Module};
use rayon::prelude::*;

use crate::call_graph::CallGraph;
use crate::callees::Below;
use crate::function_run::{Scene, Unit};
use crate::manager::Manager;
use crate::report::{Outcome, earliest};

impl Manager<'_> {
    pub(crate) fn run_bottom_up(&mut self, module: &mut Module, steps: Range<usize>) -> Outcome {
        let graph = self.shared.log.timed("call graph", || CallGraph::new(module));
        let start = self.shared.is_watched.then(|| module.clone());
        let mut waiting: Vec<_> = self.take_units(module).into_iter().map(Box::new).map(Some).collect();
        let mut finished: Vec<_> = waiting.iter().map(|_| None).collect();
        let mut twin_context = self.shared.twin_context(&module.context);
        let (mut inlined, mut versions) = (EntitySet::new(), Vec::new());
        for places in &graph.levels {
            let mut level: Vec<Box<Unit>> = places.iter().filter_map(|&place| waiting[place].take()).collect();
            let below = Below { graph: &graph, finished: &finished };
            self.run_level(&mut level, steps.clone(), below, &mut module.context, twin_context.as_mut())?;
            for (&place, mut unit) in places.iter().zip(level) {
                // Kept to the end, each link of a chain of calls would hold a copy of all those below it.
                for callee in graph.used_up(&module.context, &unit.function, &unit.state.inlined) {
                    finished[callee] = None;
                }
                inlined.extend(unit.state.inlined.drain(..));
                versions.append(&mut unit.state.versions);
                finished[place] = Some(unit);
            }
        }
        self.restore_units(module, finished.into_iter().flatten().map(|unit| *unit));
        self.erase_inlined(module, &inlined);
        start.map_or(Ok(()), |start| self.replay(steps, &start, &versions, module))
    }

    fn run_level(
        &self,
        level: &mut [Box<Unit>],
        steps: Range<usize>,
        below: Below,
        context: &mut Context,
        mut twin_context: Option<&mut Context>,
    ) -> Outcome {
        let (shared, mut start) = (&self.shared, steps.start);
        for stretch in shared.steps[steps].split_inclusive(|step| step.is_on_call_graph()) {
            let steps = start..start + stretch.len();
            start = steps.end;
            let scene = Scene { shared, context, twin_context: twin_context.as_deref(), below: Some(below) };
            let run = |unit: &mut Box<Unit>| scene.with(unit).run(steps.clone());
            let outcomes = map_heaviest_first(&mut *level, |unit| unit.function.code().inst_bound(), run);
            earliest(outcomes.collect())?;

            for unit in level.iter_mut() {
                let Some((header, dump)) = unit.state.redeclaration.take() else { continue };
                for context in std::iter::once(&mut *context).chain(twin_context.as_deref_mut()) {
                    context.globals[unit.function.id].kind = GlobalKind::Function(header.clone());
                }
                Scene { shared, context, twin_context: None, below: Some(below) }
                    .with(unit)
                    .conclude(start - 1, dump)?;
            }
        }
        let scene = Scene { shared, context, twin_context: None, below: None };
        level.par_iter_mut().for_each(|unit| scene.with(unit).rest());
        Ok(())
    }

    fn erase_inlined(&mut self, module: &mut Module, inlined: &EntitySet<GlobalId>) {
        if !inlined.is_empty() {
            let before: Vec<GlobalId> = module.functions.iter().map(|function| function.id).collect();
            module.erase_unused(|id, global| inlined.contains(id) && global.linkage.is_discardable());
            self.realign_states(before, module);
        }
    }
}
