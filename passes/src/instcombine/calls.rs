//! Intrinsics that compute a value.

use mini_ir::BinaryOp::*;
use mini_ir::{Flags, Int, IntPredicate, Math, Op, alloca_size};
use mini_pm::analysis::Subject;

use super::casts::unextended;
use super::demanded::cheaper;
use crate::simplify::Term;

pub(super) fn intrinsic(it: Term) -> Option<Term> {
    let Some((function, x, y)) = it.math().filter(|_| !it.has(Flags::MUSTTAIL)) else { return query(it) };
    // Attributes may promise something about one argument, so the call is made anew without them.
    match function {
        Math::SMax | Math::SMin | Math::UMax | Math::UMin => extremum(it, function, x, y),
        Math::Abs => x.negated()?.call(function, &[x.truth(false)]),
        Math::FShl | Math::FShr if it.width().is_power_of_two() && it.operands().len() == 4 => {
            let (amount, mask) = (it.operand(3), it.bits(i128::from(it.width()) - 1));
            match amount.int() {
                Some(amount) if function == Math::FShr => {
                    x.call(Math::FShl, &[y, it.constant((-amount & mask).signed())])
                }
                _ => x.call(function, &[y, cheaper(amount, mask, 2)?]),
            }
        }
        _ => None,
    }
}

fn extremum<'a>(it: Term<'a>, function: Math, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    let order = function.preference()?;
    if x.is_constant() && !y.is_constant() {
        return y.call(function, &[x]);
    } else if let Some((inner, z, a)) = x.math()
        && inner == function
    {
        return z.call(function, &[if a.int()?.compare(order, y.int()?) { a } else { y }]);
    }
    let narrow = x.once()?.extended(order.is_signed())?;
    Some(narrow.call(function, &[unextended(y, narrow.ty(), order.is_signed())?])?.resize(it.ty(), order.is_signed()))
}

/// `llvm.is.constant` and `llvm.objectsize`, where more optimisation cannot change the answer.
fn query(it: Term) -> Option<Term> {
    let (code, context) = (it.scene.code, it.scene.context);
    let call = context
        .call(code, it.inst()?)
        .filter(|call| call.intrinsic == Some(mini_ir::Intrinsic::Other) && it.width() > 0)?;
    let &subject = call.arguments.first()?;
    if context.is_call_of(&call, "llvm.is.constant") {
        return subject.as_const()?.as_bits().map(|_| it.constant(1));
    }
    context.is_call_of(&call, "llvm.objectsize").then_some(())?;
    let place =
        mini_pm::analysis::MemoryLocation::new(Subject { context, header: it.scene.header, code }, subject, Some(0));
    let size = match place.base.as_inst() {
        Some(base) => alloca_size(code, &context.layout, base)?,
        None => context.defined_size(place.base.as_const()?)?,
    };
    let left = u64::try_from(place.range()?.start).map_or(0, |offset| size.saturating_sub(offset));
    (it.bits(left.into()).unsigned() == left.into()).then(|| it.constant(left.into()))
}

/// The parts of a `with.overflow` result, where one is certain or the other is not wanted.
pub(super) fn checked_arithmetic(it: Term) -> Option<Term> {
    let (Op::ExtractValue(path), pair) = (it.op()?, it.operand(0)) else { return None };
    let (function, x, y) = pair.math()?;
    let (op, promise) = function.checked_operation()?;
    let (x, y) = if x.is_constant() && op.is_commutative() { (y, x) } else { (x, y) };
    let is_trivial = y.is(0) || op == Mul && y.is(1) && !y.is_bool();
    let never_overflows = is_trivial || x.kept_promises(op, y).contains(promise);
    match path.indices() {
        [0] if never_overflows => Some(x.apply_with(op, promise, y)),
        _ if never_overflows => Some(x.truth(false)),
        // A comparison with a constant is cheaper than a product's flag, even if the product is wanted too.
        [1] if function == Math::UMulOverflow && y.int().is_some() => {
            let most = Int::limits(x.width(), false).1.apply(UDiv, Flags::empty(), y.int()?)?;
            Some(x.compare(IntPredicate::Ugt, most))
        }
        _ if !pair.is_used_once() => None,
        [0] => Some(x.apply(op, y)),
        _ => match function {
            Math::USubOverflow => Some(x.compare(IntPredicate::Ult, y)),
            Math::UAddOverflow => Some(x.compare(IntPredicate::Ugt, !y.int()?)),

            _ => None,
        },
    }
}
