//! The post-dominator tree of the reachable blocks.
//!
//! Its root is a virtual exit that follows every block without successors, and one block of each endless loop.

use cranelift_entity::EntityRef;

use super::DomTree;
use super::graph::{Graph, NONE, dominance};
use crate::code::Code;
use crate::value::Block;

pub struct PostDomTree {
    parents: Vec<u32>,
    reaches_exit: Vec<bool>,
}

impl PostDomTree {
    pub fn new(code: &Code, dominators: &DomTree) -> Self {
        let (blocks, exit) = (dominators.reverse_postorder(), code.block_bound());
        let mut edges: Vec<(u32, u32)> = Vec::with_capacity(2 * blocks.len());
        for &block in blocks {
            code.successors(block).for_each(|successor| edges.push((successor.as_u32(), block.as_u32())));
        }
        let inner_edges = edges.len();
        let ends = blocks.iter().filter(|&&block| code.successors(block).next().is_none());
        edges.extend(ends.map(|block| (exit as u32, block.as_u32())));
        let mut parents = dominance(exit + 1, exit as u32, &edges).parents;
        let reaches_exit: Vec<bool> = parents[..exit].iter().map(|&parent| parent != NONE).collect();
        if blocks.iter().any(|block| !reaches_exit[block.index()]) {
            let reversed = Graph::new(exit, edges[..inner_edges].iter().copied());
            let roots = one_of_each_endless_loop(blocks, &reversed, reaches_exit.clone());
            edges.extend(roots.into_iter().map(|root| (exit as u32, root)));
            parents = dominance(exit + 1, exit as u32, &edges).parents;
        }
        parents.iter_mut().filter(|parent| **parent == exit as u32).for_each(|parent| *parent = NONE);
        Self { parents, reaches_exit }
    }

    /// The immediate post-dominator, unless that is the virtual exit.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents.get(block.index()).filter(|&&parent| parent != NONE).map(|&parent| Block::from_u32(parent))
    }

    /// Whether some path from the block leaves the function.
    pub fn reaches_exit(&self, block: Block) -> bool {
        self.reaches_exit.get(block.index()) == Some(&true)
    }
}

/// Some blocks to which all those lead that are not yet `seen`.
fn one_of_each_endless_loop(blocks: &[Block], reversed: &Graph, mut seen: Vec<bool>) -> Vec<u32> {
    let (mut roots, mut stack) = (Vec::new(), Vec::new());
    for &block in blocks.iter().rev() {
        if !seen[block.index()] {
            roots.push(block.as_u32());
            stack.push(block.as_u32());
        }
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut seen[node as usize], true) {
                stack.extend(reversed.targets(node));
            }
        }
    }
    roots
}

impl PartialEq for PostDomTree {
    fn eq(&self, other: &Self) -> bool {
        let facts = |tree: &Self, block: Block| (tree.parent(block), tree.reaches_exit(block));
        (0..self.parents.len().max(other.parents.len()))
            .map(Block::new)
            .all(|block| facts(self, block) == facts(other, block))
    }
}
