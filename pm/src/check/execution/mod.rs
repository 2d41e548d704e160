//! The `behaviour` and `variables` checks: after each pass, the module is run beside the original on the same inputs.

mod behaviour;
mod stops;
mod variables;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mini_ir::interpret::{Ending, Inputs, Limits, Program, Trace, Word};
use mini_ir::{Code, Function, GlobalId, Ident, Module, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{BEHAVIOUR, Checks, VARIABLES};
use crate::observer::{Objection, Observer};

/// The instructions that a run of `main`, and of any other function, may take in the original.
const MAIN_STEPS: u64 = 2_000_000;
const FUNCTION_STEPS: u64 = 20_000;
/// For every so many of those, one variable may be read.
const STEPS_PER_READING: u64 = 8;
/// How many times as long optimised code may take before it counts as not finishing.
const SLOWDOWN: u64 = 8;
/// The runs of a whole module, which its functions share within these bounds.
const RUNS: usize = 2000;
const RUNS_PER_FUNCTION: (usize, usize) = (2, 32);
/// How many seeds are tried for each run that is wanted, since many lead to undefined behaviour.
const ATTEMPTS_PER_RUN: usize = 8;

/// How many stops, readings, events and changes of the original's traces are kept: about 80 MB.
const KEPT_ITEMS: usize = 1 << 20;

/// Inputs on which the original has defined behaviour.
struct Trial {
    function: Ident,
    inputs: Inputs,
    limits: Limits,
    /// The functions that the original runs.
    reached: FxHashSet<Ident>,
    /// What the original does, if there was room to keep it from one pass to the next.
    expected: OnceLock<Trace>,
}

/// A difference between two runs, in words that follow the pass's name.
struct Difference {
    check: &'static str,
    function: Option<GlobalId>,
    text: String,
}

pub struct ExecutionChecks {
    checks: Checks,
    original: Module,
    trials: Vec<Trial>,
    /// What is left of [`KEPT_ITEMS`].
    room: AtomicUsize,
    /// For each reason why functions could not be run, those functions.
    obstacles: BTreeMap<String, Vec<Ident>>,
    comparisons: usize,
    readings: usize,
    /// Runs of optimised code that the interpreter could not finish.
    inconclusive: usize,
}

fn name_of(module: &Module, id: GlobalId) -> Ident {
    module.context.globals[id].name
}

fn trials_for(program: &Program, function: &Function, wanted: usize) -> Result<Vec<Trial>, Ending> {
    let name = name_of(program.module(), function.id);
    let (wanted, steps) =
        if name == Ident::Named(Symbol::new("main")) { (1, MAIN_STEPS) } else { (wanted, FUNCTION_STEPS) };
    let limits = Limits { steps, memory: 1 << 28, stack: 10_000 };
    let (mut trials, mut obstacle) = (Vec::new(), None);
    for seed in 0..(wanted * ATTEMPTS_PER_RUN) as u64 {
        let (inputs, trace) = program.explore(function, seed, limits);
        let is_repeat = inputs.is_empty() && seed > 0;
        match trace.ending {
            _ if is_repeat => break,
            ending @ (Ending::Undefined(_) | Ending::Unsupported(_)) => obstacle = Some(ending),
            _ => {
                let entered = trace.instructions.iter().map(|entry| entry.0).chain(trace.unfinished);
                let reached = entered.map(|id| name_of(program.module(), id)).chain([name]).collect();
                trials.push(Trial { function: name, inputs, limits, reached, expected: OnceLock::new() });
                if trials.len() == wanted {
                    break;
                }
            }
        }
    }
    obstacle.filter(|_| trials.is_empty()).map_or(Ok(trials), Err)
}

impl ExecutionChecks {
    pub fn new(checks: Checks, original: &Module) -> Self {
        let program = Program::new(original);
        let wanted = (RUNS / original.functions.len().max(1)).clamp(RUNS_PER_FUNCTION.0, RUNS_PER_FUNCTION.1);
        let found: Vec<_> =
            original.functions.par_iter().map(|function| trials_for(&program, function, wanted)).collect();
        let reached: FxHashSet<Ident> =
            found.iter().flatten().flatten().flat_map(|trial| trial.reached.iter().copied()).collect();
        let (mut trials, mut obstacles) = (Vec::new(), BTreeMap::<String, Vec<Ident>>::new());
        for (name, outcome) in original.functions.iter().map(|function| name_of(original, function.id)).zip(found) {
            match outcome {
                Ok(found) => trials.extend(found),
                Err(_) if reached.contains(&name) => {}
                Err(Ending::Undefined(_)) => {
                    obstacles.entry("has undefined behaviour on every input tried".into()).or_default().push(name)
                }
                Err(ending) => obstacles.entry(ending.to_string()).or_default().push(name),
            }
        }
        let (original, room) = (original.clone(), KEPT_ITEMS.into());
        Self { checks, original, trials, room, obstacles, comparisons: 0, readings: 0, inconclusive: 0 }
    }

    /// Whether no run has been compared to its end or to the limit.
    pub fn has_covered_nothing(&self) -> bool {
        self.comparisons == self.inconclusive
    }

    fn program<'m>(&self, module: &'m Module) -> Program<'m> {
        if self.checks.variables { Program::watched(module) } else { Program::new(module) }
    }

    /// An optimiser that changes which functions there are may also tailor internal ones to their callers.
    fn sees_across_calls(&self, module: &Module) -> bool {
        let outline = |module: &Module| -> Vec<_> {
            module
                .functions
                .iter()
                .map(|function| (name_of(module, function.id), module.context.header(function.id).signature.convention))
                .collect()
        };
        outline(module) != outline(&self.original)
    }

    fn remembered<'t>(&self, trial: &'t Trial, run: impl FnOnce() -> Trace) -> Cow<'t, Trace> {
        if let Some(known) = trial.expected.get() {
            return Cow::Borrowed(known);
        }
        let trace = run();
        let size = trace.size();
        match self.room.try_update(Relaxed, Relaxed, |room| room.checked_sub(size)) {
            Ok(_) => Cow::Borrowed(trial.expected.get_or_init(|| trace)),
            Err(_) => Cow::Owned(trace),
        }
    }

    /// The number of readings compared, or `None` if the interpreter could not tell.
    fn compare(
        &self,
        trial: &Trial,
        [before, after]: [&Program; 2],
        only_public: bool,
    ) -> Result<Option<usize>, Difference> {
        let Some((old, new)) = before.function(trial.function).zip(after.function(trial.function)) else {
            return Ok(None);
        };
        let is_internal = before.module().context.globals[old.id].linkage.is_local();
        if only_public && is_internal
            || before.module().context.header(old.id).signature.ty != after.module().context.header(new.id).signature.ty
        {
            return Ok(None);
        }
        let readings = (trial.limits.steps / STEPS_PER_READING) as usize;
        let expected = self.remembered(trial, || before.trace(old, &trial.inputs, trial.limits, readings));
        let steps = trial.limits.steps * if matches!(expected.ending, Ending::Limit(_)) { 1 } else { SLOWDOWN };
        let actual = after.trace(new, &trial.inputs, Limits { steps, ..trial.limits }, readings);
        if matches!(actual.ending, Ending::Unsupported(_) | Ending::Limit("memory" | "stack"))
            && actual.ending != expected.ending
        {
            return Ok(None);
        }
        // The original's own records may be faulty. That is rare, so it is looked into only after a difference.
        let check_again = || {
            let mut inputs = trial.inputs.clone();
            inputs.garbage = !inputs.garbage;
            let reliable = variables::without_garbage(&expected, before.trace(old, &inputs, trial.limits, readings));
            variables::compare(after.module(), &reliable, &actual)
        };
        let verdict = match behaviour::compare(after.module(), &expected, &actual, only_public) {
            Err(difference) if self.checks.behaviour => Err(difference),
            // Once two runs have parted, their variables say nothing.
            Err(_) => Ok(None),
            Ok(()) => variables::compare(after.module(), &expected, &actual).or_else(|_| check_again()).map(Some),
        };
        verdict.or_else(|difference| if self.asks_the_optimiser(trial) { Ok(None) } else { Err(difference) })
    }

    /// Whether the run may depend on `llvm.is.constant`, whose answer a pass is free to change.
    fn asks_the_optimiser(&self, trial: &Trial) -> bool {
        let Module { context, functions } = &self.original;
        let asks = |code: &Code| {
            let mut calls = code.all_insts().filter_map(|inst| context.call(code, inst));
            calls.any(|call| context.is_call_of(&call, "llvm.is.constant"))
        };
        functions.iter().any(|it| trial.reached.contains(&name_of(&self.original, it.id)) && asks(it.code()))
    }
}

