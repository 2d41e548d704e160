//! `loop-simplify`: gives each loop a preheader, a single latch, and exits that only it leads to.
//!
//! An edge from an `indirectbr`, or to a funclet pad, cannot be split. A loop that has one stays without what that
//! would give it, so loop passes check for the parts that they need.

use fxhash::FxHashSet;
use mini_ir::{Block, Editor, sole};
use mini_pm::analysis::{Loop, LoopInfo};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new(
    "loop-simplify",
    "gives loops a preheader, one latch and dedicated exits",
    Run::Function(loop_simplify)
));

fn loop_simplify(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let (loops, blocks_before) = (context.get::<LoopInfo>(editor), editor.block_bound());
    // Outer loops go first. Their new blocks are in no loop that is still to come, so `loops` stays right for those.
    for current in loops.loops() {
        if editor.pad(current.header()).is_none() {
            add_preheader(editor, current);
            dedicate_exits(editor, current);
            merge_latches(editor, current);
        }
    }
    context.count("blocks inserted", editor.block_bound() - blocks_before);
    Preserved::none().if_changed(editor.block_bound() > blocks_before)
}

/// The distinct predecessors of `block` inside or outside the loop, unless some edge from them cannot be split.
fn splittable_predecessors(editor: &Editor, current: Loop, block: Block, inside: bool) -> Option<Vec<Block>> {
    let mut seen = FxHashSet::default();
    let found: Vec<Block> =
        editor.predecessors(block).filter(|&from| current.contains(from) == inside && seen.insert(from)).collect();
    found.iter().all(|&from| editor.can_split_edge(from, block)).then_some(found)
}

fn add_preheader(editor: &mut Editor, current: Loop) {
    let header = current.header();
    if let (None, Some(entering)) = (current.preheader(editor), splittable_predecessors(editor, current, header, false))
    {
        editor.split_predecessors(header, &entering, &editor.derived_name(header, ".preheader"), Some(header));
    }
}

fn dedicate_exits(editor: &mut Editor, current: Loop) {
    for exit in current.exits(editor) {
        // Splitting a landing pad also splits its other edges, which must not be another loop's back edges.
        let is_unwinding_header = editor.pad(exit).is_some() && current.info().loop_with_header(exit).is_some();
        if !current.is_dedicated_exit(editor, exit)
            && !is_unwinding_header
            && let Some(exiting) = splittable_predecessors(editor, current, exit, true)
        {
            editor.split_predecessors(exit, &exiting, &editor.derived_name(exit, ".loopexit"), Some(exit));
        }
    }
}

fn merge_latches(editor: &mut Editor, current: Loop) {
    let header = current.header();
    let Some(latches) = splittable_predecessors(editor, current, header, true).filter(|latches| latches.len() > 1)
    else {
        return;
    };
    let next = latches.iter().max().and_then(|&last| editor.next_block(last));
    let merged = editor.split_predecessors(header, &latches, &editor.derived_name(header, ".backedge"), next);
    // What only some of the back edges promise does not hold for the merged one.
    if sole(latches.iter().map(|&latch| editor.attachments(editor.terminator(latch)).get("llvm.loop"))).is_some() {
        latches
            .iter()
            .for_each(|&latch| editor.move_loop_metadata(editor.terminator(latch), editor.terminator(merged)));
    }
}
