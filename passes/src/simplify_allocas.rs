//! `simplify-allocas`: turns each `alloca T, N` into `alloca i8, <bytes>`, and points declares straight at it.
//!
//! A `#dbg_declare` that reaches its alloca through no-op casts and constant offsets then no longer depends on them.
//! Allocas whose type matters (`inalloca`, `swifterror`) or whose size only the target knows keep their form.

use mini_ir::{BinaryOp, CastOp, Const, Editor, Inst, NewInst, Op, Position, Type, Value};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new(
    "simplify-allocas",
    "turns allocas into byte allocas, and points debug declares straight at them",
    Run::Function(simplify_allocas),
));

fn simplify_allocas(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let allocas: Vec<Inst> = editor.all_insts().filter(|&inst| matches!(editor.op(inst), Op::Alloca(..))).collect();
    editor.debug(|view| allocas.iter().for_each(|&alloca| view.anchor_declares(alloca.into())));
    let rewritten = allocas.into_iter().filter_map(|alloca| allocate_bytes(editor, alloca)).count();
    context.count("allocas rewritten", rewritten);
    Preserved::cfg().if_changed(rewritten > 0)
}

fn allocate_bytes(editor: &mut Editor, alloca: Inst) -> Option<Inst> {
    let Op::Alloca(allocated, align) = editor.op(alloca) else { return None };
    (allocated != Type::I8 && editor.flags(alloca).is_empty()).then_some(())?;
    let bytes = byte_count(editor, alloca, editor.context().layout.alloc_size(allocated)?)?;
    let new = NewInst::new(Op::Alloca(Type::I8, align), editor.type_of(alloca), &[bytes])
        .with_attachments(editor.attachments(alloca));
    Some(editor.rebuild(alloca, new))
}

/// The count is unsigned, and the product is taken in the width of an offset.
fn byte_count(editor: &mut Editor, alloca: Inst, element_size: u64) -> Option<Value> {
    let (count, width) = (editor.operands(alloca)[0], editor.context().layout.index_width(editor.type_of(alloca)));
    let ty = Type::int(width);
    let constant = |bytes: u128| {
        Some(Const::int(ty, i64::try_from(bytes).ok().filter(|bytes| width >= 64 || bytes >> width == 0)?).into())
    };
    if let Some(count) = count.as_int() {
        return constant(count.unsigned().checked_mul(element_size.into())?);
    }
    let (size, count_width) = (constant(element_size.into())?, editor.type_of(count).int_width()?);
    let mut emit = |op: Op, operands: &[Value]| {
        editor.insert(Position::Before(alloca), NewInst::new(op, ty, operands).standing_for(&[alloca])).into()
    };
    let count = match count_width.cmp(&width) {
        std::cmp::Ordering::Less => emit(Op::Cast(CastOp::ZExt), &[count]),
        std::cmp::Ordering::Equal => count,
        std::cmp::Ordering::Greater => emit(Op::Cast(CastOp::Trunc), &[count]),
    };
    Some(emit(Op::Binary(BinaryOp::Mul), &[count, size]))
}