impl Observer for ExecutionChecks {
    fn after_pass(&mut self, pass: &str, module: &Module, edited: &[GlobalId]) -> Result<(), Objection> {
        let edited: FxHashSet<Ident> = edited.iter().map(|&id| name_of(module, id)).collect();
        let affected: Vec<&Trial> =
            self.trials.iter().filter(|trial| trial.reached.iter().any(|name| edited.contains(name))).collect();
        let (programs, only_public) =
            ([&self.program(&self.original), &self.program(module)], self.sees_across_calls(module));
        let outcomes: Vec<_> =
            affected.par_iter().with_max_len(1).map(|trial| self.compare(trial, programs, only_public)).collect();
        let (mut readings, mut inconclusive) = (0, 0);
        // The run that involves the fewest functions points closest to the fault.
        let mut outcomes: Vec<_> = affected.iter().zip(outcomes).collect();
        outcomes.sort_by_key(|(trial, _)| trial.reached.len());
        for (trial, outcome) in outcomes {
            let compared = outcome.map_err(|Difference { check, function, text }| {
                let complaint =
                    if check == VARIABLES { "a debugger would show a wrong value" } else { "the behaviour changed" };
                let inputs = format!(
                    "@{}({}) with seed {}",
                    trial.function,
                    Word::list(&trial.inputs.arguments),
                    trial.inputs.seed()
                );
                Objection {
                    check,
                    function: function.or(programs[1].function(trial.function).map(|function| function.id)),
                    detail: format!("{complaint}\n{pass}: {text}\n  inputs: {inputs}"),
                }
            })?;
            (readings, inconclusive) =
                (readings + compared.unwrap_or(0), inconclusive + usize::from(compared.is_none()));
        }
        (self.comparisons, self.readings, self.inconclusive) =
            (self.comparisons + affected.len(), self.readings + readings, self.inconclusive + inconclusive);
        Ok(())
    }

