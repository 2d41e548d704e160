//! Sinking: what only one later block uses is computed there, so that other paths are spared it.
//!
//! The block is a successor with no other predecessor, or leaves the function, so it runs no more often than before.

use mini_ir::cfg::DomTree;
use mini_ir::{Block, Editor, Has, Inst, ModRef, Op, Type};

const MAX_USES: usize = 16;

/// Returns how many instructions moved.
pub(super) fn sink_into_users(editor: &mut Editor, dominators: &DomTree) -> usize {
    let mut sunk = 0;
    for &block in dominators.reverse_postorder() {
        // Backwards, so that operands follow their users.
        let (mut next, mut is_overwritten) =
            (editor.last(block).filter(|_| editor.successors(block).nth(1).is_some()), false);
        while let Some(inst) = next {
            next = editor.previous(inst);
            match destination(editor, dominators, inst, is_overwritten) {
                Some(target) => {
                    editor.sink(inst, target, dominators);
                    sunk += 1;
                }
                None => {
                    is_overwritten =
                        is_overwritten || editor.context().effects(editor, inst).memory.contains(ModRef::WRITE)
                }
            }
        }
    }
    sunk
}

fn destination(editor: &Editor, dominators: &DomTree, inst: Inst, is_overwritten: bool) -> Option<Block> {
    let (home, context) = (editor.block_of(inst), editor.context());
    let target = editor.use_block(editor.uses(inst).next()?);
    (target != home && dominators.is_reachable(target) && editor.pad(target).is_none()).then_some(())?;
    editor
        .uses(inst)
        .enumerate()
        .all(|(count, slot)| count < MAX_USES && editor.use_block(slot) == target)
        .then_some(())?;
    let is_next = editor.only_predecessor(target) == Some(home);
    let can_move = match editor.op(inst) {
        Op::Load(_) => is_next && !is_overwritten,
        Op::Alloca(..) => false,
        Op::Call(_) => context.call(editor, inst).is_some_and(|call| {
            matches!(call.intrinsic, Some(mini_ir::Intrinsic::Arithmetic(_)))
                && !call.facts().has.contains(Has::CONVERGENT)
        }),
        _ => editor.type_of(inst) != Type::TOKEN,
    };
    let is_rarer = is_next || editor.successors(target).next().is_none();
    (can_move && is_rarer && context.is_removable(editor, inst)).then_some(target)
}
