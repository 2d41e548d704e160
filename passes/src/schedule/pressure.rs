//! Scheduling for few live values. Only those that the block itself defines are counted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;

/// Which results are live above the nodes placed so far, going up from the block's end.
struct Live(Vec<bool>);

impl Live {
    fn at_end(graph: &Graph) -> Self {
        Self(graph.nodes.iter().map(|node| node.is_live_out).collect())
    }

    /// How many more values are live above `node` than below it.
    fn growth(&self, graph: &Graph, node: usize) -> isize {
        graph.nodes[node].operands.iter().filter(|&&operand| !self.0[operand]).count() as isize
            - isize::from(self.0[node])
    }

    fn pass(&mut self, graph: &Graph, node: usize) {
        self.0[node] = false;
        graph.nodes[node].operands.iter().for_each(|&operand| self.0[operand] = true);
    }
}

/// The most values that are live at once.
pub(super) fn peak(graph: &Graph, order: &[usize]) -> usize {
    let mut live = Live::at_end(graph);
    let mut count = live.0.iter().filter(|&&is_live| is_live).count();
    order.iter().rev().fold(count, |peak, &node| {
        count = count.saturating_add_signed(live.growth(graph, node));
        live.pass(graph, node);
        peak.max(count)
    })
}

/// Bottom up: the node that makes the fewest values live goes next, and of those the one that became ready last,
/// which finishes one expression before it begins another.
pub(super) fn order(graph: &Graph) -> Vec<usize> {
    let (nodes, mut live, mut missing) = (&graph.nodes, Live::at_end(graph), graph.successor_counts());
    let mut users = vec![Vec::new(); nodes.len()];
    nodes.iter().enumerate().for_each(|(user, node)| node.operands.iter().for_each(|&used| users[used].push(user)));
    let (mut ready, mut is_placed, mut order) = (BinaryHeap::new(), vec![false; nodes.len()], Vec::new());
    ready.extend(
        (0..nodes.len()).filter(|&node| missing[node] == 0).map(|node| (Reverse(live.growth(graph, node)), 0, node)),
    );
    while let Some((_, _, node)) = ready.pop() {
        if std::mem::replace(&mut is_placed[node], true) {
            continue;
        }
        order.push(node);
        let born: Vec<usize> = nodes[node].operands.iter().copied().filter(|&operand| !live.0[operand]).collect();
        live.pass(graph, node);
        nodes[node].predecessors().for_each(|earlier| missing[earlier] -= 1);
        // Growth only ever falls, so a node's newest entry is the one that comes out first.
        let affected =
            nodes[node].predecessors().chain(born.iter().flat_map(|&operand| users[operand].iter().copied()));
        let entries = affected.filter(|&other| missing[other] == 0 && !is_placed[other]);
        ready.extend(entries.map(|other| (Reverse(live.growth(graph, other)), order.len(), other)));
    }
    order.reverse();
    order
}