    fn summary(&self) -> String {
        /// How many of the functions that one obstacle stopped are named.
        const NAMED: usize = 3;
        let names: Vec<&str> = [(BEHAVIOUR, self.checks.behaviour), (VARIABLES, self.checks.variables)]
            .iter()
            .filter(|check| check.1)
            .map(|check| check.0)
            .collect();
        let (total, missed) = (self.original.functions.len(), self.obstacles.values().map(Vec::len).sum::<usize>());
        let mut text = format!("check {}: ", names.join(", "));
        text += &match (total - missed, self.comparisons - self.inconclusive) {
            (0, _) => "NOTHING WAS CHECKED: no function could be run".to_owned(),
            (_, 0) => "NOTHING WAS CHECKED: no pass changed a function that could be run".to_owned(),
            (ran, compared) => {
                format!("ran {ran} of {total} functions ({}%), and compared {compared} runs", 100 * ran / total)
            }
        };
        text += &match (self.checks.variables && !self.has_covered_nothing(), self.readings) {
            (false, _) => String::new(),
            (true, 0) => "; NO VARIABLE WAS READ".to_owned(),
            (true, readings) => format!(" and {readings} readings of variables"),
        };
        if self.inconclusive > 0 {
            text += &format!("\n  {} runs could not be compared", self.inconclusive);
        }
        for (obstacle, functions) in &self.obstacles {
            let named: Vec<String> = functions.iter().take(NAMED).map(|name| format!("@{name}")).collect();
            let others =
                functions.len().checked_sub(NAMED + 1).map_or(String::new(), |more| format!(" and {} more", more + 1));
            text += &format!("\n  could not run what {obstacle}: {}{others}", named.join(", "));
        }
        text
    }
}
