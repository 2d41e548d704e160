//! Constant expressions that LLVM has retired, such as the `icmp` and `zext` that clang wrote until release 18.
//!
//! In a function they become instructions. Anywhere else they are an error, since nothing could replace them.

use smallvec::SmallVec;

use crate::constant::{Const, ConstKind};
use crate::instruction::{BinaryOp, CastOp, Op};
use crate::read::body::BodyParser;
use crate::value::Value;

pub(in crate::read) fn is_retired(op: Op) -> bool {
    use CastOp::*;
    match op {
        Op::Binary(op) => !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor),
        Op::Cast(op) => !matches!(op, Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast),
        _ => matches!(op, Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::FNeg),
    }
}

impl BodyParser<'_> {
    /// Computes a constant that has just been read, as far as it needs instructions.
    pub(in crate::read) fn without_retired(&mut self, constant: Const) -> Value {
        let ConstKind::Expr { op, flags, operands, .. } = constant.kind() else { return constant.into() };
        let operands: SmallVec<Value, 4> = operands.iter().map(|&operand| self.without_retired(operand)).collect();
        if self.is_in_phi && matches!(op, Op::Binary(op) if op.is_division()) {
            // It would run on every path, and might trap.
            return constant.into();
        } else if is_retired(op) {
            self.parser.retired.pop();
        } else if operands.iter().all(|operand| operand.as_const().is_some()) {
            return constant.into();
        }
        self.add_helper(op, constant.ty(), flags, &operands)
    }
}
