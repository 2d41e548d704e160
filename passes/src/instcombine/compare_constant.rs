//! Comparisons with a constant: the operation on the other side is undone on the constant.

use mini_ir::BinaryOp::{self, *};
use mini_ir::IntPredicate::{self, *};
use mini_ir::{Flags, Int, Math};

use super::compare::order_promise;
use crate::simplify::{Region, Term};

pub(super) fn fold(it: Term) -> Option<Term> {
    let (predicate, x, y) = it.icmp()?;
    let c = y.int()?;
    let region = Region::satisfying(predicate, c)?;
    if let Some(canonical) = region.as_comparison().filter(|&canonical| canonical != (predicate, c) && !x.is_bool()) {
        return Some(x.compare(canonical.0, canonical.1));
    } else if let Some(math) = x.math() {
        return of_intrinsic(math, predicate, c);
    }
    let (op, a, b) = x.binary()?;
    match b.int() {
        Some(k) if predicate.is_equality() => equality(predicate, x, (op, a, k), c),
        Some(k) => order(predicate, x, (op, a, k), c),
        None => of_variables(predicate, x, (op, a, b), c),
    }
}

fn of_variables<'a>(
    predicate: IntPredicate,
    x: Term<'a>,
    (op, a, b): (BinaryOp, Term<'a>, Term<'a>),
    c: Int,
) -> Option<Term<'a>> {
    match (op, predicate) {
        (Sub, Eq | Ne) if a.int().is_some() => Some(b.compare(predicate, a - c)),
        // A difference that is needed anyway sets the flags for free.
        (Sub | Xor, Eq | Ne) if c.is_zero() && !x.users().take(8).any(|user| user.op() == Some(mini_ir::Op::Phi)) => {
            Some(a.compare(predicate, b))
        }
        (Sub, Sgt | Slt) if x.has(Flags::NSW) && x.is_used_once() => match (predicate, c.signed()) {
            (_, 0) => Some(a.compare(predicate, b)),
            (Sgt, -1) => Some(a.compare(Sge, b)),
            (Slt, 1) => Some(a.compare(Sle, b)),
            _ => None,
        },
        _ => None,
    }
}

/// `x` is `a op k`.
fn equality<'a>(
    predicate: IntPredicate,
    x: Term<'a>,
    (op, a, k): (BinaryOp, Term<'a>, Int),
    c: Int,
) -> Option<Term<'a>> {
    let solved = |solution: Option<Int>| Some(solution.map_or(x.truth(predicate == Ne), |c| a.compare(predicate, c)));
    let when_equal = |order: IntPredicate| if predicate == Eq { order } else { order.negated() };
    let (nuw, nsw, exact) = (x.has(Flags::NUW), x.has(Flags::NSW), x.has(Flags::EXACT));
    match op {
        // Otherwise the old and the new value of a counter would both be live.
        Add if x.is_used_once() || c.is_zero() && a.op() != Some(mini_ir::Op::Phi) => solved(Some(c - k)),
        Xor if x.is_used_once() => solved(Some(c ^ k)),
        Shl if nuw || nsw => solved(c.apply(if nuw { LShr } else { AShr }, Flags::EXACT, k)),
        Mul if (nuw || nsw) && !k.is_zero() => solved(c.apply(if nuw { UDiv } else { SDiv }, Flags::EXACT, k)),
        LShr | AShr if exact => solved(c.apply(Shl, if op == LShr { Flags::NUW } else { Flags::NSW }, k)),
        UDiv | SDiv if exact => solved(c.apply(Mul, if op == UDiv { Flags::NUW } else { Flags::NSW }, k)),
        LShr | AShr if c.is_zero() => Some(a.compare(when_equal(Ult), k.like(1 << k.as_shift()?))),
        UDiv if c.is_zero() => Some(a.compare(when_equal(Ult), k)),
        SRem if c.is_zero() && k.exact_log2().is_some() && x.is_used_once() => {
            Some((a & (k - k.like(1))).compare(predicate, c))
        }
        And if c == k && k.exact_log2().is_some() => Some(x.compare(predicate.negated(), 0)),
        And if c.is_zero() && (-k).exact_log2().is_some() && x.is_used_once() => Some(a.compare(when_equal(Ult), -k)),
        And if x.is_used_once() => {
            let (z, amount) = a.once()?.by_int(LShr)?;
            Some((z & k.apply(Shl, Flags::NUW, amount)?).compare(predicate, c.apply(Shl, Flags::NUW, amount)?))
        }
        _ => None,
    }
}

/// `x` is `a op k`, and the predicate is strict.
fn order<'a>(predicate: IntPredicate, x: Term<'a>, (op, a, k): (BinaryOp, Term<'a>, Int), c: Int) -> Option<Term<'a>> {
    let (promise, signed) = (order_promise(predicate), predicate.is_signed());
    // In terms of `x >= least`.
    let is_less = matches!(predicate, Ult | Slt);
    let least = if is_less { c } else { c.apply(Add, promise, c.like(1))? };
    let from = |least: Int| Some(a.compare(if is_less { Ult } else { Uge }.with_sign(signed), least));
    match op {
        Add if x.is_used_once() || a.op() != Some(mini_ir::Op::Phi) => {
            let moved = || Region::satisfying(predicate, c)?.moved_by(-k).as_comparison();
            let (predicate, c) =
                c.apply(Sub, promise, k).filter(|_| x.has(promise)).map(|c| (predicate, c)).or_else(moved)?;
            Some(a.compare(predicate, c))
        }
        Xor if k.is_all_ones() => Some(a.compare(predicate.swapped(), !c)),
        Xor if k.is_signed_min() && x.is_used_once() => Some(a.compare(predicate.with_sign(!signed), c ^ k)),
        LShr | AShr if (op == AShr) == signed && x.is_used_once() => from(least.apply(Shl, promise, k)?),
        UDiv if !signed && x.is_used_once() => from(least.apply(Mul, promise, k)?),
        Shl if x.has(promise) => from(least.apply(if signed { AShr } else { LShr }, Flags::EXACT, k)?),
        Mul if x.has(promise) && k.signed() > 0 => {
            from(least.apply(if signed { SDiv } else { UDiv }, Flags::EXACT, k)?)
        }
        _ => None,
    }
}

fn of_intrinsic<'a>((function, a, b): (Math, Term<'a>, Term<'a>), predicate: IntPredicate, c: Int) -> Option<Term<'a>> {
    match function {
        Math::SCmp | Math::UCmp => {
            let orders = [-1, 0, 1].map(|order| (order.cmp(&0), c.like(order).compare(predicate, c)));
            let matches = |direct: &IntPredicate| orders.iter().all(|&(order, holds)| direct.holds_for(order) == holds);
            let direct = [Eq, Ne, Ult, Ule, Ugt, Uge].into_iter().find(matches)?;
            Some(a.compare(direct.with_sign(function == Math::SCmp), b))
        }
        _ if !predicate.is_equality() || !c.is_zero() => None,
        Math::Abs | Math::BSwap | Math::BitReverse | Math::CtPop => Some(a.compare(predicate, c)),
        Math::USubSat => Some(a.compare(if predicate == Eq { Ule } else { Ugt }, b)),
        _ => None,
    }
}
