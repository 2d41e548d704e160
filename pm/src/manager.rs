//! Runs a pipeline, stage by stage. A stage is a module pass, a `cgscc(...)`, or a stretch of function passes.
//!
//! In a stretch, each function goes through all the steps on one thread, while it is in that core's cache; no function
//! pass can tell, since it sees no other function's body.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use mini_ir::debug::Decoys;
use mini_ir::{Context, Function, GlobalId, Has, Ident, Module};
use rustc_hash::FxHashMap;

use crate::check::{ExecutionChecks, Problem};
use crate::dump::Dump;
use crate::function_run::{Scene, State, Unit};
use crate::observer::{Objection, Observer};
use crate::options::Options;
use crate::pipeline::{Pipeline, Stage, Step};
use crate::report::{Failure, Log, Outcome, Report, StepLog};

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
    if (options.checks.behaviour || options.checks.variables) && pipeline.has_passes() {
        observers.insert(0, Box::new(ExecutionChecks::new(options.checks, module)));
    }
    observers.iter_mut().for_each(|observer| observer.before_pipeline(module));
    let shared = Shared {
        steps: &pipeline.steps,
        log: Log::new(options),
        is_watched: !observers.is_empty() || options.print_module_scope,
        runs_before: vec![0],
        decoys: OnceLock::new(),
    };
    let states = module.functions.iter().map(|_| State::default()).collect();
    let mut manager = Manager { shared, states, observers };
    let failure = manager.run(module, pipeline).err();
    let mut report = manager.shared.log.finish(failure.map(|failure| *failure));
    if report.failure.is_none() {
        report.output.extend(manager.observers.iter().map(|observer| observer.summary()));
    }
    report
}

/// What all threads of a run see.
pub(crate) struct Shared<'a> {
    pub(crate) steps: &'a [Step],
    pub(crate) log: Log<'a>,
    /// Whether someone wants the whole module after every pass.
    pub(crate) is_watched: bool,
    /// For each step that has begun, how many runs of optional passes the earlier steps make.
    runs_before: Vec<usize>,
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

    /// Whether `-opt-bisect-limit` lets the pass run. Runs are numbered by step and then by function, whatever the
    /// order in which they take place.
    pub(crate) fn admits(&self, log: StepLog) -> bool {
        let Some(limit) = self.log.options.bisect_limit.filter(|_| self.steps[log.step].is_optional()) else {
            return true;
        };
        let number = self.runs_before[log.step] + log.function + 1;
        let verb = if number <= limit { "running" } else { "NOT running" };
        log.print(format!("BISECT: {verb} pass ({number}) {} on {}", log.pass, log.function_name()));
        number <= limit
    }

    pub(crate) fn twin_context(&self, context: &Context) -> Option<Context> {
        let mut stripped = self.log.options.checks.debug_invariance.then(|| context.clone())?;
        stripped.strip_debug_info();
        Some(stripped)
    }

    /// The same code, with debug info exactly if `function` has none.
    pub(crate) fn twin_of(&self, context: &Context, function: &Function) -> Function {
        let mut twin = function.without_debug_info();
        if function.debug().is_empty() {
            self.decoys.get_or_init(|| Decoys::new(&context.metadata)).plant(&mut twin);
        }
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

pub(crate) struct Manager<'a> {
    pub(crate) shared: Shared<'a>,
    /// One for each of the module's functions.
    pub(crate) states: Vec<State>,
    pub(crate) observers: Vec<Box<dyn Observer>>,
}

