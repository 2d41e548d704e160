//! The state of one run, and its careful way to memory.

use std::io::Write;

use super::constants::Words;
use super::libc::Library;
use super::memory::{Allocation, IN_CONSTANT, Memory, Region, State, address_of, offset_of, place_of};
use super::step::{Register, Routine};
use super::watch::Watch;
use super::word::Word;
use super::{Ending, Halt, Limits, Outcome, Program, undefined, unsupported};
use crate::intern::hash_of;
use crate::{Global, GlobalId, GlobalKind, Ident, Inst, Type};

/// The size given to a variable that the module only declares.
const EXTERNAL_SIZE: u64 = 4096;

pub(super) struct Frame<'p> {
    pub(super) routine: &'p Routine,
    /// Where its registers begin.
    pub(super) base: usize,
    /// The step that is running. In a caller, that is the call.
    pub(super) pc: usize,
    /// Where its stack objects begin.
    pub(super) stack_height: usize,
    pub(super) variable_arguments: u64,
    /// Tells this call from every other of the run.
    pub(super) serial: u64,
}

pub(super) struct Machine<'p> {
    pub(super) program: &'p Program<'p>,
    pub(super) limits: Limits,
    pub(super) memory: Memory,
    pub(super) registers: Vec<Word>,
    pub(super) frames: Vec<Frame<'p>>,
    /// The instructions that may still run.
    pub(super) fuel: i64,
    /// Counts calls and debug records, to order them.
    pub(super) clock: u64,
    /// Executed instructions, for each global.
    pub(super) counts: Vec<u64>,
    /// How many library functions are calling back into the program.
    pub(super) nesting: u32,
    copy_buffer: Vec<u8>,
    pub(super) library: Library,
    pub(super) streams: Option<[&'p mut dyn Write; 2]>,
    pub(super) watch: Option<Watch>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// By the running instruction, for its result.
    Load,
    /// By the library.
    Read,
    Write,
}

impl<'p> Machine<'p> {
    pub(super) fn new(program: &'p Program<'p>, limits: Limits, streams: Option<[&'p mut dyn Write; 2]>) -> Self {
        let globals = program.routines.len();
        Self {
            program,
            limits,
            memory: Memory::new(globals, limits.memory),
            registers: Vec::new(),
            frames: Vec::new(),
            fuel: limits.steps.try_into().unwrap_or(i64::MAX),
            clock: 0,
            counts: vec![0; globals],
            nesting: 0,
            copy_buffer: Vec::new(),
            library: Library::default(),
            streams,
            watch: None,
        }
    }

    /// Runs `work` to whatever end it comes to.
    pub(super) fn conclude(&mut self, work: impl FnOnce(&mut Self) -> Outcome<Ending>) -> Ending {
        let layout = &self.program.module.context.layout;
        if layout.big_endian || layout.pointer_width(Type::PTR) != 64 {
            return Ending::Unsupported("a target that is not 64-bit and little-endian".into());
        }
        work(self).unwrap_or_else(|halt| match *halt {
            Halt::End(ending) => ending,
            Halt::Unwind => unreachable!("a longjmp is caught by the call that its frame runs under"),
        })
    }

    pub(super) fn backtrace(&self) -> Vec<(GlobalId, Inst)> {
        self.frames.iter().rev().map(|frame| (frame.routine.id, frame.routine.origins[frame.pc])).collect()
    }

    pub(super) fn instructions(&self) -> Vec<(GlobalId, u64)> {
        self.program
            .module
            .context
            .globals
            .keys()
            .zip(self.counts.iter().copied())
            .filter(|entry| entry.1 > 0)
            .collect()
    }

    #[inline]
    pub(super) fn frame(&self) -> &Frame<'p> {
        self.frames.last().expect("a function is running")
    }

    #[inline]
    pub(super) fn get(&self, register: Register) -> Word {
        self.registers[self.frame().base + register as usize]
    }

