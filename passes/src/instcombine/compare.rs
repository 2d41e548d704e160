//! Comparisons of two variables: what was done to both sides alike can go.

use mini_ir::BinaryOp::*;
use mini_ir::IntPredicate::{self, *};
use mini_ir::{CastOp, Flags};

use super::casts::unextended;
use crate::simplify::Term;

/// The promise under which adding or multiplying keeps the order that `predicate` asks about.
pub(super) fn order_promise(predicate: IntPredicate) -> Flags {
    match predicate {
        Eq | Ne => Flags::empty(),
        _ if predicate.is_signed() => Flags::NSW,
        _ => Flags::NUW,
    }
}

pub(super) fn fold(it: Term) -> Option<Term> {
    let (predicate, x, y) = it.icmp().filter(|(_, x, _)| x.width() > 0)?;
    if x.is_bool() && predicate.is_equality() {
        return Some(if predicate == Ne {
            x ^ y
        } else if y.is_constant() {
            x ^ !y
        } else {
            !(x ^ y)
        });
    }
    one_way(predicate, x, y).or_else(|| one_way(predicate.swapped(), y, x)).or_else(|| {
        let is_unsigned = predicate.is_signed() && x.is_non_negative() && y.is_non_negative();
        is_unsigned
            .then(|| it.scene.build(mini_ir::Op::ICmp(predicate.with_sign(false)), Flags::SAMESIGN, it.ty(), &[x, y]))
    })
}

fn one_way<'a>(predicate: IntPredicate, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    if let Some((op, a)) = x.cast() {
        return of_casts(predicate, op, a, x, y);
    }
    let (op, a, b) = x.binary().filter(|_| !y.is_constant())?;
    let keeps_order = |term: Term| term.has(order_promise(predicate));
    match op {
        Add if keeps_order(x)
            && let Some(z) = x.beside(Add, y) =>
        {
            Some(z.compare(predicate, 0))
        }
        Add if a == y && matches!(predicate, Ult | Uge) && b.int().is_some() => {
            Some(a.compare(predicate.swapped(), !b))
        }
        Xor if predicate.is_equality()
            && let Some(z) = x.beside(Xor, y) =>
        {
            Some(z.compare(predicate, 0))
        }
        Sub if a == y && keeps_order(x) => Some(b.compare(predicate.swapped(), 0)),
        Sub if a == y && matches!(predicate, Ugt | Ule) => Some(b.compare(predicate, a)),
        Add if keeps_order(x)
            && x.is_used_once()
            && let Some(relaxed) = without_step(predicate, b) =>
        {
            Some(a.compare(relaxed, y))
        }
        _ if x.op() != y.op() => None,
        Xor if b.is(-1) => Some(y.inverted()?.compare(predicate, a)),
        Add | Xor if keeps_order(x) && keeps_order(y) => {
            let other = |shared, own: Term<'a>| Some(own.compare(predicate, y.beside(op, shared)?));
            other(b, a).or_else(|| other(a, b))
        }
        _ if b != y.operand(1) => None,
        Sub if keeps_order(x) && keeps_order(y) => Some(a.compare(predicate, y.operand(0))),
        _ => {
            let both = x.flags() & y.flags();
            let is_positive = || b.int().is_some_and(|factor| factor.signed() > 0);
            let never_wraps = || both.contains(order_promise(predicate)) && both.intersects(Flags::NUW | Flags::NSW);
            let is_monotone = match op {
                Shl => never_wraps(),
                Mul => never_wraps() && is_positive(),
                LShr | UDiv => both.contains(Flags::EXACT) && !predicate.is_signed(),
                AShr => both.contains(Flags::EXACT),
                SDiv => both.contains(Flags::EXACT) && is_positive(),
                _ => false,
            };
            is_monotone.then(|| a.compare(predicate, y.operand(0)))
        }
    }
}

/// The predicate for `a` that does the work of `predicate` for `a + step`.
fn without_step(predicate: IntPredicate, step: Term) -> Option<IntPredicate> {
    match predicate {
        Slt if step.is(-1) => Some(Sle),
        Sge if step.is(-1) => Some(Sgt),
        Sgt | Ugt if step.is(1) => Some(Uge.with_sign(predicate.is_signed())),
        Sle | Ule if step.is(1) => Some(Ult.with_sign(predicate.is_signed())),
        _ => None,
    }
}

/// `x` is the cast `op` of `a`.
fn of_casts<'a>(predicate: IntPredicate, op: CastOp, a: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    match op {
        CastOp::ZExt => {
            let narrower = || Some(y.once()?.source(op).filter(|b| b.width() < a.width())?.resize(a.ty(), false));
            Some(a.compare(predicate.with_sign(false), unextended(y, a.ty(), false).or_else(narrower)?))
        }
        CastOp::SExt => Some(a.compare(predicate, unextended(y, a.ty(), true)?)),
        CastOp::Trunc => {
            let signed = predicate.is_signed() || !x.has(Flags::NUW);
            let promise = if signed { Flags::NSW } else { Flags::NUW };
            let uncut = || y.source(CastOp::Trunc).filter(|b| b.ty() == a.ty() && y.has(promise));
            let b = y.int().map(|_| y.resize(a.ty(), signed)).or_else(uncut)?;
            (x.has(promise) && super::is_common_width(a.width())).then(|| a.compare(predicate, b))
        }
        CastOp::PtrToInt => {
            let layout = &x.scene.context.layout;
            (layout.is_plain_pointer(a.ty()) && layout.pointer_width(a.ty()) == x.width()).then_some(())?;
            let b = if y.is(0) { x.scene.term(mini_ir::Const::zero(a.ty())) } else { y.source(op)? };
            (b.ty() == a.ty()).then(|| a.compare(predicate, b))
        }
        _ => None,
    }
}
