//! Replacing a call with a copy of its callee's body.
//!
//! The callee's entry block joins the code before the call, and a sole returning block joins the code after it, so a
//! callee without branches adds no block. The block of the call is split by moving what follows the call: to stay
//! linear, take the calls of a block from last to first.

mod frame;
mod scopes;
mod unwinding;

use rustc_hash::FxHashMap;

use self::scopes::Renewer;
use super::{Copier, Editor, NewInst, Position};
use crate::code::sole;
use crate::constant::Const;
use crate::debug::{Gap, Loss};
use crate::instruction::{Flags, Op};
use crate::metadata::Attachments;
use crate::module::{Body, GlobalId};
use crate::value::{Block, Inst, Value};

/// One callee being copied to one call.
struct Splice<'a> {
    callee: Body<'a>,
    call: Inst,
    /// The blocks to copy, each with the one successor that it is known to take, if any.
    reached: &'a [(Block, Option<Block>)],
    copier: Copier,
    /// Each of the callee's instructions with its copy, in order. A `ret` that needs no jump has the call.
    copies: Vec<(Inst, Inst)>,
}

impl Editor<'_> {
    /// Inlines `callee` at `call`, a call or an invoke of a landing pad in reachable code of the function `caller`.
    /// Returns the copied calls, each with its original.
    ///
    /// Only the blocks in `reached` are copied, in that order, which begins with the entry. With each comes the
    /// successor that it is known to take for this call's arguments, if any. None may have a dynamic alloca, a
    /// funclet pad or its address taken.
    pub fn inline(
        &mut self,
        caller: GlobalId,
        call: Inst,
        callee: Body,
        reached: &[(Block, Option<Block>)],
    ) -> Vec<(Inst, Inst)> {
        let (call, landing) = self.detach_from_pad(call);
        let size = reached.iter().map(|reach| callee.insts(reach.0).count()).sum();
        let copier = Copier::with_capacity(callee.arguments().len() + reached.len() + size);
        let mut splice = Splice { callee, call, reached, copier, copies: Vec::with_capacity(size) };
        let start = self.previous(call).map_or(Position::Start(self.block_of(call)), Position::After);
        let mut slots = self.pass_arguments(call, callee, &mut splice.copier);
        self.lay_out_blocks(&mut splice);
        self.copy_instructions(&mut splice, &mut slots);
        let result = self.connect_operands(&mut splice, &Renewer::new(self.context, caller, call));
        self.copy_debug_info(&mut splice);

        self.settle_frame(&slots, start, call);
        if self.type_of(call).is_first_class() {
            self.replace_uses(call, result);
        }
        self.erase(call);

        splice.copies.retain(|&(_, copy)| copy != call);
        if let Some(landing) = landing {
            self.unwind_to(landing, &mut splice.copies);
        }
        splice.copies.retain(|&(original, _)| callee.op(original).signature().is_some());
        splice.copies
    }

    fn lay_out_blocks(&mut self, Splice { callee, call, reached, copier, .. }: &mut Splice) {
        let (head, entry) = (self.block_of(*call), callee.entry());
        copier.map(entry, head);
        let blocks = reached.iter().map(|reach| reach.0);
        let returning = sole(blocks.clone().filter(|&block| callee.op(callee.terminator(block)) == Op::Ret));
        if returning == Some(entry) {
            return;
        }
        let name =
            self.operands(*call)[0].as_const().and_then(Const::as_global).map(|id| self.context.globals[id].name);
        let name = name.map_or(String::new(), |name| name.to_string().replace('"', "") + ".exit");
        let tail = self.split_keeping_frame(*call, name.as_bytes());
        self.erase(self.terminator(head));
        for block in blocks.skip(1) {
            let copy =
                if Some(block) == returning { tail } else { self.add_block(&inlined_name(*callee, block), Some(tail)) };
            copier.map(block, copy);
        }
    }

    /// Makes the copies without their operands, which may come later in the order of the blocks.
    fn copy_instructions(&mut self, splice: &mut Splice, slots: &mut Vec<Inst>) {
        let Splice { callee, call, reached, copier, copies } = splice;
        let tail = self.block_of(*call);
        for &(block, taken) in reached.iter() {
            let home = copier.get(block).as_block().expect("a block is copied to a block");
            let position = if home == tail { Position::Before(*call) } else { Position::End(home) };
            for inst in callee.insts(block) {
                let (op, flags) = (callee.op(inst), inlined_flags(callee.flags(inst), self.flags(*call)));
                let bare =
                    NewInst::new(op, callee.type_of(inst), &[]).with_flags(flags).named(inlined_name(*callee, inst));
                let copy = match (op, taken.and_then(|target| copier.get(target).as_block())) {
                    (Op::Ret, _) if home == tail => *call,
                    (Op::Ret, _) => self.place(position, NewInst::jump(tail)),
                    (_, Some(target)) if op.is_terminator() => self.place(position, NewInst::jump(target)),
                    (Op::Phi, _) => {
                        let phi = self.create(&bare);
                        self.code.append(phi, home);
                        phi
                    }
                    _ => self.place(position, bare),
                };
                slots.extend(matches!(op, Op::Alloca(..)).then_some(copy));
                copier.map(inst, copy);
                copies.push((inst, copy));
            }
        }
    }

    /// As [`Self::insert`], with no thought for a location.
    fn place(&mut self, position: Position, new: NewInst) -> Inst {
        let inst = self.create(&new);
        self.attach(inst, position);
        inst
    }

    /// Returns the call's result.
    fn connect_operands(&mut self, splice: &mut Splice, renewer: &Renewer) -> Value {
        let Splice { callee, call, reached, copier, copies } = splice;
        let taken: FxHashMap<Block, Option<Block>> = reached.iter().copied().collect();
        let (mut returned, mut operands) = (Vec::new(), Vec::new());
        for &(inst, copy) in copies.iter() {
            let (op, block) = (callee.op(inst), callee.block_of(inst));
            match op {
                Op::Ret => {
                    returned
                        .extend(callee.operands(inst).iter().map(|&value| (copier.get(value), self.block_of(copy))));
                    continue;
                }
                _ if op.is_terminator() && taken[&block].is_some() => continue,
                Op::Phi => {
                    for (value, from) in callee.incoming(inst) {
                        let entry = [copier.get(value), copier.get(from)];
                        // Of a switch's several edges to one block, a jump keeps one.
                        let is_only_edge = |target: Block| target == block && !operands.contains(&entry[1]);
                        if taken.get(&from).is_some_and(|taken| taken.is_none_or(is_only_edge)) {
                            operands.extend(entry);
                        }
                    }
                }
                _ => operands.extend(callee.operands(inst).iter().map(|&value| renewer.operand(copier.get(value)))),
            }
            self.code.set_operands(copy, &operands);
            self.code.set_attachments(copy, renewer.attachments(callee.attachments(inst)));
            operands.clear();
        }
        match returned[..] {
            [] => Const::poison(self.type_of(*call)).into(),
            [(value, _)] => value,
            _ => {
                let phi = self.insert_phi(self.block_of(*call), self.type_of(*call), b"", &returned);
                self.take_name(phi, *call);
                phi.into()
            }
        }
    }

    fn copy_debug_info(&mut self, Splice { callee, call, copier, copies, .. }: &mut Splice) {
        let theirs = callee.0.debug();
        let Some(mut inlining) = theirs.inlining_into(&self.context.metadata, self.debug, *call) else { return };
        for &(inst, copy) in copies.iter().filter(|&&(_, copy)| copy != *call) {
            if !matches!(callee.op(inst), Op::Alloca(..)) {
                self.debug.set_location(copy, inlining.location_of(inst, callee.op(inst).signature().is_some()));
            }
        }
        for &(inst, copy) in copies.iter().filter(|&&(inst, _)| callee.op(inst) != Op::Phi) {
            let mut attachments = Attachments::NONE;
            for &(kind, node) in theirs.attachments(inst).entries() {
                attachments = match kind.bytes() {
                    b"DIAssignID" => attachments.with(kind, self.fresh_assignment_id(node, copier)),
                    b"llvm.loop" if self.operands(copy).len() != callee.operands(inst).len() => attachments,
                    b"llvm.loop" => attachments.with(kind, inlining.loop_node(node)),
                    _ => attachments.with(kind, node),
                };
            }
            self.debug.set_attachments(copy, attachments);
            for mut record in inlining.records_in(Gap::before(callee, inst)) {
                // A declare may stand anywhere, and so name what is not copied.
                if record.values().all(|value| value.as_const().is_some() || copier.has(value)) {
                    self.adapt_record(&mut record, copier);
                    self.debug.push(Gap::before(self.code, copy), self.code.block_of(copy), record);
                } else if record.is_assignment() {
                    let ending = record.ended(Loss::Undominated);
                    self.debug.push(Gap::before(self.code, copy), self.code.block_of(copy), ending);
                }
            }
        }
        self.unsettled.dominance |= theirs.has_early_records;
    }
}

fn inlined_name(callee: Body, value: impl Into<Value>) -> smallvec::SmallVec<u8, 24> {
    let mut name = smallvec::SmallVec::from(callee.name(value));
    name.extend_from_slice_copy(if name.is_empty() { b"" } else { b".i" });
    name
}

/// A `tail` call promises to touch no alloca of its caller. The new caller's are safe only if `site` promised that too.
fn inlined_flags(flags: Flags, site: Flags) -> Flags {
    let tails = Flags::TAIL | Flags::MUSTTAIL;
    let is_tail = flags.intersects(tails) && site.intersects(tails);
    (flags - tails) | if is_tail { Flags::TAIL } else { Flags::empty() }
}