    #[inline]
    pub(super) fn words(&self, first: Register, count: usize) -> &[Word] {
        &self.registers[self.frame().base + first as usize..][..count]
    }

    #[inline]
    pub(super) fn set(&mut self, first: Register, words: &[Word]) {
        let start = self.frame().base + first as usize;
        self.registers[start..][..words.len()].copy_from_slice(words);
    }

    /// The bits of a word that the program's behaviour depends on.
    #[inline]
    pub(super) fn needed(&self, word: Word, purpose: &str) -> Outcome<u64> {
        match word.undefined {
            0 => Ok(word.bits),
            _ => undefined(format!("{purpose} is {}", if word.is_poison() { "poison" } else { "uninitialised" })),
        }
    }

    /// The allocation that holds `size` bytes at `address`, once it is clear that they may be accessed.
    #[inline]
    pub(super) fn reach(&mut self, address: u64, size: u64, access: Access) -> Outcome<&mut Allocation> {
        let limit =
            |found: &Allocation| u64::from(if access == Access::Write { found.writable } else { found.readable });
        let room = self.memory.find(address).map_or(0, |found| limit(found).saturating_sub(offset_of(address) as u64));
        if size > room || size == 0 {
            self.prepare(address, size, access)?;
        }
        Ok(self.memory.find_mut(address).expect("it was just found"))
    }

    #[cold]
    fn prepare(&mut self, address: u64, size: u64, access: Access) -> Outcome {
        let what = if access == Access::Write { "write" } else { "read" };
        self.load_global(address)?;
        let Some(found) = self.memory.find(address).filter(|found| found.state != State::Freed) else {
            let pointer = if self.memory.is_dangling(address) {
                "a dangling"
            } else if address < 1 << 16 {
                "a null"
            } else {
                "an invalid"
            };
            return undefined(format!("a {what} through {pointer} pointer"));
        };
        let (state, offset) = (found.state, offset_of(address) as u64);
        if offset.saturating_add(size) > found.size() {
            return undefined(format!(
                "a {what} of {size} bytes at offset {offset} of an object of {} bytes",
                found.size()
            ));
        } else if access == Access::Write && state == State::Dormant {
            return undefined("a write to a variable outside its lifetime");
        } else if access == Access::Write && self.is_constant(address) {
            return undefined("a write to a constant");
        }
        self.note_access(address, size, access)
    }

    /// The bytes from `address` to the end of its object, if it has one.
    pub(super) fn bytes_left(&mut self, address: Word) -> Outcome<Option<u64>> {
        self.load_global(address.bits)?;
        let object = self.memory.find(address.bits).filter(|_| address.undefined == 0);
        Ok(object.map(|found| found.size().saturating_sub(offset_of(address.bits) as u64)))
    }

