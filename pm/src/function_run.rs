//! Takes one function, and its twin, through a stretch of the pipeline, checking after every pass.
//!
//! The editor says what kinds of edit it saw, so a check costs nothing where there was none that could fail it.

use std::ops::Range;

use bumpalo::Bump;
use mini_ir::cfg::DomTree;
use mini_ir::{Context, Editor, Edits, Function, Has};

use crate::analysis::{Analyses, Subject};
use crate::check::{self, Problem};
use crate::loop_adaptor::run_on_loops;
use crate::manager::{Shared, function_name, guarded};
use crate::pass::{PassContext, Run};
use crate::pipeline::Action;
use crate::preserved::Preserved;
use crate::report::{Failure, StepLog};

/// What the manager remembers about a function from step to step.
#[derive(Default)]
pub(crate) struct State {
    analyses: Analyses,
    pub(crate) twin: Option<Function>,
    twin_analyses: Analyses,
    /// The code before the running pass, where there is no twin to serve as that.
    snapshot: Option<Function>,
    /// The verifier's own tree, which no pass's claim can keep alive.
    dominators: Option<DomTree>,
    is_unverified: bool,
    /// Since observers last saw the function.
    pub(crate) was_edited: bool,
}

pub(crate) struct FunctionRun<'a> {
    pub(crate) shared: &'a Shared<'a>,
    pub(crate) context: &'a Context,
    pub(crate) twin_context: Option<&'a Context>,
    pub(crate) function: &'a mut Function,
    pub(crate) state: &'a mut State,
    /// The function's place in the module.
    pub(crate) index: usize,
}

