//! Calls and returns: frames, arguments passed by value, and variable arguments.
//!
//! Variable arguments all go to memory, and `va_start` says that the registers are used up. The code that a front end
//! emits for `va_arg` then finds them there, whatever the ABI.

use super::constants::Words;
use super::machine::{Frame, Machine};
use super::memory::{Region, offset_of, place_of};
use super::shape::{self, leaves, scalar_width};
use super::step::{CallSite, Register, Routine, Step};
use super::word::{Word, mask};
use super::{Ending, Outcome, end, libc, undefined, unsupported};
use crate::{Attribute, GlobalId, Ident, Symbol, TypeKind};

/// How deep the program and the library may call each other, which uses the host's stack.
const MAX_NESTING: u32 = 32;
/// The registers of all frames together.
const MAX_REGISTERS: usize = 1 << 26;

impl<'p> Machine<'p> {
    /// The function at `address`, whether or not it is defined.
    pub(super) fn function_at(&self, address: u64) -> Option<GlobalId> {
        let (region, index) = place_of(address);
        let id = GlobalId::from_u32(index as u32);
        (region == Region::Global && offset_of(address) == 0 && self.memory.find(address).is_some()).then_some(())?;
        self.program.module.context.globals[id].as_function().map(|_| id)
    }

    /// The caller must then fill in the parameters.
    #[inline(always)]
    fn push_frame(&mut self, routine: &'p Routine, stack_height: usize) -> Outcome<usize> {
        let base = self.frames.last().map_or(0, |caller| caller.base + caller.routine.frame_size);
        let top = base + routine.frame_size;
        if self.frames.len() >= self.limits.stack || top > MAX_REGISTERS {
            return end(Ending::Limit("stack"));
        }
        if self.registers.len() < top {
            self.registers.resize(top, Word::default());
        }
        self.registers[top - routine.preset.len()..top].copy_from_slice(&routine.preset);
        self.clock += 1;
        self.frames.push(Frame { routine, base, pc: 0, stack_height, variable_arguments: 0, serial: self.clock });
        Ok(base)
    }

    #[inline]
    pub(super) fn pop_frame(&mut self) {
        let frame = self.frames.pop().expect("a function is running");
        self.memory.unwind_stack(frame.stack_height);
    }

