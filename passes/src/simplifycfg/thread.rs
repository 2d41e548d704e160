//! A block that branches on a phi is skipped by the predecessors that give the phi a constant.
//!
//! They get a copy of it, so it must be small. Its values must be used only in it, or else they would need new phis.

use mini_ir::{Block, Code, Editor, Inst, Op, Use, Value};

use super::{Applied, COMBINE, MAX_PHI_ENTRIES, Round, is_crowded};
use crate::simplify::simplify;

const MAX_SIZE: u64 = 6;

impl Round<'_, '_, '_> {
    pub(super) fn thread_constant_phi(&mut self, block: Block) -> Applied {
        let code: &Code = self.editor;
        let phi =
            code.condition(block)?.as_inst().filter(|&phi| code.op(phi) == Op::Phi && code.block_of(phi) == block)?;
        let stays_inside = |slot: Use| code.use_block(slot) == block;
        let may_copy = self.context.is_on(&COMBINE)
            && !self.headers.contains(block)
            && can_thread(self.editor, block, MAX_SIZE)
            && code.insts(block).all(|inst| code.uses(inst).all(stays_inside));
        may_copy.then_some(())?;
        let outcome = |(value, from): (Value, Block)| Some((from, code.target_for(block, value.as_const()?)?));
        let (predecessors, target) = threadable_edges(code, block, code.incoming(phi).filter_map(outcome)).pop()?;
        let (copy, _) = self.editor.thread_edges(&predecessors, block, target);
        self.editor.choose_among_copies(block, |code, inst, home| {
            (code.only_predecessor(home) == Some(block)).then_some(inst.into())
        });
        fold_copies(self.editor, &[copy]);
        self.fold_phis(block);
        self.applied("jumps threaded")
    }
}

/// Whether `block` is small and plain enough for [`Editor::thread_edges`].
pub(crate) fn can_thread(editor: &Editor, block: Block, max_size: u64) -> bool {
    let mut sizes = editor.interior(block).map(|inst| editor.size_of_copy(inst));
    // Instructions that cost nothing have a limit too, so that a long block is not read to its end.
    sizes.by_ref().take(max_size.saturating_mul(4) as usize).sum::<Option<u64>>().is_some_and(|size| size <= max_size)
        && sizes.next().is_none()
        && editor.attachments(editor.terminator(block)).get("llvm.loop").is_none()
        && editor.successors(block).nth(MAX_PHI_ENTRIES).is_none()
        && !editor.successors(block).chain([block]).any(|it| is_crowded(editor, it))
}

/// Given where `block` goes after some of its predecessors, groups those that can be sent there by their target.
pub(crate) fn threadable_edges(
    code: &Code,
    block: Block,
    outcomes: impl Iterator<Item = (Block, Block)>,
) -> Vec<(Vec<Block>, Block)> {
    let is_plain = |from: Block| matches!(code.op(code.terminator(from)), Op::Br | Op::Switch | Op::Invoke(_));
    let mut outcomes: Vec<(Block, Block)> =
        outcomes.filter(|&(from, to)| is_plain(from) && from != block && to != block).collect();
    outcomes.sort_by_key(|outcome| outcome.1);
    let groups = outcomes.chunk_by(|first, second| first.1 == second.1);
    groups.map(|group| (group.iter().map(|outcome| outcome.0).collect(), group[0].1)).collect()
}

/// Folds what has become constant or redundant in blocks that each run in fewer cases than their original did.
pub(crate) fn fold_copies(editor: &mut Editor, blocks: &[Block]) {
    let insts: Vec<Inst> = blocks.iter().flat_map(|&block| editor.insts(block)).collect();
    for &inst in &insts {
        if let Some(value) = simplify(editor, inst) {
            editor.replace_uses(inst, value);
        }
    }
    editor.erase_if_dead(insts);
}
