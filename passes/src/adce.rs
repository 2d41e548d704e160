//! `adce`: takes everything for dead until an effect proves it live.
//!
//! An instruction is live if a live one uses it, and a branch if it decides whether a live block runs. A dead branch
//! becomes a jump to its nearest post-dominator, which removes dead diamonds and dead loops alike. Not ending is an
//! effect, so a cycle stays unless it is a loop that is sure to end. Exception handling is never touched.

use cranelift_entity::{EntitySet, SecondaryMap};
use mini_ir::{Block, Code, Const, Editor, Inst, Op};
use mini_pm::analysis::{DomTree, LoopInfo, PostDomTree, ScalarEvolution, Subject};
use mini_pm::{Pass, PassContext, Preserved, Run};
use smallvec::SmallVec;

use crate::induction::records::prepare_for_erasing;

mini_pm::register!(Pass::new(
    "adce",
    "erases code that no effect depends on, dead branches and loops included",
    Run::Function(adce)
));

fn adce(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let (dominators, post_dominators) = (context.get::<DomTree>(editor), context.get::<PostDomTree>(editor));
    let effects = effects(editor, &post_dominators);
    let mut liveness = Liveness::new(editor, &dominators, &post_dominators, &effects);
    effects.into_iter().for_each(|effect| liveness.mark(editor, effect));
    liveness.mark_endless_cycles(editor, &dominators, context);

    let dead = editor.all_insts().filter(|&inst| !liveness.insts.contains(inst) && !is_jump(editor, inst));
    let (branches, others): (Vec<Inst>, Vec<Inst>) = dead.partition(|&inst| editor.op(inst).is_terminator());
    context.count("instructions erased", others.len());
    context.count("branches erased", branches.len());
    branches.iter().for_each(|&branch| context.remark(editor, branch, |_| "dead branch erased".to_owned()));
    if others.iter().any(|&inst| editor.op(inst) == Op::Phi) {
        let (loops, evolution) = (context.get::<LoopInfo>(editor), context.get::<ScalarEvolution>(editor));
        let is_dead = |inst: Inst| !liveness.insts.contains(inst);
        for current in loops.loops().filter(|it| editor.phis(it.header()).any(is_dead)).collect::<Vec<_>>() {
            prepare_for_erasing(editor, &evolution, current, &is_dead);
        }
    }
    sweep(editor, &others, &branches, &post_dominators);
    editor.debug(|view| view.remove_records_out_of_scope());
    if branches.is_empty() { Preserved::cfg().if_changed(!others.is_empty()) } else { Preserved::none() }
}

fn is_jump(code: &Code, inst: Inst) -> bool {
    code.op(inst) == Op::Br && code.operands(inst).len() == 1
}

fn effects(editor: &Editor, post_dominators: &PostDomTree) -> Vec<Inst> {
    let is_effect = |&inst: &Inst| match (editor.op(inst), editor.block_of(inst)) {
        // A branch whose paths never meet again has nowhere else to go.
        (Op::Br | Op::Switch, block) => post_dominators.parent(block).is_none() || !post_dominators.reaches_exit(block),
        _ => !editor.context().is_removable(editor, inst),
    };
    editor.blocks().flat_map(|block| editor.body(block)).filter(is_effect).collect()
}

struct Liveness {
    insts: EntitySet<Inst>,
    /// The blocks of which it matters whether they run.
    blocks: EntitySet<Block>,
    /// For each block, the branches that decide that.
    controllers: SecondaryMap<Block, SmallVec<[Inst; 2]>>,
    pending: Vec<Inst>,
}

impl Liveness {
    fn new(code: &Code, dominators: &DomTree, post_dominators: &PostDomTree, effects: &[Inst]) -> Self {
        let mut with_effects = EntitySet::new();
        with_effects.extend(effects.iter().map(|&effect| code.block_of(effect)));
        let mut controllers = SecondaryMap::<Block, SmallVec<[Inst; 2]>>::with_capacity(code.block_bound());
        for &block in dominators.reverse_postorder() {
            let (branch, meeting_point) = (code.terminator(block), post_dominators.parent(block));
            for successor in code.successors(block) {
                for controlled in std::iter::successors(Some(successor), |&next| post_dominators.parent(next)) {
                    if Some(controlled) == meeting_point || controllers[controlled].last() == Some(&branch) {
                        break;
                    }
                    controllers[controlled].push(branch);
                    // The branch is then sure to be live. Going on would list each invoke for a whole chain of cleanups.
                    if with_effects.contains(controlled) {
                        break;
                    }
                }
            }
        }
        Self {
            insts: EntitySet::with_capacity(code.inst_bound()),
            blocks: EntitySet::new(),
            controllers,
            pending: Vec::new(),
        }
    }

    fn mark_endless_cycles(&mut self, editor: &Editor, dominators: &DomTree, context: &mut PassContext) {
        for &block in dominators.reverse_postorder() {
            for target in editor.successors(block).filter(|&target| dominators.order(target) <= dominators.order(block))
            {
                let mut is_sure_to_end = || {
                    let (loops, evolution) = (context.get::<LoopInfo>(editor), context.get::<ScalarEvolution>(editor));
                    loops.loop_with_header(target).is_some_and(|cycle| {
                        cycle.contains(block) && evolution.is_sure_to_end(Subject::new(editor), cycle)
                    })
                };
                if !self.insts.contains(editor.terminator(block)) && (self.blocks.contains(block) || !is_sure_to_end())
                {
                    self.mark(editor, editor.terminator(block));
                }
            }
        }
    }

    /// Marks `root` and all that it depends on.
    fn mark(&mut self, code: &Code, root: Inst) {
        self.pending.push(root);
        while let Some(inst) = self.pending.pop() {
            if !self.insts.insert(inst) {
                continue;
            }
            self.mark_block(code.block_of(inst));
            self.pending.extend(code.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            if code.op(inst) == Op::Phi {
                code.incoming(inst).for_each(|(_, predecessor)| self.mark_block(predecessor));
            }
        }
    }

    fn mark_block(&mut self, block: Block) {
        if self.blocks.insert(block) {
            self.pending.extend(&self.controllers[block]);
        }
    }
}

fn sweep(editor: &mut Editor, dead: &[Inst], dead_branches: &[Inst], post_dominators: &PostDomTree) {
    // Values go while the edges still stand: a phi that had lost entries would be salvaged as what is left of it.
    let mut is_dead = EntitySet::new();
    for &branch in dead_branches {
        let condition = editor.operand_use(branch, 0);
        editor.redirect_use(condition, Const::poison(editor.type_of(editor.used_value(condition))).into());
        is_dead.insert(branch);
    }
    editor.erase_all(dead);
    if dead_branches.is_empty() {
        return;
    }

    let entry = editor.entry();
    let (mut reached, mut pending) = (EntitySet::new(), vec![entry]);
    while let Some(block) = pending.pop() {
        if is_dead.contains(editor.terminator(block)) {
            editor.bypass(block, post_dominators.parent(block).expect("a branch without a post-dominator is live"));
        }
        pending.extend(editor.successors(block).filter(|&next| reached.insert(next)));
    }
    editor.erase_unreachable_blocks(|block| block == entry || reached.contains(block));
}
