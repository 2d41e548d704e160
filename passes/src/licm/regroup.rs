//! Regrouping: `(x + a) + b` becomes `x + (a + b)` if only `x` changes in the loop, so that one operation can leave it.

use mini_ir::{BinaryOp, Block, Editor, Flags, Inst, NewInst, Op, Position, Value};
use mini_pm::analysis::Loop;

/// Returns whether `outer` was replaced.
pub(super) fn regroup(editor: &mut Editor, current: Loop, preheader: Block, outer: Inst) -> bool {
    let regrouped = match editor.op(outer) {
        Op::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
            regroup_arithmetic(editor, current, preheader, outer)
        }
        Op::Gep(_) => regroup_address(editor, current, preheader, outer),
        _ => None,
    };
    regrouped.map(|inner| editor.erase(inner)).is_some()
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
