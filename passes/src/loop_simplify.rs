//! `loop-simplify`: gives each loop a preheader, a single latch, and exits that only it leads to.
//!
//! Back edges that leave a header phi unchanged become an inner loop of their own, in which that value is invariant.
//! An edge from an `indirectbr`, or to a funclet pad, cannot be split. A loop that has one stays without what that
//! would give it, so loop passes check for the parts that they need.

use std::iter::successors;

use cranelift_entity::EntitySet;
use mini_ir::{Block, Editor, Has, Inst, sole};
use mini_pm::analysis::{DomTree, Loop, LoopInfo};
use mini_pm::{Pass, PassContext, Preserved, Run};
use rustc_hash::{FxHashMap, FxHashSet};

mini_pm::register!(Pass::new(
    "loop-simplify",
    "gives loops a preheader, one latch and dedicated exits",
    Run::Function(loop_simplify)
));

/// A loop with more back edges than this is a state machine, not a nest.
const MAX_NESTED_LATCHES: usize = 7;
/// An exit with more edges than this is split for all its loops at once, since each split rewrites its phis.
const MAX_EXIT_EDGES: usize = 32;

fn loop_simplify(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let mut loops = context.get::<LoopInfo>(editor);
    if loops.loops().next().is_none() {
        return Preserved::unchanged();
    }
    let blocks_before = editor.block_bound();
    cut_unreachable_entries(editor, &loops, &context.get(editor));
    while loops.loops().filter(|&current| separate_outer_loop(editor, current)).count() > 0
        || split_crowded_exits(editor, &loops)
    {
        context.invalidate(&Preserved::none());
        loops = context.get(editor);
    }
    // Inner loops go first, because the block that one gets at an exit may be an exit of the loops around it.
    let mut simplifier = Simplifier { loops: &loops, homes: FxHashMap::default() };
    let sharing = headers_of_loops_sharing_exits(editor, &loops);
    for current in loops.loops().rev() {
        simplifier.add_preheader(editor, current);
        if sharing.contains(current.header()) {
            simplifier.dedicate_exits(editor, current);
        }
        simplifier.merge_latches(editor, current);
    }
    context.count("blocks inserted", editor.block_bound() - blocks_before);
    Preserved::none().if_changed(editor.block_bound() > blocks_before)
}

/// Code that never runs may still jump into the middle of a loop.
fn cut_unreachable_entries(editor: &mut Editor, loops: &LoopInfo, dominators: &DomTree) {
    let is_inside = |block: Block| loops.loop_of(block).is_some_and(|it| it.header() != block || it.depth() > 1);
    let intrudes = |&block: &Block| {
        !dominators.is_reachable(block) && editor.has_room(block) && editor.successors(block).any(is_inside)
    };
    for block in editor.blocks().filter(intrudes).collect::<Vec<_>>() {
        editor.cut_off(editor.terminator(block));
    }
}

/// Returns whether there were any.
fn split_crowded_exits(editor: &mut Editor, loops: &LoopInfo) -> bool {
    let is_crowded = |&block: &Block| {
        editor.predecessors(block).nth(MAX_EXIT_EDGES).is_some()
            && editor.pad(block).is_none()
            && loops.loop_with_header(block).is_none()
    };
    let blocks_before = editor.block_bound();
    for exit in editor.blocks().filter(is_crowded).collect::<Vec<_>>() {
        let header_left = |from: Block| loops.loop_of(from).filter(|it| !it.contains(exit)).map(Loop::header);
        let mut exiting: Vec<Block> = editor.predecessors(exit).filter(|&from| header_left(from).is_some()).collect();
        exiting.sort_unstable_by_key(|&from| header_left(from));
        let groups: Vec<&[Block]> = exiting.chunk_by(|&first, &next| header_left(first) == header_left(next)).collect();
        if groups.len() > 1 && exiting.iter().all(|&from| editor.can_split_edge(from, exit)) {
            editor.split_groups_of_predecessors(exit, &groups, &editor.derived_name(exit, ".loopexit"), Some(exit));
        }
    }
    editor.block_bound() > blocks_before
}

/// One walk finds them all, where listing each loop's exits would read a block once for every loop around it.
fn headers_of_loops_sharing_exits(editor: &Editor, loops: &LoopInfo) -> EntitySet<Block> {
    let mut headers = EntitySet::new();
    for block in editor.blocks() {
        let homes = editor.predecessors(block).map(|from| loops.loop_of(from));
        if sole(homes.clone()).is_none() {
            let left = |home| successors(home, |it: &Loop| it.parent()).take_while(|it| !it.contains(block));
            headers.extend(homes.flat_map(left).map(Loop::header));
        }
    }
    headers
}