    /// The call that the top frame is waiting on.
    #[inline]
    pub(super) fn pending_call(&self) -> Option<&'p CallSite> {
        let Frame { routine, pc, .. } = *self.frame();
        if let Some(&Step::Call(site)) = routine.steps.get(pc) { Some(&routine.calls[site as usize]) } else { None }
    }

    #[inline]
    pub(super) fn return_to_caller(&mut self, from: Register, words: usize) {
        let from = self.frame().base + from as usize;
        self.pop_frame();
        let to = self.frame().base + self.pending_call().expect("the caller is at its call").result as usize;
        (0..words).for_each(|word| self.registers[to + word] = self.registers[from + word]);
        self.advance();
    }

    #[inline(always)]
    fn call_plainly(&mut self, site: &CallSite, routine: &'p Routine) -> Outcome {
        let (caller, base) = (self.frame().base, self.push_frame(routine, self.memory.stack_height)?);
        (base..)
            .zip(&site.words)
            .for_each(|(place, &word)| self.registers[place] = self.registers[caller + word as usize]);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call(&mut self, site: &'p CallSite) -> Outcome {
        match (site.direct.and_then(|id| self.program.routine(id)), site.library) {
            (Some(routine), _) => self.call_plainly(site, routine),
            (_, Some(function)) => self.call_library(site, function),
            _ => self.call_in_general(site),
        }
    }

    fn call_in_general(&mut self, site: &'p CallSite) -> Outcome {
        let address = self.needed(self.get(site.callee), "the callee")?;
        let id = self.function_at(address);
        let Some(routine) = id.and_then(|id| self.program.routine(id)) else {
            let name = id.map(|id| self.program.module.context.globals[id].name);
            return match name.and_then(|name| libc::find(&name.to_string())) {
                Some(function) => self.call_library(site, function),
                None if self.watch.is_some() && (name.is_some() || place_of(address).0 == Region::Input) => {
                    self.call_stand_in(site, address)
                }
                None if let Some(name) = name => unsupported(format!("the function @{name}")),
                None => undefined("a call through a pointer to no function"),
            };
        };
        if routine.ty != site.signature.ty {
            return undefined("a call of a function as if it had another type");
        }
        if site.is_plain {
            return self.call_plainly(site, routine);
        }
        let stack_height = self.memory.stack_height;
        let (words, variable_arguments) = self.gather_arguments(site)?;
        self.push_frame(routine, stack_height)?;
        self.set(0, &words);
        self.frames.last_mut().expect("it was just pushed").variable_arguments = variable_arguments;
        Ok(())
    }

    /// The words of the declared parameters, and the address of the other arguments.
    fn gather_arguments(&mut self, site: &CallSite) -> Outcome<(Vec<Word>, u64)> {
        let (layout, (_, declared, is_variadic)) = (&self.program.module.context.layout, site.signature.types());
        let (mut words, mut rest) = (Vec::new(), Words::new());
        for (index, (&(first, ty), attributes)) in site.arguments.iter().zip(site.signature.params).enumerate() {
            let leaves = leaves(layout, ty).unwrap_or_default();
            let copied = attributes.attributes().iter().find_map(|attribute| match *attribute {
                Attribute::Typed(name, ty) if name.is("byval") => Some((layout.alloc_size(ty)?, layout.abi_align(ty))),
                _ => None,
            });
            if index >= declared.len() && copied.map_or(layout.abi_align(ty), |copied| copied.1).bytes() > 8 {
                rest.resize(rest.len().next_multiple_of(2), Word::undef(64));
            }
            match (index < declared.len(), copied) {
                (true, None) => words.extend_from_slice(self.words(first, leaves.len())),
                (true, Some((size, _))) => {
                    let copy = self.memory.allocate(Region::Stack, size, size as u32)?;
                    self.copy_memory(copy, self.get(first).bits, size)?;
                    words.push(Word::new(copy));
                }
                (false, None) => rest.extend(shape::pack(&leaves, self.words(first, leaves.len()))),
                (false, Some((size, _))) => {
                    rest.extend(self.load_words(self.get(first).bits, size, super::machine::Access::Read)?)
                }
            }
        }
        let size = 8 * rest.len() as u64;
        let area = if is_variadic { self.memory.allocate(Region::Stack, size, 0)? } else { 0 };
        self.store_words(area, size, &rest).map(|()| (words, area))
    }

    fn call_library(&mut self, site: &CallSite, function: libc::Function) -> Outcome {
        let stack_height = self.memory.stack_height;
        let mut arguments = libc::Arguments::default();
        for (argument, &word) in arguments.iter_mut().zip(site.words.iter().take(site.declared_words)) {
            *argument = self.needed(self.get(word), "an argument of a library function")?;
        }
        if !site.is_plain {
            arguments[libc::REST] = self.gather_arguments(site)?.1;
        }
        let result = function.call(self, &arguments, site.result_type)?;
        if !site.is_plain {
            self.memory.unwind_stack(stack_height);
        }
        if site.result_type.is_int() || site.result_type.is_pointer() || site.result_type.is_float() {
            self.set(site.result, &[Word::new(result & mask(scalar_width(site.result_type).min(64)))]);
        }
        self.advance();
        Ok(())
    }

    /// Runs the defined function at `address` to its end. Missing arguments are zero.
    pub(super) fn call_to_completion(&mut self, address: u64, arguments: &[Word]) -> Outcome<Vec<Word>> {
        let Some(routine) = self.function_at(address).and_then(|id| self.program.routine(id)) else {
            return unsupported("a callback that the module does not define");
        };
        if self.nesting >= MAX_NESTING {
            return end(Ending::Limit("stack"));
        }
        let TypeKind::Function { params, .. } = routine.ty.kind() else { unreachable!("a routine is a function") };
        let count = params
            .iter()
            .map(|&ty| leaves(&self.program.module.context.layout, ty).map_or(0, |leaves| leaves.len()))
            .sum();
        self.push_frame(routine, self.memory.stack_height)?;
        self.set(0, &arguments.iter().copied().chain(std::iter::repeat(Word::new(0))).take(count).collect::<Vec<_>>());
        self.nesting += 1;
        let result = self.finish_frame();
        self.nesting -= 1;
        result
    }

    pub(super) fn start_program(&mut self, arguments: &[&[u8]]) -> Outcome<Ending> {
        let Some(main) = self.program.function(Ident::Named(Symbol::new("main"))) else {
            return unsupported("a definition of @main");
        };
        let list = self.memory.allocate(Region::Heap, 8 * (arguments.len() as u64 + 1), 0)?;
        for (place, argument) in (list..).step_by(8).zip(arguments.iter().map(Some).chain([None])) {
            let text = argument.map_or(Ok(0), |argument| self.new_string(argument))?;
            self.store_number(place, 8, text)?;
        }
        for constructor in self.program.constructors() {
            self.call_to_completion(self.program.words_of(constructor).map_or(0, |words| words[0].bits), &[])?;
        }
        let (main, environment) =
            (super::memory::address_of(Region::Global, main.id.as_u32() as usize), list + 8 * arguments.len() as u64);
        let result = self.call_to_completion(main, &[arguments.len() as u64, list, environment].map(Word::new))?;
        Ok(Ending::Exited(result.first().map_or(Ok(0), |&status| self.needed(status, "the exit status"))? as i32))
    }

    /// The words of a `va_list` with no registers left, and the place among them of the pointer to the arguments.
    pub(super) fn empty_va_list(&self) -> (&'static [u64], usize) {
        const X86_REGISTERS_USED: u64 = 176 << 32 | 48;
        match self.program.module.context.triple.map_or(&b"x86_64"[..], Symbol::bytes) {
            triple if triple.starts_with(b"x86_64") && !triple.ends_with(b"msvc") => (&[X86_REGISTERS_USED, 0, 0], 1),
            triple if triple.starts_with(b"aarch64") => (&[0; 4], 0),
            _ => (&[0], 0),
        }
    }

    /// Steps a `va_list` over an argument, and returns that argument's address.
    pub(super) fn next_variable_argument(&mut self, list: u64, size: u64) -> Outcome<u64> {
        let field = list.wrapping_add(8 * self.empty_va_list().1 as u64);
        let address = self.load_number(field, 8)?;
        let address = if size > 8 { address.wrapping_add(address % 16) } else { address };
        self.store_number(field, 8, address.wrapping_add(size.next_multiple_of(8))).map(|()| address)
    }
}
