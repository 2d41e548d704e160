//! What calls demand beyond their types: `musttail`, intrinsics, and `swifterror` slots.

use super::{Verdict, require};
use crate::attributes::{AttrSet, Signature};
use crate::code::Code;
use crate::constant::ConstKind;
use crate::instruction::{CastOp, Flags, Op};
use crate::intrinsics::Intrinsic;
use crate::module::{Context, FunctionHeader};
use crate::value::{Inst, Value};

#[inline]
pub(super) fn check_call(context: &Context, code: &Code, inst: Inst, signature: Signature) -> Verdict {
    if code.flags(inst).contains(Flags::MUSTTAIL) {
        let mut after = std::iter::successors(code.next(inst), |&next| code.next(next)).map(|next| code.op(next));
        require!(
            after.find(|&op| op != Op::Cast(CastOp::BitCast)) == Some(Op::Ret),
            "a musttail call must come just before a return"
        );
    }
    match context.called_function(code.operands(inst)[0]) {
        Some(callee @ FunctionHeader { intrinsic: Some(intrinsic), .. }) => {
            require!(signature.ty == callee.signature.ty, "this intrinsic must be called as {}", callee.signature.ty);
            check_intrinsic(code, inst, *intrinsic, callee.signature.params)
        }
        _ => Ok(()),
    }
}

fn check_intrinsic(code: &Code, inst: Inst, intrinsic: Intrinsic, params: &[AttrSet]) -> Verdict {
    let arguments = &code.operands(inst)[1..];
    require!(
        intrinsic == Intrinsic::Other || !code.op(inst).is_terminator(),
        "this intrinsic can only be called with 'call'"
    );
    for (index, (argument, &set)) in arguments.iter().zip(params).enumerate() {
        let is_literal = argument.as_const().is_some_and(|constant| !constant.is_undefined());
        require!(is_literal || !set.has("immarg"), "argument {} of this intrinsic must be a number", index + 1);
    }
    if intrinsic == Intrinsic::Lifetime {
        let is_object = |object: Value| match object.as_inst() {
            Some(object) => matches!(code.op(object), Op::Alloca(..)),
            None => object.as_const().is_some_and(|constant| constant.kind() == ConstKind::Poison),
        };
        require!(params.len() == 1 && is_object(arguments[0]), "a lifetime marker must name an alloca, or poison");
    }
    Ok(())
}

/// A `swifterror` slot is really a register, so its address can go nowhere.
pub(super) fn check_error_slot(code: &Code, slot: Value) -> Verdict {
    let is_allowed = |usage| match (code.op(code.user(usage)), code.operand_index(usage)) {
        (Op::Load(_), _) | (Op::Store(_), 1) => true,
        (op, index) => {
            let set = op.signature().and_then(|signature| signature.params.get(index.checked_sub(1)?).copied());
            set.is_some_and(|set| set.has("swifterror"))
        }
    };
    require!(code.uses(slot).all(is_allowed), "a swifterror slot can only be loaded, stored to, or passed as one");
    Ok(())
}
