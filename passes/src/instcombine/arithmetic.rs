//! Sums, differences, products and quotients.

use mini_ir::BinaryOp::{self, *};
use mini_ir::{CastOp, Flags, Int};

use super::is_common_width;
use crate::simplify::{Term, either_order};

const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

/// Those of `flags` that `a op b` keeps.
fn kept(flags: Flags, a: Int, op: BinaryOp, b: Int) -> Flags {
    flags.iter().filter(|&flag| a.apply(op, flag, b).is_some()).collect()
}

/// `(x op a) op b` is `x op (a op b)`.
pub(super) fn merge_constants(it: Term) -> Option<Term> {
    let (op, inner, b) = it.binary()?;
    let b = b.int()?;
    let (x, a, promised) = match op {
        Add => inner.offset()?,
        Mul => inner.multiple()?,
        _ => inner.by_int(op).map(|(x, a)| (x, a, inner.flags()))?,
    };
    Some(x.apply_with(op, kept(promised & it.flags(), a, op, b), a.apply(op, Flags::empty(), b)?))
}

pub(super) fn add<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (x, y) = it.of(Add)?;
    let rule = |x: Term<'a>, y: Term<'a>| {
        if let Some(z) = y.negated() {
            return Some(x.apply_with(Sub, it.flags() & y.flags() & Flags::NSW, z));
        }
        let ((a, b), (same, c)) = (x.of(Sub)?, y.of(Sub)?);
        (b == same).then(|| a - c)
    };
    match y.int() {
        _ if it.is_bool() => Some(x ^ y),
        _ if x == y => Some(x.apply_with(Shl, it.flags(), 1)),
        Some(c) => add_constant(it, x, c),
        None => either_order((x, y), rule),
    }
    .or_else(|| x.shares_no_bit_with(y).then(|| x.apply_with(Or, Flags::DISJOINT, y)))
}

fn add_constant<'a>(it: Term<'a>, x: Term<'a>, c: Int) -> Option<Term<'a>> {
    if c.is_signed_min() {
        return Some(x ^ c);
    } else if let Some(z) = x.inverted() {
        return Some(it.constant(c.signed()) - 1 - z);
    } else if let Some((a, z)) = x.of(Sub).filter(|(a, _)| a.int().is_some()) {
        return Some(a + c - z);
    }
    let (extension, narrow) = x.once()?.cast().filter(|cast| matches!(cast.0, CastOp::ZExt | CastOp::SExt))?;
    if narrow.is_bool() {
        return Some(narrow.select(narrow.constant(1).convert(extension, it.ty()) + c, it.constant(c.signed())));
    }
    // An offset that did not wrap can be added after the extension instead.
    let (z, offset, promised) = narrow.once()?.offset()?;
    let promise = if extension == CastOp::SExt { Flags::NSW } else { Flags::NUW };
    let widen = |term: Term<'a>| term.convert(extension, it.ty());
    promised.contains(promise).then(|| widen(z) + (widen(z.constant(offset.signed())) + c))
}

pub(super) fn sub<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (x, y) = it.of(Sub)?;
    if it.is_bool() {
        return Some(x ^ y);
    } else if let Some(c) = y.int() {
        return Some(x.apply_with(Add, if c.is_signed_min() { Flags::empty() } else { it.flags() & Flags::NSW }, -c));
    } else if let Some(z) = y.negated() {
        return Some(x.apply_with(Add, it.flags() & y.flags() & Flags::NSW, z));
    } else if let Some(z) = y.beside(Add, x).or_else(|| x.of(Sub).filter(|&(a, _)| a == y).map(|(_, z)| z)) {
        return Some(-z);
    } else if let Some(c) = x.int() {
        return subtract_from_constant(it, c, y);
    }
    let common_addend = || either_order(x.of(Add)?, |shared, a| Some(a - y.beside(Add, shared)?));
    let common_part = || match (x.of(Sub)?, y.of(Sub)?) {
        ((a, shared), (b, same)) if shared == same => Some(a - b),
        ((shared, a), (same, b)) => (shared == same).then(|| b - a),
    };
    let remainder = || {
        either_order(y.once()?.of(Mul)?, |quotient, divisor| match quotient.once()?.binary()? {
            (op @ (UDiv | SDiv), a, b) if (a, b) == (x, divisor) => {
                Some(x.apply(if op == UDiv { URem } else { SRem }, b))
            }
            _ => None,
        })
    };
    let unmasked = || Some(x & !y.once()?.beside(And, x)?.int()?);
    common_addend().or_else(common_part).or_else(remainder).or_else(unmasked)
}

