//! Lays a loop's laps out in a row. Each but the last is a copy put in front of the loop; the last is the loop itself.

use fxhash::{FxHashMap, FxHashSet};
use mini_ir::{Block, Code, Const, Copier, Editor, Inst, Op, Value};
use mini_pm::analysis::{DomTree, Loop};

use super::rehearsal::Lap;
use crate::simplifycfg::thread::fold_copies;

pub(super) struct Unroller<'a, 'e> {
    pub editor: &'a mut Editor<'e>,
    pub current: Loop<'a>,
    /// The block that now leads into the loop: the preheader, and then each copy of the latch.
    pub entering: Block,
    pub latch: Block,
}

impl Unroller<'_, '_> {
    pub(super) fn unroll(mut self, laps: &[Lap], dominators: &DomTree) {
        let (last, earlier) = laps.split_last().expect("a loop runs at least once");
        let exits = self.current.exits(self.editor);
        if earlier.iter().any(|lap| lap.may_leave) {
            self.hand_over_to_exits(dominators);
        }
        let mut blocks: Vec<Block> = earlier.iter().flat_map(|lap| self.peel(lap)).collect();
        blocks.extend(&last.blocks);

        let (editor, runs) = (self.editor, FxHashSet::from_iter(&last.blocks));
        last.decisions.iter().for_each(|&(block, target)| editor.fold_branch(block, target));
        editor
            .erase_blocks(&Vec::from_iter(self.current.blocks().iter().copied().filter(|block| !runs.contains(block))));
        let abandoned = exits.into_iter().filter(|&exit| !editor.is_used(exit)).flat_map(|exit| editor.phis(exit));
        for phi in abandoned.collect::<Vec<_>>() {
            editor.replace(phi, Const::poison(editor.type_of(phi)));
        }
        fold_copies(editor, &blocks);
        join_in_line(editor, &blocks);
    }

    /// Once several laps can leave, a value of the loop means nothing after it, except through a phi at the exit.
    fn hand_over_to_exits(&mut self, dominators: &DomTree) {
        let current = self.current;
        let stand_in = |code: &Code, inst: Inst, home: Block| {
            let is_exit_phi = |&phi: &Inst| {
                code.op(phi) == Op::Phi
                    && !current.contains(code.block_of(phi))
                    && code.sole_incoming(phi) == Some(inst.into())
                    && dominators.dominates(code.block_of(phi), home)
            };
            if current.contains(home) { Some(inst) } else { code.users(inst).find(is_exit_phi) }.map(Value::from)
        };
        current.blocks().iter().rev().for_each(|&block| self.editor.choose_among_copies(block, stand_in));
    }

    /// Returns the new blocks.
    fn peel(&mut self, lap: &Lap) -> Vec<Block> {
        let Self { editor, current, entering, latch } = self;
        let (header, mut copier) = (current.header(), Copier::default());
        let new_block = |&block: &Block| (block, editor.add_block(&editor.derived_name(block, ""), Some(header)));
        let copies: FxHashMap<Block, Block> = lap.blocks.iter().map(new_block).collect();
        // The header is not mapped, so the copy of the back edge leads into the loop.
        lap.blocks[1..].iter().for_each(|&block| copier.map(block, copies[&block]));
        for phi in editor.phis(header) {
            copier.map(phi, editor.incoming_from(phi, *entering).expect("each edge has an entry"));
        }
        let phis: Vec<Inst> = lap.blocks[1..].iter().flat_map(|&block| editor.phis(block)).collect();
        for &phi in phis.iter().rev() {
            let (block, name) = (copies[&editor.block_of(phi)], editor.derived_name(phi, ""));
            copier.map(phi, editor.insert_phi(block, editor.type_of(phi), &name, &[]));
        }
        for inst in lap.blocks.iter().flat_map(|&block| editor.body(block)).collect::<Vec<_>>() {
            editor.copy_inst(inst, copies[&editor.block_of(inst)], &mut copier);
        }

        let copied_entries = |editor: &Editor, phi: Inst| -> Vec<(Value, Block)> {
            editor.incoming(phi).filter_map(|(value, from)| Some((copier.get(value), *copies.get(&from)?))).collect()
        };
        for phi in phis {
            editor
                .set_incoming(copier.get(phi).as_inst().expect("a phi's copy is a phi"), &copied_entries(editor, phi));
        }
        for exit in current.exits(editor) {
            editor.edit_phis(exit, |editor, phi, entries| entries.extend(copied_entries(editor, phi)));
        }
        editor.edit_phis(header, |editor, phi, entries| {
            entries.retain(|entry| entry.1 != *entering);
            entries.extend(copied_entries(editor, phi));
        });
        for edge in editor.uses(header).filter(|&edge| editor.use_block(edge) == *entering).collect::<Vec<_>>() {
            editor.redirect_use(edge, copies[&header].into());
        }

        *entering = copies[latch];
        let former_back_edge = editor.terminator(*entering);
        editor.drop_loop_metadata(former_back_edge);
        lap.decisions.iter().for_each(|&(block, target)| {
            editor.fold_branch(copies[&block], copier.get(target).as_block().expect("a block's copy is a block"))
        });
        lap.blocks.iter().map(|block| copies[block]).collect()
    }
}

fn join_in_line(editor: &mut Editor, blocks: &[Block]) {
    for &block in &blocks[1..] {
        if editor.only_predecessor(block).is_some_and(|from| editor.jump_target(from).is_some()) {
            editor.merge_into_predecessor(block);
        }
    }
}
