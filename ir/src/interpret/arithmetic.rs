//! Every operation on scalars in full generality: any width, and operands that are undefined in part or whole.
//!
//! The common cases never get here. The integer rules are [`Int`]'s, which constant folding uses too.

use num_bigint::{BigInt, BigUint};
use smallvec::SmallVec;

use super::constants::Words;
use super::shape::scalar_width;
use super::step::Operation;
use super::word::{Word, mask};
use super::{Outcome, floats, undefined, unsupported};
use crate::{BinaryOp, CastOp, Flags, Int, IntPredicate, Op, Type};

type Operand<'a> = (&'a [Word], Type);

fn filled(ty: Type, word: impl Fn(u32, u32) -> Word) -> Words {
    let width = scalar_width(ty);
    (0..width).step_by(64).map(|low| word(low, (width - low).min(64))).collect()
}

pub(super) fn compute(operation: Operation, ty: Type, operands: &[Operand]) -> Outcome<Words> {
    let words = || operands.iter().flat_map(|operand| operand.0);
    if let (
        Operation::Instruction(Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem), _),
        [_, (divisor, _)],
    ) = (operation, operands)
    {
        if divisor.iter().all(|word| word.bits == 0) || divisor.iter().any(|word| word.is_poison()) {
            return undefined("division by zero or by an undefined value");
        }
    } else if let Operation::Instruction(Op::Freeze, _) = operation {
        return Ok(words().map(|word| Word::new(word.bits & !word.undefined)).collect());
    }
    if words().any(|word| word.undefined != 0) {
        let is_poison = words().any(|word| word.is_poison());
        // A load keeps apart the bytes that are poison, so taking out the others must too.
        let is_extraction = matches!(operation, Operation::Instruction(Op::Binary(BinaryOp::LShr), _))
            && operands[0].0.iter().any(|&word| word != Word::poison(scalar_width(ty).min(64)));
        let precise = (!is_poison || is_extraction).then(|| partly_defined(operation, ty, operands)).flatten();
        return Ok(precise.unwrap_or_else(|| {
            filled(ty, |_, width| if is_poison { Word::poison(width) } else { Word::undef(width) })
        }));
    }
    let is_huge = operands.iter().map(|operand| operand.1).chain([ty]).any(|ty| scalar_width(ty) > Int::MAX_WIDTH);
    let result = if is_huge { huge(operation, ty, operands)? } else { ordinary(operation, ty, operands)? };
    Ok(result.unwrap_or_else(|| filled(ty, |_, width| Word::poison(width))))
}

/// Bit fields and padded structs pass through integers with some bits `undef`, so those are followed one by one.
fn partly_defined(operation: Operation, ty: Type, operands: &[Operand]) -> Option<Words> {
    let Operation::Instruction(op, _) = operation else { return None };
    let width = scalar_width(operands[0].1);
    if let (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr), [(words, _)]) = (op, operands)
    {
        return Some(filled(ty, |low, width| {
            words.get(low as usize / 64).map_or(Word::new(0), |word| word.masked(mask(width)))
        }));
    }
    let &[(&[left], _), (&[right], _)] = operands else { return None };
    let either = left.undefined | right.undefined;
    let amount = (right.undefined == 0 && right.bits < width.into()).then_some(right.bits);
    let word = match op {
        Op::Binary(BinaryOp::And) => Word {
            bits: left.bits & right.bits,
            undefined: either & (left.bits | left.undefined) & (right.bits | right.undefined),
        },
        Op::Binary(BinaryOp::Or) => {
            Word { bits: left.bits | right.bits, undefined: either & !(left.bits | right.bits) }
        }
        Op::Binary(BinaryOp::Xor) => Word { bits: (left.bits ^ right.bits) & !either, undefined: either },
        // A carry reaches only upwards.
        Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)) => {
            let result =
                Int::new(width, left.bits.into()).apply(op, Flags::empty(), Int::new(width, right.bits.into()))?;
            let undefined = either | either.wrapping_neg();
            Word { bits: result.unsigned() as u64 & !undefined, undefined }
        }
        Op::Binary(BinaryOp::Shl) => amount.map(|amount| left.map(|bits| bits << amount))?,
        Op::Binary(BinaryOp::LShr) => amount.map(|amount| left.map(|bits| bits >> amount))?,
        Op::Binary(BinaryOp::AShr) => {
            amount.map(|amount| left.map(|bits| (Int::new(width, bits.into()).signed() >> amount) as u64))?
        }
        Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) if (left.bits ^ right.bits) & !either != 0 => {
            Word::new((predicate == IntPredicate::Ne).into())
        }
        _ => return None,
    };
    Some(SmallVec::from([word.masked(mask(width))]))
}

