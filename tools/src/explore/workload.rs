//! What is run to count a module's instructions: `main`, or else its external functions on generated inputs.

use std::ffi::OsString;

use mini_ir::interpret::{Ending, Inputs, Limits, Program};
use mini_ir::{Function, GlobalId, Ident, Linkage, Module, Symbol};
use rayon::prelude::*;

use super::tree::Fingerprint;

/// Optimised code that takes this many times as long as the input, plus the allowance, counts as not finishing.
const SLOWDOWN: u64 = 8;
const ALLOWANCE: u64 = 10_000;
const SEEDS_PER_FUNCTION: u64 = 16;
const CALL_LIMITS: Limits = Limits { steps: 20_000, memory: 1 << 28, stack: 10_000 };

pub(super) enum Workload {
    Main { arguments: Vec<Vec<u8>>, expected: Outcome },
    Calls(Vec<(Ident, Inputs)>),
}

pub(super) struct Outcome {
    ending: Ending,
    output: u64,
    executed: u64,
}

fn total(instructions: &[(GlobalId, u64)]) -> u64 {
    instructions.iter().map(|entry| entry.1).sum()
}

fn generous(steps: u64) -> u64 {
    steps.saturating_mul(SLOWDOWN).saturating_add(ALLOWANCE)
}

fn run_main(module: &Module, arguments: &[Vec<u8>], steps: u64) -> Outcome {
    let (program, mut output) = (Program::new(module), Fingerprint::default());
    let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
    let run = program.run_main(&arguments, Limits { steps, ..Limits::default() }, [&mut output, &mut std::io::sink()]);
    Outcome { ending: run.ending, output: output.finish(), executed: total(&run.instructions) }
}

impl Workload {
    /// Also says why `main` is not used, if it is not.
    pub(super) fn new(input: &Module, arguments: &[OsString], max_steps: u64) -> (Self, Option<String>) {
        let program = Program::new(input);
        let obstacle = if program.function(Ident::Named(Symbol::new("main"))).is_some() {
            let given = arguments.iter().map(|word| word.as_encoded_bytes().to_vec());
            let arguments: Vec<Vec<u8>> = [b"main".to_vec()].into_iter().chain(given).collect();
            match run_main(input, &arguments, max_steps) {
                expected @ Outcome { ending: Ending::Exited(_), .. } => {
                    return (Self::Main { arguments, expected }, None);
                }
                Outcome { ending, .. } => format!("@main {ending}"),
            }
        } else {
            "there is no @main".into()
        };
        // Other functions may be inlined and removed.
        let external =
            input.functions.par_iter().filter(|it| input.context.globals[it.id].linkage == Linkage::External);
        let calls: Vec<_> = external.flat_map_iter(|function| calls_that_return(&program, function)).collect();
        let note = match calls.len() {
            0 => format!("{obstacle}, and no external function could be run, so speed is not measured"),
            _ => format!("{obstacle}, so speed is measured on generated calls of the external functions"),
        };
        (Self::Calls(calls), Some(note))
    }

    /// What the input executes, where choosing the workload has already shown it.
    pub(super) fn known_count(&self) -> Option<u64> {
        if let Self::Main { expected, .. } = self { Some(expected.executed) } else { None }
    }

    /// The instructions executed, or how the module misbehaves.
    pub(super) fn count(&self, module: &Module) -> Result<Option<u64>, String> {
        match self {
            Self::Main { arguments, expected } => match run_main(module, arguments, generous(expected.executed)) {
                Outcome { ending, .. } if ending != expected.ending => {
                    Err(format!("@main {ending}, where the input's {}", expected.ending))
                }
                Outcome { output, .. } if output != expected.output => {
                    Err("@main does not print what the input's does".into())
                }
                Outcome { executed, .. } => Ok(Some(executed)),
            },
            Self::Calls(calls) if calls.is_empty() => Ok(None),
            Self::Calls(calls) => {
                let (program, limits) =
                    (Program::new(module), Limits { steps: generous(CALL_LIMITS.steps), ..CALL_LIMITS });
                let count = |(name, inputs): &(Ident, Inputs)| {
                    let function = program.function(*name).ok_or_else(|| format!("@{name} is gone"))?;
                    let trace = program.trace(function, inputs, limits, 0);
                    match trace.ending {
                        Ending::Returned(_) => Ok(total(&trace.instructions)),
                        ending => Err(format!("@{name} {ending}, where the input's returns")),
                    }
                };
                calls.iter().map(count).sum::<Result<u64, _>>().map(Some)
            }
        }
    }
}

fn calls_that_return(program: &Program, function: &Function) -> Vec<(Ident, Inputs)> {
    let name = program.module().context.globals[function.id].name;
    let runs = (0..SEEDS_PER_FUNCTION).map(|seed| program.explore(function, seed, CALL_LIMITS));
    runs.filter(|(_, trace)| matches!(trace.ending, Ending::Returned(_))).map(|(inputs, _)| (name, inputs)).collect()
}