impl<'a> FunctionRun<'a> {
    fn log(&self, step: usize) -> StepLog<'a> {
        self.shared.step_log(step, self.index, Some(self.context.globals[self.function.id].name))
    }

    fn name(&self) -> String {
        function_name(self.context, self.function.id)
    }

    fn blaming(
        &mut self,
        step: Option<usize>,
        work: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Box<Failure>> {
        guarded(|| work(self)).map_err(|problem| self.shared.failure(step, Some(self.name()), problem))
    }

    pub(crate) fn run(&mut self, steps: Range<usize>) -> Result<(), Box<Failure>> {
        let mut scratch = Bump::new();
        for step in steps.clone() {
            self.blaming(Some(step), |run| run.step(step, &scratch))?;
            scratch.reset();
        }
        if steps.end == self.shared.steps.len() {
            self.blaming(None, Self::verify)?;
            *self.state = State { was_edited: self.state.was_edited, ..State::default() };
        }
        Ok(())
    }

    fn step(&mut self, step: usize, scratch: &Bump) -> Result<(), Problem> {
        let (shared, log) = (self.shared, self.log(step));
        let action = &shared.steps[step].action;
        let subject = Subject::of(self.context, self.function);
        if matches!(action, Action::Pass(..)) && subject.header.facts().has.contains(Has::OPTNONE) {
            log.trace(|| format!("Skipping pass: {} on {} (optnone)", log.pass, self.name()));
            return Ok(());
        }
        log.trace(|| format!("Running pass: {} on {}", log.pass, self.name()));
        tracing::trace!(pass = log.pass, function = self.name(), "running");
        self.state.analyses.is_traced = shared.log.options.debug_pass_manager;
        match *action {
            Action::Pass(pass, ref settings) => self.pass(pass.run, settings, log, scratch)?,
            Action::Require(info) | Action::Print(Some(info)) => {
                let result = self.state.analyses.get_dynamic(info, subject);
                if matches!(action, Action::Print(_)) {
                    log.print(format!(
                        "Printing analysis '{}' for function '{}':\n{}",
                        info.name,
                        &self.name()[1..],
                        result.describe(subject).trim_end()
                    ));
                }
                self.with_twin(|context, twin, analyses| drop(analyses.get_dynamic(info, Subject::of(context, twin))));
            }
            Action::Invalidate(info) => {
                for analyses in [&mut self.state.analyses, &mut self.state.twin_analyses] {
                    analyses.retain(|other| info.is_some_and(|info| info.name != other.name));
                }
            }
            Action::Nothing => {}
            Action::Print(None) => log.print(self.function.to_text(self.context)),
            Action::Verify(None) => self.verify()?,
            Action::Verify(Some(info)) => {
                check::cached_analyses(subject, &self.state.analyses, |other| other.name == info.name)?
            }
        }
        self.flush_trace(log);
        Ok(())
    }

    fn flush_trace(&mut self, log: StepLog) {
        for (event, analysis) in std::mem::take(&mut self.state.analyses.trace) {
            log.trace(|| format!("{event} analysis: {analysis} on {}", self.name()));
        }
    }

    fn with_twin<T>(&mut self, work: impl FnOnce(&Context, &mut Function, &mut Analyses) -> T) -> Option<T> {
        let context = self.twin_context?;
        let twin = self.state.twin.get_or_insert_with(|| self.shared.twin_of(self.context, self.function));
        Some(work(context, twin, &mut self.state.twin_analyses))
    }

    fn pass(
        &mut self,
        run: Run,
        settings: &[(&'static str, u64)],
        log: StepLog,
        scratch: &Bump,
    ) -> Result<(), Problem> {
        let (shared, options) = (self.shared, self.shared.log.options);
        let apply = |context: &Context, function: &mut Function, analyses: &mut Analyses, log: Option<StepLog>| {
            let (mut editor, mut pass_context) =
                (Editor::new(context, function), PassContext { analyses, settings, log, scratch });
            let preserved = match run {
                Run::Function(run) => run(&mut editor, &mut pass_context),
                Run::Loop(run) => run_on_loops(run, &mut editor, &mut pass_context),
                Run::Module(_) => unreachable!("the manager runs module passes itself"),
            };
            (preserved, editor.finish(analyses.cached::<DomTree>().as_deref()))
        };
        if shared.log.timed(check::DEBUG_INVARIANCE, || self.with_twin(|_, _, _| ())).is_none()
            && options.checks.analyses
        {
            self.state.snapshot.get_or_insert_with(|| self.function.without_debug_info());
        }

        let (preserved, edits) =
            shared.log.timed(log.pass, || apply(self.context, self.function, &mut self.state.analyses, Some(log)));
        if options.print_after_all {
            log.print(format!(
                "; *** IR Dump After {} on {} ***\n{}",
                log.pass,
                &self.name()[1..],
                self.function.to_text(self.context)
            ));
        }
        // The twin has not run yet, so it is the code as it was.
        let before = self.state.twin.take().or_else(|| self.state.snapshot.take());
        self.account_for(edits, &preserved, before.as_ref(), log)?;
        if self.twin_context.is_none() {
            self.state.snapshot = before.filter(|_| !edits.code);
            return Ok(());
        }
        self.state.twin = before;
        shared.log.timed(check::DEBUG_INVARIANCE, || {
            let Some((twin_preserved, twin_edits)) =
                self.with_twin(|context, twin, analyses| apply(context, twin, analyses, None))
            else {
                return Ok(());
            };
            self.compare_with_twin(edits.code || twin_edits.code, &preserved, &twin_preserved)
        })
    }

    pub(crate) fn after_module_pass(
        &mut self,
        step: usize,
        preserved: &Preserved,
        twin_preserved: Option<&Preserved>,
        before: Option<&Function>,
    ) -> Result<(), Box<Failure>> {
        self.blaming(Some(step), |run| {
            let log = run.log(step);
            run.state.snapshot = None;
            run.account_for(Edits { code: true, cfg: true, debug_info: true }, preserved, before, log)?;
            run.flush_trace(log);
            if let Some(twin_preserved) = twin_preserved {
                run.compare_with_twin(true, preserved, twin_preserved)?;
            }
            // The pass may have added or removed the debug info.
            run.state.twin.iter_mut().for_each(|twin| run.shared.make_opposite(run.context, run.function, twin));
            Ok(())
        })
    }

    /// Checks the function and the pass's claim, and drops the analyses that it does not keep.
    fn account_for(
        &mut self,
        edits: Edits,
        preserved: &Preserved,
        before: Option<&Function>,
        log: StepLog,
    ) -> Result<(), Problem> {
        let checks = self.shared.log.options.checks;
        self.state.is_unverified |= edits.code || edits.debug_info;
        self.state.was_edited |= edits.code || edits.debug_info;
        self.state.dominators.take_if(|_| edits.cfg);
        if checks.ir {
            self.verify()?;
        }
        let (subject, analyses) = (Subject::of(self.context, self.function), &mut self.state.analyses);
        if checks.analyses && self.shared.log.options.statistics {
            log.count("analyses invalidated needlessly", check::needlessly_invalidated(subject, analyses, preserved));
        }
        log.chronicle(|run| run.dropped = analyses.names().collect());
        analyses.invalidate(preserved);
        log.chronicle(|run| {
            (run.changed, run.kept) = (!preserved.is_unchanged(), analyses.names().collect());
            run.dropped.retain(|name| !run.kept.contains(name));
        });
        if checks.analyses && edits.code {
            self.shared.log.timed(check::ANALYSES, || {
                before.map_or(Ok(()), |before| check::claim(self.context, before, self.function, preserved, edits))?;
                check::cached_analyses(subject, analyses, |info| edits.cfg || !info.follows_cfg)
            })?;
        }
        Ok(())
    }

    fn verify(&mut self) -> Result<(), Problem> {
        if !std::mem::take(&mut self.state.is_unverified) {
            return Ok(());
        }
        self.shared.log.timed(check::IR, || {
            let dominators = self.state.dominators.get_or_insert_with(|| DomTree::new(self.function.code()));
            check::function(self.context, self.function, dominators)
        })
    }

    fn compare_with_twin(
        &mut self,
        was_edited: bool,
        preserved: &Preserved,
        twin_preserved: &Preserved,
    ) -> Result<(), Problem> {
        let State { analyses, twin, twin_analyses, .. } = &mut *self.state;
        twin_analyses.invalidate(twin_preserved);
        if let Some(twin) = twin.as_ref().filter(|_| was_edited) {
            check::same_code_as_twin(self.context, self.function, twin)?;
        }
        check::same_analyses_as_twin(self.function, (preserved, analyses), (twin_preserved, twin_analyses))
    }
}
