//! `jump-threading`: where the way into a block decides the way out, that path gets a copy of the block with no branch.
//!
//! The copy does what the block did, so only the branch goes. A round decides for every block, then copies, and only
//! then gives the values that now have several definitions their phis; so dominators are computed once a round. No path
//! is threaded through or into a loop's header, which would give the loop a second entry.

mod outcome;
mod repair;

use std::sync::Arc;

use mini_ir::{Block, Editor, Op};
use mini_pm::analysis::{DomTree, Frontiers};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::repair::Threaded;
use crate::simplify::Knowledge;
use crate::simplifycfg::cycle_entries;
use crate::simplifycfg::thread::{can_thread, fold_copies, threadable_edges};

const THRESHOLD: Parameter =
    Parameter::number("threshold", 6, "the most instructions to copy; twice that for a switch");

mini_pm::register!(
    Pass::new(
        "jump-threading",
        "copies a small block for the predecessors after which its branch is decided",
        Run::Function(jump_threading)
    )
    .with_parameters(&[THRESHOLD])
);

/// Each round threads a path through one more block.
const MAX_ROUNDS: usize = 6;
/// How many blocks a round copies. Where paths cross again and again, mending one's values visits most of the function.
const MAX_BLOCKS: usize = 256;

/// A block, and the groups of its predecessors that each go on to one target.
type Plan = (Block, Vec<(Vec<Block>, Block)>);

fn jump_threading(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let mut changed = false;
    for _ in 0..MAX_ROUNDS {
        let plans = plan(editor, context.get::<DomTree>(editor), context.number(&THRESHOLD));
        if plans.is_empty() {
            break;
        }
        let threaded: Vec<Threaded> = plans.into_iter().map(|plan| thread(editor, plan, context)).collect();
        context.invalidate(&Preserved::none());
        let (dominators, frontiers) = (context.get::<DomTree>(editor), context.get::<Frontiers>(editor));
        threaded.iter().for_each(|threaded| threaded.repair(editor, &dominators, &frontiers));
        editor.erase_unreachable_blocks(|block| dominators.is_reachable(block));
        let blocks = threaded.iter().flat_map(Threaded::blocks).filter(|&block| dominators.is_reachable(block));
        fold_copies(editor, &blocks.collect::<Vec<_>>());
        changed = true;
    }
    Preserved::none().if_changed(changed)
}

/// In reverse postorder, so that a block's successors are still its own when it is copied.
fn plan(editor: &Editor, dominators: Arc<DomTree>, threshold: u64) -> Vec<Plan> {
    let (headers, knowledge) = (cycle_entries(editor, &dominators), Knowledge::new(dominators.clone()));
    let plan_for = |&block: &Block| {
        let condition = editor.condition(block).filter(|_| editor.predecessors(block).nth(1).is_some())?;
        let max_size = threshold.saturating_mul(if editor.op(editor.terminator(block)) == Op::Switch { 2 } else { 1 });
        (!headers.contains(block) && can_thread(editor, block, max_size)).then_some(())?;

        let outcome = |from: Block| {
            let value = outcome::on_edge(editor, &knowledge, condition, from, block)?;
            Some((from, editor.target_for(block, value).filter(|&target| !headers.contains(target))?))
        };
        let reachable = editor.predecessors(block).filter(|&from| dominators.is_reachable(from));
        let groups = threadable_edges(editor, block, reachable.filter_map(outcome));
        (!groups.is_empty()).then_some((block, groups))
    };
    dominators.reverse_postorder().iter().filter_map(plan_for).take(MAX_BLOCKS).collect()
}

fn thread(editor: &mut Editor, (block, groups): Plan, context: &PassContext) -> Threaded {
    context.remark(editor, editor.terminator(block), |_| "threaded a path on which this branch is decided".into());
    context.count("jumps threaded", groups.len());
    let copies = groups.iter().map(|(predecessors, target)| editor.thread_edges(predecessors, block, *target));
    Threaded { block, copies: copies.collect() }
}