impl Manager<'_> {
    fn run(&mut self, module: &mut Module, pipeline: &Pipeline) -> Outcome {
        let options = self.shared.log.options;
        self.note_skipped_functions(module);
        if pipeline.has_passes() && options.print_changed.is_some_and(|changes| !changes.is_quiet) {
            self.shared
                .step_log(0, 0, None)
                .print(format!("*** IR Dump At Start ***\n{}", options.printed_part(module)));
        }
        for (stage, steps) in pipeline.split(self.shared.is_watched || options.debugify_each) {
            match options.debugify_each {
                true => self.run_debugified(module, stage, steps)?,
                false => self.run_stage(module, stage, steps)?,
            }
        }
        // A last stretch has done this already, function by function.
        self.run_on_functions(module, pipeline.steps.len()..pipeline.steps.len())
    }

    fn note_skipped_functions(&self, module: &Module) {
        let optimises = |step: &Step| step.is_optional() && !step.is_on_module();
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

    fn run_stage(&mut self, module: &mut Module, stage: Stage, steps: Range<usize>) -> Outcome {
        let Shared { steps: all_steps, runs_before, .. } = &mut self.shared;
        let runs = if stage == Stage::Module { 1 } else { module.functions.len() };
        for step in steps.clone() {
            runs_before.push(runs_before[step] + if all_steps[step].is_optional() { runs } else { 0 });
        }
        let last = steps.end - 1;
        let is_shown = self.shared.is_watched && self.shared.steps[last].pass().is_some();
        let has_dump = stage == Stage::Functions && is_shown;
        let dump = if has_dump { self.dump_before(last, module) } else { Dump::default() };
        match stage {
            Stage::Module => self.run_on_module(module, last)?,
            Stage::CallGraph => self.run_bottom_up(module, steps)?,
            Stage::Functions => self.run_on_functions(module, steps)?,
        }
        self.dump_after(last, module, dump);
        if !is_shown || stage == Stage::CallGraph {
            return Ok(());
        }
        let states = module.functions.iter().zip(&mut self.states);
        let edited =
            states.filter_map(|(function, state)| std::mem::take(&mut state.was_edited).then_some(function.id));
        let edited: Vec<GlobalId> = edited.collect();
        (0..self.observers.len()).try_for_each(|observer| self.show_to(observer, last, module, &edited))
    }

    /// Runs a stage with made-up debug info, if the module has none, and reports what is left of it.
    fn run_debugified(&mut self, module: &mut Module, stage: Stage, steps: Range<usize>) -> Outcome {
        let (named, last) = (module.context.named_metadata.clone(), steps.end - 1);
        if self.shared.steps[steps.clone()].iter().all(|step| step.pass().is_none()) || !module.debugify() {
            return self.run_stage(module, stage, steps);
        }
        self.states.iter_mut().for_each(|state| state.twin = None);
        self.run_stage(module, stage, steps)?;
        let log = self.shared.step_log(last, module.functions.len(), None);
        let title = format!("CheckModuleDebugify [{}]", if stage == Stage::CallGraph { "cgscc" } else { log.pass });
        module.debugify_losses().inspect(|losses| log.print(losses.verdict(&title)));
        module.strip_debug_info();
        module.context.named_metadata = named;
        self.states.iter_mut().for_each(|state| state.twin = None);
        Ok(())
    }

    fn run_on_functions(&mut self, module: &mut Module, steps: Range<usize>) -> Outcome {
        let (shared, context) = (&self.shared, &module.context);
        let twin_context = (!steps.is_empty()).then(|| shared.twin_context(context)).flatten();
        let scene = Scene { shared, context, twin_context: twin_context.as_ref(), below: None };
        scene.for_each(&mut module.functions, &mut self.states, |run| {
            run.run(steps.clone())?;
            if steps.end == shared.steps.len() { run.retire() } else { Ok(()) }
        })
    }

    /// Takes the bodies out of the module, and pairs each with its state.
    pub(crate) fn take_units(&mut self, module: &mut Module) -> Vec<Unit> {
        let pairs = module.functions.drain(..).zip(self.states.drain(..));
        pairs.enumerate().map(|(index, (function, state))| Unit { function, state, index }).collect()
    }

    pub(crate) fn restore_units(&mut self, module: &mut Module, units: impl IntoIterator<Item = Unit>) {
        for Unit { function, state, .. } in units {
            module.functions.push(function);
            self.states.push(state);
        }
    }

    /// For when the module, which defined the functions `before`, may have lost or gained some.
    pub(crate) fn realign_states(&mut self, before: Vec<GlobalId>, module: &Module) {
        let mut states: FxHashMap<GlobalId, State> = before.into_iter().zip(self.states.drain(..)).collect();
        self.states.extend(module.functions.iter().map(|function| states.remove(&function.id).unwrap_or_default()));
    }

    /// Prints the whole module, for a module pass or under `-print-module-scope`.
    pub(crate) fn dump_before(&self, step: usize, module: &Module) -> Dump {
        let options = self.shared.log.options;
        match options.print_module_scope || self.shared.steps[step].is_on_module() {
            true => Dump::before(self.shared.step_log(step, 0, None), || options.printed_part(module)),
            false => Dump::default(),
        }
    }

    pub(crate) fn dump_after(&self, step: usize, module: &Module, dump: Dump) {
        dump.after(self.shared.step_log(step, usize::MAX, None), || self.shared.log.options.printed_part(module));
    }

    pub(crate) fn show_to(&mut self, observer: usize, step: usize, module: &Module, edited: &[GlobalId]) -> Outcome {
        let verdict = self.observers[observer].after_pass(&self.shared.steps[step].name, module, edited);
        verdict.map_err(|Objection { check, function, detail }| {
            let function = function.map(|id| function_name(&module.context, id));
            self.shared.failure(Some(step), function, Problem { check, detail })
        })
    }
}
