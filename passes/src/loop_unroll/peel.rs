//! Lays a loop's laps out in a row. Each but the last is a copy put in front of the loop; the last is the loop itself.

use mini_ir::{Block, Code, Const, Copier, Editor, Inst, Op, Value};
use mini_pm::analysis::{DomTree, Loop};
use rustc_hash::{FxHashMap, FxHashSet};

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
        let copy = self.copy(lap);
        self.put_in_front(&copy);
        for &(block, target) in &lap.decisions {
            let target = copy.values.get(target).as_block().expect("a block's copy is a block");
            self.editor.fold_branch(copy.blocks[&block], target);
        }
        lap.blocks.iter().map(|block| copy.blocks[block]).collect()
    }

    fn copy(&mut self, lap: &Lap) -> LapCopy {
        let (editor, header, mut copy) = (&mut *self.editor, self.current.header(), LapCopy::default());
        for &block in &lap.blocks {
            copy.blocks.insert(block, editor.add_block(&editor.derived_name(block, ""), Some(header)));
        }
        lap.blocks[1..].iter().for_each(|&block| copy.values.map(block, copy.blocks[&block]));
        for phi in editor.phis(header) {
            copy.values.map(phi, editor.incoming_from(phi, self.entering).expect("each edge has an entry"));
        }
        let mut phis = Vec::new();
        for phi in lap.blocks[1..].iter().flat_map(|&block| editor.phis(block)).collect::<Vec<_>>().into_iter().rev() {
            let (block, name) = (copy.blocks[&editor.block_of(phi)], editor.derived_name(phi, ""));
            let new = editor.insert_phi(block, editor.type_of(phi), &name, &[]);
            copy.values.map(phi, new);
            phis.push((phi, new));
        }
        for inst in lap.blocks.iter().flat_map(|&block| editor.body(block)).collect::<Vec<_>>() {
            editor.copy_inst(inst, copy.blocks[&editor.block_of(inst)], &mut copy.values);
        }
        phis.into_iter().for_each(|(phi, new)| editor.set_incoming(new, &copy.entries(editor, phi)));
        copy
    }

    /// Makes what led into the loop lead into `copy`, which leads to the loop and to its exits.
    fn put_in_front(&mut self, copy: &LapCopy) {
        let (editor, header, entering) = (&mut *self.editor, self.current.header(), self.entering);
        for next in self.current.exits(editor).into_iter().chain([header]) {
            editor.edit_phis(next, |editor, phi, entries| {
                entries.retain(|entry| (entry.1, next) != (entering, header));
                entries.extend(copy.entries(editor, phi));
            });
        }
        for edge in editor.uses(header).filter(|&edge| editor.use_block(edge) == entering).collect::<Vec<_>>() {
            editor.redirect_use(edge, copy.blocks[&header].into());
        }
        self.entering = copy.blocks[&self.latch];
        editor.drop_loop_metadata(editor.terminator(self.entering));
    }
}

#[derive(Default)]
struct LapCopy {
    blocks: FxHashMap<Block, Block>,
    /// It leaves the header as it is, so the copy of the back edge leads into the loop.
    values: Copier,
}

impl LapCopy {
    /// Copies of the entries that `phi` has for the blocks of this lap.
    fn entries(&self, code: &Code, phi: Inst) -> Vec<(Value, Block)> {
        code.incoming(phi)
            .filter_map(|(value, from)| Some((self.values.get(value), *self.blocks.get(&from)?)))
            .collect()
    }
}

fn join_in_line(editor: &mut Editor, blocks: &[Block]) {
    for &block in &blocks[1..] {
        if editor.only_predecessor(block).is_some_and(|from| editor.jump_target(from).is_some()) {
            editor.merge_into_predecessor(block);
        }
    }
}
