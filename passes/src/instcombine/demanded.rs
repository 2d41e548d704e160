//! Demanded bits: a mask, shift or truncation ignores some bits of its operand, so what only sets those can go.
//!
//! The operand is built anew rather than changed, since a variable may name it and still needs all of its bits.

use mini_ir::BinaryOp::*;
use mini_ir::{CastOp, Int, Op};

use crate::simplify::{Term, either_order};

const MAX_DEPTH: u32 = 4;

pub(super) fn operand(it: Term) -> Option<Term> {
    let ignores_bits = match it.op()? {
        Op::Binary(op) => op != Xor && it.operand(1).int().is_some(),
        op => op == Op::Cast(CastOp::Trunc),
    };
    ignores_bits.then(|| with_cheaper_operand(it, it.bits(-1), MAX_DEPTH))?
}

/// A simpler term that agrees with `term` in the bits of `mask`.
pub(super) fn cheaper(term: Term, mask: Int, depth: u32) -> Option<Term> {
    term.inst().filter(|_| depth > 0 && !mask.is_all_ones())?;
    bypassed(term, mask)
        .or_else(|| weakened(term.once()?, mask))
        .or_else(|| with_cheaper_operand(term.once()?, mask, depth - 1))
}

/// The bits that can carry into those of `mask`.
fn and_below(mask: Int) -> Int {
    mask.like(u128::MAX.checked_shr(mask.unsigned().leading_zeros()).unwrap_or(0) as i128)
}

fn covers(bits: Int, mask: Int) -> bool {
    (mask & !bits).is_zero()
}

/// An operand that will do as well.
fn bypassed<'a>(term: Term<'a>, mask: Int) -> Option<Term<'a>> {
    let (op, x, y) = term.binary()?;
    let is_idle = |x: Term<'a>, y: Term<'a>| match op {
        And => covers(y.ones(), mask).then_some(x),
        Or | Xor => covers(y.zeros(), mask).then_some(x),
        _ => covers(y.zeros(), and_below(mask)).then_some(x),
    };
    match op {
        And | Or | Xor | Add => either_order((x, y), is_idle),
        Sub => is_idle(x, y),
        AShr => {
            let (z, amount) = x.shifted(Shl).filter(|_| x.operand(1) == y)?;
            covers(mask.like((mask.like(-1).unsigned() >> amount) as i128), mask).then_some(z)
        }
        _ => None,
    }
}

/// A plainer operation on the same operands.
fn weakened(term: Term, mask: Int) -> Option<Term> {
    let fits = |width: u32| mask.unsigned() >> width == 0;
    if let Some(narrow) = term.source(CastOp::SExt) {
        return fits(narrow.width()).then(|| narrow.resize(term.ty(), false));
    }
    let (op, x, y) = term.binary()?;
    let c = y.int()?;
    match op {
        AShr => fits(term.width() - c.as_shift().filter(|&amount| amount > 0)?).then(|| x >> y),
        Xor if covers(c, mask) => None,
        And | Or | Xor => (!covers(mask, c)).then(|| x.apply(op, c & mask)),
        _ => None,
    }
}

/// The same operation without its flags, on a simpler operand.
fn with_cheaper_operand(term: Term, mask: Int, depth: u32) -> Option<Term> {
    if let Some((op @ (CastOp::Trunc | CastOp::ZExt), x)) = term.cast() {
        return Some(cheaper(x, x.bits(mask.unsigned() as i128), depth)?.convert(op, term.ty()));
    }
    let (op, x, y) = term.binary()?;
    let (amount, bits) = (y.int().and_then(Int::as_shift), mask.unsigned());
    let of_left = match op {
        And => y.int().map_or(mask, |c| mask & c),
        Or => y.int().map_or(mask, |c| mask & !c),
        Xor => mask,
        Add | Sub | Mul => and_below(mask),
        Shl => mask.like((bits >> amount?) as i128),
        LShr => mask.like((bits << amount?) as i128),
        AShr => mask.like((bits << amount?) as i128) | Int::limits(mask.width(), true).0,
        _ => return None,
    };
    let left = cheaper(x, of_left, depth).map(|x| x.apply(op, y));
    left.or_else(|| Some(x.apply(op, cheaper(y, of_left, depth).filter(|_| !op.is_shift())?)))
}
