//! `loop-deletion`: erases loops that do nothing, and the back edges of loops that never go round.
//!
//! A loop does nothing if it has no effect, is sure to end, and leaves by one exit with values that do not depend on how
//! often it ran. Variables keep the values that the loop would have left in them, where its trip count is known.

use mini_ir::{Block, Code, Const, Editor, Has, Inst, NewInst, Position, Value, sole};
use mini_pm::analysis::{DomTree, Loop, Polynomial, ScalarEvolution, Subject};
use mini_pm::{Pass, PassContext, Preserved, Run};
use rustc_hash::FxHashSet;

use crate::loop_unroll::rehearsal::Rehearsal;

mini_pm::register!(Pass::new(
    "loop-deletion",
    "erases loops that end without any effect, and back edges that are never taken",
    Run::Loop(loop_deletion)
));

fn loop_deletion(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    let (dominators, evolution) = (context.get::<DomTree>(editor), context.get::<ScalarEvolution>(editor));
    let Some(preheader) = current.preheader(editor) else { return Preserved::unchanged() };
    let candidate = Candidate { current, preheader, dominators: &dominators, evolution: &evolution };
    let place = editor.terminator(current.header());
    if let Some(deletion) = candidate.plan_deletion(editor) {
        context.remark(editor, place, |_| "deleted a loop that does nothing".into());
        context.count("loops deleted", 1);
        candidate.delete(editor, deletion);
    } else if let Some(latch) = current.latch(editor).filter(|&latch| candidate.never_goes_round(editor, latch)) {
        context.remark(editor, place, |_| "erased the back edge of a loop that runs only once".into());
        context.count("back edges erased", 1);
        break_back_edge(editor, current, latch);
    } else {
        return Preserved::unchanged();
    }
    Preserved::none()
}

struct Candidate<'a> {
    current: Loop<'a>,
    preheader: Block,
    dominators: &'a DomTree,
    evolution: &'a ScalarEvolution,
}

struct Deletion {
    /// A loop that must end but has no exit is never entered.
    exit: Option<Block>,
    /// What each of the exit's phis receives.
    results: Vec<Value>,
    /// The instructions of the loop that compute those.
    needed: FxHashSet<Inst>,
}

