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
            edges.extend(code.successors(block).map(|successor| (successor.as_u32(), block.as_u32())));
        }
        let reversed = Graph::new(exit, edges.iter().copied());
        let mut stack = Vec::new();
        let mut connect = |root: Block, seen: &mut [bool]| {
            if !seen[root.index()] {
                edges.push((exit as u32, root.as_u32()));
                stack.push(root.as_u32());
            }
            while let Some(node) = stack.pop() {
                if !std::mem::replace(&mut seen[node as usize], true) {
                    stack.extend(reversed.targets(node));
                }
            }
        };
        let mut seen = vec![false; exit];
        blocks
            .iter()
            .filter(|&&block| code.successors(block).next().is_none())
            .for_each(|&block| connect(block, &mut seen));
        let reaches_exit = seen.clone();
        blocks.iter().rev().for_each(|&block| connect(block, &mut seen));

        let mut parents = dominance(exit + 1, exit as u32, &edges).parents;
        parents.iter_mut().filter(|parent| **parent == exit as u32).for_each(|parent| *parent = NONE);
        Self { parents, reaches_exit }
    }

    /// The immediate post-dominator, unless that is the virtual exit.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents.get(block.index()).filter(|&&parent| parent != NONE).map(|&parent| Block::from_u32(parent))
    }

    /// Whether some path from the block leaves the function.
    pub fn reaches_exit(&self, block: Block) -> bool {
        self.reaches_exit.get(block.index()) == Some(&true)
    }
}

impl PartialEq for PostDomTree {
    fn eq(&self, other: &Self) -> bool {
        let facts = |tree: &Self, block: Block| (tree.parent(block), tree.reaches_exit(block));
        (0..self.parents.len().max(other.parents.len()))
            .map(Block::new)
            .all(|block| facts(self, block) == facts(other, block))
    }
}
