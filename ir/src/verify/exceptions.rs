//! Exception pads: how they nest, and which edges may lead to them.

use super::{Verdict, require};
use crate::code::Code;
use crate::instruction::{Flags, Op};
use crate::module::FunctionHeader;
use crate::value::{Block, Inst, Value};

/// For a pad, or a terminator that leaves one.
pub(super) fn check_handling(header: &FunctionHeader, code: &Code, inst: Inst) -> Verdict {
    let (op, operands) = (code.op(inst), code.operands(inst));
    require!(header.personality.is_some(), "a function that handles exceptions needs a personality");
    if op.is_pad() {
        require!(code.previous(inst).is_none(), "'{}' must come first in its block", op.keyword());
        require!(code.block_of(inst) != code.entry(), "the entry block cannot be an exception pad");
    }
    let parent = operands.first().and_then(|parent| parent.as_inst()).map(|parent| code.op(parent));
    let (fits, wanted) = match op {
        Op::LandingPad => {
            let has_purpose = !operands.is_empty() || code.flags(inst).contains(Flags::CLEANUP);
            (has_purpose && operands.iter().all(|clause| clause.as_const().is_some()), "'cleanup' or constant clauses")
        }
        Op::CatchPad => (matches!(parent, Some(Op::CatchSwitch { .. })), "a catchswitch"),
        Op::CatchRet => (parent == Some(Op::CatchPad), "a catchpad"),
        Op::CleanupRet => (parent == Some(Op::CleanupPad), "a cleanuppad"),
        Op::CleanupPad | Op::CatchSwitch { .. } => {
            let is_outermost = operands[0].as_const().is_some_and(|parent| parent.is_zero());
            (
                is_outermost || matches!(parent, Some(Op::CatchPad | Op::CleanupPad)),
                "'none', a catchpad or a cleanuppad",
            )
        }
        _ => return Ok(()),
    };
    require!(fits, "'{}' needs {wanted}", op.keyword());
    Ok(())
}

/// For the edge to the successor number `index` of `terminator`.
#[inline]
pub(super) fn check_edge(code: &Code, terminator: Inst, index: usize, successor: Block) -> Verdict {
    let pad = code.pad(successor);
    let fits = match (code.op(terminator), pad.map(|pad| code.op(pad))) {
        (Op::CatchSwitch { has_unwind_target }, target)
            if !has_unwind_target || index + 2 < code.operands(terminator).len() =>
        {
            let parent = pad.and_then(|pad| code.operands(pad).first());
            target == Some(Op::CatchPad) && parent == Some(&Value::from(terminator))
        }
        (Op::CatchSwitch { .. } | Op::CleanupRet, target) => {
            matches!(target, Some(Op::CatchSwitch { .. } | Op::CleanupPad))
        }
        (Op::Invoke(_), target) if index == 1 => target.is_some_and(|target| target != Op::CatchPad),
        (_, target) => target.is_none(),
    };
    require!(fits, "an exception pad must be reached by unwinding, and unwinding must reach one of the right kind");
    Ok(())
}
