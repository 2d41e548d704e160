//! Runs a pipeline. Between module passes, each function goes through all the steps on one thread, while it is in
//! that core's cache; no function pass can tell, since it sees no other function's body.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use bumpalo::Bump;
use fxhash::FxHashMap;
use mini_ir::debug::Decoys;
use mini_ir::{Context, Function, GlobalId, Has, Ident, Module};
use rayon::prelude::*;

use crate::analysis::Analyses;
use crate::check::{self, ExecutionChecks, Problem};
use crate::function_run::{FunctionRun, State};
use crate::observer::{Objection, Observer};
use crate::options::Options;
use crate::pass::{Pass, PassContext, Run};
use crate::pipeline::{Action, Pipeline, Step};
use crate::preserved::Preserved;
use crate::report::{Failure, Log, Report, StepLog};

/// Runs `pipeline` on all cores of the current thread pool. After a failure the module is not fit for use.
pub fn run(module: &mut Module, pipeline: &Pipeline, options: &Options) -> Report {
    run_observed(module, pipeline, options, Vec::new())
}

/// As [`run`], showing the module to `observers` after every pass. Their summaries end the report's output.
pub fn run_observed(
    module: &mut Module,
    pipeline: &Pipeline,
    options: &Options,
    mut observers: Vec<Box<dyn Observer>>,
) -> Report {
    let states = module.functions.iter().map(|_| State::default()).collect();
    let mut manager =
        Manager { shared: Shared { steps: &pipeline.steps, log: Log::new(options), decoys: OnceLock::new() }, states };
    manager.note_skipped_functions(module);
    if (options.checks.behaviour || options.checks.variables) && pipeline.has_passes() {
        observers.insert(0, Box::new(ExecutionChecks::new(options.checks, module)));
    }
    observers.iter_mut().for_each(|observer| observer.before_pipeline(module));
    let failure = manager.run(module, &mut observers).err();
    let mut report = manager.shared.log.finish(failure.map(|failure| *failure));
    if report.failure.is_none() {
        report.output.extend(observers.iter().map(|observer| observer.summary()));
    }
    report
}

/// What all threads of a run see.
pub(crate) struct Shared<'a> {
    pub(crate) steps: &'a [Step],
    pub(crate) log: Log<'a>,
    decoys: OnceLock<Decoys>,
}

impl Shared<'_> {
    pub(crate) fn step_log(&self, step: usize, function: usize, name: Option<Ident>) -> StepLog<'_> {
        StepLog { log: &self.log, pass: &self.steps[step].name, step, function, name }
    }

    pub(crate) fn failure(&self, step: Option<usize>, function: Option<String>, problem: Problem) -> Box<Failure> {
        let step = step.map(|step| (self.steps[step].name.clone(), step, self.steps.len()));
        Box::new(Failure { check: problem.check, step, function, detail: problem.detail })
    }

    /// Leaves `twin` with debug info exactly if `function` has none.
    pub(crate) fn make_opposite(&self, context: &Context, function: &Function, twin: &mut Function) {
        twin.strip_debug_info();
        if function.debug().is_empty() {
            self.decoys.get_or_init(|| Decoys::new(&context.metadata)).plant(twin);
        }
    }

    pub(crate) fn twin_of(&self, context: &Context, function: &Function) -> Function {
        let mut twin = function.without_debug_info();
        self.make_opposite(context, function, &mut twin);
        twin
    }
}

/// Turns a panic in `work` into a [`Problem`].
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Problem { check: "panic", detail: message.unwrap_or("no message").to_owned() })
    })
}

pub(crate) fn function_name(context: &Context, id: GlobalId) -> String {
    format!("@{}", context.globals[id].name)
}

type ModulePass = fn(&mut Module, &mut PassContext) -> Preserved;

struct Manager<'a> {
    shared: Shared<'a>,
    /// One for each of the module's functions.
    states: Vec<State>,
}

