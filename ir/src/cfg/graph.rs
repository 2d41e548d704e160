//! Depth-first search and the Semi-NCA dominator algorithm, on a graph of plain numbers.

pub(super) const NONE: u32 = u32::MAX;

/// Adjacency lists packed into one array.
pub(super) struct Graph {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    /// Each node's edges keep their order.
    pub(super) fn new(nodes: usize, edges: impl DoubleEndedIterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|(from, _)| starts[from as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut targets = vec![0; total as usize];
        for (from, to) in edges.rev() {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        Self { starts, targets }
    }

    #[inline]
    pub(super) fn targets(&self, node: u32) -> &[u32] {
        match self.starts.get(node as usize..) {
            Some(&[start, end, ..]) => &self.targets[start as usize..end as usize],
            _ => &[],
        }
    }
}

pub(super) struct Dominance {
    /// For each node; `NONE` for the root and for what it cannot reach.
    pub(super) parents: Vec<u32>,
    pub(super) postorder: Vec<u32>,
}

/// One node of the search, named by its preorder number, as are the nodes that it names.
#[derive(Clone, Copy)]
struct Visited {
    node: u32,
    dominator: u32,
    semidominator: u32,
    /// A shortcut up the search tree, and the least semidominator that it skips.
    ancestor: u32,
    least: u32,
}

pub(super) fn dominance(nodes: usize, root: u32, edges: &[(u32, u32)]) -> Dominance {
    let forward = Graph::new(nodes, edges.iter().copied());
    let backward = Graph::new(nodes, edges.iter().map(|&(from, to)| (to, from)));
    let (mut visited, mut numbers, postorder) = search(&forward, nodes, root);

    let mut path = Vec::new();
    for number in (1..visited.len()).rev() {
        let mut semidominator = visited[number].dominator;
        for &predecessor in backward.targets(visited[number].node) {
            semidominator = semidominator.min(match numbers[predecessor as usize] {
                earlier if earlier == NONE || earlier as usize <= number => earlier,
                later => least_semidominator(&mut visited, later, number as u32, &mut path),
            });
        }
        (visited[number].semidominator, visited[number].least) = (semidominator, semidominator);
    }
    numbers[root as usize] = NONE;
    for number in 1..visited.len() {
        let Visited { node, mut dominator, semidominator, .. } = visited[number];
        while dominator > semidominator {
            dominator = visited[dominator as usize].dominator;
        }
        visited[number].dominator = dominator;
        numbers[node as usize] = visited[dominator as usize].node;
    }
    Dominance { parents: numbers, postorder }
}

/// Returns the nodes in preorder, each node's place in that order, and the nodes in postorder.
fn search(graph: &Graph, nodes: usize, root: u32) -> (Vec<Visited>, Vec<u32>, Vec<u32>) {
    let visit =
        |node: u32, parent: u32| Visited { node, dominator: parent, semidominator: 0, ancestor: parent, least: 0 };
    let (mut visited, mut numbers, mut postorder) =
        (Vec::with_capacity(nodes), vec![NONE; nodes], Vec::with_capacity(nodes));
    let mut stack = Vec::with_capacity(nodes);
    stack.push((root, graph.targets(root).iter()));
    visited.push(visit(root, 0));
    numbers[root as usize] = 0;
    while let Some((node, targets)) = stack.last_mut() {
        if let Some(&next) = targets.find(|&&next| numbers[next as usize] == NONE) {
            numbers[next as usize] = visited.len() as u32;
            visited.push(visit(next, numbers[*node as usize]));
            stack.push((next, graph.targets(next).iter()));
        } else {
            postorder.push(*node);
            stack.pop();
        }
    }
    (visited, numbers, postorder)
}

/// The least semidominator among `start` and its ancestors numbered above `limit`. Shortens the path on the way.
fn least_semidominator(visited: &mut [Visited], start: u32, limit: u32, path: &mut Vec<u32>) -> u32 {
    let mut top = start;
    while visited[top as usize].ancestor > limit {
        path.push(top);
        top = visited[top as usize].ancestor;
    }
    let Visited { ancestor, mut least, .. } = visited[top as usize];
    while let Some(number) = path.pop() {
        let below = &mut visited[number as usize];
        least = least.min(below.least);
        (below.ancestor, below.least) = (ancestor, least);
    }
    least
}
