//! Identities of integer arithmetic and of the integer intrinsics.

use mini_ir::BinaryOp::{self, *};
use mini_ir::{Const, Flags, IntPredicate, Math, Type};

use super::{Term, either_order};

pub(super) fn binary<'a>(op: BinaryOp, flags: Flags, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    if x.value.is_undefined() || y.value.is_undefined() {
        // Only an undefined operand decides the result, so any defined one can stand for the other.
        let stand_in = |term: Term<'a>| if term.value.is_undefined() { term } else { term.constant(1) };
        return Some(stand_in(x).apply(op, stand_in(y))).filter(|result| result.is_constant());
    }
    let by_pattern = match op {
        Add => either_order((x, y), add),
        Sub => sub(flags, x, y),
        Mul => either_order((x, y), mul),
        And | Or => either_order((x, y), |x, y| and_or(op, x, y)),
        Xor => either_order((x, y), xor),
        Shl | LShr | AShr => shift(op, x, y),
        _ => divide(op, x, y),
    };
    by_pattern.or_else(|| by_known_bits(op, flags, x, y))
}

fn add<'a>(x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    match y.of(Sub) {
        Some((minuend, subtrahend)) if subtrahend == x => Some(minuend),
        _ if y.is(0) => Some(x),
        _ => (y.inverted()? == x).then(|| x.constant(-1)),
    }
}

fn sub<'a>(flags: Flags, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    match y.of(Sub) {
        Some((minuend, subtrahend)) if minuend == x => Some(subtrahend),
        _ if y.is(0) || x.is(0) && flags.contains(Flags::NUW) => Some(x),
        _ if x == y => Some(x.constant(0)),
        _ => x.beside(Add, y),
    }
}

fn mul<'a>(x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    match x.binary() {
        Some((UDiv | SDiv, dividend, divisor)) if divisor == y && x.has(Flags::EXACT) => Some(dividend),
        _ if y.is(0) => Some(y),
        _ => y.is(1).then_some(x),
    }
}

fn and_or<'a>(op: BinaryOp, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    let (dual, absorbing) = if op == And { (Or, 0) } else { (And, -1) };
    if x == y || y.is(!absorbing) || y.beside(dual, x).is_some() {
        return Some(x);
    } else if y.is(absorbing) || y.beside(op, x).is_some() {
        return Some(y);
    } else if y.inverted() == Some(x) {
        return Some(x.constant(absorbing));
    }
    // The second boolean matters only where the first does not decide.
    let undecided = op == And;
    let implied = x.is_bool().then(|| x.implies(undecided, y))??;
    Some(if implied == undecided { x } else { x.constant(absorbing) })
}

fn xor<'a>(x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    match y.inverted() {
        Some(inverted) if inverted == x => Some(x.constant(-1)),
        _ if y.is(0) => Some(x),
        _ if x == y => Some(x.constant(0)),
        _ => x.beside(Xor, y),
    }
}

fn shift<'a>(op: BinaryOp, x: Term<'a>, amount: Term<'a>) -> Option<Term<'a>> {
    let is_undone = |inner: BinaryOp| match (inner, op) {
        (LShr | AShr, Shl) => x.has(Flags::EXACT),
        (Shl, LShr) => x.has(Flags::NUW),
        (Shl, AShr) => x.has(Flags::NSW),
        _ => false,
    };
    match x.binary() {
        Some((inner, source, same)) if same == amount && is_undone(inner) => Some(source),
        _ if amount.int().is_some_and(|amount| amount.as_shift().is_none()) => {
            Some(x.scene.term(Const::poison(x.ty())))
        }
        _ => (amount.is(0) || x.is(0) || x.is_bool() || op == AShr && x.is(-1)).then_some(x),
    }
}

fn divide<'a>(op: BinaryOp, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    let (signed, is_remainder) = (matches!(op, SDiv | SRem), matches!(op, URem | SRem));
    let exactly = |quotient: Term<'a>| Some(if is_remainder { x.constant(0) } else { quotient });
    match x.beside(Mul, y) {
        _ if y.is(0) => Some(x.scene.term(Const::poison(x.ty()))),
        _ if y.is(1) || x.is(0) || x.is_bool() || op == SRem && y.is(-1) => exactly(x),
        _ if x == y => exactly(x.constant(1)),
        Some(quotient) if x.has(if signed { Flags::NSW } else { Flags::NUW }) => exactly(quotient),
        _ => x.of(op).filter(|&(_, divisor)| is_remainder && divisor == y).map(|_| x),
    }
}

fn by_known_bits<'a>(op: BinaryOp, flags: Flags, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    // A sum or product of unknowns is hardly ever known.
    (!matches!(op, Add | Sub | Mul | Xor)).then_some(())?;
    let (left, right) = (x.known()?, y.known()?);
    let covers = |first: u64, second: u64| x.bits((first | second).into()).is_all_ones();
    match op {
        And if covers(left.zeros, right.ones) => Some(x),
        And if covers(right.zeros, left.ones) => Some(y),
        Or if covers(left.ones, right.zeros) => Some(x),
        Or if covers(right.ones, left.zeros) => Some(y),
        URem if left.compare(IntPredicate::Ult, right) == Some(true) => Some(x),
        _ => left.apply(op, flags, right).value().map(|value| x.constant(value.signed())),
    }
}

pub(super) fn intrinsic<'a>(function: Math, ty: Type, arguments: &[Term<'a>]) -> Option<Term<'a>> {
    let &x = arguments.first().filter(|x| x.is_workable() && x.ty() == ty)?;
    let of_same = x.math().filter(|inner| inner.0 == function);
    match (function, &arguments[1..]) {
        (Math::BSwap | Math::BitReverse, _) => of_same.map(|inner| inner.1),
        (Math::FAbs | Math::Floor | Math::Ceil | Math::Trunc | Math::Round, _) => of_same.map(|_| x),
        (Math::Abs, _) => (of_same.is_some() || x.is_non_negative()).then_some(x),
        (Math::FShl | Math::FShr, &[y, amount]) if amount.int()?.unsigned() % u128::from(x.width()) == 0 => {
            Some(if function == Math::FShl { x } else { y })
        }
        (Math::UAddSat | Math::SAddSat | Math::USubSat | Math::SSubSat, &[y]) if y.is(0) => Some(x),
        (Math::USubSat, &[y]) => super::compare::decide(IntPredicate::Ule, x, y)?.then(|| x.constant(0)),
        (_, &[y]) => {
            let at_least = function.preference()?.swapped().negated();
            either_order((x, y), |x, y| {
                let includes = x.math().is_some_and(|(inner, a, b)| inner == function && (a == y || b == y));
                (includes || super::compare::decide(at_least, x, y)?).then_some(x)
            })
        }
        _ => None,
    }
}
