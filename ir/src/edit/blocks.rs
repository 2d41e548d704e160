//! Edits of the control-flow graph. Each keeps the phis in step with the edges.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Editor, NewInst, Position};
use crate::code::{Use, sole};
use crate::constant::Const;
use crate::debug::Gap;
use crate::instruction::Op;
use crate::types::Type;
use crate::value::{Block, Inst, Value};

type Entries = SmallVec<(Value, Block), 4>;

impl Editor<'_> {
    /// Adds an empty block, to be printed before `next` or else last.
    pub fn add_block(&mut self, name: &[u8], next: Option<Block>) -> Block {
        let block = self.code.add_block(next);
        self.set_name(block, name);
        self.edits.cfg = true;
        block
    }

    /// Lets `change` rewrite the entries of each of the block's phis.
    pub fn edit_phis(&mut self, block: Block, mut change: impl FnMut(&mut Self, Inst, &mut Entries)) {
        for phi in self.phis(block).collect::<SmallVec<Inst, 8>>() {
            let mut entries = self.incoming(phi).collect();
            change(self, phi, &mut entries);
            self.set_incoming(phi, &entries);
        }
    }

    pub(super) fn distinct_successors(&self, blocks: impl IntoIterator<Item = Block>) -> SmallVec<Block, 4> {
        let mut successors: SmallVec<_, _> = blocks.into_iter().flat_map(|block| self.successors(block)).collect();
        successors.sort_unstable();
        successors.dedup();
        successors
    }

    /// Tells the successors of `new` that control which came from `old` now comes from it.
    fn rename_predecessor(&mut self, old: Block, new: Block) {
        let mut slots = SmallVec::<Use, 8>::new();
        for phi in self.distinct_successors([new]).into_iter().flat_map(|successor| self.phis(successor)) {
            let places = self.operands(phi).iter().enumerate().filter(|&(_, &operand)| operand == old.into());
            slots.extend(places.map(|(index, _)| self.operand_use(phi, index)));
        }
        slots.into_iter().for_each(|slot| self.redirect_use(slot, new.into()));
    }

    /// Moves `first` and all that follows it, records included, to the end of `block`.
    fn move_tail(&mut self, first: Inst, block: Block) {
        for inst in std::iter::successors(Some(first), |&inst| self.next(inst)).collect::<Vec<_>>() {
            self.code.detach(inst);
            self.code.append(inst, block);
            self.debug.rehome(Gap::After(inst), block);
        }
    }

    /// Moves `first` and what follows it to a new block, which the old one jumps to.
    pub fn split_block(&mut self, first: Inst, name: &[u8]) -> Block {
        let head = self.block_of(first);
        let tail = self.add_block(name, self.next_block(head));
        self.move_tail(first, tail);
        self.insert(Position::End(head), NewInst::jump(tail).standing_for(&[first]));
        self.rename_predecessor(head, tail);
        tail
    }

    /// Appends `block` to its only predecessor, which must end in a plain jump to it.
    pub fn merge_into_predecessor(&mut self, block: Block) -> Block {
        let predecessor = sole(self.predecessors(block)).expect("the block has one predecessor");
        while let Some(phi) = { self.phis(block).next() } {
            // Only in unreachable code can it merge nothing but itself.
            self.replace(phi, self.sole_incoming(phi).unwrap_or(Const::poison(self.type_of(phi)).into()));
        }
        self.erase(self.terminator(predecessor));
        self.debug.rehome(Gap::Start(block), predecessor);
        self.debug.splice(Gap::Start(block), self.last(predecessor).map_or(Gap::Start(predecessor), Gap::After));
        let first = self.body(block).next().expect("the block has a terminator");
        self.move_tail(first, predecessor);
        self.rename_predecessor(block, predecessor);
        self.code.remove_block(block);
        predecessor
    }

    /// Whether [`Self::split_predecessors`] can take the edge from `predecessor` to `block`.
    pub fn can_split_edge(&self, predecessor: Block, block: Block) -> bool {
        self.op(self.terminator(predecessor)) != Op::IndirectBr
            && self.pad(block).is_none_or(|pad| self.type_of(pad) != Type::TOKEN)
    }

    /// Routes the edges from `predecessors` to `block` through a new block, to be printed before `next`.
    ///
    /// Only a landing pad can be unwound to, so if `block` is one, its other predecessors get a new block too.
    pub fn split_predecessors(
        &mut self,
        block: Block,
        predecessors: &[Block],
        name: &[u8],
        next: Option<Block>,
    ) -> Block {
        let first = self.split_groups_of_predecessors(block, &[predecessors], name, next)[0];
        let Some(pad) = self.pad(block) else { return first };
        let others: Vec<Block> = self.predecessors(block).filter(|&other| other != first).collect();
        let second = (!others.is_empty())
            .then(|| self.split_groups_of_predecessors(block, &[&others], &[name, b".split-lp"].concat(), next)[0]);
        let mut copy_pad = |to: Block| {
            let copy = NewInst::like(self, pad, self.operands(pad)).standing_for(&[pad]);
            (self.insert(Position::Start(to), copy).into(), to)
        };
        let copies: Entries = std::iter::once(first).chain(second).map(&mut copy_pad).collect();
        let merged = self.insert_phi(block, self.type_of(pad), b"lpad.phi", &copies);
        self.replace(pad, merged);
        first
    }

    /// Gives each of several disjoint groups of predecessors a new block, in one reading of the phis of `block`.
    /// Unlike [`Self::split_predecessors`], it does nothing about a landing pad.
    pub fn split_groups_of_predecessors(
        &mut self,
        block: Block,
        groups: &[&[Block]],
        name: &[u8],
        next: Option<Block>,
    ) -> Vec<Block> {
        let numbered =
            groups.iter().enumerate().flat_map(|(group, members)| members.iter().map(move |&it| (it, group)));
        let group_of: FxHashMap<Block, usize> = numbered.collect();
        let mut edges = vec![Vec::new(); groups.len()];
        for edge in self.uses(block) {
            group_of.get(&self.block_of(self.user(edge))).inspect(|&&group| edges[group].push(edge));
        }
        let add_middle = |edges: Vec<Use>| {
            let middle = self.add_block(name, next);
            let branches: Vec<Inst> = edges.iter().map(|&edge| self.user(edge)).collect();
            edges.into_iter().rev().for_each(|edge| self.redirect_use(edge, middle.into()));
            self.insert(Position::End(middle), NewInst::jump(block).standing_for(&branches));
            middle
        };
        let middles: Vec<Block> = edges.into_iter().map(add_middle).collect();
        self.edit_phis(block, |editor, phi, entries| {
            let mut moved = vec![Entries::new(); groups.len()];
            for &entry in entries.iter() {
                group_of.get(&entry.1).inspect(|&&group| moved[group].push(entry));
            }
            // A group's first entry stands for it.
            entries.retain_mut(|entry| {
                let Some(&group) = group_of.get(&entry.1) else { return true };
                let (moved, middle) = (std::mem::take(&mut moved[group]), middles[group]);
                if !moved.is_empty() {
                    let value = sole(moved.iter().map(|entry| entry.0)).unwrap_or_else(|| {
                        editor.insert_phi(middle, editor.type_of(phi), &editor.derived_name(phi, ".ph"), &moved).into()
                    });
                    *entry = (value, middle);
                }
                !moved.is_empty()
            });
        });
        middles
    }

    /// Erases the blocks that are not reachable according to `is_reachable`, and returns how many went.
    pub fn erase_unreachable_blocks(&mut self, is_reachable: impl Fn(Block) -> bool) -> usize {
        // A block whose address is taken leaves a husk.
        let is_husk = |block: Block| {
            self.is_address_taken(block) && self.insts(block).all(|inst| self.op(inst) == Op::Unreachable)
        };
        let dead: Vec<Block> = self.blocks().filter(|&block| !is_reachable(block) && !is_husk(block)).collect();
        self.erase_blocks(&dead);
        dead.len()
    }

    /// Erases blocks that only one another branch to.
    pub fn erase_blocks(&mut self, dead: &[Block]) {
        let is_dead: FxHashSet<Block> = dead.iter().copied().collect();
        for survivor in
            self.distinct_successors(dead.iter().copied()).into_iter().filter(|next| !is_dead.contains(next))
        {
            self.edit_phis(survivor, |_, _, entries| entries.retain(|entry| !is_dead.contains(&entry.1)));
        }
        dead.iter().for_each(|&block| self.view().vacate(block));
        let insts: Vec<Inst> = dead.iter().flat_map(|&block| self.insts(block)).collect();
        for inst in insts {
            if self.type_of(inst).is_first_class() {
                self.replace_uses(inst, Const::poison(self.type_of(inst)));
            }
            self.erase(inst);
        }
        for &block in dead {
            if self.is_address_taken(block) {
                self.insert(Position::End(block), NewInst::unreachable());
            } else {
                self.code.remove_block(block);
            }
        }
    }
}
