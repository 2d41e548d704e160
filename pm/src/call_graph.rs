//! The order in which `cgscc(...)` takes the functions: in levels, each function above those that it calls.
//!
//! In a cycle some caller must go first. There a function waits only for the callees that it might well inline, and
//! where even those form a cycle, the first in the module goes last.

use cranelift_entity::SecondaryMap;
use mini_ir::{Code, Context, Function, GlobalId, Module};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

/// In a cycle, nobody waits for a function with more instructions than this, unless it has a single call.
const MAX_AWAITED_SIZE: usize = 200;

/// For each function, by its place in the module, some others.
type Edges = Vec<Vec<usize>>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mentions {
    #[default]
    None,
    OnceBy(GlobalId),
    Several,
}

pub(crate) struct CallGraph {
    /// Places in the module.
    pub(crate) levels: Vec<Vec<usize>>,
    places: SecondaryMap<GlobalId, Option<usize>>,
    mentions: SecondaryMap<GlobalId, Mentions>,
    named_by_metadata: FxHashSet<GlobalId>,
    is_recursive: Vec<bool>,
}

impl CallGraph {
    pub(crate) fn new(module: &Module) -> Self {
        let Module { context, functions } = module;
        let (mut places, mut mentions) = (SecondaryMap::new(), SecondaryMap::new());
        functions.iter().enumerate().for_each(|(place, function)| places[function.id] = Some(place));
        for (user, named) in context.globals.keys().zip(module.references()) {
            for id in named {
                mentions[id] = if mentions[id] == Mentions::None { Mentions::OnceBy(user) } else { Mentions::Several };
            }
        }
        let survey = |function: &Function| {
            (callees(function.code()).filter_map(|id| places[id]).collect(), function.code().all_insts().count())
        };
        let (mut calls, sizes): (Edges, Vec<usize>) = functions.par_iter().map(survey).unzip();

        let (cycles, mut is_recursive) = (components(&calls), Vec::new());
        let is_awaited = |callee: usize| {
            let (id, attributes) = (functions[callee].id, context.header(functions[callee].id).signature.function);
            let is_cheap = sizes[callee] <= MAX_AWAITED_SIZE || mentions[id] != Mentions::Several;
            attributes.has("alwaysinline") || is_cheap && !attributes.has("noinline")
        };
        for (caller, callees) in calls.iter_mut().enumerate() {
            is_recursive.push(callees.iter().any(|&callee| cycles[callee] == cycles[caller]));
            callees.retain(|&callee| cycles[callee] != cycles[caller] || is_awaited(callee));
        }
        let named_by_metadata = context.named_by_named_metadata().into_iter().collect();
        Self { levels: levels(&calls), places, mentions, named_by_metadata, is_recursive }
    }

    pub(crate) fn place_of(&self, id: GlobalId) -> Option<usize> {
        self.places[id]
    }

    pub(crate) fn is_named_once_by(&self, id: GlobalId, user: GlobalId) -> bool {
        self.mentions[id] == Mentions::OnceBy(user)
    }

    /// The places of those `inlined` callees that nothing can need again, now that `caller` is finished.
    pub(crate) fn used_up(&self, context: &Context, caller: &Function, inlined: &[GlobalId]) -> Vec<usize> {
        let named = LazyCell::new(|| FxHashSet::from_iter(context.named_by(caller.id, Some(caller))));
        let is_used_up = |&id: &GlobalId| {
            let global = &context.globals[id];
            self.is_named_once_by(id, caller.id)
                && global.linkage.is_local()
                && global.comdat.is_none()
                && !self.named_by_metadata.contains(&id)
                && !named.contains(&id)
        };
        inlined.iter().copied().filter(is_used_up).filter_map(|id| self.place_of(id)).collect()
    }

    pub(crate) fn is_recursive(&self, id: GlobalId) -> bool {
        self.places[id].is_some_and(|place| self.is_recursive[place])
    }
}

fn callees(code: &Code) -> impl Iterator<Item = GlobalId> {
    let calls = code.all_insts().filter(|&inst| code.op(inst).signature().is_some());
    calls.filter_map(|call| code.operands(call)[0].as_const()?.as_global())
}

/// Searches depth first from each root in turn. Lists each node as it is left, with the root that reached it.
fn postorder(edges: &Edges, roots: impl Iterator<Item = usize>) -> Vec<(usize, usize)> {
    let (mut seen, mut path, mut order) = (vec![false; edges.len()], Vec::new(), Vec::new());
    let mut enter = |node: usize| (!std::mem::replace(&mut seen[node], true)).then(|| (node, edges[node].iter()));
    for root in roots {
        path.extend(enter(root));
        while let Some((node, unexplored)) = path.last_mut() {
            match unexplored.next() {
                Some(&next) => path.extend(enter(next)),
                None => {
                    order.push((*node, root));
                    path.pop();
                }
            }
        }
    }
    order
}

/// Kosaraju's algorithm: two nodes get the same number exactly if each leads to the other.
fn components(edges: &Edges) -> Vec<usize> {
    let (mut reversed, mut components) = (vec![Vec::new(); edges.len()], vec![0; edges.len()]);
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    let latest_first = postorder(edges, 0..edges.len()).into_iter().rev().map(|(node, _)| node);
    postorder(&reversed, latest_first).into_iter().for_each(|(node, root)| components[node] = root);
    components
}

fn levels(edges: &Edges) -> Vec<Vec<usize>> {
    // An edge that closes a cycle leads to a node whose height is still 0, and so counts for nothing.
    let (mut heights, mut levels) = (vec![0; edges.len()], Vec::<Vec<usize>>::new());
    for (node, _) in postorder(edges, 0..edges.len()) {
        let level = edges[node].iter().map(|&callee| heights[callee]).max().unwrap_or(0);
        heights[node] = level + 1;
        levels.resize_with(levels.len().max(level + 1), Vec::new);
        levels[level].push(node);
    }
    levels
}
