//! Shifts.

use mini_ir::BinaryOp::{self, *};
use mini_ir::{CastOp, Flags};

use super::is_common_width;
use crate::simplify::Term;

pub(super) fn shift(it: Term) -> Option<Term> {
    let (op, x, amount) = it.binary()?;
    if let Some(narrow) = amount.once().and_then(|amount| amount.source(CastOp::SExt)) {
        // A negative amount gives poison.
        return Some(it.with_operands(&[x, narrow.convert_with(CastOp::ZExt, Flags::NNEG, it.ty())]));
    } else if op == AShr && x.is_non_negative() {
        return Some(x.apply_with(LShr, it.flags(), amount));
    }
    let amount = amount.int()?.as_shift()?;
    of_shift(it, op, x, amount).or_else(|| if op == Shl { left(it, x, amount) } else { right(it, op, x, amount) })
}

fn of_shift<'a>(it: Term<'a>, outer: BinaryOp, x: Term<'a>, second: u32) -> Option<Term<'a>> {
    let (inner, ..) = x.binary().filter(|inner| inner.0.is_shift())?;
    let ((z, first), ones) = (x.shifted(inner)?, it.constant(-1));
    // The shift that is left once the two have cancelled.
    let net = |flags: Flags| {
        if first > second {
            z.apply_with(inner, flags, first - second)
        } else {
            z.apply_with(outer, it.flags() & flags, second - first)
        }
    };
    match (inner, outer) {
        _ if inner == outer && first + second < it.width() => {
            Some(z.apply_with(outer, it.flags() & x.flags(), first + second))
        }
        (AShr, AShr) => Some(z.apply(AShr, it.width() - 1)),
        _ if inner == outer => Some(it.constant(0)),
        (LShr | AShr, Shl) if x.has(Flags::EXACT) => Some(net(Flags::EXACT)),
        (Shl, LShr) if x.has(Flags::NUW) => Some(net(Flags::NUW | Flags::EXACT)),
        (Shl, AShr) if x.has(Flags::NSW) => Some(net(Flags::NSW | Flags::EXACT)),
        (Shl, AShr) => z
            .source(CastOp::ZExt)
            .filter(|z| first == second && z.width() + first == it.width())
            .map(|z| z.resize(it.ty(), true)),
        (LShr | AShr, Shl) | (Shl, LShr) if first == second || x.is_used_once() => {
            Some(net(Flags::empty()) & ones.apply(outer, second))
        }
        (AShr, LShr) if second == it.width() - 1 => Some(z >> second),
        _ => None,
    }
}

fn left<'a>(it: Term<'a>, x: Term<'a>, amount: u32) -> Option<Term<'a>> {
    let power = it.bits(1 << amount);
    match x.by_int(Mul) {
        Some((z, a)) => {
            let promised = [Flags::NUW, Flags::NSW]
                .into_iter()
                .filter(|&flag| a.apply(Shl, flag, a.like(amount.into())).is_some());
            Some(z.apply_with(Mul, it.flags() & x.flags() & promised.collect(), a * power))
        }
        None => super::arithmetic::rescale(x, power),
    }
}

fn right<'a>(it: Term<'a>, op: BinaryOp, x: Term<'a>, amount: u32) -> Option<Term<'a>> {
    if let Some((z, a)) = x.by_int(Mul).filter(|_| x.has(if op == LShr { Flags::NUW } else { Flags::NSW })) {
        let factor = a.apply(op, Flags::EXACT, a.like(amount.into()))?;
        return Some(z.apply_with(Mul, if op == LShr { Flags::NUW } else { Flags::NSW }, factor));
    }
    let narrow = x.once()?.source(if op == LShr { CastOp::ZExt } else { CastOp::SExt })?;
    (is_common_width(narrow.width()) && amount < narrow.width())
        .then(|| narrow.apply(op, amount).resize(it.ty(), op == AShr))
}
