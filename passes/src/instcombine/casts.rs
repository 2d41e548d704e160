//! Chains of casts, and moving arithmetic into the width in which it is wanted.

use mini_ir::BinaryOp::*;
use mini_ir::CastOp::*;
use mini_ir::{Flags, IntPredicate, Op, Type};

use super::is_common_width;
use crate::simplify::Term;

const MAX_DEPTH: u32 = 6;

/// The term of type `ty` of which `term` is the signed or unsigned extension.
pub(super) fn unextended(term: Term, ty: Type, signed: bool) -> Option<Term> {
    let constant =
        || Some(term.int().map(|_| term.resize(ty, signed))?).filter(|narrow| narrow.resize(term.ty(), signed) == term);
    term.extended(signed).filter(|narrow| narrow.ty() == ty).or_else(constant)
}

/// Makes one cast of two.
pub(super) fn merge(it: Term) -> Option<Term> {
    let ((outer, middle), ty) = (it.cast()?, it.ty());
    let (inner, x) = middle.cast()?;
    match (inner, outer) {
        (ZExt, ZExt | SExt) => Some(x.convert_with(ZExt, middle.flags(), ty)),
        (SExt, ZExt) if it.has(Flags::NNEG) => Some(x.convert_with(ZExt, Flags::NNEG, ty)),
        (SExt, SExt) | (FpExt, FpExt) | (BitCast, BitCast) => Some(x.convert(outer, ty)),
        (Trunc, Trunc) => Some(x.convert_with(Trunc, it.flags() & middle.flags(), ty)),
        (ZExt | SExt, Trunc) => Some(x.resize(ty, inner == SExt)),
        (Trunc, ZExt) if middle.has(Flags::NUW) => Some(x.resize(ty, false)),
        (Trunc, SExt) if middle.has(Flags::NSW) => Some(x.resize(ty, true)),
        (Trunc, ZExt) if x.ty() == ty || middle.is_used_once() && is_common_width(x.width()) => {
            let mask = |wide: Type| middle.constant(-1).resize(wide, false);
            Some(if x.width() > it.width() {
                x.resize(ty, false) & mask(ty)
            } else {
                (x & mask(x.ty())).resize(ty, false)
            })
        }
        (SExt, SiToFp) | (ZExt, UiToFp) if !x.is_bool() => Some(x.convert(outer, ty)),
        (ZExt, SiToFp) if !x.is_bool() => Some(x.convert_with(UiToFp, middle.flags(), ty)),
        _ => None,
    }
}

pub(super) fn integer(it: Term) -> Option<Term> {
    let ((op, x), ty) = (it.cast()?, it.ty());
    match op {
        SExt if x.is_non_negative() => Some(x.convert_with(ZExt, Flags::NNEG, ty)),
        ZExt if is_common_width(it.width())
            && x.cast().is_none()
            && let Some(wide) = widened(x, ty, MAX_DEPTH) =>
        {
            Some(wide)
        }
        SExt | ZExt => {
            let (predicate, z, bound) = x.once()?.icmp().filter(|(_, z, _)| z.ty() == ty)?;
            let shift = if op == SExt { AShr } else { LShr };
            (predicate == IntPredicate::Slt && bound.is(0)).then(|| z.apply(shift, z.width() - 1))
        }
        Trunc
            if it.is_bool()
                && let Some((z, _)) = x.shifted(LShr).filter(|&(_, amount)| amount == x.width() - 1) =>
        {
            Some(z.compare(IntPredicate::Slt, 0))
        }
        Trunc if is_common_width(it.width()) || !is_common_width(x.width()) => {
            x.once().filter(|x| x.cast().is_none())?;
            narrowed(x, ty, MAX_DEPTH).or_else(|| narrowed_in_part(x, ty))
        }
        _ => None,
    }
}

/// The low bits of `term`, computed in `ty` with no more instructions than before.
fn narrowed<'a>(term: Term<'a>, ty: Type, depth: u32) -> Option<Term<'a>> {
    if term.int().is_some() {
        return Some(term.resize(ty, false));
    } else if let Some((op @ (ZExt | SExt | Trunc), source)) = term.cast() {
        return (source.ty() == ty || term.is_used_once()).then(|| source.resize(ty, op == SExt));
    }
    let width = ty.scalar().int_width().filter(|_| depth > 0)?;
    let narrow = |index: usize| narrowed(term.operand(index), ty, depth - 1);
    let op = match term.once()?.op()? {
        Op::Select => return Some(term.operand(0).select(narrow(1)?, narrow(2)?)),
        Op::Binary(op) => op,
        _ => return None,
    };
    let (x, y) = (term.operand(0), term.operand(1));
    let is_short_shift = || y.known().is_some_and(|amount| amount.bounds(false).1 < width.into());
    let keeps_low_bits = match op {
        Add | Sub | Mul | And | Or | Xor => true,
        Shl => is_short_shift(),
        // The zeros that come in lie above the bits that are wanted.
        LShr if x.extended(true).is_some_and(|source| source.ty() == ty)
            && term.shifted(LShr).is_some_and(|(_, by)| by < width && by <= x.width() - width) =>
        {
            return Some(narrow(0)?.apply(AShr, narrow(1)?));
        }
        LShr | AShr => is_short_shift() && x.fits(width, op == AShr),
        UDiv | URem => x.fits(width, false) && y.fits(width, false),
        _ => false,
    };
    keeps_low_bits.then(|| Some(narrow(0)?.apply(op, narrow(1)?)))?
}

/// `term` with zeros above it, computed in `ty` with no more instructions than before.
fn widened<'a>(term: Term<'a>, ty: Type, depth: u32) -> Option<Term<'a>> {
    if term.int().is_some() {
        return Some(term.resize(ty, false));
    } else if let Some(source) = term.once()?.source(ZExt) {
        return Some(source.resize(ty, false));
    }
    let (op, x, y) = term.binary().filter(|_| depth > 0)?;
    if let Some(uncut) = x.source(Trunc).filter(|uncut| op == And && uncut.ty() == ty && y.int().is_some()) {
        return Some(uncut & y.resize(ty, false));
    }
    let keeps_zeros = matches!(op, And | Or | Xor | LShr) || matches!(op, Add | Mul | Shl) && term.has(Flags::NUW);
    keeps_zeros.then(|| Some(widened(x, ty, depth - 1)?.apply_with(op, term.flags(), widened(y, ty, depth - 1)?)))?
}

/// Moves a truncation to one operand, if the other needs none.
fn narrowed_in_part<'a>(term: Term<'a>, ty: Type) -> Option<Term<'a>> {
    let (op, x, y) = term.binary().filter(|(op, ..)| matches!(op, Add | Sub | Mul | And | Or | Xor))?;
    let free = |operand: Term<'a>| {
        let source = operand.extended(false).or(operand.extended(true)).filter(|source| source.ty() == ty);
        source.or_else(|| operand.int().map(|_| operand.resize(ty, false)))
    };
    match (free(x), free(y)) {
        (_, Some(y)) => Some(x.resize(ty, false).apply(op, y)),
        (x, None) => Some(x?.apply(op, y.resize(ty, false))),
    }
}
