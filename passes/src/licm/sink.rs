//! Sinking: what a loop computes only for the code after it needs computing only once, at the exit.

use mini_ir::{Const, Editor, Inst, NewInst, Op, Position, Type};
use mini_pm::PassContext;
use mini_pm::analysis::Loop;

use super::Motion;
use crate::lcssa::value_at_exit;
use crate::memory::is_movable;

/// An instruction is copied to at most this many exits.
const MAX_COPIES: usize = 4;

impl Motion<'_> {
    /// Also erases what nothing uses. Returns how many instructions left the loop.
    pub(super) fn sink(&self, editor: &mut Editor, context: &PassContext) -> usize {
        let (current, mut removed) = (self.current, 0);
        // Backwards, so that the operands of a sunk instruction can follow it.
        for inst in current.own_blocks().flat_map(|block| editor.body(block)).collect::<Vec<_>>().into_iter().rev() {
            let Some(mut phis) = self.exit_phis(editor, inst) else { continue };
            if !phis.is_empty() {
                context.remark(editor, inst, |_| format!("{} sunk to the loop's exit", editor.op(inst).keyword()));
            }
            // Two copies of a `freeze` in one exit could differ.
            phis.sort_by_key(|&phi| editor.block_of(phi));
            for twins in
                phis.chunk_by(|&first, &second| editor.block_of(first) == editor.block_of(second)).collect::<Vec<_>>()
            {
                let copy = compute_at_exit(editor, current, inst, twins[0]);
                twins.iter().for_each(|&phi| editor.replace(phi, copy));
            }
            // Only unreachable code still uses it.
            while let Some(slot) = { editor.uses(inst).next() } {
                editor.redirect_use(slot, Const::poison(editor.type_of(inst)).into());
            }
            editor.erase(inst);
            removed += 1;
        }
        removed
    }

    /// The phis through which `inst` leaves the loop, if it can be computed there instead and has no other use.
    fn exit_phis(&self, editor: &Editor, inst: Inst) -> Option<Vec<Inst>> {
        let (current, mut phis) = (self.current, Vec::new());
        for user in editor.users(inst).filter(|&user| self.dominators.is_reachable(editor.block_of(user))) {
            let block = editor.block_of(user);
            (editor.op(user) == Op::Phi && !current.contains(block)).then_some(())?;
            if !phis.contains(&user) {
                let only_passes_it_on =
                    editor.incoming(user).all(|(value, from)| value == inst.into() && current.contains(from));
                // In a funclet, a call would need a bundle that names it.
                let is_funclet = editor.pad(block).is_some_and(|pad| editor.op(pad) != Op::LandingPad);
                (only_passes_it_on && !is_funclet && phis.len() < MAX_COPIES).then_some(())?;
                phis.push(user);
            }
        }
        let context = editor.context();
        let can_move = || {
            !matches!(editor.op(inst), Op::Alloca(..))
                && context.call(editor, inst).is_none_or(|call| is_movable(editor, inst, &call))
                && !editor.operands(inst).iter().any(|&operand| editor.type_of(operand) == Type::TOKEN)
                && self.clobber(editor, inst).is_none()
        };
        let is_removable = context.is_removable(editor, inst) && editor.type_of(inst) != Type::TOKEN;
        (is_removable && (phis.is_empty() || can_move())).then_some(phis)
    }
}

fn compute_at_exit(editor: &mut Editor, current: Loop, inst: Inst, phi: Inst) -> Inst {
    let (exit, mut operands) = (editor.block_of(phi), editor.operands(inst).to_vec());
    operands.iter_mut().for_each(|operand| *operand = value_at_exit(editor, current, *operand, exit));
    let name = if editor.name(inst).is_empty() { Vec::new() } else { editor.derived_name(inst, ".le") };
    editor.insert(Position::Start(exit), NewInst::like(editor, inst, &operands).named(name))
}
