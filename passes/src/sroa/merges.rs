//! An access through a phi or select of addresses becomes one access for each of them.
//!
//! A load through a select reads both sides if neither can trap; otherwise, and for a store, the select becomes a
//! branch. A load through a phi moves to the end of each predecessor, where it must either be sure to run or be safe.

use mini_ir::metadata::Attachments;
use mini_ir::{Block, Editor, Flags, Has, Inst, ModRef, NewInst, Op, Position, Type, Value};
use mini_pm::analysis::{MemoryLocation, Subject};

use super::slices::address_step;
use crate::memory::{Builder, LoadOrStore, alias_tags, preceding};

/// How many merges deep an access may be. That also ends the search in a loop.
const MAX_DEPTH: usize = 3;
/// How many addresses, accesses and further merges one merge may lead to.
const MAX_USERS: usize = 32;
/// How many instructions are searched before an access.
const MAX_SCAN: usize = 32;

/// A load or store at a constant distance from a merged address.
struct Indirect {
    inst: Inst,
    access: LoadOrStore,
    offset: i64,
}

/// Returns whether anything changed.
pub(super) fn unfold(editor: &mut Editor, merge: Inst, may_branch: bool) -> bool {
    unfold_within(editor, merge, may_branch, MAX_DEPTH).is_some()
}

/// A merge that feeds others has to wait for them: the last of them goes, and the caller looks again.
fn unfold_within(editor: &mut Editor, merge: Inst, may_branch: bool, depth: usize) -> Option<()> {
    let (mut addresses, mut accesses, mut next) = (vec![(merge, 0i64)], Vec::new(), 0);
    while let Some(&(address, offset)) = addresses.get(next) {
        for user in editor.users(address).take(MAX_USERS + 1).collect::<Vec<_>>() {
            if let Some(step) = address_step(editor, user) {
                addresses.push((user, offset.wrapping_add(step)));
            } else if matches!(editor.op(user), Op::Phi | Op::Select) {
                return unfold_within(editor, user, may_branch, depth.checked_sub(1)?);
            } else {
                let access = LoadOrStore::of(editor, user).filter(|access| access.is_simple())?;
                (access.stored != Some(address.into())).then_some(())?;
                accesses.push(Indirect { inst: user, access, offset });
            }
        }
        (addresses.len() + accesses.len() <= MAX_USERS).then_some(())?;
        next += 1;
    }
    accesses.sort_by_key(|indirect| indirect.inst);
    if editor.op(merge) == Op::Phi {
        accesses.iter().all(|load| can_move_above_phi(editor, merge, load)).then_some(())?;
        accesses.iter().for_each(|load| load_in_predecessors(editor, merge, load));
    } else {
        let speculable: Vec<bool> = accesses.iter().map(|access| can_load_both(editor, merge, access)).collect();
        (may_branch || !speculable.contains(&false)).then_some(())?;
        for (access, is_speculable) in accesses.iter().zip(speculable) {
            if is_speculable { load_both(editor, merge, access) } else { branch(editor, merge, access) }
        }
    }
    addresses.iter().rev().for_each(|&(address, _)| editor.erase(address));
    Some(())
}

/// Whether `load` cannot trap if it runs just before `inst`, and goes through `pointer` in place of the merge.
fn is_safe(editor: &Editor, load: &Indirect, pointer: Value, inst: Inst) -> bool {
    let (subject, size) = (Subject::new(editor), editor.context().layout.store_size(load.access.ty));
    let mut location = MemoryLocation::new(subject, pointer, size);
    location.offset = location.offset.wrapping_add(load.offset);
    let align = load.access.access.align;
    let is_same_access = |earlier: Inst| {
        LoadOrStore::of(editor, earlier).is_some_and(|earlier| earlier.is_simple() && earlier.access.align >= align)
            && MemoryLocation::accessed_by(subject, earlier)
                .is_some_and(|other| size.is_some() && MemoryLocation { tags: Attachments::NONE, ..other } == location)
    };
    let cannot_free = |&earlier: &Inst| {
        matches!(editor.op(earlier), Op::Store(_))
            || !editor.context().effects(editor, earlier).memory.contains(ModRef::WRITE)
    };
    !editor.header().facts().has.contains(Has::SANITIZED)
        && (location.is_dereferenceable(subject, align)
            || preceding(editor, inst).take(MAX_SCAN).take_while(cannot_free).any(is_same_access))
}

