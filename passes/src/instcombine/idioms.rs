//! Idioms that have an intrinsic: minima, maxima, absolute values, rotations and byte swaps.

use std::cmp::Ordering;

use mini_ir::BinaryOp::*;
use mini_ir::IntPredicate::{self, *};
use mini_ir::{CastOp, Flags, Math};
use smallvec::SmallVec;

use crate::simplify::{Region, Term, either_order};

pub(super) fn extremum(it: Term) -> Option<Term> {
    let (condition, x, y) = it.choice()?;
    let (predicate, a, b) =
        condition.icmp().filter(|(predicate, a, _)| !predicate.is_equality() && a.ty() == it.ty())?;
    let forms = [(predicate, a, b), (predicate.swapped(), b, a)].into_iter();
    forms.filter(|_| it.width() > 0).find_map(|(predicate, a, b)| {
        chosen_when(predicate, a, b, x, y).or_else(|| chosen_when(predicate.negated(), a, b, y, x))
    })
}

/// `a predicate b ? x : y`
fn chosen_when<'a>(predicate: IntPredicate, a: Term<'a>, b: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    if y.is(0) && matches!(predicate, Ugt | Uge) && x.of(Sub) == Some((a, b)) {
        return a.call(Math::USubSat, &[b]);
    }
    if let Some((inner, same, limit)) = x.math().filter(|_| x.is_used_once())
        && same == a
    {
        // A clamp, if the two limits do not cross.
        let order = inner.preference().filter(|order| order.is_signed() == predicate.is_signed())?;
        let outer = chosen_when(predicate, a, b, a, y)
            .filter(|_| y.int().zip(limit.int()).is_some_and(|(y, limit)| y.compare(order, limit)));
        let is_opposite = predicate.holds_for(Ordering::Less) != order.holds_for(Ordering::Less);
        return outer.filter(|_| is_opposite)?.call(inner, &[limit]);
    }
    (x == a).then_some(())?;
    if predicate == Slt
        && y.offset()
            .is_some_and(|(base, step, promised)| base == b && step.is_all_ones() && promised.contains(Flags::NSW))
    {
        // Where `b - 1` is poison, nothing is less than `b`, and it is chosen.
        return a.call(Math::SMin, &[y]);
    }
    // Whether `a` is chosen where `a order bound` holds, give or take the bound itself.
    let chooses = |order: IntPredicate, bound: Term<'a>| {
        let orders = [order, order.swapped().negated()];
        let region = |predicate, bound: Term| Region::satisfying(predicate, bound.int()?);
        b == bound && orders.contains(&predicate)
            || region(predicate, b)
                .is_some_and(|chosen| orders.iter().any(|&order| region(order, bound) == Some(chosen)))
    };
    if y.negated() == Some(a) && chooses(Sgt, a.constant(0)) {
        return a.call(Math::Abs, &[a.truth(y.has(Flags::NSW))]);
    }
    let mut functions = [Math::SMax, Math::SMin, Math::UMax, Math::UMin].into_iter();
    a.call(functions.find(|function| function.preference().is_some_and(|order| chooses(order, y)))?, &[y])
}

pub(super) fn rotate<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let width = it.width();
    either_order(it.of(Or)?, |high, low| {
        let ((x, left), (y, right)) = (high.once()?.of(Shl)?, low.once()?.of(LShr)?);
        if let (Some(first), Some(second)) = (left.int(), right.int()) {
            return (first.as_shift()? + second.as_shift()? == width).then(|| x.call(Math::FShl, &[y, left]))?;
        }
        let is_rest = |amount: Term<'a>, rest: Term<'a>| {
            let (amount, rest) = match (amount.source(CastOp::ZExt), rest.source(CastOp::ZExt)) {
                (Some(amount), Some(rest)) if amount.width() >= 8 => (amount, rest),
                _ => (amount, rest),
            };
            let unmasked =
                |term: Term<'a>| term.of(And).filter(|(_, mask)| mask.is(i128::from(width) - 1)).map(|masked| masked.0);
            let (masked, (whole, part)) = (unmasked(rest), unmasked(rest).unwrap_or(rest).of(Sub)?);
            let is_whole = whole.is(width.into()) || masked.is_some() && whole.is(0);
            (is_whole && (part == amount || unmasked(amount) == Some(part))).then_some(())
        };
        (x == y && width.is_power_of_two()).then_some(())?;
        is_rest(left, right)
            .and_then(|()| x.call(Math::FShl, &[x, left]))
            .or_else(|| is_rest(right, left).and_then(|()| x.call(Math::FShr, &[x, right])))
    })
}

/// For each byte of a term, the byte of another that it is, or `None` for zero.
type Bytes<'a> = SmallVec<Option<(Term<'a>, u32)>, 8>;

pub(super) fn byte_swap(it: Term) -> Option<Term> {
    let count = it.of(Or).filter(|_| matches!(it.ty().int_width(), Some(16 | 32 | 64))).map(|_| it.width() / 8)?;
    let bytes = bytes_of(it, &mut 64)?;
    let (source, _) = bytes[0].filter(|(source, _)| source.width() >= it.width())?;
    (0..count).all(|at| bytes[at as usize] == Some((source, count - 1 - at))).then_some(())?;
    source.resize(it.ty(), false).call(Math::BSwap, &[])
}

fn bytes_of<'a>(term: Term<'a>, budget: &mut u32) -> Option<Bytes<'a>> {
    let count = Some(term.width() / 8).filter(|&count| count * 8 == term.width() && count <= 8)? as usize;
    *budget = budget.checked_sub(1)?;
    let whole_bytes =
        |amount: Term| Some(amount.int()?.as_shift()? as usize).filter(|bits| bits % 8 == 0).map(|bits| bits / 8);
    let is_byte_mask = |mask: Term| {
        mask.int().is_some_and(|mask| mask.unsigned().to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff)))
    };
    let mut bytes = match (term.binary(), term.cast()) {
        (Some((Or, x, y)), _) if !y.is_constant() => {
            let pairs = bytes_of(x, budget)?.into_iter().zip(bytes_of(y, budget)?);
            pairs
                .map(|(first, second)| (first.is_none() || second.is_none()).then(|| first.or(second)))
                .collect::<Option<_>>()?
        }
        (Some((Shl, x, y)), _) if let Some(by) = whole_bytes(y) => {
            std::iter::repeat_n(None, by).chain(bytes_of(x, budget)?).collect()
        }
        (Some((LShr, x, y)), _) if let Some(by) = whole_bytes(y) => bytes_of(x, budget)?[by..].into(),
        (Some((And, x, mask)), _) if is_byte_mask(mask) => {
            let kept = bytes_of(x, budget)?.into_iter().zip(mask.int()?.unsigned().to_le_bytes());
            kept.map(|(byte, mask)| byte.filter(|_| mask != 0)).collect()
        }
        (_, Some((CastOp::ZExt | CastOp::Trunc, x))) => bytes_of(x, budget)?,
        _ if term.is_zero() => SmallVec::new(),
        _ => (0..count as u32).map(|at| Some((term, at))).collect::<Bytes>(),
    };
    bytes.resize(count, None);
    Some(bytes)
}
