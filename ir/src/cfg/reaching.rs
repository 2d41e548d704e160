//! Which definition of one variable reaches a block: the core of SSA construction.
//!
//! The cost is proportional to the variable's definitions and joins, not to the function, so asking about each of
//! a function's variables in turn stays linear.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::DomTree;
use super::graph::Graph;
use crate::code::Code;
use crate::value::Block;

/// Most variables have no more joins than this, and need no table of them.
const FEW: usize = 8;

/// Each block's dominance frontier: the joins where its dominance ends.
pub struct Frontiers(Graph);

impl Frontiers {
    pub fn new(code: &Code, dominators: &DomTree) -> Self {
        let mut pairs = Vec::with_capacity(code.block_bound());
        let mut latest = vec![None; code.block_bound()];
        for &join in dominators.reverse_postorder() {
            let top = dominators.parent(join);
            for predecessor in code.predecessors(join) {
                let mut above = Some(predecessor).filter(|&block| dominators.is_reachable(block));
                while let Some(block) = above.filter(|_| above != top)
                    && latest[block.index()].replace(join) != Some(join)
                {
                    pairs.push((block.as_u32(), join.as_u32()));
                    above = dominators.parent(block);
                }
            }
        }
        Self(Graph::new(code.block_bound(), pairs.iter().copied()))
    }

    /// In reverse postorder.
    #[inline]
    pub fn of(&self, block: Block) -> impl Iterator<Item = Block> {
        self.0.targets(block.as_u32()).iter().copied().map(Block::from_u32)
    }

    /// The frontiers of the blocks that are `wanted`, those of these, and so on, in no particular order.
    fn iterated(
        &self,
        blocks: impl Iterator<Item = Block>,
        mut wanted: impl FnMut(Block) -> bool,
    ) -> SmallVec<Block, FEW> {
        let (mut joins, mut later) = (SmallVec::<Block, FEW>::new(), FxHashSet::default());
        let mut expand = |block: Block, joins: &mut SmallVec<Block, FEW>| {
            for join in self.of(block).filter(|&join| wanted(join)) {
                if !joins.iter().take(FEW).any(|&known| known == join) && (joins.len() < FEW || later.insert(join)) {
                    joins.push(join);
                }
            }
        };
        blocks.for_each(|block| expand(block, &mut joins));
        let mut expanded = 0;
        while let Some(&join) = joins.get(expanded) {
            expand(join, &mut joins);
            expanded += 1;
        }
        joins
    }
}

/// Where a variable's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Undefined,
    /// The last definition in the block at this index of those given.
    Definition(usize),
    /// The merge at this index of [`ReachingDefs::joins`].
    Join(usize),
}

/// A block that defines the variable or merges it.
struct Mark {
    block: Block,
    preorder: u32,
    join: Option<usize>,
    leaving: Source,
    /// The nearest mark that strictly dominates this one.
    parent: Option<usize>,
}

pub struct ReachingDefs<'a> {
    dominators: &'a DomTree,
    joins: SmallVec<Block, FEW>,
    /// Whether there are joins above the top, through which a value may come where it is said to be undefined.
    pub(crate) omits_joins: bool,
    /// In preorder of the dominator tree.
    marks: SmallVec<Mark, 4>,
    /// Each place in that preorder at which the nearest dominating mark changes, and the mark from there on.
    stretches: SmallVec<(u32, Option<usize>), 8>,
}

impl<'a> ReachingDefs<'a> {
    /// If a block is listed twice, its later index counts.
    pub fn new(dominators: &'a DomTree, frontiers: &Frontiers, defining: impl IntoIterator<Item = Block>) -> Self {
        Self::below(None, dominators, frontiers, defining)
    }

    /// As [`Self::new`], with only the joins that `top` strictly dominates. It must dominate every definition.
    ///
    /// The other joins lead to none of these. Without them, a local of an inner loop costs nothing for the outer ones.
    pub fn below(
        top: Option<Block>,
        dominators: &'a DomTree,
        frontiers: &Frontiers,
        defining: impl IntoIterator<Item = Block>,
    ) -> Self {
        let mark = |block: Block, join: Option<usize>, leaving: Source| Mark {
            block,
            preorder: dominators.preorder(block),
            join,
            leaving,
            parent: None,
        };
        let mut marks = SmallVec::<Mark, 4>::new();
        for (index, block) in defining.into_iter().enumerate().filter(|&(_, block)| dominators.is_reachable(block)) {
            match marks.last_mut().filter(|last| last.block == block) {
                Some(last) => last.leaving = Source::Definition(index),
                None => marks.push(mark(block, None, Source::Definition(index))),
            }
        }
        let mut omits_joins = false;
        let mut joins = frontiers.iterated(marks.iter().map(|mark| mark.block), |join| {
            let is_below = top.is_none_or(|top| top != join && dominators.dominates(top, join));
            omits_joins |= !is_below;
            is_below
        });
        joins.sort_unstable_by_key(|&join| dominators.order(join));
        for (index, &block) in joins.iter().enumerate() {
            marks.push(mark(block, Some(index), Source::Join(index)));
        }
        marks.sort_by_key(|mark| (mark.preorder, mark.join.is_none()));
        marks.dedup_by(|later, earlier| {
            let same = later.block == earlier.block;
            earlier.leaving = if same { later.leaving } else { earlier.leaving };
            same
        });
        let mut reaching = Self { dominators, joins, omits_joins, marks, stretches: Default::default() };
        for index in 0..reaching.marks.len() {
            let preorder = reaching.marks[index].preorder;
            reaching.marks[index].parent = reaching.leave_marks_until(preorder);
            reaching.stretches.push((preorder, Some(index)));
        }
        reaching.leave_marks_until(u32::MAX);
        reaching
    }

    /// The blocks where different definitions may meet, in reverse postorder.
    pub fn joins(&self) -> &[Block] {
        &self.joins
    }

    /// Ends the stretches of the marks that do not dominate the block at `preorder`. Returns the nearest that does.
    fn leave_marks_until(&mut self, preorder: u32) -> Option<usize> {
        loop {
            let index = self.stretches.last()?.1?;
            let end = self.dominators.end_of_subtree(self.marks[index].block);
            if preorder < end {
                return Some(index);
            }
            self.stretches.push((end, self.marks[index].parent));
        }
    }

    fn nearest(&self, block: Block) -> Option<&Mark> {
        let preorder = self.dominators.preorder(block);
        let stretch = self.stretches.partition_point(|stretch| stretch.0 <= preorder).checked_sub(1)?;
        Some(&self.marks[self.stretches[stretch].1?])
    }

    pub fn entering(&self, block: Block) -> Source {
        match self.nearest(block) {
            Some(mark) if mark.block != block => mark.leaving,
            Some(Mark { join: Some(join), .. }) => Source::Join(*join),
            Some(Mark { parent: Some(parent), .. }) => self.marks[*parent].leaving,
            _ => Source::Undefined,
        }
    }

    pub fn leaving(&self, block: Block) -> Source {
        self.nearest(block).map_or(Source::Undefined, |mark| mark.leaving)
    }
}