/// `None` is poison.
fn ordinary(operation: Operation, ty: Type, operands: &[Operand]) -> Outcome<Option<Words>> {
    let as_int = |&(words, ty): &Operand| {
        Int::new(scalar_width(ty), words.iter().rev().fold(0, |high, word| high << 64 | i128::from(word.bits)))
    };
    let values: SmallVec<Int, 3> = operands.iter().map(as_int).collect();
    let (source, width) = (operands[0].1, scalar_width(ty));
    let result = match (operation, &values[..]) {
        (Operation::Intrinsic(intrinsic), _) => intrinsic.apply(source, &values)?,
        (Operation::Instruction(Op::Cast(CastOp::BitCast), _), &[value]) => Some(value),
        (Operation::Instruction(op, _), _) if source.is_float() || ty.is_float() => {
            floats::compute(op, source, ty, &values)?
        }
        (Operation::Instruction(Op::Binary(BinaryOp::SDiv | BinaryOp::SRem), _), [left, right])
            if left.is_signed_min() && right.signed() == -1 =>
        {
            return undefined("signed division overflows");
        }
        (Operation::Instruction(Op::Binary(op), flags), &[left, right]) => left.apply(op, flags, right),
        (Operation::Instruction(Op::ICmp(_), flags), &[left, right])
            if flags.contains(Flags::SAMESIGN) && left.signed() ^ right.signed() < 0 =>
        {
            None
        }
        (Operation::Instruction(Op::ICmp(predicate), _), &[left, right]) => {
            Some(Int::new(1, left.compare(predicate, right).into()))
        }
        (Operation::Instruction(Op::Cast(op), flags), &[value]) => value.cast(op, flags, width),
        (Operation::Instruction(op, _), _) => return unsupported(format!("'{}' on {source}", op.keyword())),
    };
    Ok(result.map(|result| filled(ty, |low, width| Word::new((result.unsigned() >> low) as u64 & mask(width)))))
}

/// Integers beyond 128 bits.
fn huge(operation: Operation, ty: Type, operands: &[Operand]) -> Outcome<Option<Words>> {
    let unsigned = |index: usize| {
        BigInt::from(BigUint::from_bytes_le(
            &operands[index].0.iter().flat_map(|word| word.bits.to_le_bytes()).collect::<Vec<_>>(),
        ))
    };
    let source_width = scalar_width(operands[0].1);
    let signed = |index: usize| {
        if unsigned(index).bit(u64::from(source_width) - 1) {
            unsigned(index) - (BigInt::from(1) << source_width)
        } else {
            unsigned(index)
        }
    };
    let exact = |op: BinaryOp, value: &dyn Fn(usize) -> BigInt| {
        let amount = || u32::try_from(unsigned(1)).ok().filter(|&amount| amount < source_width);
        Some(match op {
            BinaryOp::Add => value(0) + value(1),
            BinaryOp::Sub => value(0) - value(1),
            BinaryOp::Mul => value(0) * value(1),
            BinaryOp::UDiv | BinaryOp::SDiv => value(0) / value(1),
            BinaryOp::URem | BinaryOp::SRem => value(0) % value(1),
            BinaryOp::Shl => value(0) << amount()?,
            BinaryOp::LShr | BinaryOp::AShr => value(0) >> amount()?,
            BinaryOp::And => value(0) & value(1),
            BinaryOp::Or => value(0) | value(1),
            _ => value(0) ^ value(1),
        })
    };
    let fits = |value: Option<BigInt>, signed: bool| {
        value.is_some_and(|value| matches!(i8::try_from(value >> (source_width - u32::from(signed))), Ok(high) if high == 0 || signed && high == -1))
    };
    let result = match operation {
        Operation::Instruction(Op::Binary(op @ (BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr)), _) => {
            exact(op, &signed)
        }
        Operation::Instruction(Op::Binary(op), flags) => {
            let wraps = flags.contains(Flags::NUW) && !fits(exact(op, &unsigned), false)
                || flags.contains(Flags::NSW) && !fits(exact(op, &signed), true);
            exact(op, &unsigned).filter(|_| !wraps)
        }
        Operation::Instruction(Op::ICmp(predicate), _) => {
            let order = if predicate.is_signed() { signed(0).cmp(&signed(1)) } else { unsigned(0).cmp(&unsigned(1)) };
            Some(predicate.holds_for(order).into())
        }
        Operation::Instruction(Op::Cast(CastOp::SExt), _) => Some(signed(0)),
        Operation::Instruction(Op::Cast(CastOp::ZExt | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr), _) => {
            Some(unsigned(0))
        }
        _ => return unsupported(format!("this operation on {}", operands[0].1)),
    };
    Ok(result.map(|result| {
        filled(ty, |low, width| Word::new(u64::try_from((&result >> low) & BigInt::from(mask(width))).unwrap_or(0)))
    }))
}
