//! The C library, as far as ordinary programs use it. There are no files but standard output and standard error,
//! no input, and no time.

mod format;
mod strings;

use super::intrinsics::{self, Lanewise};
use super::machine::{Access, Machine};
use super::memory::{Region, State, offset_of, place_of};
use super::shape::scalar_width;
use super::word::Word;
use super::{Ending, Halt, Outcome, end, undefined, unsupported};
use crate::intern::hash_of;
use crate::{GlobalId, Int, Type};

const EOF: u64 = u64::MAX;

/// The declared arguments, padded with zeros. In the last place is the address of any others.
pub(super) type Arguments = [u64; 8];
pub(super) const REST: usize = 7;

type Body = fn(&mut Machine, &Arguments) -> Outcome<u64>;

#[derive(Clone, Copy)]
pub(super) enum Function {
    Plain(Body),
    Maths(Lanewise, usize),
}

/// What the library remembers between calls.
#[derive(Default)]
pub(super) struct Library {
    /// How many blocks of each size have been allocated.
    allocations: rustc_hash::FxHashMap<u64, u64>,
    /// The library's own variables, by name.
    statics: Vec<(&'static str, u64)>,
    random: u64,
    /// For each `setjmp` whose frame is running: what it put in its buffer, the frame's depth and serial, and its step.
    jump_targets: Vec<(u64, usize, u64, usize)>,
    jumps_set: u64,
}

impl Function {
    #[inline]
    pub(super) fn call(self, machine: &mut Machine, arguments: &Arguments, result: Type) -> Outcome<u64> {
        match self {
            Self::Plain(body) => body(machine, arguments),
            Self::Maths(function, count) if result.is_float() && scalar_width(result) <= 64 => {
                let operands = arguments.map(|bits| Int::new(scalar_width(result), bits.into()));
                Ok(function.apply(result, &operands[..count])?.map_or(0, |value| value.unsigned() as u64))
            }
            Self::Maths(..) => unsupported(format!("<math.h> on {result}")),
        }
    }
}

pub(super) fn find(name: &str) -> Option<Function> {
    let maths = || intrinsics::real(name).or_else(|| intrinsics::real(name.strip_suffix('f')?));
    let plain = memory_function(name).or_else(|| control_function(name)).or_else(|| other_function(name));
    let plain = plain.or_else(|| strings::find(name)).or_else(|| format::find(name));
    plain
        .map(Function::Plain)
        .or_else(|| maths().map(|(function, count)| Function::Maths(Lanewise::Real(function), count)))
}

fn memory_function(name: &str) -> Option<Body> {
    Some(match name {
        "malloc" | "_Znwm" | "_Znam" => |machine, &[size, ..]| machine.allocate(size),
        "aligned_alloc" => |machine, &[_, size, ..]| machine.allocate(size),
        "calloc" => |machine, &[count, size, ..]| {
            let size = count.saturating_mul(size);
            machine.allocate(size).and_then(|block| machine.fill(block, 0, size))
        },
        "realloc" => |machine, &[old, size, ..]| {
            let (kept, new) = (machine.heap_size(old)?.min(size), machine.allocate(size)?);
            machine.copy_memory(new, old, kept)?;
            machine.free(old).map(|_| new)
        },
        "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" => |machine, &[block, ..]| machine.free(block),
        "memcpy" | "memmove" | "llvm.memcpy" | "llvm.memmove" | "llvm.memcpy.inline" => {
            |machine, &[to, from, size, ..]| machine.copy_memory(to, from, size).map(|()| to)
        }
        "memset" | "llvm.memset" | "llvm.memset.inline" => {
            |machine, &[to, byte, size, ..]| machine.fill(to, byte as u8, size)
        }
        "llvm.stacksave" => |machine, _| Ok(machine.memory.stack_height as u64),
        "llvm.stackrestore" => |machine, &[height, ..]| {
            machine.memory.unwind_stack((height as usize).max(machine.frame().stack_height));
            Ok(0)
        },
        "llvm.va_start" => |machine, &[list, ..]| {
            let (words, pointer) = machine.empty_va_list();
            let mut words: Vec<Word> = words.iter().copied().map(Word::new).collect();
            words[pointer] = Word::new(machine.frame().variable_arguments);
            machine.store_words(list, 8 * words.len() as u64, &words).map(|()| 0)
        },
        "llvm.va_copy" => |machine, &[to, from, ..]| {
            machine.copy_memory(to, from, 8 * machine.empty_va_list().0.len() as u64).map(|()| 0)
        },
        "llvm.load.relative" => |machine, &[base, offset, ..]| {
            Ok(base.wrapping_add_signed((machine.load_number(base.wrapping_add(offset), 4)? as i32).into()))
        },
        _ => return None,
    })
}

fn control_function(name: &str) -> Option<Body> {
    Some(match name {
        "exit" | "_exit" | "_Exit" => |_, &[status, ..]| end(Ending::Exited(status as i32)),
        "abort" | "__assert_fail" | "__stack_chk_fail" => |_, _| end(Ending::Aborted),
        "llvm.assume" => |_, &[holds, ..]| if holds == 0 { undefined("an assumption is false") } else { Ok(0) },
        "setjmp" | "_setjmp" | "__sigsetjmp" => |machine, &[buffer, ..]| machine.set_jump(buffer),
        "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" => {
            |machine, &[buffer, value, ..]| machine.long_jump(buffer, value)
        }
        "qsort" => |machine, &[base, count, size, compare, ..]| machine.sort(base, count, size, compare).map(|()| 0),
        _ => return None,
    })
}

fn other_function(name: &str) -> Option<Body> {
    Some(match name {
        "abs" => |_, &[value, ..]| Ok((value as i32).unsigned_abs().into()),
        "labs" | "llabs" => |_, &[value, ..]| Ok((value as i64).unsigned_abs()),
        "ldexp" | "scalbn" => |_, &[value, exponent, ..]| {
            use rustc_apfloat::Float;
            Ok(rustc_apfloat::ieee::Double::from_bits(value.into()).scalbn(exponent as i32).to_bits() as u64)
        },
        "frexp" => |machine, &[value, place, ..]| {
            use rustc_apfloat::Float;
            let mut exponent = 0;
            let fraction = rustc_apfloat::ieee::Double::from_bits(value.into()).frexp(&mut exponent);
            machine.store_number(place, 4, exponent as u64).map(|()| fraction.to_bits() as u64)
        },
        "modf" => |machine, &[value, place, ..]| {
            machine
                .store_number(place, 8, f64::from_bits(value).trunc().to_bits())
                .map(|()| f64::from_bits(value).fract().to_bits())
        },
        "srand" => |machine, &[seed, ..]| {
            machine.library.random = seed;
            Ok(0)
        },
        "rand" => |machine, _| {
            machine.library.random =
                machine.library.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            Ok(machine.library.random >> 33)
        },
        "__errno_location" => |machine, _| machine.library_variable("errno", |_| Ok(vec![0; 4])),
        "time" | "clock" | "getenv" | "fopen" | "fgets" | "fread" | "fflush" | "setvbuf" => |_, _| Ok(0),
        "gettimeofday" => |machine, &[time, ..]| machine.fill(time, 0, 16).map(|_| 0),
        "clock_gettime" => |machine, &[_, time, ..]| machine.fill(time, 0, 16).map(|_| 0),
        "getchar" | "getc" | "fgetc" => |_, _| Ok(EOF),
        _ => return None,
    })
}

impl Machine<'_> {
    fn allocate(&mut self, size: u64) -> Outcome<u64> {
        let earlier = self.library.allocations.entry(size).or_default();
        *earlier += 1;
        let identity = hash_of((size, *earlier)) as u32;
        self.memory.allocate(Region::Heap, size, identity)
    }

