//! `adce`: takes everything for dead until an effect proves it live.
//!
//! An instruction is live if a live one uses it, and a branch if it decides whether a live block runs. A dead branch
//! becomes a jump to its nearest post-dominator, which removes dead diamonds and dead loops alike. Not ending is an
//! effect, so a cycle stays unless it is a loop that is sure to end. Exception handling is never touched.

use cranelift_entity::{EntityRef, EntitySet};
use mini_ir::{Block, Code, Const, Editor, Inst, Op};
use mini_pm::analysis::{DomTree, LoopInfo, PostDomTree, ScalarEvolution, Subject};
use mini_pm::{Pass, PassContext, Preserved, Run};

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
    liveness.mark(editor, &effects);
    liveness.mark_endless_cycles(editor, &dominators, context);

    let dead = editor.all_insts().filter(|&inst| !liveness.is_live(inst) && !is_jump(editor, inst));
    let (branches, others): (Vec<Inst>, Vec<Inst>) = dead.partition(|&inst| editor.op(inst).is_terminator());
    context.count("instructions erased", others.len());
    context.count("branches erased", branches.len());
    branches.iter().for_each(|&branch| context.remark(editor, branch, |_| "dead branch erased".to_owned()));
    if others.iter().any(|&inst| editor.op(inst).is_phi()) {
        let (loops, evolution) = (context.get::<LoopInfo>(editor), context.get::<ScalarEvolution>(editor));
        let is_dead = |inst: Inst| !liveness.is_live(inst);
        for current in loops.loops().filter(|it| editor.phis(it.header()).any(is_dead)).collect::<Vec<_>>() {
            prepare_for_erasing(editor, &evolution, current, &is_dead);
        }
    }
    sweep(editor, &others, &branches, &post_dominators);
    editor.debug(|view| view.remove_records_out_of_scope());
    if branches.is_empty() { Preserved::cfg().if_changed(!others.is_empty()) } else { Preserved::none() }
}

fn is_jump(code: &Code, inst: Inst) -> bool {
    matches!(code.op(inst), Op::Br) && code.operands(inst).len() == 1
}

fn effects(editor: &Editor, post_dominators: &PostDomTree) -> Vec<Inst> {
    let is_effect = |&inst: &Inst| match (editor.op(inst), editor.block_of(inst)) {
        // A branch whose paths never meet again has nowhere else to go.
        (Op::Br | Op::Switch, block) => post_dominators.parent(block).is_none() || !post_dominators.reaches_exit(block),
        _ => !editor.context().is_removable(editor, inst),
    };
    let mut effects = Vec::with_capacity(editor.inst_bound() / 2);
    editor.all_insts().filter(is_effect).for_each(|effect| effects.push(effect));
    effects
}

struct Liveness {
    insts: Vec<bool>,
    /// The blocks of which it matters whether they run.
    blocks: Vec<bool>,
    /// For each block, where its list of the branches that decide that begins in `links`.
    controllers: Vec<Option<u32>>,
    links: Vec<(Inst, Option<u32>)>,
    pending: Vec<Inst>,
}

impl Liveness {
    fn new(code: &Code, dominators: &DomTree, post_dominators: &PostDomTree, effects: &[Inst]) -> Self {
        let mut with_effects = vec![false; code.block_bound()];
        effects.iter().for_each(|&effect| with_effects[code.block_of(effect).index()] = true);
        let (mut controllers, mut links) = (vec![None; code.block_bound()], Vec::with_capacity(code.block_bound()));
        for &block in dominators.reverse_postorder() {
            let (branch, meeting_point, own) = (code.terminator(block), post_dominators.parent(block), links.len());
            for successor in code.successors(block) {
                for controlled in std::iter::successors(Some(successor), |&next| post_dominators.parent(next)) {
                    let first = &mut controllers[controlled.index()];
                    if Some(controlled) == meeting_point || *first >= Some(own as u32) {
                        break;
                    }
                    let next = first.replace(links.len() as u32);
                    links.push((branch, next));
                    // The branch is then sure to be live. Going on would list each invoke for a whole chain of cleanups.
                    if with_effects[controlled.index()] {
                        break;
                    }
                }
            }
        }
        let (insts, blocks) = (vec![false; code.inst_bound()], vec![false; code.block_bound()]);
        Self { insts, blocks, controllers, links, pending: Vec::with_capacity(effects.len()) }
    }

    fn is_live(&self, inst: Inst) -> bool {
        self.insts[inst.index()]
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
                if !self.is_live(editor.terminator(block)) && (self.blocks[block.index()] || !is_sure_to_end()) {
                    self.mark(editor, &[editor.terminator(block)]);
                }
            }
        }
    }

    /// Marks the `roots` and all that they depend on.
    fn mark(&mut self, code: &Code, roots: &[Inst]) {
        roots.iter().for_each(|&root| self.note(root));
        while let Some(inst) = self.pending.pop() {
            self.mark_block(code.block_of(inst));
            code.operands(inst).iter().filter_map(|operand| operand.as_inst()).for_each(|operand| self.note(operand));
            if code.op(inst).is_phi() {
                code.incoming(inst).for_each(|(_, predecessor)| self.mark_block(predecessor));
            }
        }
    }

    #[inline]
    fn note(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.insts[inst.index()], true) {
            self.pending.push(inst);
        }
    }

    #[inline]
    fn mark_block(&mut self, block: Block) {
        self.blocks[block.index()] = true;
        let mut link = self.controllers[block.index()].take();
        while let Some((branch, next)) = link.map(|link| self.links[link as usize]) {
            self.note(branch);
            link = next;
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