    /// Lays out the global at `address`, if there is one that no access has needed yet.
    fn load_global(&mut self, address: u64) -> Outcome {
        if self.memory.find(address).is_none_or(|found| found.state != State::Unloaded) {
            return Ok(());
        }
        let (context, id) = (&self.program.module.context, GlobalId::from_u32(place_of(address).1 as u32));
        let global = &context.globals[id];
        let (size, initializer) = match global.kind {
            GlobalKind::Variable { ty, initializer: Some(initializer), .. } => {
                (context.layout.alloc_size(ty).unwrap_or(u64::MAX), Some(initializer))
            }
            GlobalKind::Variable { ty, .. } => {
                (ty.is_sized().then(|| context.layout.alloc_size(ty)).flatten().unwrap_or(0).max(EXTERNAL_SIZE), None)
            }
            _ => (0, None),
        };
        // An optimiser may fold a load from a constant to `undef`, and a comparison of two runs must allow it.
        let is_strict = self.watch.is_some() && matches!(global.kind, GlobalKind::Variable { constant: true, .. });
        self.memory.charge(size)?;
        let allocation = self.memory.find_mut(address).expect("the global exists");
        (allocation.bits, allocation.undefined) = (vec![0; size as usize], vec![0; size as usize]);
        allocation.set_state(State::Clean);
        match initializer {
            Some(initializer) if self.program.lay_out(initializer, allocation, 0, is_strict).is_none() => {
                return unsupported(format!("the initialiser of @{}", global.name));
            }
            // A standard stream is a pointer to itself, by which the library knows it.
            None if size > 0 && ["stdin", "stdout", "stderr"].contains(&&*global.name.to_string()) => {
                allocation.set_word(0, 8, Word::new(address >> 32 << 32))
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn global_at(&self, address: u64) -> Option<&'p Global> {
        let (region, index) = place_of(address);
        (region == Region::Global).then(|| &self.program.module.context.globals[GlobalId::from_u32(index as u32)])
    }

    fn is_constant(&self, address: u64) -> bool {
        self.global_at(address).is_some_and(|global| matches!(global.kind, GlobalKind::Variable { constant: true, .. }))
    }

    /// An address for the start of this object that is the same in every version of the module.
    pub(super) fn identity_of(&self, address: u64) -> Option<u64> {
        let allocation = self.memory.find(address)?;
        let identity = match self.global_at(address).map(|global| global.name) {
            Some(Ident::Named(name)) => hash_of(name.bytes()),
            Some(Ident::Numbered(number)) => hash_of(number),
            None => allocation.identity.into(),
        };
        let mark = if self.is_constant(address) { IN_CONSTANT } else { 0 };
        Some(address_of(place_of(address).0, identity as usize) | mark)
    }

    /// `size` bytes in words of eight.
    pub(super) fn load_words(&mut self, address: u64, size: u64, access: Access) -> Outcome<Words> {
        if size == 0 {
            return Ok(Words::new());
        }
        Ok(self.reach(address, size, access)?.words(offset_of(address), size as usize).collect())
    }

    pub(super) fn store_words(&mut self, address: u64, size: u64, words: &[Word]) -> Outcome {
        if size > 0 {
            self.reach(address, size, Access::Write)?.set_words(offset_of(address), size as usize, words);
        }
        Ok(())
    }

    /// A number of at most eight bytes, which must be defined.
    pub(super) fn load_number(&mut self, address: u64, size: u64) -> Outcome<u64> {
        let word = self.reach(address, size, Access::Read)?.word(offset_of(address), size as usize);
        self.needed(word, "memory that the library reads")
    }

    pub(super) fn store_number(&mut self, address: u64, size: u64, number: u64) -> Outcome {
        self.store_words(address, size, &[Word::new(number)])
    }

    pub(super) fn store_bytes(&mut self, address: u64, bytes: &[u8]) -> Outcome {
        if !bytes.is_empty() {
            let (allocation, offset) = (self.reach(address, bytes.len() as u64, Access::Write)?, offset_of(address));
            allocation.bits[offset..][..bytes.len()].copy_from_slice(bytes);
            allocation.undefined[offset..][..bytes.len()].fill(0);
        }
        Ok(())
    }

    /// As `memmove`.
    pub(super) fn copy_memory(&mut self, to: u64, from: u64, size: u64) -> Outcome {
        if size == 0 {
            return Ok(());
        }
        let range = |address: u64| offset_of(address)..offset_of(address) + size as usize;
        let mut buffer = std::mem::take(&mut self.copy_buffer);
        let source = self.reach(from, size, Access::Read)?;
        buffer.clear();
        buffer.extend_from_slice(&source.bits[range(from)]);
        buffer.extend_from_slice(&source.undefined[range(from)]);
        let (target, (bits, undefined)) = (self.reach(to, size, Access::Write)?, buffer.split_at(size as usize));
        target.bits[range(to)].copy_from_slice(bits);
        target.undefined[range(to)].copy_from_slice(undefined);
        self.copy_buffer = buffer;
        Ok(())
    }
}
