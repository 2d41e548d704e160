//! Runs a module pass on the module and on its twin.
//!
//! No editor watches such a pass, so every function is checked as if it had been edited.

use bumpalo::Bump;
use mini_ir::{Function, GlobalId, Module};
use rayon::prelude::*;

use crate::analysis::Analyses;
use crate::check::{self, Problem};
use crate::function_run::{FunctionRun, Scene};
use crate::manager::{Manager, guarded};
use crate::pass::{PassContext, Run};
use crate::pipeline::Action;
use crate::preserved::Preserved;
use crate::report::{Failure, Outcome, StepLog};

impl Manager<'_> {
    pub(crate) fn run_on_module(&mut self, module: &mut Module, step: usize) -> Outcome {
        let (checks, log) = (self.shared.log.options.checks, self.shared.step_log(step, 0, None));
        if !self.shared.admits(log) {
            return Ok(());
        }
        // Until the pass runs on it, the twin is also the code as it was.
        let mut copy = (checks.debug_invariance || checks.analyses).then(|| self.take_twins(module));
        let defined: Vec<GlobalId> = module.functions.iter().map(|function| function.id).collect();

        let (log, dump) = (self.shared.step_log(step, 0, None), self.dump_before(step, module));
        log.trace(|| format!("Running pass: {} on the module", log.pass));
        let preserved = self.shared.log.timed(log.pass, || self.apply(step, module, Some(log)))?;
        self.dump_after(step, module, dump);
        self.realign_states(defined, module);

        let before = copy.as_ref().filter(|_| checks.analyses);
        let outline = check::module_outline(checks, module, before.filter(|_| preserved.is_unchanged()));
        outline.map_err(|problem| self.shared.failure(Some(step), None, problem))?;
        self.check_each(step, module, |run| {
            let before = before.and_then(|before| before.body_of(run.function.id));
            run.account_for_module_pass(step, &preserved, before)
        })?;

        let Some(mut twin) = copy.take_if(|_| checks.debug_invariance) else { return Ok(()) };
        let twin_preserved = self.apply(step, &mut twin, None)?;
        check::same_outline_as_twin(module, &twin).map_err(|problem| self.shared.failure(Some(step), None, problem))?;
        self.states.iter_mut().zip(twin.functions).for_each(|(state, twin)| state.twin = Some(twin.into()));
        self.check_each(step, module, |run| run.compare_after_module_pass(&preserved, &twin_preserved))
    }

    fn take_twins(&mut self, module: &Module) -> Module {
        let (shared, Module { context, functions }) = (&self.shared, module);
        let twin_context = shared.twin_context(context);
        let functions = functions.par_iter().zip(&mut self.states).map(|(function, state)| match twin_context {
            Some(_) => state.twin.take().map_or_else(|| shared.twin_of(context, function), |twin| *twin),
            None => Function::without_debug_info(function),
        });
        Module { functions: functions.collect(), context: twin_context.unwrap_or_else(|| context.clone()) }
    }

    fn apply(&self, step: usize, module: &mut Module, log: Option<StepLog>) -> Result<Preserved, Box<Failure>> {
        let shared = &self.shared;
        let Action::Pass(pass, settings) = &shared.steps[step].action else { unreachable!("the step is a pass") };
        let Run::Module(run) = pass.run else { unreachable!("the step is a module pass") };
        let (analyses, scratch) = (&mut Analyses::default(), &Bump::new());
        guarded(|| Ok(run(module, &mut PassContext { analyses, settings, log, scratch })))
            .map_err(|problem| shared.failure(Some(step), None, problem))
    }

    fn check_each(
        &mut self,
        step: usize,
        module: &mut Module,
        check: impl Fn(&mut FunctionRun) -> Result<(), Problem> + Sync,
    ) -> Outcome {
        let scene = Scene { shared: &self.shared, context: &module.context, twin_context: None, below: None };
        scene.for_each(&mut module.functions, &mut self.states, |run| run.blaming(Some(step), &check))
    }
}
