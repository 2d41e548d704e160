//! Addresses. A canonical `getelementptr` has one index, as wide as an offset, and counts bytes if that is a constant.

use mini_ir::BinaryOp::*;
use mini_ir::{CastOp, Const, Flags, GepOffsets, Int, IntPredicate, Op, Type, TypeKind};

use crate::simplify::Term;

/// A `getelementptr` with one index.
#[derive(Clone, Copy)]
struct Step<'a> {
    base: Term<'a>,
    element: Type,
    size: Int,
    index: Term<'a>,
    flags: Flags,
}

/// The type of the offsets from a pointer, if they are handled here.
fn offset_type(pointer: Term) -> Option<Type> {
    let width = pointer.ty().is_pointer().then(|| pointer.scene.context.layout.index_width(pointer.ty()))?;
    (width <= 64).then_some(Type::int(width))
}

impl<'a> Step<'a> {
    fn of(gep: Term<'a>) -> Option<Self> {
        let Op::Gep(element) = gep.op().filter(|_| gep.operands().len() == 2)? else { return None };
        let index = Some(gep.operand(1)).filter(|index| Some(index.ty()) == offset_type(gep))?;
        let size =
            Some(gep.scene.context.layout.alloc_size(element)?).filter(|size| size >> (index.width() - 1) == 0)?;
        Some(Self { base: gep.operand(0), element, size: index.bits(size.into()), index, flags: gep.flags() })
    }

    fn constant_bytes(self) -> Option<Int> {
        Some(self.index.int()? * self.size)
    }

    fn bytes(self) -> Term<'a> {
        let signed = if self.flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::empty() };
        if self.size.is_one() {
            self.index
        } else {
            self.index.apply_with(Mul, self.flags & Flags::NUW | signed, self.size)
        }
    }
}

fn advance<'a>(base: Term<'a>, element: Type, index: Term<'a>, flags: Flags) -> Term<'a> {
    if index.is(0) { base } else { base.scene.build(Op::Gep(element), flags, base.ty(), &[base, index]) }
}

/// Gives each variable index, and each run of constant ones, a step of its own.
pub(super) fn split(it: Term) -> Option<Term> {
    let (Op::Gep(source), scene, ty) = (it.op()?, it.scene, offset_type(it)?) else { return None };
    let is_canonical = |index: Term| index.ty() == ty && (source == Type::I8 || index.int().is_none());
    (it.operands().len() > 2 || !is_canonical(it.operands().nth(1)?)).then_some(())?;
    let (layout, indices) = (&scene.context.layout, &scene.code.operands(it.inst()?)[1..]);
    let (mut address, mut element, mut added) = (it.operand(0), source, 0i64);
    for (count, index) in (1..).zip(it.operands().skip(1)) {
        if count > 1 {
            let field =
                if matches!(element.kind(), TypeKind::Struct { .. }) { index.int()?.unsigned() as u64 } else { 0 };
            element = element.member(field).filter(|_| !element.is_vector())?;
        }
        let is_variable = index.int().is_none();
        if is_variable || count == indices.len() {
            let constant = GepOffsets::new(layout, source, &indices[..count])?.constant;
            address = advance(address, Type::I8, scene.term(Const::int(ty, constant.wrapping_sub(added))), it.flags());
            added = constant;
        }
        if is_variable {
            address = advance(address, element, index.resize(ty, true), it.flags());
        }
    }
    Some(address)
}

