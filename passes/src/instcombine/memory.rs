//! Loads, stores and the memory intrinsics, within a few instructions of one another. The rest is for `gvn` and `dse`.

use mini_ir::{Access, Const, Editor, Flags, Inst, Int, Intrinsic, ModRef, NewInst, Op, Position, Type, Value};
use mini_pm::analysis::{AliasAnalysis, MemoryLocation, Subject};

use super::library::name_called;
use crate::memory::{LoadOrStore, preceding};
use crate::simplify::Sweep;

/// How far back a load looks for its value.
const MAX_DISTANCE: usize = 12;

fn is_plain_access(editor: &Editor, inst: Inst) -> bool {
    LoadOrStore::of(editor, inst).is_some_and(|access| access.is_simple())
}

/// Reuses the value that was just stored to, or loaded from, the same pointer.
pub(super) fn load(sweep: &mut Sweep, aliases: &AliasAnalysis, load: Inst) -> Option<()> {
    let editor = &*sweep.editor;
    let (pointer, ty) = is_plain_access(editor, load).then(|| (editor.operands(load)[0], editor.type_of(load)))?;
    let (source, value) = preceding(editor, load).take(MAX_DISTANCE).find_map(|earlier| {
        let value = match (editor.op(earlier), editor.operands(earlier)) {
            (Op::Store(_), &[value, same]) if same == pointer => value,
            // Other metadata might make it poison where this load is not.
            (Op::Load(_), &[same]) if same == pointer && editor.attachments(earlier) == editor.attachments(load) => {
                earlier.into()
            }
            _ => return None,
        };
        Some((earlier, value))
    })?;
    (editor.type_of(value) == ty && is_plain_access(editor, source)).then_some(())?;
    let subject = Subject::new(editor);
    let location = MemoryLocation::accessed_by(subject, load)?;
    let is_kept = preceding(editor, load)
        .take_while(|&inst| inst != source)
        .all(|inst| !aliases.mod_ref(subject, inst, &location).contains(ModRef::WRITE));
    is_kept.then(|| sweep.replace(load, value))
}

/// Erases a store of an undefined value, or of what was just loaded from there.
pub(super) fn store(sweep: &mut Sweep, store: Inst) -> Option<()> {
    let editor = &*sweep.editor;
    let &[value, pointer] = editor.operands(store) else { return None };
    let is_unchanged = |load: Inst| {
        let mut untouched = preceding(editor, store)
            .take(MAX_DISTANCE)
            .take_while(|&inst| !editor.context().effects(editor, inst).memory.contains(ModRef::WRITE));
        matches!(editor.op(load), Op::Load(_))
            && editor.operands(load) == [pointer]
            && untouched.any(|inst| inst == load)
    };
    let is_idle = value.is_undefined() || value.as_inst().is_some_and(is_unchanged);
    (is_idle && is_plain_access(editor, store)).then(|| sweep.erase(store))
}

pub(super) fn call(sweep: &mut Sweep, inst: Inst) -> Option<()> {
    let (editor, context) = (&*sweep.editor, sweep.editor.context());
    let call = context
        .call(editor, inst)
        .filter(|call| !call.has_bundles() && !call.is_volatile() && !editor.is_used(inst))?;
    let is_idle = match (call.intrinsic, call.arguments) {
        _ if editor.flags(inst).contains(Flags::MUSTTAIL) => false,
        (Some(Intrinsic::MemTransfer | Intrinsic::MemSet), &[target, source, length, _]) => {
            if target != source && length.as_i64() != Some(0) {
                return access_directly(sweep, inst);
            }
            true
        }
        (Some(Intrinsic::Hint), &[condition]) => {
            context.is_call_of(&call, "llvm.assume") && condition == Const::bool(true).into()
        }
        (None, &[pointer]) => pointer == Const::zero(Type::PTR).into() && sweep.ask(inst, name_called) == Some(b"free"),
        _ => false,
    };
    is_idle.then(|| sweep.erase(inst))
}

/// Turns a copy or fill of one word into a store.
fn access_directly(sweep: &mut Sweep, inst: Inst) -> Option<()> {
    let editor = &mut *sweep.editor;
    let call = editor.context().call(editor, inst)?;
    let &[target, source, length, _] = call.arguments else { return None };
    let width = length.as_i64().filter(|length| matches!(length, 1 | 2 | 4 | 8))? as u32 * 8;
    let access = |index: usize| Access::plain(call.argument_facts(index).align);
    let (to, from, bound) = (access(0), access(1), editor.inst_bound());
    let tags = editor
        .attachments(inst)
        .filter(|kind, _| ["alias.scope", "noalias", "llvm.access.group"].iter().any(|&kept| kind.is(kept)));
    let value: Value = if call.intrinsic == Some(Intrinsic::MemSet) {
        let byte = source.as_int().filter(|byte| byte.width() == 8)?;
        Const::from(Int::new(width, byte.unsigned() as i128 * 0x0101_0101_0101_0101)).into()
    } else {
        let load = NewInst::new(Op::Load(from), Type::int(width), &[source]).with_attachments(tags);
        editor.insert(Position::Before(inst), load.standing_for(&[inst])).into()
    };
    let store = NewInst::new(Op::Store(to), Type::VOID, &[value, target]).with_attachments(tags);
    sweep.remove(inst, |editor| _ = editor.rebuild(inst, store));
    sweep.visit_new(bound);
    Some(())
}
