//! Turns the nodes of a file into a [`Metadata`] table, merging those that are written twice.
//!
//! Identity carries meaning (two TBAA types alias only if they are one node), and LLVM merges equal nodes as it reads.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use super::schema::DiKind;
use super::{Content, Md, MdOperand, Metadata, Node};
use crate::intern::hash_of;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

impl Metadata {
    /// A table in which the first `count` numbers are reserved for nodes that [`Self::finish`] will supply.
    pub(crate) fn reserving(count: usize) -> Self {
        Self { added_base: count, ..Self::default() }
    }

    /// Supplies the reserved nodes. Returns the table and, if any nodes were merged, what stands for each old number.
    pub(crate) fn finish(self, mut nodes: Vec<Node>) -> (Self, Vec<Md>) {
        nodes.extend(self.added);
        let mut metadata = Self { added_base: nodes.len(), read: nodes, ..Self::default() };
        let mut representatives = Vec::new();
        // No compiler writes a node twice, so the order of a merge is seldom needed.
        (metadata.read_index, metadata.subprograms) =
            match rayon::join(|| index_if_all_differ(&metadata.read), || metadata.find_subprograms()) {
                (Some(index), subprograms) => (index, subprograms),
                (None, _) => (merge_equal(&mut metadata.read, &mut representatives), metadata.find_subprograms()),
            };
        (metadata, representatives)
    }

    /// A node whose scopes go round in a circle has no subprogram.
    fn find_subprograms(&self) -> Vec<PackedOption<Md>> {
        let mut subprograms = vec![PackedOption::default(); self.read.len()];
        let mut seen = vec![false; self.read.len()];
        let mut path = Vec::new();
        for start in (0..self.read.len()).map(Md::new) {
            // Most nodes are a step away from one that has been seen.
            if let Some(outer) = self.towards_subprogram(start).filter(|outer| seen[outer.index()]) {
                (seen[start.index()], subprograms[start.index()]) = (true, subprograms[outer.index()]);
                continue;
            }
            let mut next = Some(start);
            while let Some(id) = next.filter(|id| !std::mem::replace(&mut seen[id.index()], true)) {
                path.push(id);
                next = self.towards_subprogram(id);
            }
            let found = match next {
                Some(known) => subprograms[known.index()],
                None => path.last().copied().filter(|&last| self.kind(last) == Some(DiKind::Subprogram)).into(),
            };
            path.drain(..).for_each(|id| subprograms[id.index()] = found);
        }
        subprograms
    }
}

fn is_exempt(node: &Node) -> bool {
    node.distinct || matches!(node.content, Content::Location(_))
}

fn index_if_all_differ(nodes: &[Node]) -> Option<HashTable<Md>> {
    let uniqued = nodes.par_iter().enumerate().with_min_len(1024).filter(|(_, node)| !is_exempt(node));
    let hashed = uniqued.map(|(place, node)| (hash_of(node), Md::new(place))).collect_vec_list();
    let mut index = HashTable::with_capacity(hashed.iter().map(Vec::len).sum());
    for (hash, id) in hashed.into_iter().flatten() {
        let is_equal = |other: &Md| nodes[other.index()] == nodes[id.index()];
        let Entry::Vacant(slot) = index.entry(hash, is_equal, |other| hash_of(&nodes[other.index()])) else {
            return None;
        };
        slot.insert(id);
    }
    Some(index)
}

/// Visits children before parents, so that parents of merged nodes can merge in turn.
fn merge_equal(nodes: &mut [Node], representatives: &mut Vec<Md>) -> HashTable<Md> {
    let mut visits: Vec<Visit> =
        nodes.iter().map(|node| if is_exempt(node) { Visit::Done } else { Visit::New }).collect();
    representatives.extend((0..nodes.len()).map(Md::new));
    let mut index = HashTable::with_capacity(visits.iter().filter(|&&visit| visit == Visit::New).count());
    let mut stack = Vec::new();
    for root in 0..nodes.len() {
        stack.extend((visits[root] == Visit::New).then_some(Md::new(root)));
        while let Some(&id) = stack.last() {
            let at = id.index();
            if visits[at] == Visit::New {
                visits[at] = Visit::Open;
                nodes[at].for_each_child(|child| stack.extend((visits[child.index()] == Visit::New).then_some(child)));
                continue;
            }
            stack.pop();
            if std::mem::replace(&mut visits[at], Visit::Done) == Visit::Done {
                continue;
            }
            rename_children(&mut nodes[at], representatives);
            let rehash = |other: &Md| hash_of(&nodes[other.index()]);
            match index.entry(hash_of(&nodes[at]), |other| nodes[other.index()] == nodes[at], rehash) {
                Entry::Occupied(equal) => representatives[at] = *equal.get(),
                Entry::Vacant(slot) => drop(slot.insert(id)),
            }
        }
    }
    nodes.iter_mut().for_each(|node| rename_children(node, representatives));
    index
}

fn rename_children(node: &mut Node, representatives: &[Md]) {
    let rename = |operand: &mut MdOperand| {
        if let MdOperand::Node(child) = operand {
            *child = representatives[child.index()];
        }
    };
    match &mut node.content {
        Content::Tuple(operands) => operands.iter_mut().for_each(rename),
        Content::Descriptor(_, fields) => fields.iter_mut().for_each(|field| rename(&mut field.1)),
        Content::Location(location) => location.scope = representatives[location.scope.index()],
        Content::Expression(_) => {}
    }
}
