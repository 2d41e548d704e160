//! Folding operations on single numbers, which may be `undef` or `poison`.

use smallvec::SmallVec;

use super::intrinsics::{self, Lanewise};
use super::{aggregates, floats};
use crate::constant::{Const, ConstKind};
use crate::instruction::{BinaryOp, CastOp, Flags, Op};
use crate::int::Int;
use crate::intrinsics::Math;
use crate::types::Type;

type Numbers = SmallVec<Int, 3>;

impl Const {
    /// The bits of an integer or a float.
    pub fn as_bits(self) -> Option<Int> {
        match self.kind() {
            ConstKind::Int(int) => Some(int),
            ConstKind::Float(bits) => Some(Int::new(self.ty().primitive_width()? as u32, bits as i128)),
            _ => None,
        }
    }

    /// The integer or float of type `ty` with these bits, or a vector with it in every lane.
    pub fn from_bits(ty: Type, bits: Int) -> Self {
        let lane = match ty.scalar().int_width() {
            Some(width) => Int::new(width, bits.signed()).into(),
            None => Self::new(ty.scalar(), ConstKind::Float(bits.unsigned())),
        };
        if ty.is_vector() { Self::new(ty, ConstKind::Splat(lane)) } else { lane }
    }

    /// The value of a `float` or a `double`.
    pub fn as_f64(self) -> Option<f64> {
        matches!(self.ty(), Type::FLOAT | Type::DOUBLE).then(|| floats::to_double(self.ty(), self.as_bits()?).ok())?
    }

    /// `value`, rounded to the floating-point type `ty`.
    pub fn from_f64(ty: Type, value: f64) -> Option<Self> {
        Some(Self::from_bits(ty, floats::from_double(ty.scalar(), value).ok()?))
    }

    pub fn is_poison(self) -> bool {
        self.is_undefined() && self.kind() == ConstKind::Poison
    }
}

fn is_number(ty: Type) -> bool {
    ty.is_float() || ty.int_width().is_some_and(|width| width <= Int::MAX_WIDTH)
}

fn numbers(operands: &[Const]) -> Option<Numbers> {
    operands.iter().map(|operand| operand.as_bits()).collect()
}

fn or_poison(ty: Type, result: Option<Int>) -> Const {
    result.map_or_else(|| Const::poison(ty), |bits| Const::from_bits(ty, bits))
}

pub(super) fn fold(op: Op, flags: Flags, ty: Type, operands: &[Const]) -> Option<Const> {
    if !matches!(op, Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_)) || ty.is_vector() {
        return None;
    }
    if operands.iter().any(|operand| operand.is_undefined()) {
        return undefined(op, ty, operands);
    }
    let (values, source) = (numbers(operands).filter(|_| is_number(ty))?, operands[0].ty());
    let result = match (op, &values[..]) {
        (Op::Cast(CastOp::BitCast), &[value]) => Some(value),
        _ if source.is_float() || ty.is_float() => {
            let result = floats::compute(op, source, ty, &values).ok()?;
            let may_flush = |ty: Type, value| ty.is_float() && floats::is_subnormal(ty, value).unwrap_or(true);
            let is_tiny =
                values.iter().any(|&value| may_flush(source, value)) || result.is_some_and(|x| may_flush(ty, x));
            (op == Op::FNeg || !is_tiny).then_some(result)?
        }
        (Op::Binary(op), &[left, right]) => left.apply(op, flags, right),
        (Op::ICmp(predicate), &[left, right]) => Some(Int::new(1, left.compare(predicate, right).into())),
        (Op::Cast(op), &[value]) => value.cast(op, flags, ty.int_width()?),
        _ => return None,
    };
    Some(or_poison(ty, result))
}

/// At least one operand is `undef` or `poison`.
fn undefined(op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    use BinaryOp::*;
    let all_undefined = operands.iter().all(|operand| operand.is_undefined());
    Some(match op {
        _ if operands.iter().any(|operand| operand.is_poison()) => Const::poison(ty),
        Op::Binary(op) if (op.is_shift() || op.is_division()) && operands[1].is_undefined() => Const::poison(ty),
        // People write this to mean zero.
        Op::Binary(Xor) if all_undefined => Const::zero(ty),
        Op::Binary(Add | Sub | Xor) | Op::FNeg => Const::undef(ty),
        Op::Binary(_) if all_undefined => Const::undef(ty),
        Op::Binary(Or) => Const::int(ty, -1),
        Op::Binary(op) if op.is_float() => Const::from_f64(ty, f64::NAN)?,
        Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::FpTrunc | CastOp::AddrSpaceCast) => Const::undef(ty),
        Op::Binary(_) | Op::Cast(_) => Const::zero(ty),
        Op::ICmp(predicate) if predicate.is_equality() => Const::undef(ty),
        Op::ICmp(predicate) => Const::bool(predicate.holds_for(std::cmp::Ordering::Equal)),
        Op::FCmp(predicate) => Const::bool(floats::holds(predicate, None)),
        _ => return None,
    })
}

pub(super) fn call(function: Math, ty: Type, arguments: &[Const]) -> Option<Const> {
    let on_lanes = |ty: Type| aggregates::lanewise(ty, arguments, |ty, lanes| call_on_scalars(function, ty, lanes));
    let Some((op, _)) = function.checked_operation() else { return on_lanes(ty) };
    let flag = on_lanes(ty.member(1)?)?;
    let wrap = |ty, lanes: &[Const]| fold(Op::Binary(op), Flags::empty(), ty, lanes);
    Some(Const::new(ty, ConstKind::Aggregate(&[aggregates::lanewise(ty.member(0)?, arguments, wrap)?, flag])))
}

fn call_on_scalars(function: Math, ty: Type, arguments: &[Const]) -> Option<Const> {
    if arguments.iter().any(|argument| argument.is_poison()) {
        return Some(Const::poison(ty));
    }
    let values = numbers(arguments).filter(|_| is_number(ty))?;
    if let Some((compute, _)) = intrinsics::integer(function.keyword()).filter(|found| found.1 == values.len()) {
        return Some(or_poison(ty, compute(&values)));
    }
    if let (Math::FMulAdd, &[left, right, addend]) = (function, arguments) {
        let product = fold(Op::Binary(BinaryOp::FMul), Flags::empty(), ty, &[left, right])?;
        return fold(Op::Binary(BinaryOp::FAdd), Flags::empty(), ty, &[product, addend]);
    }
    // These are computed in doubles, which would round a fused `float` twice.
    let (compute, _) = intrinsics::real(function.keyword()).filter(|found| found.1 == values.len())?;
    let is_ordinary = |number: &Const| {
        number.as_f64().is_some_and(f64::is_finite)
            && number.as_bits().is_some_and(|bits| matches!(floats::is_subnormal(number.ty(), bits), Ok(false)))
    };
    (arguments.iter().all(is_ordinary) && (function != Math::Fma || ty == Type::DOUBLE)).then_some(())?;
    Some(or_poison(ty, Lanewise::Real(compute).apply(ty, &values).ok()?)).filter(is_ordinary)
}
