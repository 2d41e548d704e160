//! The types that each operation takes and gives. Instructions and constant expressions share these rules.

use super::{Verdict, require};
use crate::attributes::Signature;
use crate::constant::{Const, ConstKind};
use crate::instruction::{Access, AtomicOrdering, CastOp, Op, RmwOp};
use crate::types::{Type, TypeKind};
use crate::value::Value;

/// The result of an operation whose text does not spell it out. If the operands are wrong, the result is arbitrary.
#[inline]
pub(crate) fn result_type(op: Op, types: &[Type]) -> Type {
    match (op, types) {
        (Op::Binary(_) | Op::FNeg | Op::Freeze | Op::InsertElement | Op::InsertValue(_), &[first, ..]) => first,
        (Op::ICmp(_) | Op::FCmp(_), &[first, ..]) => first.with_scalar(Type::I1),
        (Op::Select | Op::AtomicRmw(..), &[_, second, ..]) => second,
        (Op::Gep(_), &[base, ..]) => {
            types.iter().find(|ty| ty.is_vector()).map_or(base, |vector| vector.with_scalar(base.scalar()))
        }
        (Op::CmpXchg(..), &[_, value, ..]) => {
            Type::new(TypeKind::Struct { name: None, fields: &[value, Type::I1], packed: false })
        }
        (Op::ExtractElement, &[vector, ..]) => vector.scalar(),
        (Op::ShuffleVector, &[vector, .., mask]) => mask.with_scalar(vector.scalar()),
        (Op::ExtractValue(path), &[aggregate]) => aggregate.member_at(path.indices()).unwrap_or(aggregate),
        (Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad, _) => Type::TOKEN,
        (Op::ShuffleVector, &[first]) | (Op::Select, &[first]) => first,
        _ => Type::VOID,
    }
}

