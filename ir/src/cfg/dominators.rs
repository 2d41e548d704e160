//! The dominator tree, and the reverse postorder that falls out of computing it.

use cranelift_entity::EntityRef;

use super::graph::{NONE, dominance};
use crate::code::Code;
use crate::value::Block;

#[derive(Clone, Copy)]
struct TreeNode {
    parent: u32,
    /// The place in reverse postorder of the graph.
    order: u32,
    /// The subtree occupies `first..first + size` in a preorder of the tree.
    first: u32,
    size: u32,
}

const UNREACHABLE: TreeNode = TreeNode { parent: NONE, order: NONE, first: NONE, size: 0 };

/// Blocks that the entry cannot reach, and blocks made after the tree, neither dominate nor are dominated.
pub struct DomTree {
    nodes: Vec<TreeNode>,
    reverse_postorder: Vec<Block>,
}

impl DomTree {
    pub fn new(code: &Code) -> Self {
        let (entry, mut nodes) = (code.entry(), vec![UNREACHABLE; code.block_bound()]);
        if code.successors(entry).next().is_none() {
            nodes[entry.index()] = TreeNode { parent: NONE, order: 0, first: 0, size: 1 };
            return Self { nodes, reverse_postorder: vec![entry] };
        }
        let mut edges = Vec::with_capacity(2 * code.block_bound());
        for block in code.blocks() {
            code.successors(block).for_each(|successor| edges.push((block.as_u32(), successor.as_u32())));
        }
        let found = dominance(code.block_bound(), entry.as_u32(), &edges);

        for &node in &found.postorder {
            nodes[node as usize].size += 1;
            let parent = found.parents[node as usize];
            if parent != NONE {
                nodes[parent as usize].size += nodes[node as usize].size;
            }
        }
        // Each child takes the next free stretch of its parent's range.
        let mut free = vec![0; nodes.len()];
        for (order, &node) in found.postorder.iter().rev().enumerate() {
            let (parent, size) = (found.parents[node as usize], nodes[node as usize].size);
            let first = free.get_mut(parent as usize).map_or(0, |free| std::mem::replace(free, *free + size));
            free[node as usize] = first + 1;
            nodes[node as usize] = TreeNode { parent, order: order as u32, first, size };
        }
        Self { nodes, reverse_postorder: found.postorder.into_iter().rev().map(Block::from_u32).collect() }
    }

    #[inline]
    fn node(&self, block: Block) -> &TreeNode {
        self.nodes.get(block.index()).unwrap_or(&UNREACHABLE)
    }

    /// The reachable blocks. Each comes after its dominators and, loops aside, after its predecessors.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The block's place in [`Self::reverse_postorder`]; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn order(&self, block: Block) -> u32 {
        self.node(block).order
    }

    /// The block's place in a preorder of the tree.
    #[inline]
    pub fn preorder(&self, block: Block) -> u32 {
        self.node(block).first
    }

    /// The first place in that preorder after the blocks that a reachable block dominates.
    #[inline]
    pub(super) fn end_of_subtree(&self, block: Block) -> u32 {
        self.node(block).first + self.node(block).size
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.order(block) != NONE
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        let parent = self.node(block).parent;
        (parent != NONE).then(|| Block::from_u32(parent))
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        let upper = self.node(upper);
        self.node(lower).first.wrapping_sub(upper.first) < upper.size
    }

    /// The first and the last block, in preorder, of two such pairs. What dominates both dominates all between.
    #[inline]
    pub(crate) fn extent(&self, [first, last]: [Block; 2], [other_first, other_last]: [Block; 2]) -> [Block; 2] {
        let place = |block: &Block| self.preorder(*block);
        [std::cmp::min_by_key(first, other_first, place), std::cmp::max_by_key(last, other_last, place)]
    }

    /// Whether every path to `block` takes the edge from `from` to `to`.
    pub fn edge_dominates(&self, code: &Code, from: Block, to: Block, block: Block) -> bool {
        let mut entering =
            code.predecessors(to).filter(|&other| self.is_reachable(other) && !self.dominates(to, other));
        self.dominates(to, block) && entering.next() == Some(from) && entering.next().is_none()
    }

    /// Whether the result of `definition`, which is in another block, is available throughout `block`.
    #[inline]
    pub fn reaches(&self, code: &Code, definition: crate::Inst, block: Block) -> bool {
        let home = code.block_of(definition);
        match code.op(definition) {
            crate::Op::Invoke(_) => {
                code.successors(home).next().is_some_and(|normal| self.edge_dominates(code, home, normal, block))
            }
            _ => self.dominates(home, block),
        }
    }
}

impl PartialEq for DomTree {
    fn eq(&self, other: &Self) -> bool {
        self.reverse_postorder == other.reverse_postorder
            && self.reverse_postorder.iter().all(|&block| self.parent(block) == other.parent(block))
    }
}
