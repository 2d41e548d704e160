//! A block that branches on a phi is skipped by the predecessors that give the phi a constant.
//!
//! They get a copy of it, so it must be small. Its values must be used only in it, or else they would need new phis.

use mini_ir::{Block, Code, Editor, Op, Use, Value};

use super::{Applied, COMBINE, MAX_PHI_ENTRIES, Round, is_crowded};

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
        let (predecessors, target) = threadable_edges(code, block, code.incoming(phi).filter_map(outcome))?;
        self.editor.thread_edges(&predecessors, block, target);
        self.fold_phis(block);
        self.applied("jumps threaded")
    }
}

/// Whether `block` is small and plain enough for [`Editor::thread_edges`].
pub(crate) fn can_thread(editor: &Editor, block: Block, max_size: u64) -> bool {
    let mut sizes = editor.interior(block).map(|inst| editor.size_of_copy(inst));
    // Instructions that cost nothing have a limit too, so that a long block is not read to its end.
    sizes.by_ref().take(4 * max_size as usize).sum::<Option<u64>>().is_some_and(|size| size <= max_size)
        && sizes.next().is_none()
        && editor.attachments(editor.terminator(block)).get("llvm.loop").is_none()
        && editor.successors(block).nth(MAX_PHI_ENTRIES).is_none()
        && !is_crowded(editor, block)
}

/// Given where `block` goes after some of its predecessors, picks one target and the predecessors to send there.
pub(crate) fn threadable_edges(
    code: &Code,
    block: Block,
    outcomes: impl Iterator<Item = (Block, Block)>,
) -> Option<(Vec<Block>, Block)> {
    let is_plain = |from: Block| matches!(code.op(code.terminator(from)), Op::Br | Op::Switch | Op::Invoke(_));
    let outcomes: Vec<(Block, Block)> = outcomes
        .filter(|&(from, to)| is_plain(from) && from != block && to != block && !is_crowded(code, to))
        .collect();
    let &(_, target) = outcomes.first()?;
    Some((outcomes.iter().filter(|outcome| outcome.1 == target).map(|outcome| outcome.0).collect(), target))
}
