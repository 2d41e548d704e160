//! Instructions that need no step of their own. Unoptimised IR is mostly made of them.

use super::Compiler;
use crate::interpret::step::Register;
use crate::{BinaryOp, CastOp, Flags, Inst, Op, constant_step};

/// How far ahead an instruction's users are looked for.
const MAX_LOOKAHEAD: usize = 24;

impl Compiler<'_> {
    /// The cell that a load or store accesses.
    pub(super) fn accessed_cell(&self, inst: Inst) -> Option<Inst> {
        self.code.operands(inst).last()?.as_inst().filter(|&alloca| self.cells.contains(alloca))
    }

    /// Whether all users of `inst` follow it closely, before anything that might change the register `source`.
    fn is_used_at_once(&self, inst: Inst, source: Register) -> bool {
        let (code, mut uses) = (self.code, self.code.uses(inst).take(MAX_LOOKAHEAD).count());
        let overwrites = |later: Inst| {
            !matches!(code.op(later), Op::Load(_))
                && self.accessed_cell(later).is_some_and(|cell| self.registers[cell] == source)
        };
        for later in std::iter::successors(code.next(inst), |&earlier| code.next(earlier)).take(MAX_LOOKAHEAD / 3) {
            uses = uses.saturating_sub(code.operands(later).iter().filter(|&&operand| operand == inst.into()).count());
            if uses == 0 || overwrites(later) {
                break;
            }
        }
        uses == 0 && !self.is_watched(inst)
    }

    /// Lets the users of `inst` read its operand's register instead, if that holds all that they need.
    pub(super) fn forward(&mut self, inst: Inst, source: Register) -> bool {
        let (code, layout) = (self.code, &self.program.module.context.layout);
        let is_accessed_plainly = |slot| {
            let user = code.user(slot);
            matches!((code.op(user), code.operand_index(slot)), (Op::Load(_), 0) | (Op::Store(_), 1))
                && !code.flags(user).contains(Flags::VOLATILE)
        };
        let spreads_poison = |user: Inst| {
            matches!(code.op(user), Op::ICmp(_) | Op::Gep(_))
                || matches!(code.op(user), Op::Binary(op) if op != BinaryOp::LShr)
        };
        let offset = match code.op(inst) {
            Op::Load(_) if self.accessed_cell(inst).is_some() => Some(0),
            Op::Cast(CastOp::ZExt) if code.flags(inst).is_empty() && code.users(inst).all(spreads_poison) => Some(0),
            Op::Cast(CastOp::IntToPtr) => Some(0),
            Op::Gep(_) => constant_step(code, layout, inst).and_then(|(_, offset)| i32::try_from(offset).ok()),
            _ => None,
        };
        let fits = |&offset: &i32| {
            [inst.into(), code.operands(inst)[0]].iter().all(|&value| self.word_count(code.type_of(value)) == 1)
                && self.is_used_at_once(inst, source)
                && (offset >= 0 || !code.flags(inst).contains(Flags::NUW))
                && (offset == 0 || code.uses(inst).all(is_accessed_plainly))
        };
        let Some(offset) = offset.filter(fits) else { return false };
        (self.registers[inst], self.offsets[inst]) = (source, offset);
        true
    }

    /// Lets `inst` put its result straight into the cell that the next instruction stores it in.
    pub(super) fn aim_at_cell(&mut self, inst: Inst) {
        let code = self.code;
        let is_one_step = matches!(code.op(inst), Op::Binary(_) | Op::Load(_) | Op::Gep(_))
            && !code.flags(inst).contains(Flags::VOLATILE);
        let store = code
            .next(inst)
            .filter(|&next| is_one_step && matches!(code.op(next), Op::Store(_)) && code.users(inst).eq([next]));
        if let Some(cell) = store.and_then(|store| self.accessed_cell(store)).filter(|_| !self.is_watched(inst)) {
            self.registers[inst] = self.registers[cell];
        }
    }
}
