//! `simplifycfg`: takes blocks and branches out of the control-flow graph, and puts what is left in one form.
//!
//! Each rule is local and gives its own reason. A round tries the rules on every block, predecessors first, and then
//! removes the empty blocks; rounds repeat until one changes nothing. Left alone are funclets, `indirectbr` and `callbr`.
//! Nothing is sunk into a join, no load or store is speculated, and no switch becomes a table in memory.

mod conditions;
mod dead_ends;
mod forward;
mod hoist;
mod speculate;
mod switches;
pub(crate) mod thread;

use cranelift_entity::EntitySet;
use mini_ir::cfg::Branch;
use mini_ir::{Block, Code, Editor, Inst, NewInst};
use mini_pm::analysis::DomTree;
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};
use smallvec::SmallVec;

const BONUS: Parameter =
    Parameter::number("bonus-inst-threshold", 1, "how many more instructions may run so that two branches become one");
const KEEP_LOOPS: Parameter = Parameter::switch("keep-loops", true, "keep a loop's preheader and its single latch");
const HOIST: Parameter = Parameter::switch("hoist-common-insts", false, "hoist what both arms of a branch begin with");
const SPECULATE: Parameter = Parameter::switch("speculate-blocks", true, "turn branches round cheap code into selects");
const COMBINE: Parameter = Parameter::switch("simplify-cond-branch", true, "combine and thread conditional branches");
const RANGES: Parameter =
    Parameter::switch("switch-range-to-icmp", false, "turn a switch on one range of values into a comparison");

const fn ignored(name: &'static str) -> Parameter {
    Parameter::switch(name, false, "accepted for LLVM's pipelines, and ignored")
}

mini_pm::register!(
    Pass::new(
        "simplifycfg",
        "removes unreachable and empty blocks, and folds, merges and speculates branches",
        Run::Function(simplifycfg)
    )
    .with_parameters(&[
        BONUS,
        KEEP_LOOPS,
        HOIST,
        SPECULATE,
        COMBINE,
        RANGES,
        ignored("forward-switch-cond"),
        ignored("switch-to-arithmetic"),
        ignored("switch-to-lookup"),
        ignored("sink-common-insts"),
        ignored("hoist-loads-stores-with-cond-faulting"),
        ignored("speculate-unpredictables"),
    ])
);

/// Real code settles in three or four. The limit keeps the time linear on any input.
const MAX_ROUNDS: usize = 24;

/// Changing one edge rewrites its target's phis, so beyond this many edges only rules that must apply do.
const MAX_PHI_ENTRIES: usize = 128;

fn simplifycfg(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let mut changed = false;
    for round in 0..=MAX_ROUNDS {
        let dominators = context.get::<DomTree>(editor);
        let erased = editor.erase_unreachable_blocks(|block| dominators.is_reachable(block));
        context.count("unreachable blocks erased", erased);
        changed |= erased > 0;
        if round == MAX_ROUNDS || !Round::new(editor, context, &dominators).run(round == 0) {
            break;
        }
        changed = true;
        context.invalidate(&Preserved::none());
    }
    Preserved::none().if_changed(changed)
}

/// A rule returns `Some` if it changed anything.
type Applied = Option<()>;

struct Round<'a, 'e, 'c> {
    editor: &'a mut Editor<'e>,
    context: &'a PassContext<'c>,
    /// As it was when the round began; only its order of blocks is used.
    dominators: &'a DomTree,
    headers: EntitySet<Block>,
    changed: bool,
}

impl<'a, 'e, 'c> Round<'a, 'e, 'c> {
    fn new(editor: &'a mut Editor<'e>, context: &'a PassContext<'c>, dominators: &'a DomTree) -> Self {
        let headers = cycle_entries(editor, dominators);
        Self { editor, context, dominators, headers, changed: false }
    }

    fn run(mut self, is_first: bool) -> bool {
        let blocks = self.dominators.reverse_postorder();
        for &block in blocks.iter().filter(|_| is_first) {
            self.cut_at_dead_end(block);
        }
        for &block in blocks {
            if !self.editor.is_erased(block) {
                self.visit(block);
            }
        }
        for &block in blocks.iter().rev() {
            if !self.editor.is_erased(block) {
                self.forward_empty_predecessors(block);
            }
        }
        self.changed
    }

