//! Which lexical scopes still have code, and so can show a variable.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::{DebugView, Gap, Variable};
use crate::cfg::DomTree;
use crate::metadata::schema::Key;
use crate::metadata::{Md, Metadata};
use crate::value::Block;

/// A scope, with the call that it is inlined at.
type Scope = (Md, Option<Md>);

/// How far out from a record's neighbour its scope is looked for before the whole function is examined.
const NEARBY_SCOPES: usize = 4;

fn scope_of(metadata: &Metadata, variable: Variable) -> Option<Scope> {
    Some((metadata.field(variable.node, Key::Scope).as_node()?, variable.inlined_at))
}

#[derive(Clone, Copy)]
struct Node {
    parent: Option<usize>,
    /// This scope and those inside it are `first..first + size` in a preorder of the tree.
    first: u32,
    size: u32,
}

/// The tree of the scopes that a function has code in.
#[derive(Default)]
struct ScopeTree {
    places: FxHashMap<Scope, usize>,
    /// Each after its parent.
    nodes: Vec<Node>,
    /// The innermost scopes of each block's code.
    contents: Vec<(Block, usize)>,
}

impl ScopeTree {
    fn new(view: &DebugView) -> Self {
        let (metadata, mut tree, mut unknown) = (&view.context.metadata, Self::default(), Vec::new());
        for block in view.code.blocks() {
            let mut last = None;
            for location in view.code.body(block).filter_map(|inst| view.info.location(inst)) {
                let innermost = metadata.location(location).map(|it| (it.scope, it.inlined_at));
                if std::mem::replace(&mut last, innermost) == innermost {
                    continue;
                }
                let mut place = None;
                unknown.extend(metadata.scopes_around(location).take_while(|scope| {
                    place = tree.places.get(scope).copied();
                    place.is_none()
                }));
                while let Some(scope) = unknown.pop() {
                    tree.places.insert(scope, tree.nodes.len());
                    tree.nodes.push(Node { parent: place.replace(tree.nodes.len()), first: 0, size: 1 });
                }
                tree.contents.extend(place.map(|place| (block, place)));
            }
        }
        tree
    }

    fn number_in_preorder(&mut self) {
        let nodes = &mut self.nodes;
        // `first` is at first the distance from the parent.
        for place in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[place].parent {
                nodes[place].first = nodes[parent].size;
                nodes[parent].size += nodes[place].size;
            }
        }
        let mut taken = 0;
        for place in 0..nodes.len() {
            nodes[place].first += nodes[place].parent.map_or(taken, |parent| nodes[parent].first);
            taken = taken.max(nodes[place].first + nodes[place].size);
        }
    }
}

/// Where in a function each variable can be shown.
pub(super) struct Visibility {
    tree: ScopeTree,
    /// For each scope, the first and the last block with code in it, in preorder of the dominator tree.
    extents: Vec<Option<[Block; 2]>>,
}

impl Visibility {
    pub(super) fn new(view: &DebugView, dominators: &DomTree) -> Self {
        let mut tree = ScopeTree::new(view);
        tree.number_in_preorder();
        tree.contents.sort_unstable_by_key(|&(block, place)| (block, tree.nodes[place].first));
        let mut extents = vec![None; tree.nodes.len()];
        let widen = |extent: Option<[Block; 2]>, more| Some(dominators.extent(extent.unwrap_or(more), more));
        for &(block, place) in tree.contents.iter().filter(|content| dominators.is_reachable(content.0)) {
            extents[place] = widen(extents[place], [block; 2]);
        }
        for (place, node) in tree.nodes.iter().enumerate().rev() {
            if let Some((parent, extent)) = node.parent.zip(extents[place]) {
                extents[parent] = widen(extents[parent], extent);
            }
        }
        Self { tree, extents }
    }

    pub(super) fn extent(&self, metadata: &Metadata, variable: Variable) -> Option<[Block; 2]> {
        self.extents[*self.tree.places.get(&scope_of(metadata, variable)?)?]
    }

    /// Whether some of the block's code is in the variable's scope. With no locations at all, it is in every scope.
    pub(super) fn shows(&self, metadata: &Metadata, variable: Variable, block: Block) -> bool {
        let ScopeTree { places, nodes, contents } = &self.tree;
        let first_from = |least: u32| {
            let at = contents.partition_point(|&(other, place)| (other, nodes[place].first) < (block, least));
            contents.get(at).filter(|content| content.0 == block).map(|content| nodes[content.1].first)
        };
        let Some(own) = scope_of(metadata, variable) else { return true };
        let holds_code = |node: Node| first_from(node.first).is_some_and(|found| found < node.first + node.size);
        places.get(&own).is_some_and(|&place| holds_code(nodes[place])) || first_from(0).is_none()
    }
}

impl DebugView<'_> {
    /// Deletes the assignments to variables whose scope has lost all its code.
    pub fn remove_records_out_of_scope(&mut self) {
        let (code, metadata) = (self.code, &self.context.metadata);
        let (tree, mut unseen) = (LazyCell::new(|| ScopeTree::new(self)), Vec::new());
        for block in code.blocks() {
            for (gap, next) in Gap::before_each(code, block) {
                for id in self.info.records_in(gap).filter(|&id| self.info[id].is_assignment()) {
                    let Some(own) = scope_of(metadata, self.info[id].variable(metadata)) else { continue };
                    let is_near = |at: Md| metadata.scopes_around(at).take(NEARBY_SCOPES).any(|scope| scope == own);
                    let has_code = || tree.places.is_empty() || tree.places.contains_key(&own);
                    if !self.info.location(next).is_some_and(is_near) && !has_code() {
                        unseen.push(id);
                    }
                }
            }
        }
        drop(tree);
        unseen.into_iter().for_each(|id| self.info.remove(id));
    }
}
