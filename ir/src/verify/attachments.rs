//! The attachments that promise something about an instruction must suit it.

use super::{Verdict, require};
use crate::code::Code;
use crate::instruction::Op;
use crate::intern::Symbol;
use crate::metadata::{Md, MdOperand, Metadata};
use crate::value::Inst;

#[inline(always)]
pub(super) fn check_attachments(metadata: &Metadata, code: &Code, inst: Inst) -> Verdict {
    match code.attachments(inst).entries() {
        [] => Ok(()),
        [(kind, _)] if kind.is("tbaa") => Ok(()),
        entries => check_each(metadata, code, inst, entries),
    }
}

fn check_each(metadata: &Metadata, code: &Code, inst: Inst, entries: &[(Symbol, Md)]) -> Verdict {
    for &(kind, node) in entries {
        let (op, ty) = (code.op(inst), code.type_of(inst));
        let is_load = matches!(op, Op::Load(_));
        let number = || if let [number] = metadata.tuple(node) { number.as_u64() } else { None };
        let suits = match kind.bytes() {
            b"range" => {
                let is_bound = |bound: &MdOperand| matches!(bound, MdOperand::Const(bound) if bound.ty() == ty.scalar() && ty.scalar().is_int() && !bound.is_undefined());
                let is_range =
                    |pair: &[MdOperand]| matches!(pair, [low, high] if low != high) && pair.iter().all(is_bound);
                let bounds = metadata.tuple(node);
                (is_load || op.signature().is_some()) && !bounds.is_empty() && bounds.chunks(2).all(is_range)
            }
            b"nonnull" => is_load && ty.is_pointer(),
            b"align" => is_load && ty.is_pointer() && number().and_then(crate::Align::new).is_some(),
            b"dereferenceable" | b"dereferenceable_or_null" => {
                (is_load || matches!(op, Op::Cast(_))) && ty.is_pointer() && number().is_some()
            }
            b"prof" => has_right_weights(code, inst, metadata.tuple(node)),
            _ => true,
        };
        require!(suits, "this !{kind} does not suit its '{}'", op.keyword());
    }
    Ok(())
}

fn has_right_weights(code: &Code, inst: Inst, profile: &[MdOperand]) -> bool {
    let weights = match profile {
        [MdOperand::Text(kind), ..] if !kind.is("branch_weights") => return true,
        [MdOperand::Text(_), MdOperand::Text(_), weights @ ..] | [MdOperand::Text(_), weights @ ..] => weights,
        _ => return false,
    };
    let count_fits = match code.op(inst) {
        Op::Call(_) => weights.len() == 1,
        Op::Invoke(_) => matches!(weights.len(), 1 | 2),
        Op::Select => weights.len() == 2,
        op => op.is_terminator() && weights.len() == code.successors(code.block_of(inst)).count(),
    };
    count_fits && weights.iter().all(|weight| weight.as_u64().is_some())
}
