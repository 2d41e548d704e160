//! Identities of selects, phis, casts, addresses, aggregates and floats.

use mini_ir::{BinaryOp, CastOp, Const, Flags, IntPredicate, MemberPath, Op, Type, sole};

use super::{Term, either_order};

/// How many insertions are looked through for a member.
const MAX_INSERTIONS: usize = 32;

pub(super) fn select<'a>(condition: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    if let Some(outcome) = condition.int().map(|bit| bit.is_one()).or_else(|| condition.outcome()) {
        return Some(if outcome { x } else { y });
    } else if x == y || condition.value.is_undefined() {
        return Some(y);
    }
    let stands_for = |kept: Term<'a>, other: Term<'a>| {
        (other.is_poison() || other.value.is_undefined() && kept.is_as_defined_as(condition)).then_some(kept)
    };
    either_order((x, y), stands_for).or_else(|| logical(condition, x, y)).or_else(|| {
        // Equal pointers need not point into the same object, but null points into none.
        let (predicate, left, right) = condition.icmp()?;
        (x.width() > 0 || right.is_zero() && x.ty() == Type::PTR).then_some(())?;
        let chooses_among_equals = predicate.is_equality() && [(x, y), (y, x)].contains(&(left, right));
        chooses_among_equals.then_some(if predicate == IntPredicate::Eq { y } else { x })
    })
}

/// A choice among booleans.
fn logical<'a>(condition: Term<'a>, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    (condition.ty() == x.ty()).then_some(())?;
    let value =
        |arm: Term<'a>, outcome: bool| arm.int().map(|bit| bit.is_one()).or_else(|| condition.implies(outcome, arm));
    match (value(x, true)?, value(y, false)?) {
        (true, false) => Some(condition),
        (first, second) => (first == second).then(|| x.truth(first)),
    }
}

pub(super) fn phi(phi: Term) -> Option<Term> {
    let (scene, inst) = (phi.scene, phi.inst()?);
    let entries = || phi.operands().step_by(2).filter(|&entry| entry != phi);
    let mut defined = entries().filter(|entry| !entry.value.is_undefined()).peekable();
    if defined.peek().is_none() {
        return entries().find(|entry| !entry.is_poison()).or(entries().next());
    }
    let common = sole(defined)?;
    if entries().all(|entry| entry == common) {
        // In unreachable code the value may be defined later in this very block.
        return (scene.code.defining_block(common.value) != Some(scene.code.block_of(inst))).then_some(common);
    }
    let dominates = common.inst().is_none_or(|definition| {
        let (home, here) = (scene.code.block_of(definition), scene.code.block_of(inst));
        let in_entry = home == scene.code.entry() && !scene.code.op(definition).is_terminator();
        in_entry
            || home != here && scene.knowledge.is_some_and(|it| it.dominators.reaches(scene.code, definition, here))
    });
    // Poison must not take the place of `undef`.
    (dominates && (entries().all(|entry| entry == common || entry.is_poison()) || common.is_well_defined()))
        .then_some(common)
}

pub(super) fn cast(op: CastOp, source: Term, ty: Type) -> Option<Term> {
    use CastOp::*;
    if source.ty() == ty {
        return Some(source);
    }
    let (inner, original) = source.cast().filter(|(_, original)| original.ty() == ty)?;
    let layout = &source.scene.context.layout;
    let keeps_address =
        |pointer: Type| layout.is_plain_pointer(pointer) && layout.width_of(ty) == layout.width_of(source.ty());
    let is_undone = match (inner, op) {
        (ZExt | SExt, Trunc) | (BitCast, BitCast) | (FpExt, FpTrunc) => true,
        (Trunc, ZExt) => source.has(Flags::NUW),
        (Trunc, SExt) => source.has(Flags::NSW),
        (PtrToInt, IntToPtr) => keeps_address(ty),
        (IntToPtr, PtrToInt) => keeps_address(source.ty()),
        _ => false,
    };
    is_undone.then_some(original)
}

pub(super) fn gep<'a>(source: Type, base: Term<'a>, indices: &[Term<'a>]) -> Option<Term<'a>> {
    let has_no_size = || indices.len() == 1 && base.scene.context.layout.alloc_size(source) == Some(0);
    (base.value.is_undefined() || indices.iter().all(|index| index.is_zero()) || has_no_size()).then_some(base)
}

pub(super) fn member(mut aggregate: Term, path: MemberPath) -> Option<Term> {
    let wanted = path.indices();
    for _ in 0..MAX_INSERTIONS {
        match aggregate.op() {
            Some(Op::InsertValue(inserted)) if inserted == path => return Some(aggregate.operand(1)),
            Some(Op::InsertValue(inserted)) if inserted.indices().iter().zip(wanted).any(|(a, b)| a != b) => {
                aggregate = aggregate.operand(0);
            }
            _ => break,
        }
    }
    aggregate.scene.fold(Op::ExtractValue(path), Flags::empty(), aggregate.ty().member_at(wanted)?, &[aggregate])
}

/// Finds an aggregate that is being put together from its own members.
pub(super) fn with_member<'a>(mut aggregate: Term<'a>, member: Term<'a>, path: MemberPath) -> Option<Term<'a>> {
    if member.is_poison() {
        return Some(aggregate);
    }
    let whole_of = |member: Term<'a>, path| (member.op()? == Op::ExtractValue(path)).then(|| member.operand(0));
    let whole = whole_of(member, path).filter(|whole| whole.ty() == aggregate.ty())?;
    let mut copied = smallvec::SmallVec::<&[u32], 4>::from_iter([path.indices()]);
    while let Some(Op::InsertValue(path)) = aggregate.op()
        && aggregate != whole
        && copied.len() < MAX_INSERTIONS
        && whole_of(aggregate.operand(1), path) == Some(whole)
    {
        copied.push(path.indices());
        aggregate = aggregate.operand(0);
    }
    let is_complete =
        || whole.ty().member_count().is_some_and(|count| (0..count).all(|at| copied.contains(&&[at as u32][..])));
    (aggregate == whole || aggregate.is_poison() || is_complete()).then_some(whole)
}

pub(super) fn lane<'a>(mut vector: Term<'a>, index: Term<'a>) -> Option<Term<'a>> {
    for _ in 0..MAX_INSERTIONS {
        match vector.op() {
            Some(Op::InsertElement) if vector.operand(2).int()?.unsigned() == index.int()?.unsigned() => {
                return Some(vector.operand(1));
            }
            Some(Op::InsertElement) => vector = vector.operand(0),
            _ => break,
        }
    }
    vector.scene.fold(Op::ExtractElement, Flags::empty(), vector.ty().scalar(), &[vector, index])
}

pub(super) fn float<'a>(op: BinaryOp, flags: Flags, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    use BinaryOp::*;
    let identity = |x: Term<'a>, y: Term<'a>| {
        let value = y.lane()?.as_f64()?;
        let is_neutral = match op {
            // Adding +0 turns -0 into +0.
            FAdd | FSub => value == 0.0 && (value.is_sign_negative() == (op == FAdd) || flags.contains(Flags::NSZ)),
            FMul if value == 0.0 && flags.contains(Flags::NNAN | Flags::NSZ) => return Some(y),
            FMul | FDiv => value == 1.0,
            _ => false,
        };
        is_neutral.then_some(x)
    };
    match op {
        FSub if x == y && flags.contains(Flags::NNAN) => Some(x.scene.term(Const::zero(x.ty()))),
        FAdd | FMul => either_order((x, y), identity),
        _ => identity(x, y),
    }
}
