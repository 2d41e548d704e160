//! Floating-point rewrites that give the same number, whatever the flags.

use mini_ir::BinaryOp::*;
use mini_ir::CastOp::*;
use mini_ir::{Const, Flags, Op, Type};

use crate::simplify::{Term, either_order};

fn value(term: Term) -> Option<f64> {
    term.lane()?.as_f64()
}

fn number(like: Term, value: f64) -> Option<Term> {
    Some(like.scene.term(Const::from_f64(like.ty(), value)?))
}

fn negated(term: Term) -> Option<Term> {
    (term.op()? == Op::FNeg).then(|| term.operand(0))
}

pub(super) fn binary<'a>(it: Term<'a>) -> Option<Term<'a>> {
    let (op, x, y) = it.binary()?;
    let apply = |x: Term<'a>, op, y: Term<'a>| Some(x.apply_with(op, it.flags(), y));
    let negate = |x| Some(it.scene.build(Op::FNeg, it.flags(), it.ty(), &[x]));
    match (op, value(y)) {
        (FAdd, _) => either_order((x, y), |x, y| apply(x, FSub, negated(y)?)),
        (FSub, _) if value(x).is_some_and(|zero| zero == 0.0 && (zero.is_sign_negative() || it.has(Flags::NSZ))) => {
            negate(y)
        }
        (FSub, Some(c)) if !c.is_nan() => apply(x, FAdd, number(y, -c)?),
        (FSub, _) => apply(x, FAdd, negated(y)?),
        (FMul, Some(-1.0)) => negate(x),
        (FMul | FDiv, Some(c))
            if !c.is_nan()
                && let Some(z) = negated(x) =>
        {
            apply(z, op, number(y, -c)?)
        }
        (FDiv, Some(c)) => {
            let is_power_of_two = c.to_bits() << 12 == 0;
            let is_normal = |value: f64| (value as f32).is_normal();
            ((is_power_of_two || it.has(Flags::ARCP)) && is_normal(c) && is_normal(c.recip()))
                .then(|| apply(x, FMul, number(y, c.recip())?))?
        }
        (FMul | FDiv, None) => apply(negated(x)?, op, negated(y)?),
        _ => None,
    }
}

/// A negation goes into a constant factor.
pub(super) fn negation(it: Term) -> Option<Term> {
    let product = it.operand(0).once()?;
    let (op, x, y) = product.binary().filter(|(op, ..)| matches!(op, FMul | FDiv))?;
    Some(x.apply_with(op, product.flags(), number(y, -value(y).filter(|c| !c.is_nan())?)?))
}

/// The `float` that a `double` was made from without loss.
fn as_float(term: Term) -> Option<Term> {
    let constant =
        || value(term).filter(|&value| value == 0.0 || (value as f32).is_normal() && f64::from(value as f32) == value);
    let extended = term.source(FpExt).filter(|source| source.ty() == Type::FLOAT);
    extended
        .or_else(|| Some(term.scene.term(Const::from_f64(Type::FLOAT, constant()?)?)))
        .filter(|_| term.ty() == Type::DOUBLE)
}

pub(super) fn cast(it: Term) -> Option<Term> {
    match it.cast()? {
        // A double has over twice a float's digits, so rounding through it changes no result of these four.
        (FpTrunc, x) if it.ty() == Type::FLOAT => {
            let (op, a, b) = x.once()?.binary().filter(|(op, ..)| *op != FRem)?;
            Some(as_float(a)?.apply_with(op, x.flags() - Flags::NINF, as_float(b)?))
        }
        (op @ (FpToSi | FpToUi), x) => {
            let (inner, source) = x.cast()?;
            let digits = [(Type::FLOAT, f32::MANTISSA_DIGITS), (Type::DOUBLE, f64::MANTISSA_DIGITS)]
                .into_iter()
                .find(|kind| kind.0 == x.ty().scalar());
            match inner {
                FpExt => Some(source.convert(op, it.ty())),
                SiToFp | UiToFp => {
                    source.fits(digits?.1, inner == SiToFp).then(|| source.resize(it.ty(), inner == SiToFp))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

pub(super) fn compare(it: Term) -> Option<Term> {
    let (Op::FCmp(predicate), x, y) = (it.op()?, it.operand(0), it.operand(1)) else { return None };
    if x.is_constant() {
        return (!y.is_constant()).then(|| it.scene.build(Op::FCmp(predicate.swapped()), it.flags(), it.ty(), &[y, x]));
    }
    Some(it.with_operands(&[as_float(x)?, as_float(y)?]))
}