impl Manager<'_> {
    fn note_skipped_functions(&self, module: &Module) {
        let optimises =
            |step: &Step| matches!(step.action, Action::Pass(Pass { run: Run::Function(_) | Run::Loop(_), .. }, _));
        let is_skipped = |function: &&Function| module.context.header(function.id).facts().has.contains(Has::OPTNONE);
        let skipped = module.functions.iter().filter(is_skipped).count();
        if skipped > 0 && self.shared.steps.iter().any(optimises) {
            self.shared.log.note(format!(
                "skipped {skipped} of {} functions because they are marked optnone, as clang marks all at -O0; \
                 for IR that can be optimised, use clang -O2 -Xclang -disable-llvm-passes or -Xclang -disable-O0-optnone",
                module.functions.len()
            ));
        }
    }

    fn run(&mut self, module: &mut Module, observers: &mut [Box<dyn Observer>]) -> Result<(), Box<Failure>> {
        let mut start = 0;
        for (index, step) in self.shared.steps.iter().enumerate() {
            match &step.action {
                Action::Pass(Pass { run: Run::Module(run), .. }, settings) => {
                    self.run_on_functions(module, start..index)?;
                    self.run_on_module(module, index, *run, settings)?;
                }
                Action::Pass(..) if !observers.is_empty() => self.run_on_functions(module, start..index + 1)?,
                _ => continue,
            }
            self.show(module, index, observers)?;
            start = index + 1;
        }
        self.run_on_functions(module, start..self.shared.steps.len())
    }

    fn show(&mut self, module: &Module, step: usize, observers: &mut [Box<dyn Observer>]) -> Result<(), Box<Failure>> {
        let states = module.functions.iter().zip(&mut self.states);
        let edited: Vec<GlobalId> = states
            .filter_map(|(function, state)| std::mem::take(&mut state.was_edited).then_some(function.id))
            .collect();
        let pass = &self.shared.steps[step].name;
        observers.iter_mut().try_for_each(|observer| observer.after_pass(pass, module, &edited)).map_err(|objection| {
            let Objection { check, function, detail } = objection;
            self.shared.failure(
                Some(step),
                function.map(|id| function_name(&module.context, id)),
                Problem { check, detail },
            )
        })
    }

    fn run_on_functions(&mut self, module: &mut Module, steps: std::ops::Range<usize>) -> Result<(), Box<Failure>> {
        let (shared, Module { context, functions }) = (&self.shared, module);
        let twin_context = shared.log.options.checks.debug_invariance.then(|| stripped(context));
        let runs = functions.par_iter_mut().zip(&mut self.states).enumerate().with_max_len(4);
        let failures = runs.filter_map(|(index, (function, state))| {
            FunctionRun { shared, context, twin_context: twin_context.as_ref(), function, state, index }
                .run(steps.clone())
                .err()
        });
        let failures: Vec<Box<Failure>> = failures.collect();
        failures
            .into_iter()
            .min_by_key(|failure| failure.step.as_ref().map_or(usize::MAX, |step| step.1))
            .map_or(Ok(()), Err)
    }

    fn run_on_module(
        &mut self,
        module: &mut Module,
        step: usize,
        run: ModulePass,
        settings: &[(&'static str, u64)],
    ) -> Result<(), Box<Failure>> {
        let (shared, checks) = (&self.shared, self.shared.log.options.checks);
        let log = shared.step_log(step, 0, None);
        let apply = |module: &mut Module, log: Option<StepLog>| {
            let pass_context =
                &mut PassContext { analyses: &mut Analyses::default(), settings, log, scratch: &Bump::new() };
            guarded(|| Ok(run(module, pass_context))).map_err(|problem| shared.failure(Some(step), None, problem))
        };
        let mut states: FxHashMap<GlobalId, State> =
            module.functions.iter().map(|function| function.id).zip(self.states.drain(..)).collect();
        let mut twin = checks.debug_invariance.then(|| {
            let mut twin_of = |function: &Function| {
                let kept = states.get_mut(&function.id).and_then(|state| state.twin.take());
                kept.unwrap_or_else(|| shared.twin_of(&module.context, function))
            };
            Module {
                context: stripped(&module.context),
                functions: module.functions.iter().map(&mut twin_of).collect(),
            }
        });
        let before = checks.analyses.then(|| Module {
            context: stripped(&module.context),
            functions: module.functions.par_iter().map(Function::without_debug_info).collect(),
        });

        log.trace(|| format!("Running pass: {} on the module", log.pass));
        let preserved = shared.log.timed(log.pass, || apply(module, Some(log)))?;
        if shared.log.options.print_after_all {
            log.print(format!("; *** IR Dump After {} on the module ***\n{module}", log.pass));
        }
        let twin_preserved = twin.as_mut().map(|twin| apply(twin, None)).transpose()?;
        check::module_outline(checks, module, before.as_ref().filter(|_| preserved.is_unchanged()), twin.as_ref())
            .map_err(|problem| shared.failure(Some(step), None, problem))?;

        let mut twins = twin.map(|twin| twin.functions.into_iter());
        let Module { context, functions } = module;
        for (index, function) in functions.iter_mut().enumerate() {
            let mut state = states.remove(&function.id).unwrap_or_default();
            state.twin = twins.as_mut().and_then(Iterator::next);
            let earlier = before.as_ref().and_then(|before| before.body_of(function.id));
            let mut run = FunctionRun { shared, context, twin_context: None, function, state: &mut state, index };
            run.after_module_pass(step, &preserved, twin_preserved.as_ref(), earlier)?;
            self.states.push(state);
        }
        Ok(())
    }
}

fn stripped(context: &Context) -> Context {
    let mut stripped = context.clone();
    stripped.strip_debug_info();
    stripped
}
