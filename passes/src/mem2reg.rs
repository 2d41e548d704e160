//! `mem2reg`: keeps in SSA values the allocas that are only loaded and stored whole.
//!
//! The allocated type does not matter, so byte allocas qualify too, as long as every access has one type of the
//! alloca's size. An alloca whose address goes anywhere else, or that is accessed in parts, is left alone.

use bumpalo::Bump;
use bumpalo::collections::Vec as ScratchVec;
use cranelift_entity::EntityRef;
use mini_ir::cfg::{DomTree, Frontiers};
use mini_ir::{CastOp, Editor, Flags, Inst, Intrinsic, Op, Type, alloca_size};
use mini_pm::{Pass, PassContext, Preserved, Run};

use crate::ssa::SsaVariable;

mini_pm::register!(Pass::new("mem2reg", "promotes allocas to SSA values", Run::Function(mem2reg)));

struct Promotable<'a> {
    alloca: Inst,
    /// The type of its accesses, if it has any.
    ty: Option<Type>,
    /// Its loads and stores, in the order of the text.
    accesses: ScratchVec<'a, Inst>,
}

fn mem2reg(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    Preserved::cfg().if_changed(promote_allocas(editor, context, |_| true))
}

/// Promotes every alloca that it can, if `accepts` the type of its accesses. Returns whether there was one.
pub(crate) fn promote_allocas(editor: &mut Editor, context: &mut PassContext, accepts: fn(Type) -> bool) -> bool {
    let mut changed = false;
    // Promoting an alloca that held another's address may make that one promotable.
    loop {
        let found = find_promotable(editor, context.scratch(), accepts);
        if found.is_empty() {
            return changed;
        }
        let (dominators, frontiers) = (context.get::<DomTree>(editor), context.get::<Frontiers>(editor));
        context.count("allocas promoted", found.len());
        for promotable in found {
            context.count("phis inserted", promote(editor, &dominators, &frontiers, &promotable));
        }
        changed = true;
    }
}

fn find_promotable<'a>(editor: &Editor, scratch: &'a Bump, accepts: fn(Type) -> bool) -> Vec<Promotable<'a>> {
    let promotable = |alloca: Inst| {
        let ty = access_type(editor, alloca).filter(|ty| ty.is_none_or(accepts))?;
        Some(Promotable { alloca, ty, accesses: ScratchVec::new_in(scratch) })
    };
    let mut found: Vec<Promotable> = editor.body(editor.entry()).filter_map(promotable).collect();
    if !found.is_empty() {
        let places = scratch.alloc_slice_fill_copy(editor.inst_bound(), u32::MAX);
        found.iter().enumerate().for_each(|(place, promotable)| places[promotable.alloca.index()] = place as u32);
        for access in editor.all_insts().filter(|&inst| matches!(editor.op(inst), Op::Load(_) | Op::Store(_))) {
            let pointer = editor.operands(access).last().and_then(|pointer| pointer.as_inst());
            if let Some(promotable) = pointer.and_then(|pointer| found.get_mut(places[pointer.index()] as usize)) {
                promotable.accesses.push(access);
            }
        }
    }
    found
}

/// `None` if `alloca` cannot be promoted.
fn access_type(editor: &Editor, alloca: Inst) -> Option<Option<Type>> {
    let Op::Alloca(allocated, _) = editor.op(alloca) else { return None };
    let mut common = None;
    for user in editor.users(alloca) {
        let ty = match (editor.op(user), editor.operands(user)) {
            (Op::Load(_), _) => editor.type_of(user),
            (Op::Store(_), &[value, _]) if value != alloca.into() => editor.type_of(value),
            _ if only_marks_lifetime(editor, user) => continue,
            _ => return None,
        };
        if editor.flags(user).contains(Flags::VOLATILE) || *common.get_or_insert(ty) != ty {
            return None;
        }
    }
    let (layout, count) = (&editor.context().layout, editor.operands(alloca)[0].as_int().map(|count| count.unsigned()));
    let covers_whole = |ty: Type| {
        (ty, count) == (allocated, Some(1))
            || alloca_size(editor, layout, alloca).is_some_and(|size| layout.alloc_size(ty) == Some(size))
    };
    common.is_none_or(covers_whole).then_some(common)
}

/// Whether `user` is a lifetime marker, or a cast of its operand for the sake of such markers.
fn only_marks_lifetime(editor: &Editor, user: Inst) -> bool {
    let is_marker = |inst: Inst| editor.context().intrinsic(editor, inst) == Some(Intrinsic::Lifetime);
    let is_cast = matches!(editor.op(user), Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Gep(_));
    is_marker(user) || is_cast && editor.users(user).all(is_marker)
}

/// Returns how many phis it took.
fn promote(editor: &mut Editor, dominators: &DomTree, frontiers: &Frontiers, promotable: &Promotable) -> usize {
    let &Promotable { alloca, ty, ref accesses } = promotable;
    let mut variable = SsaVariable::behind(editor, dominators, frontiers, ty.unwrap_or(Type::I8), accesses);
    variable.replace_loads(editor, accesses);
    if variable.has_phis() {
        let stem = editor.derived_name(alloca, ".");
        variable.complete(editor, |number| [&stem, number.to_string().as_bytes()].concat());
    }

    editor.debug(|view| {
        view.anchor_declares(alloca.into());
        view.promote(alloca.into(), &variable.assignments(view.code));
    });
    erase_with_users(editor, alloca);
    variable.simplify_phis(editor)
}

/// What is left of a promoted alloca's users is at most two deep: stores, markers, and casts with markers.
fn erase_with_users(editor: &mut Editor, inst: Inst) {
    while let Some(user) = { editor.users(inst).next() } {
        erase_with_users(editor, user);
    }
    editor.erase(inst);
}