    /// The size of a block that may be freed; zero for null.
    fn heap_size(&mut self, block: u64) -> Outcome<u64> {
        let found = self.memory.find(block).filter(|found| found.state != State::Freed);
        match (found, place_of(block).0, offset_of(block)) {
            _ if block == 0 => Ok(0),
            (Some(found), Region::Heap, 0) => Ok(found.size()),
            // A generated input may stand for a block from the heap.
            (Some(found), Region::Input, offset) => Ok(found.size().saturating_sub(offset as u64)),
            _ => undefined("freeing what is not a live block from the heap"),
        }
    }

    fn free(&mut self, block: u64) -> Outcome<u64> {
        self.heap_size(block)?;
        if block != 0 && place_of(block).0 == Region::Heap {
            self.memory.free(block);
        }
        Ok(0)
    }

    pub(super) fn fill(&mut self, to: u64, byte: u8, size: u64) -> Outcome<u64> {
        if size > 0 {
            let (allocation, start) = (self.reach(to, size, Access::Write)?, offset_of(to));
            allocation.bits[start..][..size as usize].fill(byte);
            allocation.undefined[start..][..size as usize].fill(0);
        }
        Ok(to)
    }

    pub(super) fn new_string(&mut self, text: &[u8]) -> Outcome<u64> {
        let block = self.allocate(text.len() as u64 + 1)?;
        self.store_string(block, text)
    }

