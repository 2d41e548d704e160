//! `and`, `or` and `xor`, of bits and of conditions.

use std::cmp::Ordering;

use mini_ir::BinaryOp::{self, *};
use mini_ir::IntPredicate::{self, *};
use mini_ir::{CastOp, Flags, Op};

use super::casts::unextended;
use super::is_common_width;
use crate::simplify::{Region, Term, either_order};

/// The inverse of `term`, if it takes no more instructions than `term` does.
pub(super) fn free_inverse(term: Term) -> Option<Term> {
    inverse_within(term, 2)
}

fn inverse_within(term: Term, depth: u32) -> Option<Term> {
    if term.int().is_some() || term.inverted().is_some() {
        return Some(!term);
    }
    let inverse = |operand| inverse_within(operand, depth.checked_sub(1)?);
    match (term.once()?.op()?, term.logical(And), term.logical(Or)) {
        (Op::ICmp(predicate), ..) => Some(term.operand(0).compare(predicate.negated(), term.operand(1))),
        (Op::FCmp(predicate), ..) => Some(term.scene.build(
            Op::FCmp(predicate.negated()),
            term.flags(),
            term.ty(),
            &[term.operand(0), term.operand(1)],
        )),
        (Op::Binary(op @ (And | Or)), ..) if !term.operand(1).is_constant() => {
            Some(inverse(term.operand(0))?.apply(dual(op), inverse(term.operand(1))?))
        }
        (_, Some((x, y)), _) if !y.is_constant() => Some(inverse(x)?.select(term.truth(true), inverse(y)?)),
        (_, _, Some((x, y))) if !y.is_constant() => Some(inverse(x)?.select(inverse(y)?, term.truth(false))),
        _ => term.by_int(Add).map(|(x, c)| x.constant((!c).signed()) - x),
    }
}

fn dual(op: BinaryOp) -> BinaryOp {
    if op == And { Or } else { And }
}

pub(super) fn with_constant(it: Term) -> Option<Term> {
    let (op, x, y) = it.binary()?;
    let c = y.int()?;
    match (op, x.binary()) {
        (Xor, _)
            if c.is_all_ones()
                && let Some(inverse) = free_inverse(x) =>
        {
            Some(inverse)
        }
        (Xor, _)
            if c.is_all_ones()
                && x.icmp().is_some()
                && it.users().take(2).all(|user| user.logical(And).or(user.logical(Or)).is_some()) =>
        {
            x.icmp().map(|(predicate, a, b)| a.compare(predicate.negated(), b))
        }
        (Xor, Some((Sub, a, z))) if c.is_all_ones() && a.int().is_some() => Some(z + !a),
        (Xor, _) if !c.is_all_ones() && x.shares_no_bit_with(y) => Some(x.apply_with(Or, Flags::DISJOINT, y)),
        (And, Some((inner @ (Or | Xor), z, a))) if x.is_used_once() && a.int().is_some() => {
            Some((z & c).apply(inner, a & c))
        }
        _ => {
            let narrow =
                x.once()?.source(CastOp::ZExt).filter(|narrow| is_common_width(narrow.width()) || narrow.is_bool())?;
            let constant = if op == And { y.resize(narrow.ty(), false) } else { unextended(y, narrow.ty(), false)? };
            Some(narrow.apply(op, constant).resize(it.ty(), false))
        }
    }
}

pub(super) fn with_variables<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (op, x, y) = it.binary().filter(|(.., y)| !y.is_constant())?;
    let absorb = |x: Term<'a>, y: Term<'a>| match (op, y.binary()?) {
        (And | Or, (inner, a, b)) if inner == dual(op) => {
            either_order((a, b), |a, b| a.is_inverse_of(x).then(|| x.apply(op, b)))
        }
        (Or, (Xor, ..)) => Some(x | y.beside(Xor, x)?),
        _ => None,
    };
    let mask_by_condition = |x: Term<'a>, y: Term<'a>| {
        let condition = y.source(CastOp::SExt).filter(|condition| op == And && condition.is_bool())?;
        Some(condition.select(x, x.constant(0)))
    };
    either_order((x, y), absorb)
        .or_else(|| either_order((x, y), mask_by_condition))
        .or_else(|| hoist_common(it, op, x, y))
}