/// Returns whether the edges that change a header phi got a header of their own.
fn separate_outer_loop(editor: &mut Editor, current: Loop) -> bool {
    let header = current.header();
    let latches = editor.predecessors(header).filter(|&from| current.contains(from)).count();
    if !(2..=MAX_NESTED_LATCHES).contains(&latches) || editor.pad(header).is_some() {
        return false;
    }
    let changing = |phi: Inst| {
        let edges = editor.incoming(phi).filter(|&(value, from)| value != phi.into() || !current.contains(from));
        let sources: Vec<Block> = edges.map(|(_, from)| from).collect();
        (1..latches).contains(&sources.iter().filter(|&&from| current.contains(from)).count()).then_some(sources)
    };
    let Some(outer) = editor.phis(header).find_map(changing) else { return false };
    // Threads converge per iteration, so a new loop would change which of them meet.
    let is_convergent =
        |inst: Inst| editor.context().call(editor, inst).is_some_and(|call| call.facts().has.contains(Has::CONVERGENT));
    if !outer.iter().all(|&from| editor.can_split_edge(from, header))
        || current.blocks().iter().any(|&block| editor.body(block).any(is_convergent))
    {
        return false;
    }
    editor.split_predecessors(header, &outer, &editor.derived_name(header, ".outer"), Some(header));
    for phi in editor.phis(header).collect::<Vec<_>>() {
        editor.sole_incoming(phi).into_iter().for_each(|value| editor.replace(phi, value));
    }
    true
}

struct Simplifier<'a> {
    loops: &'a LoopInfo,
    /// The innermost loop of each new block that is in one.
    homes: FxHashMap<Block, Loop<'a>>,
}

impl<'a> Simplifier<'a> {
    fn contains(&self, current: Loop, block: Block) -> bool {
        current.contains(self.homes.get(&block).map_or(block, |home| home.header()))
    }

    /// The distinct predecessors of `block` inside or outside the loop, unless some edge from them cannot be split.
    fn splittable_predecessors(
        &self,
        editor: &Editor,
        current: Loop,
        block: Block,
        inside: bool,
    ) -> Option<Vec<Block>> {
        let mut seen = FxHashSet::default();
        let is_wanted = |&from: &Block| self.contains(current, from) == inside && seen.insert(from);
        let found: Vec<Block> = editor.predecessors(block).filter(is_wanted).collect();
        found.iter().all(|&from| editor.can_split_edge(from, block)).then_some(found)
    }

    /// Routes `sources` through a new block, which is in the loop `home`.
    fn split(
        &mut self,
        editor: &mut Editor,
        sources: &[Block],
        target: Block,
        suffix: &str,
        home: Option<Loop<'a>>,
    ) -> Block {
        let (was_pad, own) = (editor.pad(target).is_some(), self.loop_of(target));
        let next = match suffix {
            ".backedge" => sources.iter().max().and_then(|&last| editor.next_block(last)),
            _ => Some(target),
        };
        let middle = editor.split_predecessors(target, sources, &editor.derived_name(target, suffix), next);
        editor.edit_phis(target, |_, _, entries| entries.sort_by_key(|entry| entry.1 == middle));
        self.homes.extend(home.map(|home| (middle, home)));
        // A landing pad's other edges get a block too.
        let other = was_pad.then(|| editor.predecessors(target).find(|&from| from != middle)).flatten();
        self.homes.extend(other.zip(own));
        middle
    }

    fn loop_of(&self, block: Block) -> Option<Loop<'a>> {
        self.homes.get(&block).copied().or_else(|| self.loops.loop_of(block))
    }

    fn add_preheader(&mut self, editor: &mut Editor, current: Loop<'a>) {
        let header = current.header();
        let only_jumps = |from: Block| editor.operands(editor.terminator(from)) == [header.into()];
        let entering = editor.predecessors(header).filter(|&from| !self.contains(current, from));
        if !sole(entering).is_some_and(only_jumps)
            && let Some(entering) = self.splittable_predecessors(editor, current, header, false)
        {
            self.split(editor, &entering, header, ".preheader", current.parent());
        }
    }

    fn dedicate_exits(&mut self, editor: &mut Editor, current: Loop<'a>) {
        for exit in current.exits(editor) {
            // Splitting a landing pad also splits its other edges, which must not be another loop's back edges.
            let is_unwinding_header = editor.pad(exit).is_some() && self.loops.loop_with_header(exit).is_some();
            let is_dedicated = || editor.predecessors(exit).all(|from| self.contains(current, from));
            if self.contains(current, exit) || is_unwinding_header || is_dedicated() {
                continue;
            }
            let Some(exiting) = self.splittable_predecessors(editor, current, exit, true) else { continue };
            let mut around = successors(current.parent(), |outer| outer.parent());
            let home = around.find(|&outer| self.contains(outer, exit));
            let middle = self.split(editor, &exiting, exit, ".loopexit", home);
            if home.is_some_and(|outer| outer.header() == exit) {
                self.hand_over_back_edges(editor, &exiting, middle);
            }
        }
    }

    fn merge_latches(&mut self, editor: &mut Editor, current: Loop<'a>) {
        let header = current.header();
        let has_several = editor.predecessors(header).filter(|&from| self.contains(current, from)).nth(1).is_some();
        if has_several && let Some(latches) = self.splittable_predecessors(editor, current, header, true) {
            let merged = self.split(editor, &latches, header, ".backedge", Some(current));
            self.hand_over_back_edges(editor, &latches, merged);
        }
    }

    /// What only some of the back edges promise does not hold for the one that replaces them.
    fn hand_over_back_edges(&self, editor: &mut Editor, old: &[Block], new: Block) {
        if sole(old.iter().map(|&latch| editor.attachments(editor.terminator(latch)).get("llvm.loop"))).is_none() {
            return;
        }
        for &latch in old {
            let (from, to) = (editor.terminator(latch), editor.terminator(new));
            match self.loop_of(latch).is_some_and(|own| editor.successors(latch).any(|next| next == own.header())) {
                true => editor.copy_loop_metadata(from, to),
                false => editor.move_loop_metadata(from, to),
            }
        }
    }
}