fn can_move_above_phi(editor: &Editor, phi: Inst, load: &Indirect) -> bool {
    let effects = |inst: Inst| editor.context().effects(editor, inst);
    let passed = || preceding(editor, load.inst).map(effects);
    let is_sure_to_run = || !passed().any(|effects| effects.may_stop());
    load.access.stored.is_none()
        && editor.block_of(load.inst) == editor.block_of(phi)
        && preceding(editor, load.inst).nth(MAX_SCAN).is_none()
        && !passed().any(|effects| effects.memory.contains(ModRef::WRITE))
        && editor.incoming(phi).all(|(pointer, from)| {
            let exit = editor.terminator(from);
            matches!(editor.op(exit), Op::Br | Op::Switch)
                && (editor.successors(from).nth(1).is_none() && is_sure_to_run()
                    || is_safe(editor, load, pointer, exit))
        })
}

fn can_load_both(editor: &Editor, select: Inst, load: &Indirect) -> bool {
    load.access.stored.is_none()
        && editor.operands(select)[1..].iter().all(|&arm| is_safe(editor, load, arm, load.inst))
}

/// Repeats an access with `pointer` in place of the merge.
fn repeat(
    builder: &mut Builder,
    indirect: &Indirect,
    pointer: Value,
    tags: Attachments,
    suffix: &str,
) -> Option<Value> {
    let (address, align) =
        (builder.offset_address(pointer, indirect.offset, Flags::empty()), indirect.access.access.align);
    if let Op::Store(_) = builder.editor.op(indirect.inst) {
        builder.store(builder.editor.operands(indirect.inst)[0], address, align, tags);
        return None;
    }
    Some(builder.load(indirect.access.ty, address, align, tags, suffix))
}

fn load_in_predecessors(editor: &mut Editor, phi: Inst, load: &Indirect) {
    let tags = editor.attachments(load.inst).filter(|kind, _| kind.is("tbaa"));
    let (mut entries, mut loaded) = (editor.incoming(phi).collect::<Vec<_>>(), rustc_hash::FxHashMap::default());
    for (value, from) in &mut entries {
        *value = *loaded.entry(*from).or_insert_with(|| {
            let exit = editor.terminator(*from);
            let tags = if editor.successors(*from).nth(1).is_none() { tags } else { Attachments::NONE };
            let mut builder = Builder::before(editor, exit);
            builder.name_after(phi);
            repeat(&mut builder, load, *value, tags, ".sroa.speculate.load").expect("it is a load")
        });
    }
    merge_loads(editor, load, editor.block_of(phi), &entries);
}

fn merge_loads(editor: &mut Editor, load: &Indirect, block: Block, entries: &[(Value, Block)]) {
    let name = editor.derived_name(load.inst, ".sroa.speculated");
    let merged = editor.insert_phi(block, load.access.ty, &name, entries);
    editor.replace(load.inst, merged);
}

fn load_both(editor: &mut Editor, select: Inst, load: &Indirect) {
    let &[condition, if_true, if_false] = editor.operands(select) else { unreachable!("a select has three operands") };
    let (weights, builder) = (editor.attachments(select), &mut Builder::before(editor, load.inst));
    let arms = [(if_true, ".sroa.speculate.load.true"), (if_false, ".sroa.speculate.load.false")];
    let [if_true, if_false] =
        arms.map(|(arm, suffix)| repeat(builder, load, arm, Attachments::NONE, suffix).expect("it is a load"));
    let chosen = NewInst::new(Op::Select, load.access.ty, &[condition, if_true, if_false]).with_attachments(weights);
    let chosen = builder.insert(chosen, ".sroa.speculated");
    editor.replace(load.inst, chosen);
}

fn branch(editor: &mut Editor, select: Inst, indirect: &Indirect) {
    let (head, tags) = (editor.block_of(indirect.inst), alias_tags(editor.attachments(indirect.inst)));
    let tail = editor.split_block(indirect.inst, &editor.derived_name(head, ".cont"));
    let arms = [(1, ".then"), (2, ".else")].map(|(index, suffix)| {
        let (arm, pointer) =
            (editor.add_block(&editor.derived_name(head, suffix), Some(tail)), editor.operands(select)[index]);
        let builder = &mut Builder::at(editor, Position::End(arm), indirect.inst);
        let loaded = repeat(builder, indirect, pointer, tags, &format!("{suffix}.val"));
        builder.insert(NewInst::jump(tail), "");
        (loaded, arm)
    });
    // The select may choose by undef, where a branch may not.
    let (jump, condition, weights) = (editor.terminator(head), editor.operands(select)[0], editor.attachments(select));
    let builder = &mut Builder::before(editor, jump);
    let condition = builder.compute(Op::Freeze, Type::I1, &[condition], "");
    let branch = NewInst::new(Op::Br, Type::VOID, &[condition, arms[0].1.into(), arms[1].1.into()]);
    builder.insert(branch.with_attachments(weights), "");
    editor.erase(jump);
    match arms {
        [(Some(first), if_true), (Some(second), if_false)] => {
            merge_loads(editor, indirect, tail, &[(first, if_true), (second, if_false)]);
        }
        _ => editor.erase(indirect.inst),
    }
}