fn subtract_from_constant<'a>(it: Term<'a>, c: Int, y: Term<'a>) -> Option<Term<'a>> {
    let x = it.operand(0);
    match y.binary() {
        _ if c.is_all_ones() => Some(!y),
        _ if let Some((z, a)) = y.by_int(Add) => Some(x - a - z),
        _ if let Some(z) = y.inverted() => Some(z + (x + 1)),
        _ if let Some(bit) = y.source(CastOp::ZExt).filter(|bit| bit.is_bool()) => Some(bit.select(x - 1, x)),
        // No bit borrows.
        _ if (c | y.zeros()).is_all_ones() && (c + c.like(1)).exact_log2().is_some() => Some(y ^ c),
        Some((Sub, a, z)) if a.int().is_some() => Some(z + (x - a)),
        Some((Sub, a, b)) if c.is_zero() && y.is_used_once() => Some(b - a),
        Some((Mul, a, b)) if c.is_zero() && y.is_used_once() => either_order((a, b), |a, b| {
            let is_free = b.int().is_some() || b.is_used_once() && (b.by_int(Add).is_some() || b.of(Sub).is_some());
            is_free.then(|| a * -b)
        }),
        _ => None,
    }
}

/// `x * a + x * b` is `x * (a + b)`, and `x * c + y * c` is `(x + y) * c`.
pub(super) fn factor<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (op, left, right) = it.binary()?;
    let as_multiple = |term: Term<'a>| term.once().and_then(Term::multiple).unwrap_or((term, term.bits(1), NO_WRAP));
    let ((x, a, first), (y, b, second)) = (as_multiple(left), as_multiple(right));
    if x == y {
        let promised = if op == Add { kept(it.flags() & first & second, a, op, b) } else { Flags::empty() };
        return Some(x.apply_with(Mul, promised, a.apply(op, Flags::empty(), b)?));
    }
    // An index that may wrap is worth less to the loop passes than the instruction saved.
    (a == b && !a.is_one() && !it.has(Flags::NSW)).then(|| x.apply(op, y) * a)
}

pub(super) fn mul<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (x, y) = it.of(Mul)?;
    let Some(c) = y.int().filter(|_| !it.is_bool()) else {
        return either_order((x, y), |x, y| match y.of(Shl) {
            _ if it.is_bool() => Some(x & y),
            Some((one, amount)) if one.is(1) => Some(x << amount),
            _ => Some(y.source(CastOp::ZExt).filter(|bit| bit.is_bool())?.select(x, x.constant(0))),
        });
    };
    if c.is_all_ones() {
        return Some(it.constant(0).apply_with(Sub, it.flags() & Flags::NSW, x));
    } else if let Some(amount) = c.exact_log2() {
        return Some(x.apply_with(Shl, if c.is_negative() { it.flags() - Flags::NSW } else { it.flags() }, amount));
    }
    rescale(x, c).or_else(|| Some(x.negated()? * -c))
}

/// `x / a * c` without the division, if that was exact and `a` divides `c`.
pub(super) fn rescale(quotient: Term, c: Int) -> Option<Term> {
    let (op, x, a) = quotient.binary().filter(|_| quotient.has(Flags::EXACT))?;
    let (signed, a) = (matches!(op, SDiv | AShr), a.int()?);
    let a = if op.is_shift() { Some(a.like(1 << a.as_shift()?)).filter(|power| !power.is_negative())? } else { a };
    Some(x * c.apply(if signed { SDiv } else { UDiv }, Flags::EXACT, a)?)
}

pub(super) fn divide<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (op, x, y) = it.binary()?;
    if let Some(simpler) = y.int().and_then(|c| divide_by_constant(it, op, x, c)) {
        return Some(simpler);
    }
    let power = y.of(Shl).filter(|(one, _)| one.is(1));
    match (op, power) {
        (SDiv | SRem, _) if x.is_non_negative() && y.is_non_negative() => {
            Some(x.apply_with(if op == SDiv { UDiv } else { URem }, it.flags(), y))
        }
        (SDiv | SRem, _) => None,
        (UDiv, Some((_, amount))) => Some(x.apply_with(LShr, it.flags(), amount)),
        (URem, Some(_)) => Some(x & (y + y.bits(-1))),
        _ => {
            let narrow = x.once()?.source(CastOp::ZExt).filter(|narrow| is_common_width(narrow.width()))?;
            Some(narrow.apply(op, super::casts::unextended(y, narrow.ty(), false)?).resize(it.ty(), false))
        }
    }
}

fn divide_by_constant<'a>(it: Term<'a>, op: BinaryOp, x: Term<'a>, c: Int) -> Option<Term<'a>> {
    let promise = if op == SDiv { Flags::NSW } else { Flags::NUW };
    match (op, c.exact_log2()) {
        (UDiv, Some(amount)) => Some(x.apply_with(LShr, it.flags(), amount)),
        (URem, Some(_)) => Some(x & (c - c.like(1))),
        (SDiv, Some(amount)) if it.has(Flags::EXACT) && !c.is_negative() => {
            Some(x.apply_with(AShr, Flags::EXACT, amount))
        }
        (SDiv, _) if c.is_all_ones() => Some(it.constant(0).apply_with(Sub, Flags::NSW, x)),
        (UDiv | SDiv, _) if let Some((z, a)) = x.by_int(op) => {
            let product = a.apply(Mul, promise, c).filter(|product| !product.is_all_ones() && !product.is_zero())?;
            Some(z.apply(op, product))
        }
        (UDiv | SDiv, _) => {
            let (z, a, _) = x.multiple().filter(|multiple| multiple.2.contains(promise))?;
            Some(z.apply_with(Mul, promise, a.apply(op, Flags::EXACT, c)?))
        }
        _ => None,
    }
}
