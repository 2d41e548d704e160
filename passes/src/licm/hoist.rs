//! Hoisting: an instruction whose operands and memory the loop does not change computes the same in the preheader.

use mini_ir::{Call, Editor, Has, Inst, ModRef, Op, Position, Type};
use mini_pm::analysis::{MemoryLocation, Subject};

use super::Motion;

impl Motion<'_> {
    /// Inner loops have already put their invariants into this loop's own blocks. Returns how many moved.
    pub(super) fn hoist(&self, editor: &mut Editor) -> usize {
        let mut hoisted = 0;
        for inst in self.current.own_blocks().flat_map(|block| editor.body(block)).collect::<Vec<_>>() {
            if !self.is_invariant(editor, inst) {
                continue;
            }
            let is_safe_anywhere = self.is_safe_anywhere(editor, inst);
            let has_promises = !editor.attachments(inst).entries().is_empty();
            let is_sure_to_run = (has_promises || !is_safe_anywhere) && self.is_sure_to_run(editor, inst);
            if has_promises && is_safe_anywhere && !is_sure_to_run {
                // A broken promise of these kinds gives poison, which is harmless; of any other, undefined behaviour.
                let kept = editor.attachments(inst).filter(|kind, _| {
                    matches!(kind.bytes(), b"range" | b"nonnull" | b"align" | b"fpmath" | b"prof" | b"annotation")
                });
                editor.set_attachments(inst, kept);
            }
            if is_safe_anywhere || is_sure_to_run {
                editor.move_to(inst, Position::End(self.preheader));
                hoisted += 1;
            }
        }
        hoisted
    }

    fn is_invariant(&self, editor: &Editor, inst: Inst) -> bool {
        if editor.operands(inst).iter().any(|&operand| self.current.defines(editor, operand))
            || !editor.context().is_removable(editor, inst)
        {
            return false;
        }
        match (editor.op(inst), editor.context().call(editor, inst)) {
            (Op::Alloca(..), _) => false,
            (Op::Load(_), _) => {
                editor.attachments(inst).get("invariant.load").is_some()
                    || MemoryLocation::accessed_by(Subject::new(editor), inst)
                        .is_some_and(|location| !self.memory(editor).may_write(Subject::new(editor), &location))
            }
            (_, Some(call)) => is_movable(editor, inst, &call) && self.reads_only_invariant_memory(editor, inst, &call),
            _ => true,
        }
    }

    fn reads_only_invariant_memory(&self, editor: &Editor, inst: Inst, call: &Call) -> bool {
        let (effects, subject) = (call.facts().memory, Subject::new(editor));
        let pointee_is_invariant = |&argument: &mini_ir::Value| match editor.type_of(argument) {
            ty if ty.is_pointer() => {
                !self.memory(editor).may_write(subject, &MemoryLocation::new(subject, argument, None))
            }
            ty => !ty.scalar().is_pointer(),
        };
        editor.context().effects(editor, inst).memory.is_empty()
            || self.memory(editor).is_read_only()
            || (effects.other | effects.inaccessible) == ModRef::empty()
                && call.arguments.iter().all(pointee_is_invariant)
    }

    fn is_safe_anywhere(&self, editor: &Editor, inst: Inst) -> bool {
        match (editor.op(inst), MemoryLocation::accessed_by(Subject::new(editor), inst)) {
            (Op::Load(access), Some(location)) => {
                self.may_speculate_loads(editor) && location.is_dereferenceable(Subject::new(editor), access.align)
            }
            _ => self.may_speculate && editor.context().is_speculatable(editor, inst),
        }
    }
}

/// Whether a call without effects may run in another block. A coroutine may resume on another thread, where even a
/// call that reads no memory can give another result.
pub(super) fn is_movable(editor: &Editor, inst: Inst, call: &Call) -> bool {
    !call.facts().has.contains(Has::CONVERGENT)
        && !call.has_bundles()
        && editor.type_of(inst) != Type::TOKEN
        && !editor.header().facts().has.contains(Has::PRESPLITCOROUTINE)
}