/// `types` are those of `operands`.
#[inline(always)]
pub(crate) fn check_operation(op: Op, ty: Type, operands: &[Value], types: &[Type]) -> Verdict {
    const LABEL: Type = Type::LABEL;
    let all_labels = |types: &[Type]| types.iter().all(|&ty| ty == LABEL);
    let fits = match (op, types) {
        (Op::Load(access), &[pointer]) => return check_access(access, pointer, ty, AtomicOrdering::Release),
        (Op::Store(access), &[value, pointer]) => return check_access(access, pointer, value, AtomicOrdering::Acquire),
        (Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature), [callee, rest @ ..]) => {
            let targets = check_call(signature, ty, *callee, rest)?;
            let count_fits = match op {
                Op::Call(_) => targets.is_empty(),
                Op::Invoke(_) => targets.len() == 2,
                _ => !targets.is_empty(),
            };
            require!(count_fits && all_labels(targets), "the {} has the wrong number of targets", op.keyword());
            return Ok(());
        }
        (Op::Cast(cast), &[from]) => {
            require!(is_valid_cast(cast, from, ty), "'{}' cannot turn {from} into {ty}", cast.keyword());
            return Ok(());
        }
        (Op::Alloca(allocated, _), &[count]) => {
            require!(allocated.is_sized(), "cannot allocate {allocated}, which has no size");
            require!(count.is_int() && ty.is_pointer(), "an alloca's count must be an integer");
            return Ok(());
        }
        (Op::Phi, _) => {
            require!(
                ty.is_first_class() && !matches!(ty, Type::TOKEN | LABEL | Type::METADATA),
                "a phi cannot merge {ty}"
            );
            require!(types.chunks(2).all(|entry| entry == [ty, LABEL]), "a phi's values must all be {ty}");
            return Ok(());
        }
        (Op::VaArg, &[_]) | (Op::LandingPad, _) if ty.is_first_class() => return Ok(()),

        (Op::Gep(source), [base, indices @ ..]) => {
            base.scalar().is_pointer() && check_indices(source, ty, &operands[1..], indices).map(|()| true)?
        }
        (Op::Binary(op), &[left, right]) => {
            left == right && if op.is_float() { left.scalar().is_float() } else { left.scalar().is_int() }
        }
        (Op::ICmp(_), &[left, right]) => left == right && (left.scalar().is_int() || left.scalar().is_pointer()),
        (Op::FCmp(_), &[left, right]) => left == right && left.scalar().is_float(),
        (Op::FNeg, &[value]) => value.scalar().is_float(),
        (Op::Select, &[condition, left, right]) => {
            left == right && left != Type::TOKEN && (condition == Type::I1 || condition == left.with_scalar(Type::I1))
        }
        (Op::Br, [LABEL] | [Type::I1, LABEL, LABEL]) | (Op::Unreachable, []) => true,
        (Op::Ret, []) => true,
        (Op::Ret | Op::Resume | Op::Freeze, &[value]) => value != LABEL,
        (Op::Switch, [value, LABEL, cases @ ..]) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let is_new = |case: &Value| case.as_const().is_some_and(|case| !case.is_undefined() && seen.insert(case));
            require!(operands[2..].iter().step_by(2).all(is_new), "a switch's cases must be distinct constants");
            value.is_int() && cases.chunks(2).all(|case| case == [*value, LABEL])
        }
        (Op::IndirectBr, [address, targets @ ..]) => address.is_pointer() && all_labels(targets),
        (Op::CatchSwitch { has_unwind_target }, [Type::TOKEN, targets @ ..]) => {
            targets.len() > has_unwind_target.into() && all_labels(targets)
        }
        (Op::CatchRet, [Type::TOKEN, LABEL]) | (Op::CleanupRet, [Type::TOKEN] | [Type::TOKEN, LABEL]) => true,
        (Op::CatchPad | Op::CleanupPad, [Type::TOKEN, ..]) => true,
        (Op::Fence(access), []) => access.ordering > Some(AtomicOrdering::Monotonic),
        (Op::CmpXchg(access, on_failure), &[pointer, expected, new]) => {
            use AtomicOrdering::*;
            require!(
                access.ordering > Some(Unordered) && !matches!(on_failure, Unordered | Release | AcquireRelease),
                "invalid ordering for cmpxchg"
            );
            pointer.is_pointer() && expected == new && (new.is_int() || new.is_pointer())
        }
        (Op::AtomicRmw(access, operation), &[pointer, value]) => {
            require!(access.ordering > Some(AtomicOrdering::Unordered), "atomicrmw cannot be unordered");
            let suits = if operation >= RmwOp::FAdd { value.scalar().is_float() } else { value.is_int() };
            pointer.is_pointer() && (suits || operation == RmwOp::Xchg && (value.is_float() || value.is_pointer()))
        }
        (Op::ExtractElement, &[vector, index]) => vector.is_vector() && index.is_int(),
        (Op::InsertElement, &[vector, element, index]) => {
            vector.is_vector() && vector.scalar() == element && index.is_int()
        }
        (Op::ShuffleVector, &[left, right, mask]) => {
            left == right
                && mask.scalar() == Type::I32
                && left.lanes().zip(mask.lanes()).is_some_and(|(lanes, picks)| {
                    lanes.1 == picks.1 && operands[2].as_const().is_some_and(|mask| is_valid_mask(mask, lanes.0))
                })
        }
        (Op::ExtractValue(path), &[aggregate]) => aggregate.member_at(path.indices()).is_some(),
        (Op::InsertValue(path), &[aggregate, member]) => aggregate.member_at(path.indices()) == Some(member),
        _ => false,
    };
    require!(fits, "'{}' cannot take these operands: {types:?}", op.keyword());
    require!(ty == result_type(op, types), "this '{}' gives {}, not {ty}", op.keyword(), result_type(op, types));
    Ok(())
}

#[inline]
fn check_access(access: Access, pointer: Type, value: Type, forbidden: AtomicOrdering) -> Verdict {
    require!(pointer.is_pointer(), "memory is accessed through a pointer, not through {pointer}");
    require!(value.is_sized(), "cannot load or store {value}, which has no size");
    if let Some(ordering) = access.ordering {
        require!(
            ordering != forbidden && ordering != AtomicOrdering::AcquireRelease,
            "this access cannot be '{}'",
            ordering.keyword()
        );
        require!(!value.is_aggregate(), "an atomic access cannot be of an aggregate");
    }
    Ok(())
}

