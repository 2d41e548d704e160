//! Evaluating instructions whose result is plain from their operands.

use crate::code::Code;
use crate::constant::Const;
use crate::instruction::{CastOp, Op};
use crate::int::Int;
use crate::value::{Inst, Value};

/// A value that `inst` can be replaced with, found by computing on integer constants.
pub fn fold(code: &Code, inst: Inst) -> Option<Value> {
    let constant = |int: Int| Some(Const::from(int).into());
    match (code.op(inst), code.operands(inst)) {
        (Op::Binary(op), &[left, right]) => constant(left.as_int()?.apply(op, code.flags(inst), right.as_int()?)?),
        (Op::ICmp(predicate), &[left, right]) => {
            Some(Const::bool(left.as_int()?.compare(predicate, right.as_int()?)).into())
        }
        (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), &[source]) => {
            let (source, width) =
                (source.as_int()?, code.type_of(inst).int_width().filter(|&width| width <= Int::MAX_WIDTH)?);
            constant(source.cast(op, code.flags(inst), width)?)
        }
        (Op::Select, &[condition, if_true, if_false]) => {
            Some(if condition.as_int()?.is_zero() { if_false } else { if_true })
        }
        _ => None,
    }
}
