//! Sinking: what only one later block uses is computed there, so that other paths are spared it.
//!
//! The block is a successor with no other predecessor, or leaves the function, so it runs no more often than before.

use mini_ir::cfg::DomTree;
use mini_ir::{Block, Editor, Has, Inst, ModRef, Op, Type};
use mini_pm::PassContext;

const MAX_USES: usize = 16;

/// What an instruction would have to move past.
#[derive(Clone, Copy, Default)]
struct Passed {
    write: bool,
    call: bool,
}

/// Returns how many instructions moved.
pub(super) fn sink_into_users(editor: &mut Editor, context: &PassContext, dominators: &DomTree) -> usize {
    let mut sunk = 0;
    for &block in dominators.reverse_postorder() {
        // Backwards, so that operands follow their users.
        let (mut next, mut passed) =
            (editor.last(block).filter(|_| editor.successors(block).nth(1).is_some()), Passed::default());
        while let Some(inst) = next {
            next = editor.previous(inst);
            match destination(editor, dominators, inst, passed) {
                Some(target) => {
                    context.remark(editor, inst, |places| {
                        format!("sinking {} into {}", editor.op(inst).keyword(), places.name(target))
                    });
                    editor.sink(inst, target, dominators);
                    sunk += 1;
                }
                None => {
                    passed.write =
                        passed.write || editor.context().effects(editor, inst).memory.contains(ModRef::WRITE);
                    passed.call =
                        passed.call || editor.context().call(editor, inst).is_some_and(|call| call.intrinsic.is_none());
                }
            }
        }
    }
    sunk
}

fn destination(editor: &Editor, dominators: &DomTree, inst: Inst, passed: Passed) -> Option<Block> {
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
        Op::Load(_) => is_next && !passed.write,
        Op::Alloca(..) => false,
        Op::Call(_) => context.call(editor, inst).is_some_and(|call| {
            matches!(call.intrinsic, Some(mini_ir::Intrinsic::Arithmetic(_)))
                && !call.facts().has.contains(Has::CONVERGENT)
        }),
        _ => editor.type_of(inst) != Type::TOKEN,
    };
    let is_rarer = is_next || editor.successors(target).next().is_none();
    // Its operands would have to survive the call in its place.
    let costs_registers =
        passed.call && editor.operands(inst).iter().filter(|operand| operand.as_const().is_none()).count() > 1;
    (can_move && is_rarer && !costs_registers && context.is_removable(editor, inst)).then_some(target)
}