/// Returns the types of the operands that follow the arguments and bundles.
fn check_call(signature: Signature, ty: Type, callee: Type, rest: &[Type]) -> Result<&[Type], String> {
    let (result, params, variadic) = signature.types();
    let (given, bundled) =
        (signature.params.len(), signature.bundles.iter().map(|bundle| bundle.1 as usize).sum::<usize>());
    require!(
        callee.is_pointer() && ty == result && rest.len() >= given + bundled,
        "the call does not match its type {}",
        signature.ty
    );
    require!(
        given == params.len() || variadic && given > params.len(),
        "{} takes {} arguments, not {given}",
        signature.ty,
        params.len()
    );
    for (index, (&param, &argument)) in params.iter().zip(rest).enumerate() {
        require!(
            argument == param || param == Type::METADATA,
            "argument {} is {argument}, but {param} is expected",
            index + 1
        );
    }
    Ok(&rest[given + bundled..])
}

fn check_indices(source: Type, result: Type, indices: &[Value], types: &[Type]) -> Verdict {
    require!(source.is_sized(), "cannot index {source}, which has no size");
    let mut current = source;
    for (position, (index, &ty)) in indices.iter().zip(types).enumerate() {
        require!(
            ty.scalar().is_int() && (!ty.is_vector() || ty.lanes() == result.lanes()),
            "{ty} cannot be an index here"
        );
        if position > 0 {
            let lane = index.as_const().map(|index| match index.kind() {
                ConstKind::Splat(lane) => lane,
                ConstKind::Zero => Const::zero(ty.scalar()),
                _ => index,
            });
            let field = lane
                .and_then(Const::as_int)
                .filter(|field| field.width() == 32)
                .map_or(u64::MAX, |field| field.unsigned() as u64);
            current = current
                .member(field)
                .ok_or_else(|| format!("index {} does not select a member of {current}", position + 1))?;
        }
    }
    Ok(())
}

fn is_valid_mask(mask: Const, lanes: u32) -> bool {
    let is_valid_pick =
        |pick: &Const| pick.is_undefined() || pick.as_int().is_some_and(|pick| pick.unsigned() < 2 * u128::from(lanes));
    match mask.kind() {
        ConstKind::Aggregate(picks) => picks.iter().all(is_valid_pick),
        ConstKind::Splat(pick) => is_valid_pick(&pick),
        kind => matches!(kind, ConstKind::Zero | ConstKind::Undef | ConstKind::Poison),
    }
}

fn is_valid_cast(cast: CastOp, from: Type, to: Type) -> bool {
    let (source, target) = (from.scalar(), to.scalar());
    let (narrows, widens) =
        (source.primitive_width() > target.primitive_width(), source.primitive_width() < target.primitive_width());
    let lanewise = match cast {
        CastOp::Trunc => source.is_int() && target.is_int() && narrows,
        CastOp::ZExt | CastOp::SExt => source.is_int() && target.is_int() && widens,
        CastOp::FpTrunc => source.is_float() && target.is_float() && narrows,
        CastOp::FpExt => source.is_float() && target.is_float() && widens,
        CastOp::FpToUi | CastOp::FpToSi => source.is_float() && target.is_int(),
        CastOp::UiToFp | CastOp::SiToFp => source.is_int() && target.is_float(),
        CastOp::PtrToInt | CastOp::PtrToAddr => source.is_pointer() && target.is_int(),
        CastOp::IntToPtr => source.is_int() && target.is_pointer(),
        CastOp::AddrSpaceCast => source.is_pointer() && target.is_pointer() && source != target,
        CastOp::BitCast if source.is_pointer() => {
            let lanes = |ty: Type| ty.lanes().unwrap_or((1, false));
            return source == target && lanes(from) == lanes(to);
        }
        CastOp::BitCast => {
            let same_size = from.primitive_width().is_some() && from.primitive_width() == to.primitive_width();
            return same_size && from.is_scalable() == to.is_scalable()
                || from == to && matches!(from.kind(), TypeKind::Target { .. });
        }
    };
    lanewise && from.lanes() == to.lanes()
}
