//! Regrouping: `(x + a) + b` becomes `x + (a + b)` if only `x` changes in the loop, so that one operation can leave it.
//! Likewise two steps of an address, and `x < a && x < b`.

use std::cmp::Ordering;

use mini_ir::{BinaryOp, Block, Editor, Flags, Inst, Math, NewInst, Op, Position, Type, Value};
use mini_pm::analysis::Loop;

/// Returns whether `outer` was replaced.
pub(super) fn regroup(editor: &mut Editor, current: Loop, preheader: Block, outer: Inst) -> bool {
    let unused = match editor.op(outer) {
        Op::Binary(BinaryOp::And | BinaryOp::Or) | Op::Select if editor.type_of(outer) == Type::I1 => {
            regroup_bounds(editor, current, preheader, outer).map(Vec::from)
        }
        Op::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
            regroup_arithmetic(editor, current, preheader, outer).map(|inner| vec![inner])
        }
        Op::Gep(_) => regroup_address(editor, current, preheader, outer).map(|inner| vec![inner]),
        _ => None,
    };
    unused.map(|unused| editor.erase_if_dead(unused)).is_some()
}

/// The operand that changes in the loop and the one that does not.
fn variant_first(editor: &Editor, current: Loop, inst: Inst) -> Option<(Value, Value)> {
    let &[left, right] = editor.operands(inst) else { return None };
    match (current.defines(editor, left), current.defines(editor, right)) {
        (true, false) => Some((left, right)),
        (false, true) => Some((right, left)),
        _ => None,
    }
}

fn used_once(editor: &Editor, value: Value) -> Option<Inst> {
    value.as_inst().filter(|&inst| editor.uses(inst).nth(1).is_none())
}

/// Returns the inner instruction, which is now unused.
fn regroup_arithmetic(editor: &mut Editor, current: Loop, preheader: Block, outer: Inst) -> Option<Inst> {
    let (op, ty) = (editor.op(outer), editor.type_of(outer));
    let (inner, second) = variant_first(editor, current, outer)?;
    let inner = used_once(editor, inner).filter(|&inner| editor.op(inner) == op)?;
    let (variant, first) = variant_first(editor, current, inner)?;
    let shared = editor.flags(inner) & editor.flags(outer);
    let flags = match op {
        Op::Binary(BinaryOp::Add) if shared.contains(Flags::NUW) => shared,
        _ => shared & Flags::DISJOINT,
    };
    // Scalar evolution needs a narrow index's flags to widen it, and that saves more than one addition.
    (flags == shared || ty.int_width() >= Some(64)).then_some(())?;

    let invariant = NewInst::new(op, ty, &[first, second]).with_flags(flags).named("invariant.op");
    let invariant = editor.insert(Position::End(preheader), invariant);
    let name = editor.derived_name(outer, ".reass");
    let new = editor.rebuild(outer, NewInst::new(op, ty, &[variant, invariant.into()]).with_flags(flags));
    editor.set_name(new, &name);
    Some(inner)
}

/// Swaps two steps of an address. The new one between them may be out of bounds, so neither keeps its flags.
fn regroup_address(editor: &mut Editor, current: Loop, preheader: Block, outer: Inst) -> Option<Inst> {
    let is_variant = |&value: &Value| current.defines(editor, value);
    let (&middle, fixed) = editor.operands(outer).split_first()?;
    let inner =
        used_once(editor, middle).filter(|&inner| is_variant(&middle) && matches!(editor.op(inner), Op::Gep(_)))?;
    let (base, moving) = editor.operands(inner).split_first()?;
    // A constant offset costs nothing where it is, and addressing modes want it last.
    let pays =
        !is_variant(base) && !fixed.iter().any(is_variant) && fixed.iter().any(|index| index.as_const().is_none());
    let ty = editor.type_of(outer);
    (pays && ty.is_pointer()).then_some(())?;

    let (first, mut second) = ([&[*base], fixed].concat(), [&[*base], moving].concat());
    let invariant = NewInst::new(editor.op(outer), ty, &first).named("invariant.gep");
    second[0] = editor.insert(Position::End(preheader), invariant).into();
    let new = editor.rebuild(outer, NewInst::new(editor.op(inner), ty, &second));
    editor.set_name(new, b"gep");
    Some(inner)
}

/// Compares with the lesser or greater of two limits. Returns the old comparisons.
fn regroup_bounds(editor: &mut Editor, current: Loop, preheader: Block, outer: Inst) -> Option<[Inst; 2]> {
    let (first, second, needs_both) = match (editor.op(outer), editor.operands(outer)) {
        (Op::Select, &[first, second, otherwise]) if otherwise.as_i64() == Some(0) => (first, second, true),
        (Op::Select, &[first, then, second]) if then.as_int().is_some_and(|it| !it.is_zero()) => (first, second, false),
        (op, &[first, second]) => (first, second, op == Op::Binary(BinaryOp::And)),
        _ => return None,
    };
    let bound = |value: Value| {
        let compare = used_once(editor, value)?;
        let (Op::ICmp(predicate), (variant, limit)) = (editor.op(compare), variant_first(editor, current, compare)?)
        else {
            return None;
        };
        let predicate =
            if editor.flags(compare).contains(Flags::SAMESIGN) { predicate.with_sign(true) } else { predicate };
        let predicate = if editor.operands(compare)[0] == variant { predicate } else { predicate.swapped() };
        Some((compare, (variant, predicate), limit))
    };
    let ((first, test, first_limit), (second, other_test, mut second_limit)) = (bound(first)?, bound(second)?);
    let ((variant, predicate), ty) = (test, editor.type_of(first_limit));
    let is_below = predicate.holds_for(Ordering::Less);
    (test == other_test && is_below != predicate.holds_for(Ordering::Greater)).then_some(())?;
    let choice = match (predicate.is_signed(), is_below == needs_both) {
        (true, true) => Math::SMin,
        (true, false) => Math::SMax,
        (false, true) => Math::UMin,
        (false, false) => Math::UMax,
    };
    let (callee, signature) = editor.context().spares.get(choice, ty)?;

    // A select hid the second limit's poison whenever the first decided.
    if editor.op(outer) == Op::Select {
        let freeze = NewInst::new(Op::Freeze, ty, &[second_limit]).named(editor.derived_name(second_limit, ".fr"));
        second_limit = editor.insert(Position::End(preheader), freeze).into();
    }
    let operands = [editor.context().address_of(callee).into(), first_limit, second_limit];
    let limit = NewInst::new(Op::Call(signature), ty, &operands).named(format!("invariant.{}", choice.keyword()));
    let limit = editor.insert(Position::End(preheader), limit);
    editor.rebuild(outer, NewInst::new(Op::ICmp(predicate), Type::I1, &[variant, limit.into()]));
    Some([first, second])
}
