//! Hoisting: an instruction whose operands and memory the loop does not change computes the same in the preheader.
//!
//! A store moves only if it *leads* the loop: nothing before it in the header touches memory or can stop, so running it
//! first reorders nothing, and repeating it would add nothing.

use mini_ir::{Editor, Inst, ModRef, Op, Position};
use mini_pm::PassContext;
use mini_pm::analysis::{MemoryLocation, ObjectKind, Subject};

use super::Motion;
use super::regroup::regroup;
use crate::memory::is_movable;

/// Why an instruction with invariant operands stays.
enum Obstacle {
    /// It is not of a kind that moves.
    Kind,
    Clobber(Inst),
    MayNotRun,
}

impl Motion<'_> {
    /// Inner loops have already put their invariants into this loop's own blocks. Returns how many moved.
    pub(super) fn hoist(&self, editor: &mut Editor, context: &PassContext) -> usize {
        let (mut hoisted, mut leads) = (0, true);
        for inst in self.current.own_blocks().flat_map(|block| editor.body(block)).collect::<Vec<_>>() {
            leads &= editor.block_of(inst) == self.current.header();
            let verdict = match editor.operands(inst).iter().any(|&operand| self.current.defines(editor, operand)) {
                true => Err(Obstacle::Kind),
                false => self.check_memory(editor, inst, leads).and_then(|()| self.check_running(editor, inst, leads)),
            };
            let what = editor.op(inst).keyword();
            match verdict {
                Ok(keeps_promises) => {
                    context.remark(editor, inst, |_| format!("{what} hoisted"));
                    if !keeps_promises {
                        editor.drop_promises(inst);
                    }
                    editor.move_to(inst, Position::End(self.preheader));
                    hoisted += 1;
                    continue;
                }
                Err(Obstacle::Kind) => {}
                Err(Obstacle::Clobber(writer)) => context.missed(editor, inst, |places| {
                    format!(
                        "{what} not hoisted: may alias the {} at {}",
                        editor.op(writer).keyword(),
                        places.of(writer)
                    )
                }),
                Err(Obstacle::MayNotRun) => context.missed(editor, inst, |_| {
                    format!("{what} not hoisted: it may not run, and is not safe if it does not")
                }),
            }
            if leads {
                let effects = editor.context().effects(editor, inst);
                leads = effects.memory.is_empty() && !effects.may_stop();
            }
            hoisted += usize::from(regroup(editor, self.current, self.preheader, inst));
        }
        hoisted
    }

    fn check_memory(&self, editor: &Editor, inst: Inst, leads: bool) -> Result<(), Obstacle> {
        let (context, op) = (editor.context(), editor.op(inst));
        let can_move = match (op, context.call(editor, inst)) {
            (Op::Alloca(..), _) => false,
            (Op::Store(_), _) => leads && is_plain_store_outside_frame(editor, inst),
            (_, call) => context.is_removable(editor, inst) && call.is_none_or(|call| is_movable(editor, inst, &call)),
        };
        if !can_move {
            return Err(Obstacle::Kind);
        }
        let is_first_of_group =
            leads && matches!(op, Op::Load(_)) && editor.attachments(inst).get("invariant.group").is_some();
        if is_first_of_group || self.loads_frozen_memory(editor, inst) {
            return Ok(());
        }
        self.clobber(editor, inst).map_or(Ok(()), |writer| Err(Obstacle::Clobber(writer)))
    }

    /// Whether `inst` keeps its promises in the preheader, as it does if the loop was sure to run it.
    fn check_running(&self, editor: &Editor, inst: Inst, leads: bool) -> Result<bool, Obstacle> {
        let is_safe_anywhere = self.is_safe_anywhere(editor, inst);
        let has_promises = !editor.attachments(inst).entries().is_empty();
        if leads || is_safe_anywhere && !has_promises || self.is_sure_to_run(editor, inst) {
            Ok(true)
        } else {
            is_safe_anywhere.then_some(false).ok_or(Obstacle::MayNotRun)
        }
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

/// A local that changed before its assignment would show a wrong value, so such stores are left to promotion.
fn is_plain_store_outside_frame(editor: &Editor, store: Inst) -> bool {
    let subject = Subject::new(editor);
    let is_outside = |location: MemoryLocation| match location.kind {
        ObjectKind::Global | ObjectKind::Argument | ObjectKind::Exclusive => !location.is_callers_copy(subject),
        kind => matches!(kind, ObjectKind::Allocation | ObjectKind::Outer),
    };
    subject.context.effects(editor, store).memory == ModRef::WRITE
        && MemoryLocation::accessed_by(subject, store).is_some_and(is_outside)
}
