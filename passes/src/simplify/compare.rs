//! Comparisons whose outcome is certain.

use std::cmp::Ordering;

use mini_ir::BinaryOp::*;
use mini_ir::IntPredicate::{self, *};
use mini_ir::{CastOp, Flags, FloatPredicate, Math, Op};

use super::{Region, Term, either_order};

pub(super) fn icmp<'a>(predicate: IntPredicate, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    if x.value.is_undefined() || y.value.is_undefined() {
        return Some(x.truth(predicate.holds_for(Ordering::Equal)));
    }
    let boolean = if x.is_bool() { Some(x) } else { x.source(CastOp::ZExt).filter(|source| source.is_bool()) };
    if let (Some(boolean), Some(bound)) = (boolean, y.int())
        && bound.like(1).compare(predicate, bound)
        && !bound.like(0).compare(predicate, bound)
    {
        return Some(boolean);
    }
    decide(predicate, x, y).map(|outcome| x.truth(outcome))
}

pub(super) fn decide<'a>(predicate: IntPredicate, x: Term<'a>, y: Term<'a>) -> Option<bool> {
    if x == y {
        return Some(predicate.holds_for(Ordering::Equal));
    }
    let by_facts = match (x.known(), y.int()) {
        (Some(left), _) => left.compare(predicate, y.known()?),
        (None, Some(bound)) => {
            Region::satisfying(predicate, bound).map_or(Some(false), |all| all.complement().is_none().then_some(true))
        }
        (None, None) => are_distinct_pointers(x, y).then_some(predicate == Ne).filter(|_| predicate.is_equality()),
    };
    by_facts
        .or_else(|| by_construction(predicate, x, y))
        .or_else(|| by_construction(predicate.swapped(), y, x))
        .or_else(|| x.is_established(predicate, y))
}

fn are_distinct_pointers<'a>(x: Term<'a>, y: Term<'a>) -> bool {
    // Allocas whose lifetimes do not overlap may share an address, so they differ only from other things.
    let is_foreign = |term: Term| term.value.is_global() && term.is_non_null();
    let differs = |x: Term<'a>, y: Term<'a>| {
        (y.is_zero() && x.is_non_null() || matches!(x.op(), Some(Op::Alloca(..))) && is_foreign(y)).then_some(())
    };
    either_order((x, y), differs).is_some()
}

/// Decides by how `x` is computed from `y`.
fn by_construction<'a>(predicate: IntPredicate, x: Term<'a>, y: Term<'a>) -> Option<bool> {
    let (less, equal, greater) = (Ordering::Less, Ordering::Equal, Ordering::Greater);
    let among = |signed: bool, orders: &[Ordering]| {
        (predicate.is_equality() || predicate.is_signed() == signed).then_some(())?;
        mini_ir::sole(orders.iter().map(|&order| predicate.holds_for(order)))
    };
    if let Some((function, first, second)) = x.math() {
        return match function.preference() {
            Some(order) if first == y || second == y => {
                among(order.is_signed(), &[equal, if order.holds_for(less) { less } else { greater }])
            }
            _ => (function == Math::USubSat && first == y).then(|| among(false, &[less, equal]))?,
        };
    }
    match x.binary()? {
        (Add, base, offset)
            if base == y
                && let Some(offset) = offset.int().filter(|offset| !offset.is_zero()) =>
        {
            match predicate {
                Eq | Ne => Some(predicate == Ne),
                _ if predicate.is_signed() => x.has(Flags::NSW).then(|| predicate.holds_for(offset.signed().cmp(&0))),
                _ => x.has(Flags::NUW).then(|| predicate.holds_for(greater)),
            }
        }
        (op @ (Add | Or), ..) if op == Or || x.has(Flags::NUW) => {
            x.beside(op, y).and_then(|_| among(false, &[equal, greater]))
        }
        (And, ..) => x.beside(And, y).and_then(|_| among(false, &[less, equal])),
        (URem, _, divisor) if divisor == y => among(false, &[less]),
        (op @ (Sub | LShr | UDiv | URem), left, _) if left == y && (op != Sub || x.has(Flags::NUW)) => {
            among(false, &[less, equal])
        }
        _ => None,
    }
}

pub(super) fn fcmp<'a>(predicate: FloatPredicate, flags: Flags, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    use FloatPredicate::*;
    let is_number = |term: Term| {
        flags.contains(Flags::NNAN)
            || matches!(term.cast(), Some((CastOp::SiToFp | CastOp::UiToFp, _)))
            || term.lane().and_then(|lane| lane.as_f64()).is_some_and(|value| !value.is_nan())
    };
    match predicate {
        False | True => Some(x.truth(predicate == True)),
        Ord | Uno if is_number(x) && is_number(y) => Some(x.truth(predicate == Ord)),
        Ueq | Uge | Ule if x == y => Some(x.truth(true)),
        One | Ogt | Olt if x == y => Some(x.truth(false)),
        _ => None,
    }
}