    /// The address of one of the library's own variables, which gets its first value from `initial`.
    fn library_variable(
        &mut self,
        name: &'static str,
        initial: impl FnOnce(&mut Self) -> Outcome<Vec<u8>>,
    ) -> Outcome<u64> {
        if let Some(&(_, address)) = self.library.statics.iter().find(|entry| entry.0 == name) {
            return Ok(address);
        }
        let bytes = initial(self)?;
        let address = self.memory.allocate(Region::Heap, bytes.len() as u64, hash_of(name) as u32)?;
        self.library.statics.push((name, address));
        self.store_bytes(address, &bytes).map(|()| address)
    }

    /// Standard output unless `stream` is standard error.
    fn write_stream(&mut self, stream: u64, bytes: &[u8]) -> Outcome {
        let (region, index) = place_of(stream);
        let global = self
            .program
            .module
            .context
            .globals
            .get(GlobalId::from_u32(index as u32))
            .filter(|_| stream != 0 && region == Region::Global);
        let is_error = global.is_some_and(|global| global.name.to_string() == "stderr");
        match (&mut self.streams, &mut self.watch) {
            // A reader that has gone away ends the run, as SIGPIPE would.
            (Some(streams), _) => streams[usize::from(is_error)].write_all(bytes).or_else(|_| end(Ending::Exited(141))),
            (_, watch) => {
                watch.iter_mut().for_each(|watch| watch.note_output(bytes));
                Ok(())
            }
        }
    }

    /// The buffer gets only a number, which optimisation does not change.
    fn set_jump(&mut self, buffer: u64) -> Outcome<u64> {
        let (place, library) = ((self.frames.len() - 1, self.frame().serial, self.frame().pc), &mut self.library);
        library
            .jump_targets
            .retain(|&(_, depth, serial, _)| self.frames.get(depth).is_some_and(|frame| frame.serial == serial));
        let known =
            library.jump_targets.iter().find(|target| (target.1, target.2, target.3) == place).map(|target| target.0);
        let number = known.unwrap_or_else(|| {
            library.jumps_set += 1;
            library.jump_targets.push((hash_of(library.jumps_set) >> 32, place.0, place.1, place.2));
            hash_of(library.jumps_set) >> 32
        });
        self.store_number(buffer, 8, number).map(|()| 0)
    }

    fn long_jump(&mut self, buffer: u64, value: u64) -> Outcome<u64> {
        let number = self.load_number(buffer, 8)?;
        let is_running = |depth: usize, serial: u64| self.frames.get(depth).is_some_and(|frame| frame.serial == serial);
        match self.library.jump_targets.iter().rfind(|target| target.0 == number && is_running(target.1, target.2)) {
            // The function under test may well have been called inside a `setjmp`.
            None if self.watch.is_some() && place_of(buffer).0 == Region::Input => return end(Ending::Left),
            None => return undefined("a longjmp to a function that is not running"),
            Some(&(_, depth, _, pc)) => {
                (depth + 1..self.frames.len()).for_each(|_| self.pop_frame());
                self.frames[depth].pc = pc;
            }
        }
        let site = self.pending_call().expect("the target is a call");
        if site.signature.types().0 == Type::I32 {
            self.set(site.result, &[Word::new((value as u32).max(1).into())]);
        }
        self.advance();
        Err(Box::new(Halt::Unwind))
    }

    /// A merge sort, like glibc's, so that equal elements end up as they do there.
    fn sort(&mut self, base: u64, count: u64, size: u64, compare: u64) -> Outcome {
        if count < 2 || size == 0 {
            return Ok(());
        }
        let total = count.saturating_mul(size);
        self.reach(base, total, Access::Write)?;
        let (middle, end) = (base + count / 2 * size, base + total);
        self.sort(base, count / 2, size, compare)?;
        self.sort(middle, count - count / 2, size, compare)?;
        let (merged, mut left, mut right) = (self.memory.allocate(Region::Heap, total, 0)?, base, middle);
        for target in (merged..merged + total).step_by(size as usize) {
            let takes_left = right == end
                || left < middle && {
                    let order = self.call_to_completion(compare, &[left, right].map(Word::new))?;
                    self.needed(order.first().copied().unwrap_or_default(), "the result of a comparison")? as i32 <= 0
                };
            let source = if takes_left { &mut left } else { &mut right };
            self.copy_memory(target, std::mem::replace(source, *source + size), size)?;
        }
        self.copy_memory(base, merged, total)?;
        self.free(merged).map(drop)
    }
}