    fn visit(&mut self, block: Block) {
        let editor = &mut *self.editor;
        if !is_entered(editor, block) {
            // The next round would erase it, but this way its successors' phis simplify in this one.
            if !editor.successors(block).any(|next| is_crowded(editor, next)) {
                editor.erase_blocks(&[block]);
                self.applied("unreachable blocks erased");
            }
            return;
        }
        self.fold_phis(block);
        while is_entered(self.editor, block) && self.simplify_terminator(block).is_some() {}
    }

    fn simplify_terminator(&mut self, block: Block) -> Applied {
        if let Some(next) = self.editor.jump_target(block) {
            return self.merge(block, next).or_else(|| self.avoid_dead_end(block));
        }
        self.fold_known_branch(block)
            .or_else(|| self.avoid_dead_end(block))
            .or_else(|| self.thread_constant_phi(block))
            .or_else(|| self.gather_comparisons(block))
            .or_else(|| self.shrink_switch(block))
            .or_else(|| {
                let branch = self.editor.branch(block)?;
                self.hoist_common_code(branch)
                    .or_else(|| self.speculate(block, branch))
                    .or_else(|| self.combine_conditions(block, branch))
            })
    }

    fn applied(&mut self, what: &'static str) -> Applied {
        self.context.count(what, 1);
        self.changed = true;
        Some(())
    }

    fn fold_phis(&mut self, block: Block) {
        for phi in self.editor.phis(block).collect::<SmallVec<Inst, 8>>() {
            if let Some(value) = self.editor.sole_incoming(phi) {
                self.editor.replace(phi, value);
                self.applied("phis of one value erased");
            }
        }
    }

    fn merge(&mut self, block: Block, next: Block) -> Applied {
        (next != block && is_private_to(self.editor, next, block)).then_some(())?;
        self.editor.merge_into_predecessor(next);
        self.applied("blocks merged")
    }

    /// As [`Editor::replace_terminator`], and erases what only the old terminator needed.
    fn end_with(&mut self, block: Block, absorbed: &[Block], new: NewInst) {
        let condition = self.editor.condition(block).and_then(|condition| condition.as_inst());
        self.editor.replace_terminator(block, absorbed, new);
        self.editor.erase_if_dead(Vec::from_iter(condition));
    }

    /// The successor that the branch's weights say it takes over 99 times in 100.
    fn likely_target(&self, branch: Branch) -> Option<Block> {
        let weights = self.editor.context().branch_weights(self.editor, branch.inst)?;
        let likely = weights.iter().position(|&weight| 100 * weight > 99 * (weights[0] + weights[1]))?;
        Some([branch.if_true, branch.if_false][likely])
    }
}

/// The targets of the edges that close cycles.
pub(crate) fn cycle_entries(code: &Code, dominators: &DomTree) -> EntitySet<Block> {
    let mut entries = EntitySet::new();
    for &block in dominators.reverse_postorder() {
        entries.extend(code.successors(block).filter(|&next| dominators.order(next) <= dominators.order(block)));
    }
    entries
}

fn is_entered(code: &Code, block: Block) -> bool {
    block == code.entry() || code.is_used(block)
}

/// Whether the only way into `block` is one edge from `owner`.
fn is_private_to(code: &Code, block: Block, owner: Block) -> bool {
    code.only_predecessor(block) == Some(owner) && !code.is_address_taken(block)
}

/// Whether `block` can be absorbed into `owner`, once its instructions are out of the way.
fn is_arm_of(code: &Code, block: Block, owner: Block) -> bool {
    block != owner && is_private_to(code, block, owner) && code.phis(block).next().is_none()
}

fn is_crowded(code: &Code, block: Block) -> bool {
    code.phis(block).next().is_some_and(|phi| code.incoming(phi).len() > MAX_PHI_ENTRIES)
}

/// Whether the phis of `join` cannot tell two of its predecessors apart.
fn arrive_alike(code: &Code, join: Block, first: Block, second: Block) -> bool {
    !is_crowded(code, join)
        && code.phis(join).all(|phi| code.incoming_from(phi, first) == code.incoming_from(phi, second))
}
