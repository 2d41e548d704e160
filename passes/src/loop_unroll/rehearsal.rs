//! Runs a loop at compile time, one lap after another, as far as constants decide what it does.

use mini_ir::{Block, Const, Editor, Inst, Op, Value};
use mini_pm::analysis::Loop;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::simplify::Scene;

/// What is known of one iteration.
#[derive(Default)]
pub struct Lap {
    /// The blocks that may run, in the loop's order.
    pub blocks: Vec<Block>,
    /// The branches whose outcome is known, each with the successor that it takes.
    pub decisions: Vec<(Block, Block)>,
    /// The size of what does not fold away.
    pub size: u64,
    pub may_leave: bool,
    pub may_go_round: bool,
}

pub struct Rehearsal<'a, 'e> {
    editor: &'a Editor<'e>,
    current: Loop<'a>,
    /// The values of the lap under way, or else of the one before.
    known: FxHashMap<Inst, Const>,
    /// The edges that this lap may take. Between laps, those into the header are the ways into the next.
    taken: FxHashSet<(Block, Block)>,
}

impl<'a, 'e> Rehearsal<'a, 'e> {
    pub fn new(editor: &'a Editor<'e>, current: Loop<'a>, preheader: Block) -> Self {
        Self {
            editor,
            current,
            known: FxHashMap::default(),
            taken: FxHashSet::from_iter([(preheader, current.header())]),
        }
    }

    /// `given` is a decision that is known by other means. Gives up on a cycle that is entered against the loop's order.
    pub fn next_lap(&mut self, given: Option<(Block, Block)>) -> Option<Lap> {
        let (editor, header) = (self.editor, self.current.header());
        let carried = editor.phis(header).filter_map(|phi| Some((phi, self.merged(phi)?))).collect();
        self.known = carried;
        self.taken.clear();

        let (mut lap, mut reached, mut passed) = (Lap::default(), FxHashSet::from_iter([header]), FxHashSet::default());
        for &block in self.current.blocks() {
            if reached.contains(&block) {
                let has_heard_all = block != header && editor.predecessors(block).all(|from| passed.contains(&from));
                lap.size += self.evaluate(block, has_heard_all);
                let decision =
                    given.filter(|given| given.0 == block).map(|given| given.1).or_else(|| self.decide(block));
                for next in editor.successors(block).filter(|&next| decision.is_none_or(|only| only == next)) {
                    self.taken.insert((block, next));
                    lap.may_go_round |= next == header;
                    lap.may_leave |= !self.current.contains(next);
                    (!reached.insert(next) || !passed.contains(&next)).then_some(())?;
                }
                lap.size += u64::from(decision.is_none() && editor.jump_target(block).is_none());
                lap.decisions.extend(decision.map(|target| (block, target)));
                lap.blocks.push(block);
            }
            passed.insert(block);
        }
        Some(lap)
    }

    /// Returns the size of what does not fold. Phis are known only if every edge to them has been considered.
    fn evaluate(&mut self, block: Block, has_heard_all: bool) -> u64 {
        let (editor, mut size) = (self.editor, 0);
        for inst in editor.phis(block).filter(|_| has_heard_all).chain(editor.interior(block)) {
            let value = match editor.op(inst) {
                Op::Phi => self.merged(inst),
                // Any reading of `undef` may decide a branch, since it is undefined to branch on one. Not so once frozen.
                Op::Freeze => None,
                _ => self.folded(inst),
            };
            match value {
                Some(value) => _ = self.known.insert(inst, value),
                None => size += editor.size_of_copy(inst).unwrap_or(1),
            }
        }
        size
    }

    fn folded(&self, inst: Inst) -> Option<Const> {
        let (editor, operands) = (self.editor, self.editor.operands(inst));
        let is_known = |operand: &Value| operand.as_inst().is_some_and(|operand| self.known.contains_key(&operand));
        (operands.iter().any(is_known) || operands.iter().all(|operand| operand.as_const().is_some())).then_some(())?;
        let scene = Scene::new(editor, inst, None);
        let term = |&operand: &Value| scene.term(self.constant(operand).map_or(operand, Value::from));
        let operands: SmallVec<_, 4> = operands.iter().map(term).collect();
        self.constant(scene.simplify(editor.op(inst), editor.flags(inst), editor.type_of(inst), &operands)?.value)
    }

    fn constant(&self, value: Value) -> Option<Const> {
        value.as_const().or_else(|| self.known.get(&value.as_inst()?).copied())
    }

    fn merged(&self, phi: Inst) -> Option<Const> {
        let block = self.editor.block_of(phi);
        let arriving = self.editor.incoming(phi).filter(|&(_, from)| self.taken.contains(&(from, block)));
        let mut values = arriving.map(|(value, _)| self.constant(value));
        let first = values.next()??;
        values.try_fold(first, |merged, value| match value? {
            other if other == merged || other.is_poison() => Some(merged),
            other if merged.is_undefined() => Some(other),
            other => other.is_undefined().then_some(merged),
        })
    }

    /// A branch on `undef` or poison is undefined behaviour, so it may as well leave the loop.
    fn decide(&self, block: Block) -> Option<Block> {
        match self.constant(self.editor.condition(block)?)? {
            value if value.is_undefined() => self.editor.successors(block).find(|&next| !self.current.contains(next)),
            value => self.editor.target_for(block, value),
        }
    }
}
