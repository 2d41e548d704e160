//! An interpreter for LLVM IR, in a sandbox: it has its own memory, and reaches no file or code of the host's.
//!
//! Functions are compiled on first use to steps over a frame of 64-bit [`Word`]s. Vectors and aggregates are taken
//! apart into their scalars then, so the steps know nothing of them.
//!
//! ```
//! use mini_ir::interpret::{Ending, Limits, Program};
//!
//! let module = mini_ir::read(b"define i32 @main() {  %x = mul i32 6, 7  ret i32 %x }").unwrap();
//! let run = Program::new(&module).run_main(&[], Limits::default(), [&mut Vec::new(), &mut Vec::new()]);
//! assert_eq!(run.ending, Ending::Exited(42));
//! ```

mod arithmetic;
mod calls;
mod compile;
mod constants;
mod execute;
mod libc;
mod machine;
mod memory;
mod shape;
mod sprint;
mod step;
mod watch;
mod word;

use std::io::Write;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use self::machine::Machine;
use self::step::Routine;
pub use self::watch::{Change, Event, Inputs, Reading, Stop, Trace};
pub use self::word::Word;
use crate::fold::{floats, intrinsics};
use crate::{ConstKind, Function, GlobalId, GlobalKind, Ident, Inst, Module, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Executed instructions.
    pub steps: u64,
    /// Bytes that the program has allocated at once.
    pub memory: u64,
    /// Calls in progress at once.
    pub stack: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 20_000_000_000, memory: 1 << 30, stack: 100_000 }
    }
}

/// Why a run is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With these values. `main` exits instead.
    Returned(Vec<Word>),
    Exited(i32),
    /// By `abort`, a failed assertion or a trap.
    Aborted,
    /// By a call that does not return, of a function that is not in the module.
    Left,
    /// The program did this, which is undefined behaviour.
    Undefined(String),
    /// The interpreter cannot do this.
    Unsupported(String),
    /// The limit on "steps", "memory" or "stack" was reached.
    Limit(&'static str),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Returned(values) if values.is_empty() => write!(formatter, "returns"),
            Self::Returned(values) => write!(formatter, "returns {}", Word::list(values)),
            Self::Exited(status) => write!(formatter, "exits with {status}"),
            Self::Aborted => write!(formatter, "aborts"),
            Self::Left => write!(formatter, "leaves by a call that does not return"),
            Self::Undefined(what) => write!(formatter, "has undefined behaviour: {what}"),
            Self::Unsupported(what) => write!(formatter, "needs {what}, which the interpreter lacks"),
            Self::Limit(what) => write!(formatter, "reaches the limit on {what}"),
        }
    }
}

/// Ends the current step early.
enum Halt {
    End(Ending),
    /// A `longjmp` to a frame that an enclosing library call, such as `qsort`, is still running under.
    Unwind,
}

type Outcome<T = ()> = Result<T, Box<Halt>>;

impl From<floats::Unsupported> for Box<Halt> {
    fn from(what: floats::Unsupported) -> Self {
        Box::new(Halt::End(Ending::Unsupported(what.0)))
    }
}

#[cold]
fn end<T>(ending: Ending) -> Outcome<T> {
    Err(Box::new(Halt::End(ending)))
}

fn undefined<T>(what: impl Into<String>) -> Outcome<T> {
    end(Ending::Undefined(what.into()))
}

fn unsupported<T>(what: impl Into<String>) -> Outcome<T> {
    end(Ending::Unsupported(what.into()))
}

pub struct Run {
    pub ending: Ending,
    /// The calls in progress at the end, innermost first.
    pub backtrace: Vec<(GlobalId, Inst)>,
    /// The instructions that each function executed, if any, in the module's order.
    pub instructions: Vec<(GlobalId, u64)>,
}

/// A module that is ready to be run, any number of times and on any number of threads.
pub struct Program<'m> {
    module: &'m Module,
    definitions: FxHashMap<Ident, &'m Function>,
    /// For each global.
    routines: Vec<OnceLock<Routine>>,
    /// Whether routines keep what a debugger would see, which slows them.
    is_watched: bool,
}

impl<'m> Program<'m> {
    pub fn new(module: &'m Module) -> Self {
        let globals = &module.context.globals;
        let definitions = module.functions.iter().map(|function| (globals[function.id].name, function)).collect();
        Self { module, definitions, routines: globals.keys().map(|_| OnceLock::new()).collect(), is_watched: false }
    }

    /// One whose [traces](Self::trace) include the values of variables.
    pub fn watched(module: &'m Module) -> Self {
        Self { is_watched: true, ..Self::new(module) }
    }

    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The definition of that name.
    pub fn function(&self, name: Ident) -> Option<&'m Function> {
        self.definitions.get(&name).copied()
    }

    fn routine(&self, id: GlobalId) -> Option<&Routine> {
        let cell = &self.routines[id.as_u32() as usize];
        cell.get()
            .or_else(|| self.module.body_of(id).map(|function| cell.get_or_init(|| compile::compile(self, function))))
    }

    /// Runs the constructors and then `main`. `streams` take standard output and standard error.
    pub fn run_main<'a>(&'a self, arguments: &[&[u8]], limits: Limits, streams: [&'a mut dyn Write; 2]) -> Run {
        let mut machine = Machine::new(self, limits, Some(streams));
        let ending = machine.conclude(|machine| machine.start_program(arguments));
        Run { ending, backtrace: machine.backtrace(), instructions: machine.instructions() }
    }

    /// The functions of `llvm.global_ctors`, by priority.
    fn constructors(&self) -> Vec<crate::Const> {
        let name = Ident::Named(Symbol::new("llvm.global_ctors"));
        let list = self.module.context.globals.values().find(|global| global.name == name);
        let entries = match list.map(|global| &global.kind) {
            Some(GlobalKind::Variable { initializer: Some(list), .. })
                if let ConstKind::Aggregate(entries) = list.kind() =>
            {
                entries
            }
            _ => &[],
        };
        let entry = |entry: &crate::Const| match entry.kind() {
            ConstKind::Aggregate(&[priority, function, ..]) => Some((priority.as_int()?.unsigned(), function)),
            _ => None,
        };
        let mut found: Vec<_> = entries.iter().filter_map(entry).collect();
        found.sort_by_key(|entry| entry.0);
        found.into_iter().map(|entry| entry.1).collect()
    }
}
