//! Takes one function, and its twin, through a stretch of the pipeline, checking after every pass.
//!
//! The editor says what kinds of edit it saw, so a check costs nothing where there was none that could fail it.

use std::ops::Range;

use bumpalo::Bump;
use mini_ir::cfg::DomTree;
use mini_ir::parallel::map_heaviest_first;
use mini_ir::{Context, Editor, Edits, Function, FunctionHeader, GlobalId, Has};

use crate::analysis::{Analyses, Subject};
use crate::callees::{Below, Callees, Requests};
use crate::check::{self, Problem};
use crate::dump::Dump;
use crate::loop_adaptor::run_on_loops;
use crate::manager::{Shared, function_name, guarded};
use crate::pass::{Pass, PassContext, Run};
use crate::pipeline::Action;
use crate::preserved::Preserved;
use crate::replay::Version;
use crate::report::{Outcome, StepLog, earliest};

/// What the manager remembers about a function from step to step.
#[derive(Default)]
pub(crate) struct State {
    analyses: Analyses,
    pub(crate) twin: Option<Box<Function>>,
    twin_analyses: Analyses,
    /// The code before the running pass, where there is no twin to serve as that.
    snapshot: Option<Box<Function>>,
    /// The verifier's own tree, which no pass's claim can keep alive.
    dominators: Option<DomTree>,
    is_unverified: bool,
    /// Since observers last saw the function.
    pub(crate) was_edited: bool,
    /// The header that a call-graph pass asked for. The pass is concluded once it is in place.
    pub(crate) redeclaration: Option<(FunctionHeader, Dump)>,
    /// The callees that were inlined during this walk up the call graph.
    pub(crate) inlined: Vec<GlobalId>,
    pub(crate) inlining_depth: u32,
    /// What observers have yet to see of this walk.
    pub(crate) versions: Vec<Version>,
}

pub(crate) struct Unit {
    pub(crate) function: Function,
    pub(crate) state: State,
    /// The function's place in the module.
    pub(crate) index: usize,
}

/// What surrounds all the functions that run at one time.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) shared: &'a Shared<'a>,
    pub(crate) context: &'a Context,
    pub(crate) twin_context: Option<&'a Context>,
    /// Present inside `cgscc(...)`.
    pub(crate) below: Option<Below<'a>>,
}

impl<'a> Scene<'a> {
    pub(crate) fn with(self, Unit { function, state, index }: &'a mut Unit) -> FunctionRun<'a> {
        self.with_parts(function, state, *index)
    }

    fn with_parts(self, function: &'a mut Function, state: &'a mut State, index: usize) -> FunctionRun<'a> {
        let Self { shared, context, twin_context, below } = self;
        FunctionRun { shared, context, twin_context, below, function, state, index }
    }

    /// Does `work` for all of a module's functions, on all cores.
    pub(crate) fn for_each(
        self,
        functions: &'a mut [Function],
        states: &'a mut [State],
        work: impl Fn(&mut FunctionRun) -> Outcome + Sync,
    ) -> Outcome {
        let outcomes = map_heaviest_first(
            functions.iter_mut().zip(states).enumerate(),
            |(_, (function, _))| function.code().inst_bound(),
            |(index, (function, state))| work(&mut self.with_parts(function, state, index)),
        );
        earliest(outcomes.collect())
    }
}

pub(crate) struct FunctionRun<'a> {
    shared: &'a Shared<'a>,
    context: &'a Context,
    twin_context: Option<&'a Context>,
    below: Option<Below<'a>>,
    pub(crate) function: &'a mut Function,
    state: &'a mut State,
    index: usize,
}