impl Candidate<'_> {
    fn insts<'c>(&'c self, code: &'c Code) -> impl Iterator<Item = Inst> + 'c {
        self.current.blocks().iter().flat_map(|&block| code.insts(block))
    }

    fn plan_deletion(&self, editor: &Editor) -> Option<Deletion> {
        let never_runs = self.is_never_entered(editor);
        (never_runs || !self.insts(editor).any(|inst| has_effect(editor, inst))).then_some(())?;
        let exit = match self.current.exits(editor)[..] {
            [] => None,
            [exit] if self.current.is_dedicated_exit(editor, exit) && editor.pad(exit).is_none() => Some(exit),
            _ => return None,
        };
        let result = |phi: Inst| match never_runs {
            true => Some(Const::poison(editor.type_of(phi)).into()),
            false => editor.sole_incoming(phi),
        };
        let results: Vec<Value> =
            exit.into_iter().flat_map(|exit| editor.phis(exit)).map(result).collect::<Option<_>>()?;
        let needed = self.invariant_code_behind(editor, &results)?;

        // Tokens, and allocas with lifetime markers, can leave a loop without a phi.
        let is_outside = |block: Block| !self.current.contains(block) && self.dominators.is_reachable(block);
        let escapes = |inst: Inst| editor.uses(inst).any(|slot| is_outside(editor.use_block(slot)));
        (!self.insts(editor).any(escapes) && (never_runs || self.is_sure_to_end(editor))).then_some(Deletion {
            exit,
            results,
            needed,
        })
    }

    fn is_never_entered(&self, code: &Code) -> bool {
        let taken = |from: Block| code.target_for(from, code.condition(from)?.as_const()?);
        self.preheader != code.entry()
            && code.predecessors(self.preheader).all(|from| taken(from).is_some_and(|to| to != self.preheader))
    }

    /// The loop's instructions that `values` are computed from, if they can all run before it.
    fn invariant_code_behind(&self, editor: &Editor, values: &[Value]) -> Option<FxHashSet<Inst>> {
        let (mut needed, mut pending) = (FxHashSet::default(), values.to_vec());
        while let Some(value) = pending.pop() {
            if let Some(inst) =
                value.as_inst().filter(|&inst| self.current.defines(editor, value) && needed.insert(inst))
            {
                editor.context().is_speculatable(editor, inst).then_some(())?;
                pending.extend(editor.operands(inst));
            }
        }
        Some(needed)
    }

    /// Every edge within the loop that closes a cycle.
    fn back_edges<'c>(&'c self, code: &'c Code) -> impl Iterator<Item = (Block, Block)> + 'c {
        let edges = self.current.blocks().iter().flat_map(|&from| code.successors(from).map(move |to| (from, to)));
        edges
            .filter(|&(from, to)| self.current.contains(to) && self.dominators.order(to) <= self.dominators.order(from))
    }

    /// Given that the loop has no effect.
    fn is_sure_to_end(&self, editor: &Editor) -> bool {
        let subject = Subject::new(editor);
        let ends = |(from, to): (Block, Block)| {
            let cycle = self.current.info().loop_with_header(to).filter(|cycle| cycle.contains(from));
            cycle.is_some_and(|cycle| self.evolution.is_sure_to_end(subject, cycle))
                || to == self.current.header() && self.never_goes_round(editor, from)
        };
        editor.header().facts().has.intersects(Has::MUSTPROGRESS | Has::WILLRETURN)
            || self.current.has_property(subject, "llvm.loop.mustprogress")
            || self.back_edges(editor).all(ends)
    }

    fn delete(&self, editor: &mut Editor, Deletion { exit, results, needed }: Deletion) {
        let (last_lap, final_values) = (self.last_lap(editor), self.final_values(editor));
        for inst in self.insts(editor).filter(|inst| needed.contains(inst)).collect::<Vec<_>>() {
            editor.drop_promises(inst);
            editor.move_to(inst, Position::End(self.preheader));
        }
        for (phi, result) in exit.into_iter().flat_map(|exit| editor.phis(exit)).zip(results).collect::<Vec<_>>() {
            editor.set_incoming(phi, &[(result, self.preheader)]);
        }
        editor.debug(|view| {
            let recipe =
                |(phi, value): &(Inst, Polynomial)| Some((*phi, value.recipe(view.code, &view.context.layout)?));
            let recipes: Vec<_> = final_values.iter().filter_map(recipe).collect();
            recipes.into_iter().for_each(|(phi, recipe)| view.teach(phi, recipe));
        });
        let constant = |&(phi, ref value): &(Inst, Polynomial)| {
            let ty = Some(editor.type_of(phi)).filter(|ty| ty.is_int())?;
            Some((phi, Const::int(ty, value.as_constant()?)))
        };
        let constants: Vec<(Inst, Const)> = final_values.iter().filter_map(constant).collect();
        editor.skip_loop(self.preheader, &last_lap, &constants, exit);
    }

    /// The blocks in the order in which they may have run for the last time, each with whether it did in the last lap.
    fn last_lap(&self, code: &Code) -> Vec<(Block, bool)> {
        let (blocks, header) = (self.current.blocks(), self.current.header());
        let mut exiting: Vec<Block> = self.current.exit_edges(code).map(|(from, _)| from).collect();
        exiting.dedup();
        let is_acyclic = self.back_edges(code).all(|(_, to)| to == header);
        let last_sure = std::iter::successors(exiting.first().copied(), |&block| self.dominators.parent(block))
            .find(|&block| is_acyclic && exiting.iter().all(|&other| self.dominators.dominates(block, other)));
        let is_sure = |block: Block| last_sure.is_some_and(|last| self.dominators.dominates(block, last));
        let (before_exit, after_exit) =
            blocks.split_at(blocks.iter().position(|block| Some(block) == exiting.last()).map_or(0, |at| at + 1));
        after_exit.iter().chain(before_exit).map(|&block| (block, is_sure(block))).collect()
    }

    /// What the header's phis hold in the last lap, for those of which it is known.
    fn final_values(&self, editor: &Editor) -> Vec<(Inst, Polynomial)> {
        let exiting = sole(self.current.exit_edges(editor).map(|(from, _)| from));
        let final_value = |phi: Inst| {
            Some((phi, self.evolution.value_at_exit(Subject::new(editor), self.current, phi.into(), exiting?)?))
        };
        editor.phis(self.current.header()).filter_map(final_value).collect()
    }

    fn never_goes_round(&self, editor: &Editor, latch: Block) -> bool {
        let subject = Subject::new(editor);
        let fails_at_once = |test| {
            self.evolution.trip_count(subject, self.current, &test).is_some_and(|count| count.as_constant() == Some(0))
        };
        let first_lap = || Rehearsal::new(editor, self.current, self.preheader).next_lap(None);
        editor.can_split_edge(latch, self.current.header())
            && (self.evolution.exit_tests(subject, self.current).any(fails_at_once)
                || first_lap().is_some_and(|lap| !lap.may_go_round))
    }
}

fn has_effect(editor: &Editor, inst: Inst) -> bool {
    let context = editor.context();
    context.effects(editor, inst).are_observable()
        && !context.call(editor, inst).is_some_and(|call| context.is_call_of(&call, "llvm.assume"))
}

fn break_back_edge(editor: &mut Editor, current: Loop, latch: Block) {
    let header = current.header();
    let exit = editor.branch(latch).and_then(|_| editor.successors(latch).find(|&next| !current.contains(next)));
    let (block, new) = match exit {
        Some(exit) => (latch, NewInst::jump(exit)),
        None if editor.jump_target(latch).is_some() => (latch, NewInst::unreachable()),
        None => (editor.split_edge(latch, header, editor.next_block(latch)), NewInst::unreachable()),
    };
    editor.replace_terminator(block, &[], new);
}
