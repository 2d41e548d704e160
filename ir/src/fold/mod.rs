//! Constant folding: the value of an operation whose operands are constants.
//!
//! The arithmetic is [`Int`](crate::Int)'s and that of [`floats`] and [`intrinsics`], which the interpreter runs on too. Where an
//! operand is `undef`, the result is what some choice of it gives. Undefined behaviour folds to `poison`.
//!
//! Left alone: integers beyond 128 bits, `ppc_fp128`, and arithmetic on subnormal numbers, which a function may flush.

mod addresses;
mod aggregates;
pub(crate) mod floats;
pub(crate) mod intrinsics;
mod loads;
mod scalars;

use smallvec::SmallVec;

use crate::code::Code;
use crate::constant::{Const, ConstKind};
use crate::instruction::{AtomicOrdering, CastOp, Flags, Op};
use crate::intrinsics::Intrinsic;
use crate::module::Context;
use crate::types::Type;
use crate::value::{Inst, Value};

type Constants = SmallVec<Const, 4>;

impl Context {
    /// The value of `inst`, if each of its operands is a constant or one that `known` gives.
    pub fn fold_inst(&self, code: &Code, inst: Inst, known: impl Fn(Value) -> Option<Const>) -> Option<Const> {
        let operands = code.operands(inst).iter().map(|&operand| operand.as_const().or_else(|| known(operand)));
        self.fold(code.op(inst), code.flags(inst), code.type_of(inst), &operands.collect::<Option<Constants>>()?)
    }

    /// The result, of type `ty`, of an operation on constants. Only operations without an effect have one.
    pub fn fold(&self, op: Op, flags: Flags, ty: Type, operands: &[Const]) -> Option<Const> {
        match (op, operands) {
            (Op::Cast(CastOp::BitCast), &[source]) => self.reinterpret(source, ty),
            (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_), _) => {
                aggregates::lanewise(ty, operands, |ty, lanes| {
                    scalars::fold(op, flags, ty, lanes).or_else(|| self.fold_addresses(op, ty, lanes))
                })
            }
            (Op::Select, [condition, ..]) if condition.ty().is_vector() => aggregates::lanewise(ty, operands, select),
            (Op::Select, _) => select(ty, operands),
            (Op::Freeze, &[source]) if source.is_undefined() => (!ty.is_scalable()).then(|| Const::zero(ty)),
            (Op::Freeze, &[source]) => source.is_fully_defined().then_some(source),
            (Op::Gep(source), &[base, ref indices @ ..]) => self.fold_gep(source, flags, ty, base, indices),
            (Op::Load(access), &[pointer]) => {
                let is_plain = !flags.contains(Flags::VOLATILE) && access.ordering <= Some(AtomicOrdering::Unordered);
                is_plain.then(|| self.fold_load(pointer, 0, ty))?
            }
            (Op::Call(signature), &[callee, ref arguments @ ..]) => {
                let header =
                    self.called_function(callee.into()).filter(|header| header.signature.ty == signature.ty)?;
                let Intrinsic::Arithmetic(function) = header.intrinsic? else { return None };
                let is_plain = signature.bundles.is_empty() && !flags.contains(Flags::MUSTTAIL);
                is_plain.then(|| scalars::call(function, ty, arguments))?
            }
            _ => aggregates::fold(op, ty, operands),
        }
    }
}

fn select(ty: Type, operands: &[Const]) -> Option<Const> {
    let &[condition, if_true, if_false] = operands else { return None };
    match condition.kind() {
        ConstKind::Int(bit) => Some(if bit.is_zero() { if_false } else { if_true }),
        ConstKind::Poison if ty != Type::TOKEN => Some(Const::poison(ty)),
        ConstKind::Undef => Some(if if_true.is_undefined() { if_true } else { if_false }),
        _ => (if_true == if_false).then_some(if_true),
    }
}
