//! Selects, and operations on their results.

use mini_ir::BinaryOp::*;
use mini_ir::{CastOp, IntPredicate, Op};
use smallvec::SmallVec;

use crate::simplify::Term;

/// The operand of `it` that is not a constant, if only one is.
pub(super) fn sole_variable(it: Term) -> Option<Term> {
    let mut variables = it.operands().filter(|operand| !operand.is_constant());
    variables.next().filter(|_| variables.next().is_none())
}

/// The operands of `it`, with `value` for its one variable.
pub(super) fn substituted<'a>(it: Term<'a>, value: Term<'a>) -> SmallVec<Term<'a>, 2> {
    it.operands().map(|operand| if operand.is_constant() { operand } else { value }).collect()
}

/// Does an operation in both arms of a select, if it then vanishes in them, or in one of them and the old select goes.
pub(super) fn distribute<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (select, op) = (sole_variable(it)?, it.op()?);
    let (condition, x, y) = select.choice().filter(|_| op != Op::Cast(CastOp::BitCast))?;
    let simplified = |arm| it.scene.simplify(op, it.flags(), it.ty(), &substituted(it, arm));
    let computed = |arm| it.with_operands(&substituted(it, arm));
    // A division is safe only in the arm that is chosen. A boolean select is an `and` or `or`.
    let may_add = select.is_used_once() && !matches!(op, Op::Binary(op) if op.is_division()) && !select.is_bool();
    match (simplified(x), simplified(y)) {
        (Some(x), Some(y)) if select.is_used_once() || x.is_constant() && y.is_constant() => {
            Some(condition.select(x, y))
        }
        (Some(x), None) if may_add && it.is_bool() => Some(condition.select(x, computed(y))),
        (None, Some(y)) if may_add && it.is_bool() => Some(condition.select(computed(x), y)),
        _ => None,
    }
}

/// A select among booleans is an `and` or `or`, unless the second operand may be poison where it does not matter.
pub(super) fn of_booleans(it: Term) -> Option<Term> {
    let (condition, x, y) = it.choice().filter(|(condition, ..)| condition.ty() == it.ty())?;
    if let Some((op, (_, second))) = [And, Or].into_iter().find_map(|op| Some((op, it.logical(op)?))) {
        return second.is_as_defined_as(condition).then(|| condition.apply(op, second));
    }
    match (x, y) {
        _ if x == condition => Some(condition.select(it.truth(true), y)),
        _ if y == condition => Some(condition.select(x, it.truth(false))),
        _ if x.is(0) => Some((!condition).select(y, x)),
        _ if y.is(1) => Some((!condition).select(y, x)),
        _ => None,
    }
}

pub(super) fn fold<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (condition, x, y) = it.choice()?;
    let is_logical = it.logical(And).or(it.logical(Or)).is_some();
    if let Some(inverse) = condition.inverted().filter(|_| !is_logical) {
        return Some(it.with_operands(&[inverse, y, x]));
    }
    let (new_x, new_y) = (decided(condition, true, x), decided(condition, false, y));
    if new_x.is_some() || new_y.is_some() {
        return Some(it.with_operands(&[condition, new_x.unwrap_or(x), new_y.unwrap_or(y)]));
    }
    of_constants(it, condition, x, y)
        .or_else(|| of_equal(condition, x, y))
        .or_else(|| of_like_operations(it, condition, x, y))
        .or_else(|| of_adjustment(condition, x, y))
}

/// What an arm that is itself a select comes to, given the outcome that chooses it.
fn decided<'a>(condition: Term<'a>, outcome: bool, arm: Term<'a>) -> Option<Term<'a>> {
    let (inner, x, y) = arm.choice().filter(|(inner, ..)| inner.ty() == condition.ty())?;
    Some(if condition.implies(outcome, inner)? { x } else { y })
}

fn of_constants<'a>(it: Term<'a>, condition: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    (!it.is_bool() && condition.ty() == it.truth(true).ty()).then_some(())?;
    let (bit, value) = match (x.int()?.signed(), y.int()?.signed()) {
        (value @ (1 | -1), 0) => (condition, value),
        (0, value @ (1 | -1)) => (!condition, value),
        _ => return None,
    };
    Some(bit.resize(it.ty(), value == -1))
}

/// `a == k ? k : f(a)` is `f(a)`, if `f(k)` is `k`; and so on for any constant result.
fn of_equal<'a>(condition: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    let (predicate, a, k) =
        condition.icmp().filter(|(predicate, _, k)| predicate.is_equality() && k.int().is_some())?;
    let (special, general) = if predicate == IntPredicate::Eq { (x, y) } else { (y, x) };
    if special == a {
        let (x, y) = if predicate == IntPredicate::Eq { (k, y) } else { (x, k) };
        return Some(condition.select(x, y));
    }
    let op = general
        .op()
        .filter(|op| matches!(op, Op::Binary(_) | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc)))?;
    (special.int().is_some() && sole_variable(general)? == a).then_some(())?;
    (general.scene.build(op, general.flags(), general.ty(), &substituted(general, k)) == special).then_some(general)
}

/// A choice between a value and that value plus a constant.
fn of_adjustment<'a>(condition: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    let (_, step) = x.once()?.by_int(Add).filter(|&(base, _)| base == y && condition.ty() == y.truth(true).ty())?;
    if let Some((dividend, divisor)) = y.by_int(SRem)
        && divisor == step
        && step.exact_log2().is_some()
        && condition.icmp() == Some((IntPredicate::Slt, y, y.constant(0)))
    {
        return Some(dividend & (step - step.like(1)));
    }
    step.is_one().then(|| y.apply_with(Add, x.flags(), condition.resize(y.ty(), false)))
}

/// Does once, after the select, what both arms do.
fn of_like_operations<'a>(it: Term<'a>, condition: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    let op = x.once()?.op().filter(|&op| y.op() == Some(op) && y.is_used_once() && !condition.ty().is_vector())?;
    let is_harmless = match op {
        Op::Binary(op) => !op.is_division(),
        Op::Gep(_) => x.operands().len() == 2 && y.operands().len() == 2,
        op => matches!(op, Op::Cast(_) | Op::FNeg),
    };
    let pairs = || x.operands().zip(y.operands());
    (is_harmless && pairs().all(|(a, b)| a.ty() == b.ty()) && pairs().filter(|(a, b)| a != b).count() == 1)
        .then_some(())?;
    // Two constant offsets are best left where `sroa` and alias analysis can read them.
    (!matches!(op, Op::Gep(_)) || !pairs().all(|(a, b)| a == b || a.is_constant() && b.is_constant())).then_some(())?;
    let operands: SmallVec<_, 2> = pairs().map(|(a, b)| if a == b { a } else { condition.select(a, b) }).collect();
    Some(it.scene.build(op, x.flags() & y.flags(), it.ty(), &operands))
}