impl<'a> FunctionRun<'a> {
    fn log(&self, step: usize) -> StepLog<'a> {
        self.shared.step_log(step, self.index, Some(self.context.globals[self.function.id].name))
    }

    fn name(&self) -> String {
        function_name(self.context, self.function.id)
    }

    pub(crate) fn blaming(
        &mut self,
        step: Option<usize>,
        work: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Outcome {
        guarded(|| work(self)).map_err(|problem| self.shared.failure(step, Some(self.name()), problem))
    }

    pub(crate) fn run(&mut self, steps: Range<usize>) -> Outcome {
        let is_optnone = self.context.header(self.function.id).facts().has.contains(Has::OPTNONE);
        let mut scratch = Bump::new();
        self.forget_callees();
        for step in steps {
            self.blaming(Some(step), |run| run.step(step, is_optnone, &scratch))?;
            scratch.reset();
        }
        self.forget_callees();
        Ok(())
    }

    /// Frees what a function that has been through a `cgscc(...)` needs no more, while the others have their turn.
    pub(crate) fn rest(&mut self) {
        self.function.tidy_records(self.context);
        let State { analyses, twin_analyses, dominators, .. } = self.state;
        (*analyses, *twin_analyses, *dominators) = Default::default();
    }

    /// Inside `cgscc(...)` attributes change between stretches, so analyses that may have read them cannot be kept.
    fn forget_callees(&mut self) {
        if self.below.is_some() {
            // The twins of callers will want this one's, even if no pass runs on it.
            self.with_twin(|_, _, analyses| analyses.retain(|info| info.follows_cfg));
            self.state.analyses.retain(|info| info.follows_cfg);
        }
    }

    fn suit_back_end(&mut self) {
        self.state.is_unverified |=
            self.shared.log.timed("back-end rules", || self.function.suit_back_end(self.context));
    }

    /// Verifies the pipeline's result, and frees all that was kept for the function.
    pub(crate) fn retire(&mut self) -> Outcome {
        self.blaming(None, |run| {
            run.suit_back_end();
            run.verify()
        })?;
        *self.state = State { was_edited: self.state.was_edited, ..State::default() };
        Ok(())
    }

    fn step(&mut self, step: usize, is_optnone: bool, scratch: &Bump) -> Result<(), Problem> {
        let (shared, log) = (self.shared, self.log(step));
        let action = &shared.steps[step].action;
        let subject = Subject::of(self.context, self.function);
        if !shared.admits(log) {
            return Ok(());
        } else if is_optnone && shared.steps[step].is_optional() {
            log.trace(|| format!("Skipping pass: {} on {} (optnone)", log.pass, self.name()));
            return Ok(());
        }
        log.trace(|| format!("Running pass: {} on {}", log.pass, self.name()));
        tracing::trace!(pass = log.pass, function = self.name(), "running");
        self.state.analyses.is_traced = shared.log.options.debug_pass_manager;
        match *action {
            Action::Pass(pass, ref settings) => self.pass(pass, settings, log, scratch)?,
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
        for (event, analysis) in &self.state.analyses.trace {
            log.trace(|| format!("{event} analysis: {analysis} on {}", self.name()));
        }
        self.state.analyses.trace.clear();
    }

    fn with_twin<T>(&mut self, work: impl FnOnce(&Context, &mut Function, &mut Analyses) -> T) -> Option<T> {
        let context = self.twin_context?;
        let twin = self.state.twin.get_or_insert_with(|| self.shared.twin_of(self.context, self.function).into());
        Some(work(context, twin, &mut self.state.twin_analyses))
    }

    fn pass(
        &mut self,
        pass: &Pass,
        settings: &[(&'static str, u64)],
        log: StepLog,
        scratch: &Bump,
    ) -> Result<(), Problem> {
        let (shared, below) = (self.shared, self.below);
        let apply = |context: &Context, function: &mut Function, analyses: &mut Analyses, log: Option<StepLog>| {
            let (caller, is_for_twin, mut requests) = (function.id, log.is_none(), Requests::default());
            let (mut editor, mut pass_context) =
                (Editor::new(context, function), PassContext { analyses, settings, log, scratch });
            let preserved = match (pass.run, below) {
                (Run::Function(run), _) => run(&mut editor, &mut pass_context),
                (Run::Loop(run), _) => run_on_loops(run, &mut editor, &mut pass_context),
                (Run::CallGraph(run), Some(below)) => {
                    let callees = &mut Callees { below, caller, is_for_twin, requests: &mut requests };
                    run(&mut editor, callees, &mut pass_context)
                }
                _ => unreachable!("the pass belongs to another kind of stage"),
            };
            (preserved, editor.finish(analyses.cached::<DomTree>().as_deref()), requests)
        };
        let has_twin = shared.log.timed(check::DEBUG_INVARIANCE, || self.with_twin(|_, _, _| ())).is_some();
        if !has_twin && shared.log.options.checks.analyses {
            self.state.snapshot.get_or_insert_with(|| self.function.without_debug_info().into());
        }

        let dump = Dump::before(log, || self.function.to_text(self.context));
        let (preserved, edits, requests) =
            shared.log.timed(log.pass, || apply(self.context, self.function, &mut self.state.analyses, Some(log)));
        self.note(edits, &requests.inlined);
        match &requests.header {
            Some(header) => self.state.redeclaration = Some((header.clone(), dump)),
            None => self.present(log, dump)?,
        }
        // The twin has not run yet, so it is the code as it was.
        let before = self.state.twin.take().or_else(|| self.state.snapshot.take());
        self.account_for(edits, &preserved, before.as_deref(), log)?;
        if !has_twin {
            self.state.snapshot = before.filter(|_| !edits.code);
            return Ok(());
        }
        self.state.twin = before;
        shared.log.timed(check::DEBUG_INVARIANCE, || {
            let outcome = self.with_twin(|context, twin, analyses| apply(context, twin, analyses, None));
            let (twin_preserved, twin_edits, twin_requests) = outcome.expect("the function has a twin");
            self.compare_with_twin(edits.code || twin_edits.code, &preserved, &twin_preserved)?;
            check::same_requests_as_twin(&requests, &twin_requests)
        })
    }

    fn note(&mut self, edits: Edits, inlined: &[GlobalId]) {
        let state = &mut *self.state;
        state.is_unverified |= edits.code || edits.debug_info;
        state.was_edited |= edits.code || edits.debug_info;
        state.dominators.take_if(|_| edits.cfg);
        state.inlined.extend(inlined);
        let depths = inlined.iter().filter_map(|&id| Some(self.below?.inlining_depth(id) + 1));
        state.inlining_depth = depths.fold(state.inlining_depth, u32::max);
    }

    /// Prints and verifies what a pass made, and keeps it for observers who cannot look now.
    fn present(&mut self, log: StepLog, dump: Dump) -> Result<(), Problem> {
        dump.after(log, || self.function.to_text(self.context));
        // Observers judge what a debugger would show if this pass were the last.
        if self.shared.is_watched {
            self.suit_back_end();
        }
        if self.below.is_some() && self.shared.is_watched && std::mem::take(&mut self.state.was_edited) {
            let (function, header) = (self.function.clone(), self.context.header(self.function.id).clone());
            self.state.versions.push(Version { step: log.step, index: self.index, function, header });
        }
        if self.shared.log.options.checks.ir { self.verify() } else { Ok(()) }
    }

    /// Ends a call-graph pass whose new header is now in place.
    pub(crate) fn conclude(&mut self, step: usize, dump: Dump) -> Outcome {
        self.state.was_edited = true;
        self.log(step).chronicle(|run| run.changed = true);
        self.blaming(Some(step), |run| run.present(run.log(step), dump))
    }

    pub(crate) fn account_for_module_pass(
        &mut self,
        step: usize,
        preserved: &Preserved,
        before: Option<&Function>,
    ) -> Result<(), Problem> {
        let (log, edits) = (self.log(step), Edits { code: true, cfg: true, debug_info: true });
        self.state.snapshot = None;
        self.note(edits, &[]);
        self.present(log, Dump::default())?;
        self.account_for(edits, preserved, before, log)?;
        self.flush_trace(log);
        Ok(())
    }

    pub(crate) fn compare_after_module_pass(&mut self, own: &Preserved, twin: &Preserved) -> Result<(), Problem> {
        self.compare_with_twin(true, own, twin)?;
        // If the pass added or removed debug info, the next step makes a new twin.
        self.state.twin.take_if(|twin| twin.debug().is_empty() == self.function.debug().is_empty());
        Ok(())
    }

    /// Checks the pass's claim, and drops the analyses that it does not keep.
    fn account_for(
        &mut self,
        edits: Edits,
        preserved: &Preserved,
        before: Option<&Function>,
        log: StepLog,
    ) -> Result<(), Problem> {
        let checks = self.shared.log.options.checks;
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