pub(super) fn fold(it: Term) -> Option<Term> {
    let step = Step::of(it)?;
    let Step { base, element, size, index, flags } = step;
    if let Some(second) = step.constant_bytes() {
        let inner = Step::of(base)?;
        let Some(first) = inner.constant_bytes() else { return gather_constants(step, inner) };
        // Without `inbounds`, the sum of the offsets might wrap where neither step did.
        let both = Some(flags & inner.flags)
            .filter(|both| both.contains(Flags::INBOUNDS))
            .unwrap_or(flags & inner.flags & Flags::NUW);
        return Some(advance(inner.base, Type::I8, index.constant((first + second).signed()), both));
    } else if let Some(bytes) = super::arithmetic::rescale(index, size).filter(|_| index.operand(1).int().is_some()) {
        return Some(advance(base, Type::I8, bytes, flags & Flags::INBOUNDS));
    }
    // A constant part of the index becomes a step of its own, so that neighbours share the rest.
    let narrow = index.once()?.extended(true);
    let (variable, constant, promised) = narrow.unwrap_or(index).once()?.offset()?;
    (narrow.is_none() || promised.contains(Flags::NSW)).then_some(())?;
    let stays_inside = !constant.is_negative() && variable.is_non_negative() && promised.contains(Flags::NSW);
    let flags = if stays_inside { flags } else { Flags::empty() };
    let middle = advance(base, element, variable.resize(index.ty(), true), flags);
    Some(advance(middle, element, index.constant(constant.signed()), flags))
}

/// Moves a constant step from before a variable one to the constant step after it.
fn gather_constants<'a>(last: Step<'a>, middle: Step<'a>) -> Option<Term<'a>> {
    let first = Step::of(last.base.once().and(middle.base.once())?)?;
    let (before, after) = (first.constant_bytes()?, last.constant_bytes()?);
    let all_go_forwards = (first.flags & middle.flags & last.flags).contains(Flags::INBOUNDS | Flags::NUW);
    let flags = if all_go_forwards { last.flags } else { Flags::empty() };
    let moved = advance(first.base, middle.element, middle.index, flags);
    Some(advance(moved, Type::I8, last.index.constant((before + after).signed()), flags))
}

/// Two pointers as steps from one base. `None` is the base itself.
fn from_one_base<'a>(p: Term<'a>, q: Term<'a>) -> Option<(Option<Step<'a>>, Option<Step<'a>>)> {
    match (Step::of(p), Step::of(q)) {
        (Some(step), _) if step.base == q => Some((Some(step), None)),
        (_, Some(step)) if step.base == p => Some((None, Some(step))),
        (Some(first), Some(second)) => (first.base == second.base).then_some((Some(first), Some(second))),
        _ => None,
    }
}

/// The distance between two steps from one base does not depend on the base.
pub(super) fn difference(it: Term) -> Option<Term> {
    let (x, y) = it.of(Sub)?;
    let (p, q) = (x.source(CastOp::PtrToInt)?, y.source(CastOp::PtrToInt)?);
    (it.scene.context.layout.is_plain_pointer(p.ty()) && offset_type(p)? == it.ty()).then_some(())?;
    let (first, second) = from_one_base(p, q)?;
    let first = first.map_or(it.constant(0), Step::bytes);
    Some(second.map_or(first, |second| first - second.bytes()))
}

pub(super) fn compare(it: Term) -> Option<Term> {
    let (predicate, p, q) = it.icmp().filter(|(predicate, p, _)| p.ty().is_pointer() && !predicate.is_signed())?;
    if q.is_zero() && predicate.is_equality() {
        let integer = p.source(CastOp::IntToPtr).filter(|integer| Some(integer.ty()) == offset_type(p));
        return integer
            .filter(|_| it.scene.context.layout.is_plain_pointer(p.ty()))
            .map(|integer| integer.compare(predicate, 0));
    }
    let (first, second) = from_one_base(p, q)?;
    let (model, steps) = (first.or(second)?, || first.iter().chain(&second));
    let is_inside = steps().all(|step| step.flags.contains(Flags::INBOUNDS));
    let (predicate, zero): (IntPredicate, _) = (predicate.with_sign(true), model.index.constant(0));
    if is_inside && !model.size.is_zero() && steps().all(|step| step.size == model.size) {
        return Some(first.map_or(zero, |step| step.index).compare(predicate, second.map_or(zero, |step| step.index)));
    }
    let is_free =
        steps().all(|step| step.size.is_one() || step.index.is_constant()) || p.is_used_once() || q.is_used_once();
    ((is_inside || predicate.is_equality()) && is_free)
        .then(|| first.map_or(zero, Step::bytes).compare(predicate, second.map_or(zero, Step::bytes)))
}
