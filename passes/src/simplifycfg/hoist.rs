//! What both arms of a branch begin with runs before the branch.
//!
//! Calls and volatile loads stay, since a debugger that stops in one must be able to say which arm it is in. So do
//! stores, or it would show a local's new value at the branch.

use mini_ir::cfg::Branch;
use mini_ir::{Flags, Inst, Intrinsic, NewInst, Op, Position};

use super::{Applied, HOIST, Round, is_arm_of};

impl Round<'_, '_, '_> {
    pub(super) fn hoist_common_code(&mut self, branch: Branch) -> Applied {
        let editor = &*self.editor;
        let leader = |arm| editor.interior(arm).next().filter(|_| is_arm_of(editor, arm, editor.block_of(branch.inst)));
        self.context.is_on(&HOIST).then_some(())?;
        let (first, second) = (leader(branch.if_true)?, leader(branch.if_false)?);
        let identity = |inst: Inst| (editor.op(inst), editor.type_of(inst), editor.flags(inst), editor.operands(inst));
        let may_move = match editor.op(first) {
            Op::Load(_) => !editor.flags(first).contains(Flags::VOLATILE),
            Op::Binary(_) => true,
            _ if editor.context().intrinsic(editor, first) == Some(Intrinsic::Lifetime) => true,
            _ => editor.context().is_speculatable(editor, first),
        };
        (may_move && identity(first) == identity(second)).then_some(())?;

        let shared =
            editor.attachments(first).filter(|kind, node| editor.attachments(second).entries().contains(&(kind, node)));
        let both = NewInst::like(editor, first, editor.operands(first)).with_attachments(shared).named("");
        let both = self.editor.insert(Position::Before(branch.inst), both.standing_for(&[first, second]));
        self.editor.take_name(both, first);
        [first, second].into_iter().for_each(|inst| self.editor.replace(inst, both));
        self.applied("instructions hoisted")
    }
}
