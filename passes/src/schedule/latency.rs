//! Scheduling for a machine that starts one instruction in each cycle, in order, and waits for its operands.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;

/// How many cycles pass until every result is there.
pub(super) fn cycles(graph: &Graph, order: &[usize]) -> usize {
    let (mut done, mut now) = (vec![0; graph.nodes.len()], 0);
    for &node in order {
        now = graph.nodes[node].operands.iter().map(|&operand| done[operand]).fold(now, usize::max);
        (done[node], now) = (now + graph.nodes[node].latency, now + 1);
    }
    done.into_iter().max().unwrap_or(0)
}

/// Top down: of the nodes whose operands have arrived, the one with the longest way still to go comes next.
pub(super) fn order(graph: &Graph) -> Vec<usize> {
    let nodes = &graph.nodes;
    let (mut heights, mut successors) = (vec![0; nodes.len()], vec![Vec::new(); nodes.len()]);
    for (index, node) in nodes.iter().enumerate().rev() {
        heights[index] = heights[index].max(node.latency);
        for earlier in node.predecessors() {
            let delay = if node.operands.binary_search(&earlier).is_ok() { nodes[earlier].latency } else { 1 };
            heights[earlier] = heights[earlier].max(heights[index] + delay);
            successors[earlier].push((index, delay));
        }
    }

    let mut missing: Vec<usize> = nodes.iter().map(|node| node.predecessors().count()).collect();
    let mut waiting: BinaryHeap<_> =
        (0..nodes.len()).filter(|&node| missing[node] == 0).map(|node| Reverse((0, node))).collect();
    let (mut ready, mut arrivals, mut order, mut now) = (BinaryHeap::new(), vec![0; nodes.len()], Vec::new(), 0);
    while order.len() < nodes.len() {
        while let Some(&Reverse((arrival, node))) = waiting.peek().filter(|next| next.0.0 <= now || ready.is_empty()) {
            waiting.pop();
            now = now.max(arrival);
            ready.push((heights[node], Reverse(node)));
        }
        let (_, Reverse(node)) = ready.pop().expect("the graph has no cycle");
        order.push(node);
        for &(next, delay) in &successors[node] {
            (arrivals[next], missing[next]) = (arrivals[next].max(now + delay), missing[next] - 1);
            waiting.extend((missing[next] == 0).then_some(Reverse((arrivals[next], next))));
        }
        now += 1;
    }
    order
}