/// Does once, after the operation, what was done to both operands.
fn hoist_common<'a>(it: Term<'a>, op: BinaryOp, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    (x.op() == y.op() && x.is_used_once() && y.is_used_once()).then_some(())?;
    if let (Some((cast @ (CastOp::ZExt | CastOp::SExt), a)), Some((_, b))) = (x.cast(), y.cast()) {
        return (a.ty() == b.ty()).then(|| a.apply(op, b).convert(cast, it.ty()));
    } else if let (Some(a), Some(b)) = (x.inverted(), y.inverted()) {
        return Some(if op == Xor { a ^ b } else { !a.apply(dual(op), b) });
    }
    let ((inner, a, b), (_, c, d)) = (x.binary()?, y.binary()?);
    match inner {
        Shl | LShr | AShr => (b == d).then(|| a.apply(op, c).apply(inner, b)),
        And | Or if inner == And && op != And || inner == Or && op == And => {
            either_order((a, b), |shared, own| Some(own.apply(op, y.beside(inner, shared)?).apply(inner, shared)))
        }
        _ => None,
    }
}

/// Makes one comparison of two that are joined by `and` or `or`.
pub(super) fn join_tests<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (op, (x, y)) = [And, Or].into_iter().find_map(|op| Some((op, it.logical(op)?)))?;
    let ((first, a, b), (second, c, d)) = (x.icmp()?, y.icmp()?);
    // The rules are for `or`; an `and` is the inverse of the `or` of the inverses.
    let flip = |predicate: IntPredicate| if op == Or { predicate } else { predicate.negated() };
    if (a, b) == (c, d) || (a, b) == (d, c) {
        return either_predicate(flip(first), flip(if a == c { second } else { second.swapped() }))
            .map(|joint| a.compare(flip(joint), b));
    }
    (x.is_used_once() || y.is_used_once()).then_some(())?;
    if let (Some((subject, left)), Some((same, right))) = (x.as_region_test(), y.as_region_test())
        && subject == same
    {
        let flip = |region: Region| if op == Or { Some(region) } else { region.complement() };
        return match flip(left)?.union(flip(right)?) {
            Some(joint) => Some(flip(joint).map_or(subject.truth(false), |joint| test_region(subject, joint))),
            None => {
                // Two values that differ in one bit.
                let bit = Some(b.int()? ^ d.int()?).filter(|bit| bit.exact_log2().is_some())?;
                (first == second && first == if op == Or { Eq } else { Ne } && a == c)
                    .then(|| (a & !bit).compare(first, b & !bit))
            }
        };
    }
    if let (Some((subject, left)), Some((same, right))) = (a.by_int(And), c.by_int(And))
        && subject == same
        && flip(first) == Ne
        && first == second
    {
        // Tests of some bits of one word, which must not contradict one another.
        let (b, d) = (b.int()?, d.int()?);
        let agree = b & left == b && d & right == d && b & right == d & left;
        return agree.then(|| (subject & (left | right)).compare(first, b | d));
    }
    let is_shielded = it.op() == Some(Op::Select);
    if let (Slt, Sge | Sgt) = (flip(first), flip(second))
        && b.is(0)
        && a == c
        && d.is_non_negative()
        && (!is_shielded || d.is_as_defined_as(x))
    {
        return Some(a.compare(second.with_sign(false), d));
    }
    let are_alike = first == second && b == d && a.width() > 0 && x.is_used_once() && y.is_used_once();
    (are_alike && (!is_shielded || c.is_as_defined_as(x))).then_some(())?;
    let tests_any_bit = flip(first) == Ne && b.is(0) || flip(first) == Slt && b.is(0) || flip(first) == Sle && b.is(-1);
    tests_any_bit.then(|| (a | c).compare(first, b))
}

/// The predicate that holds when either of two does.
fn either_predicate(first: IntPredicate, second: IntPredicate) -> Option<IntPredicate> {
    let signed = first.is_signed() || second.is_signed();
    (first.with_sign(signed) == first && second.with_sign(signed) == second).then_some(())?;
    let matches = |joint: &IntPredicate| {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        orders.iter().all(|&order| joint.holds_for(order) == (first.holds_for(order) || second.holds_for(order)))
    };
    [Eq, Ne, Ult, Ule, Ugt, Uge].into_iter().find(matches).map(|joint| joint.with_sign(signed))
}

fn test_region(subject: Term, region: Region) -> Term {
    match (region.as_comparison(), region.complement()) {
        (Some((predicate, bound)), _) => subject.compare(predicate, bound),
        (None, Some(outside)) => (subject + -region.first).compare(Ult, outside.first - region.first),
        (None, None) => subject.truth(true),
    }
}
