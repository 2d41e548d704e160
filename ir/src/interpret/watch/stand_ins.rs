//! What a watched run does in place of a function that it does not have.
//!
//! A stand-in keeps every promise of the call's attributes: it writes nothing but its result, which depends on the
//! arguments alone if the callee writes no memory, and otherwise on how many events came before.

use super::inputs::{Dice, declared_range, word_types};
use crate::intern::hash_of;
use crate::interpret::machine::Machine;
use crate::interpret::memory::{is_in_constant, is_in_local, offset_of};
use crate::interpret::step::CallSite;
use crate::interpret::word::Word;
use crate::interpret::{Ending, Outcome, end};
use crate::{Attribute, Has, ModRef, Op};

/// How many calls get a picture of memory.
const MAX_SNAPSHOTS: usize = 4;

impl Machine<'_> {
    pub(in crate::interpret) fn call_stand_in(&mut self, site: &CallSite, callee: u64) -> Outcome {
        let (context, (function, inst)) = (&self.program.module.context, self.origin());
        let header = self.function_at(callee).map(|id| context.header(id));
        let call = context.call(&function.code, inst).expect("the step is a call");
        // A call through a pointer is to behave as it will once a pass has made it direct.
        let is_direct = context.called_function(call.callee).is_some();
        let facts = header.filter(|_| !is_direct).map_or(call.facts(), |header| call.facts().and(header.facts()));
        let access = context.effects(&function.code, inst).memory & facts.memory.anywhere();
        let name = self
            .global_at(callee)
            .map_or_else(|| self.comparable(Word::new(callee)).to_string(), |global| format!("@{}", global.name));
        let arguments: Vec<Word> = site.words.iter().map(|&word| self.get(word)).collect();

        let key = if access.contains(ModRef::WRITE) {
            let earlier = self.watch_mut().events.len();
            let memory = (earlier < MAX_SNAPSHOTS && facts.memory.other.contains(ModRef::READ))
                .then(|| self.changes(|object| self.is_public(object)));
            self.note_event(format!("a call of {name}"), arguments.clone(), memory);
            hash_of((&name, earlier))
        } else {
            // The answer must stay when a constant takes the place of a local.
            let essence = |&word: &Word| match self.comparable(word).bits {
                bits if is_in_local(bits) || is_in_constant(bits) => offset_of(bits) as u64,
                bits => bits,
            };
            hash_of((&name, arguments.iter().map(essence).collect::<Vec<_>>()))
        };
        let resumes_at = match function.code.op(inst) {
            Op::Invoke(_) => function
                .code
                .successors(function.code.block_of(inst))
                .next()
                .and_then(|normal| function.code.body(normal).next()),
            _ => function.code.next(inst),
        };
        if facts.has.contains(Has::NORETURN) || resumes_at.is_some_and(|next| function.code.op(next) == Op::Unreachable)
        {
            return end(Ending::Left);
        }

        for (&(pointer, _), attributes) in site.arguments.iter().zip(site.signature.params) {
            for attribute in attributes.attributes() {
                if let Attribute::Typed(name, ty) = *attribute
                    && name.is("sret")
                {
                    self.fill(self.get(pointer).bits, 0, context.layout.store_size(ty).unwrap_or(0))?;
                }
            }
        }
        let (mut dice, is_exclusive) =
            (Dice::new(key ^ self.watch_mut().inputs.seed), call.result_facts().has.contains(Has::NOALIAS));
        let range = declared_range(site.signature.result).or_else(|| declared_range(header?.signature.result));
        for (register, scalar) in (site.result..).zip(word_types(site.signature.types().0)) {
            let bits = if scalar.is_pointer() {
                self.returned_buffer(key ^ u64::from(register - site.result), is_exclusive)?
            } else {
                dice.number(scalar, range)
            };
            self.set(register, &[Word::new(bits)]);
        }
        self.advance();
        Ok(())
    }
}
