//! `mini-opt run`, also known as `mini-run`: runs a module's `main` in the interpreter.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Parser;
use mini_ir::interpret::{Ending, Limits, Program, Run};
use mini_ir::{Ident, Module, Symbol};

use super::{Stop, files, refuse, tell};

/// The status when the interpreter ends the program, and that of a process killed by SIGABRT.
const STOPPED: u8 = 70;
const ABORTED: u8 = 134;
const MAX_FRAMES_SHOWN: usize = 10;

const EXAMPLES: &str = "Examples:
  mini-run prog.ll
  mini-run -stats prog.ll -- --its-own-option

Exit status: the program's; 1 for bad input or flags; 70 for undefined behaviour, a limit or an unsupported feature.";

/// Runs the `main` of an LLVM IR module in a sandbox that reports undefined behaviour.
#[derive(Parser)]
#[command(name = "mini-run", version, after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Arguments {
    /// The module to run; `-` or nothing for standard input
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    /// The program's own arguments
    arguments: Vec<OsString>,
    /// Print how many instructions each function executed
    #[arg(long)]
    stats: bool,
    /// The most instructions to execute
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// The most memory that the program may hold
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().memory)]
    max_memory: u64,
    /// The most calls that may be in progress
    #[arg(long, value_name = "N", default_value_t = Limits::default().stack)]
    max_stack: usize,
}

/// Returns the exit status.
pub(super) fn run(arguments: &Arguments) -> Result<u8, Stop> {
    let module = files::read_module(arguments.input.as_deref())?;
    let program = Program::new(&module);
    if program.function(Ident::Named(Symbol::new("main"))).is_none() {
        return refuse("the module does not define @main");
    }
    let words: Vec<&[u8]> =
        [&b"main"[..]].into_iter().chain(arguments.arguments.iter().map(|word| word.as_encoded_bytes())).collect();
    let limits = Limits { steps: arguments.max_steps, memory: arguments.max_memory, stack: arguments.max_stack };
    let mut output = BufWriter::new(io::stdout());
    let run = program.run_main(&words, limits, [&mut output, &mut io::stderr()]);
    match output.flush() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            return refuse(format!("cannot write <stdout>: {error}"));
        }
        _ => {}
    }

    if arguments.stats {
        tell(&statistics(&module, &run));
    }
    let advice = match run.ending {
        Ending::Exited(status) => return Ok(status as u8),
        Ending::Limit(what) => format!("; -max-{what} raises it"),
        _ => String::new(),
    };
    tell(&format!("mini-run: error: the program {}{advice}", run.ending));
    run.backtrace
        .iter()
        .take(MAX_FRAMES_SHOWN)
        .for_each(|&(function, inst)| tell(&format!("  in {}", module.describe_place(function, inst))));
    Ok(if run.ending == Ending::Aborted { ABORTED } else { STOPPED })
}

fn statistics(module: &Module, run: &Run) -> String {
    let mut counts = run.instructions.clone();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let rows: String =
        counts.iter().map(|&(id, count)| format!("{count:>14}  @{}\n", module.context.globals[id].name)).collect();
    format!("Instructions executed:\n{rows}{:>14}  in all", counts.iter().map(|entry| entry.1).sum::<u64>())
}
