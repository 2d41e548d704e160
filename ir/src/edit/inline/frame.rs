//! An inlined callee's stack frame: its allocas, and the copies of its `byval` arguments.
//!
//! They move to the caller's entry block, where they are allocated once however often the call runs. Lifetime markers
//! around the inlined code let the back end share their memory.

use crate::attributes::{AttrSet, Attribute};
use crate::constant::Const;
use crate::edit::{Copier, Editor, NewInst, Position};
use crate::instruction::{Flags, Op};
use crate::intrinsics::Intrinsic;
use crate::module::Body;
use crate::types::Type;
use crate::value::{Block, Inst, Value};

const MEMCPY: &str = "llvm.memcpy.p0.p0.i64";

impl Editor<'_> {
    /// Whether [`Self::inline`] can make the copies that the call's `byval` arguments need.
    pub fn can_copy_arguments(&self, call: Inst) -> bool {
        let layout = &self.context.layout;
        self.copied_arguments(call).all(|(index, ty)| {
            self.type_of(self.operands(call)[1 + index]) == Type::PTR
                && layout.alloca_address_space == 0
                && layout.alloc_size(ty).is_some()
                && self.context.spares.named(MEMCPY).is_some()
        })
    }

    fn copied_arguments(&self, call: Inst) -> impl Iterator<Item = (usize, Type)> + use<> {
        let declared = self.context.called_function(self.operands(call)[0]).map_or(&[][..], |it| it.signature.params);
        let copied = |set: &AttrSet| if let Attribute::Typed(_, ty) = set.get("byval")? { Some(ty) } else { None };
        declared.iter().enumerate().filter_map(move |(index, set)| Some((index, copied(set)?)))
    }

    /// Maps the callee's arguments to the call's. Returns the allocas that hold copies.
    pub(super) fn pass_arguments(&mut self, call: Inst, callee: Body, copier: &mut Copier) -> Vec<Inst> {
        callee.arguments().zip(&self.operands(call)[1..]).for_each(|(argument, &value)| copier.map(argument, value));
        let (layout, mut slots) = (&self.context.layout, Vec::new());
        for (index, ty) in self.copied_arguments(call) {
            let argument = Value::argument(index as u32);
            let promised = self.context.call(self, call).expect("it is a call").argument_facts(index).align;
            let alloca = Op::Alloca(ty, promised.max(layout.preferred_align(ty)));
            let slot = NewInst::new(alloca, Type::PTR, &[Const::int(Type::I32, 1).into()]).named(callee.name(argument));
            let slot = self.insert(Position::Start(self.entry()), slot);
            let size = Const::int(Type::I64, layout.store_size(ty).expect("the type has a size") as i64);
            let arguments = [slot.into(), copier.get(argument), size.into(), Const::bool(false).into()];
            self.call_spare(Position::Before(call), MEMCPY, &arguments, call);
            // What is passed now lies in the caller's frame.
            self.set_flags(call, self.flags(call) - Flags::TAIL);
            copier.map(argument, slot);
            slots.push(slot);
        }
        slots
    }

    fn call_spare(&mut self, position: Position, name: &str, arguments: &[Value], origin: Inst) {
        if let Some((id, signature)) = self.context.spares.named(name) {
            let operands = [&[self.context.address_of(id).into()], arguments].concat();
            self.insert(position, NewInst::new(Op::Call(signature), Type::VOID, &operands).standing_for(&[origin]));
        }
    }

    /// Moves the allocas to the head of the entry block, and marks those that have no markers as living from `start`
    /// to the end of `call`.
    pub(super) fn settle_frame(&mut self, slots: &[Inst], start: Position, call: Inst) {
        let is_marker = |editor: &Self, user: Inst| editor.context.intrinsic(editor, user) == Some(Intrinsic::Lifetime);
        for &slot in slots.iter().rev() {
            if self.type_of(slot) == Type::PTR && !self.users(slot).any(|user| is_marker(self, user)) {
                self.call_spare(start, "llvm.lifetime.start.p0", &[slot.into()], call);
                self.call_spare(Position::After(call), "llvm.lifetime.end.p0", &[slot.into()], call);
            }
        }
        slots.iter().rev().for_each(|&slot| self.move_to(slot, Position::Start(self.entry())));
    }

    /// As [`Self::split_block`], leaving in the entry block the allocas that would be dynamic anywhere else.
    pub(super) fn split_keeping_frame(&mut self, first: Inst, name: &[u8]) -> Block {
        let (head, tail) = (self.block_of(first), self.split_block(first, name));
        if head == self.entry() {
            let is_fixed = |&inst: &Inst| {
                matches!(self.op(inst), Op::Alloca(..))
                    && self.operands(inst)[0].as_const().is_some()
                    && !self.flags(inst).contains(Flags::INALLOCA)
            };
            let slots: Vec<Inst> = self.body(tail).filter(is_fixed).collect();
            slots.into_iter().rev().for_each(|slot| self.move_to(slot, Position::Start(head)));
        }
        tail
    }
}
