//! The scalar operations that have a quicker form than the general one.

use crate::interpret::shape::scalar_width;
use crate::interpret::step::{Binary, Operation, Step, Typed};
use crate::{BinaryOp, CastOp, Flags, FloatPredicate, Op, Type};

/// 64 less the width.
pub(super) fn spare(ty: Type) -> u8 {
    64u32.saturating_sub(scalar_width(ty)) as u8
}

pub(super) fn quick_step(operation: Operation, (to, ty): Typed, operands: &[Typed]) -> Option<Step> {
    let Operation::Instruction(op, flags) = operation else { return None };
    let (from, source) = operands[0];
    (scalar_width(source).max(scalar_width(ty)) <= 64).then_some(())?;
    let binary = || Binary {
        to,
        left: from,
        right: operands[1].0,
        spare: spare(source),
        is_signed: flags.contains(Flags::NSW),
        is_flagged: !(flags - Flags::NSW).is_empty(),
    };
    Some(match op {
        Op::Binary(op) if op.is_float() && ty == Type::DOUBLE => Step::Double(op, binary()),
        Op::Binary(op) if op.is_float() => (ty == Type::FLOAT).then(|| Step::Float(op, binary()))?,
        Op::Binary(BinaryOp::Add) => Step::Add(binary()),
        Op::Binary(BinaryOp::Sub) => Step::Sub(binary()),
        Op::Binary(BinaryOp::Mul) => Step::Mul(binary()),
        Op::Binary(BinaryOp::And) => Step::And(binary()),
        Op::Binary(BinaryOp::Or) => Step::Or(binary()),
        Op::Binary(BinaryOp::Xor) => Step::Xor(binary()),
        Op::Binary(BinaryOp::Shl) => Step::Shl(binary()),
        Op::Binary(BinaryOp::LShr) => Step::LShr(binary()),
        Op::Binary(BinaryOp::AShr) => Step::AShr(binary()),
        Op::Binary(op) => Step::Divide(op, binary()),
        Op::ICmp(predicate) => Step::Compare(predicate, binary()),
        Op::Cast(CastOp::SExt) => Step::SignExtend { to, from, from_spare: spare(source), spare: spare(ty) },
        Op::Cast(CastOp::ZExt) if flags.is_empty() => Step::ZeroExtend { to, from, spare: spare(ty) },
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::AddrSpaceCast)
            if flags.is_empty() =>
        {
            Step::Truncate { to, from, spare: spare(ty) }
        }
        _ => return None,
    })
}

/// The frequent operations that have no step of their own, for the operands on which they are easy.
pub(super) fn common_case(operation: Operation, source: Type, ty: Type) -> Option<fn(u64, u64) -> Option<u64>> {
    use FloatPredicate::*;
    let Operation::Instruction(op, _) = operation else { return None };
    fn single(bits: u64) -> f32 {
        f32::from_bits(bits as u32)
    }
    fn small(real: f64) -> Option<u64> {
        (0.0..=f64::from(i32::MAX)).contains(&real).then_some(real as u64)
    }
    Some(match (op, source, ty) {
        (Op::Cast(CastOp::SiToFp), Type::I32, Type::FLOAT) => |value, _| Some((value as i32 as f32).to_bits().into()),
        (Op::Cast(CastOp::SiToFp), Type::I32, Type::DOUBLE) => |value, _| Some(f64::from(value as i32).to_bits()),
        (Op::Cast(CastOp::UiToFp), Type::I8 | Type::I32, Type::FLOAT) => {
            |value, _| Some((value as f32).to_bits().into())
        }
        (Op::Cast(CastOp::UiToFp), Type::I8 | Type::I32, Type::DOUBLE) => |value, _| Some((value as f64).to_bits()),
        (Op::Cast(CastOp::FpExt), Type::FLOAT, Type::DOUBLE) => |value, _| Some(f64::from(single(value)).to_bits()),
        (Op::Cast(CastOp::FpTrunc), Type::DOUBLE, Type::FLOAT) => {
            |value, _| Some((f64::from_bits(value) as f32).to_bits().into())
        }
        (Op::Cast(CastOp::FpToSi | CastOp::FpToUi), Type::FLOAT, Type::I32 | Type::I64) => {
            |value, _| small(single(value).into())
        }
        (Op::Cast(CastOp::FpToSi | CastOp::FpToUi), Type::DOUBLE, Type::I32 | Type::I64) => {
            |value, _| small(f64::from_bits(value))
        }
        (Op::Cast(CastOp::ZExt), Type::I32, Type::I64) => |value, _| (value < 1 << 31).then_some(value),
        (Op::FCmp(Olt), Type::FLOAT, _) => |left, right| Some((single(left) < single(right)).into()),
        (Op::FCmp(Ogt), Type::FLOAT, _) => |left, right| Some((single(left) > single(right)).into()),
        (Op::FCmp(Olt), Type::DOUBLE, _) => |left, right| Some((f64::from_bits(left) < f64::from_bits(right)).into()),
        (Op::FCmp(Ogt), Type::DOUBLE, _) => |left, right| Some((f64::from_bits(left) > f64::from_bits(right)).into()),
        (Op::FCmp(Oeq), Type::DOUBLE, _) => |left, right| Some((f64::from_bits(left) == f64::from_bits(right)).into()),
        _ => return None,
    })
}
