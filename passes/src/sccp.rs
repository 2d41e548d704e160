//! `sccp`: sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! Every value is taken to be a constant and every block to be unreachable until something shows otherwise, which finds
//! constants that depend on themselves round a loop. `undef` and `poison` may be any value, so they give way to any other
//! at a phi, and nothing is concluded from what is computed from them. Ranges, memory and arguments are not tracked.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap};
use mini_ir::{BinaryOp, Block, Const, Editor, Inst, Op, Value};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new(
    "sccp",
    "replaces values that are constant on every path that can run, and erases the other paths",
    Run::Function(sccp)
));

fn sccp(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let Solver { knowledge, reached, .. } = Solver::new(editor).solve();
    let blocks: Vec<Block> = editor.blocks().filter(|&block| reached.contains(block)).collect();

    let constant = |inst: Inst| Some((inst, knowledge[inst].constant()?));
    let constants: Vec<(Inst, Const)> =
        blocks.iter().flat_map(|&block| editor.insts(block)).filter_map(constant).collect();
    constants.iter().for_each(|&(inst, constant)| editor.replace(inst, constant));

    let decision = |&block: &Block| Some((block, editor.target_for(block, editor.condition(block)?.as_const()?)?));
    let decisions: Vec<(Block, Block)> = blocks.iter().filter_map(decision).collect();
    for &(block, target) in &decisions {
        context
            .remark(editor, editor.terminator(block), |places| format!("this always goes to {}", places.name(target)));
        editor.fold_branch(block, target);
    }
    let erased = editor.erase_unreachable_blocks(|block| reached.contains(block));

    context.count("values replaced", constants.len());
    context.count("branches folded", decisions.len());
    context.count("unreachable blocks erased", erased);
    if decisions.len() + erased > 0 { Preserved::none() } else { Preserved::cfg().if_changed(!constants.is_empty()) }
}

/// What a value has been so far. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
enum Knowledge {
    #[default]
    Nothing,
    /// Only `undef` or `poison`.
    Undefined,
    Always(Const),
    Varies,
}

impl Knowledge {
    fn of(constant: Const) -> Self {
        if constant.is_undefined() { Self::Undefined } else { Self::Always(constant) }
    }

    fn constant(self) -> Option<Const> {
        if let Self::Always(constant) = self { Some(constant) } else { None }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, either) | (either, Self::Nothing) => either,
            // A constant with poison in it cannot stand for `undef`.
            (Self::Undefined, either) | (either, Self::Undefined)
                if either.constant().is_none_or(Const::is_fully_defined) =>
            {
                either
            }
            _ if self == other => self,
            _ => Self::Varies,
        }
    }
}

/// Which edges out of a block can be taken.
#[derive(Clone, Copy, Default, PartialEq)]
enum Exits {
    #[default]
    None,
    Only(Block),
    All,
}

struct Solver<'a, 'e> {
    editor: &'a Editor<'e>,
    knowledge: SecondaryMap<Inst, Knowledge>,
    exits: SecondaryMap<Block, Exits>,
    reached: EntitySet<Block>,
    unvisited: Vec<Block>,
    /// Values whose users have yet to hear of a change.
    changed: Vec<Inst>,
    /// Phis wait until there is nothing else to do, so that one with many entries is not read again for each.
    stale_phis: VecDeque<Inst>,
    is_stale: EntitySet<Inst>,
    /// What is computed from a value that is undefined so far waits longer still, in case a constant turns up.
    postponed: Vec<Inst>,
}

impl<'a, 'e> Solver<'a, 'e> {
    fn new(editor: &'a Editor<'e>) -> Self {
        let mut knowledge = SecondaryMap::new();
        knowledge.resize(editor.inst_bound());
        Self {
            editor,
            knowledge,
            exits: SecondaryMap::with_capacity(editor.block_bound()),
            reached: EntitySet::new(),
            unvisited: vec![editor.entry()],
            changed: Vec::new(),
            stale_phis: VecDeque::new(),
            is_stale: EntitySet::new(),
            postponed: Vec::new(),
        }
    }

    fn solve(mut self) -> Self {
        let editor = self.editor;
        self.reached.insert(editor.entry());
        loop {
            if let Some(inst) = self.changed.pop() {
                editor.users(inst).for_each(|user| self.revisit(user));
            } else if let Some(block) = self.unvisited.pop() {
                editor.insts(block).for_each(|inst| self.visit(inst));
            } else if let Some(phi) = self.stale_phis.pop_front() {
                self.is_stale.remove(phi);
                self.visit(phi);
            } else if let Some(inst) = self.postponed.pop() {
                if self.knowledge[inst] == Knowledge::Nothing {
                    self.learn(inst, Knowledge::Varies);
                }
            } else {
                return self;
            }
        }
    }

    fn of(&self, value: Value) -> Knowledge {
        match value.as_inst() {
            Some(inst) => self.knowledge[inst],
            None => value.as_const().map_or(Knowledge::Varies, Knowledge::of),
        }
    }

    fn revisit(&mut self, inst: Inst) {
        let is_settled = self.knowledge[inst] == Knowledge::Varies;
        match self.editor.op(inst) {
            _ if is_settled || !self.reached.contains(self.editor.block_of(inst)) => {}
            Op::Phi if self.is_stale.insert(inst) => self.stale_phis.push_back(inst),
            Op::Phi => {}
            _ => self.visit(inst),
        }
    }

    fn visit(&mut self, inst: Inst) {
        let op = self.editor.op(inst);
        if op.is_terminator() {
            self.take_exits(self.editor.block_of(inst));
        }
        let is_undefined =
            |operand: &Value| operand.as_inst().is_some_and(|it| self.knowledge[it] == Knowledge::Undefined);
        match op {
            Op::Br | Op::Switch => {}
            _ if op != Op::Phi
                && self.knowledge[inst] == Knowledge::Nothing
                && self.editor.operands(inst).iter().any(is_undefined) =>
            {
                self.postponed.push(inst);
            }
            _ => self.learn(inst, self.evaluate(inst)),
        }
    }

    fn learn(&mut self, inst: Inst, news: Knowledge) {
        let old = self.knowledge[inst];
        self.knowledge[inst] = old.or(news);
        self.changed.extend((self.knowledge[inst] != old).then_some(inst));
    }

    fn take_exits(&mut self, block: Block) {
        let (editor, old) = (self.editor, self.exits[block]);
        let new = match editor.condition(block).map(|condition| self.of(condition)) {
            Some(Knowledge::Nothing) => return,
            Some(Knowledge::Always(value)) if old != Exits::All => {
                editor.target_for(block, value).map_or(Exits::All, Exits::Only)
            }
            _ => Exits::All,
        };
        self.exits[block] = new;
        for next in editor.successors(block).filter(|_| new != old) {
            if self.is_taken(block, next) && self.reached.insert(next) {
                self.unvisited.push(next);
            } else {
                editor.phis(next).for_each(|phi| self.revisit(phi));
            }
        }
    }

    fn is_taken(&self, from: Block, to: Block) -> bool {
        [Exits::All, Exits::Only(to)].contains(&self.exits[from])
    }

    fn evaluate(&self, inst: Inst) -> Knowledge {
        let (editor, operands) = (self.editor, self.editor.operands(inst));
        let known = || operands.iter().map(|&operand| self.of(operand));
        match editor.op(inst) {
            Op::Phi => {
                let arriving = editor.incoming(inst).filter(|&(_, from)| self.is_taken(from, editor.block_of(inst)));
                arriving.fold(Knowledge::Nothing, |merged, (value, _)| merged.or(self.of(value)))
            }
            _ if known().any(|operand| operand == Knowledge::Nothing) => Knowledge::Nothing,
            Op::Select => match self.of(operands[0]).constant().and_then(Const::as_int) {
                Some(condition) => self.of(operands[1 + usize::from(condition.is_zero())]),
                None => self.of(operands[1]).or(self.of(operands[2])),
            },
            op if known().any(|operand| operand.constant().is_none()) => known()
                .find(|operand| operand.constant().is_some_and(|it| absorbs(op, it)))
                .unwrap_or(Knowledge::Varies),
            _ => {
                let folded = editor.context().fold_inst(editor, inst, |operand| self.of(operand).constant());
                folded.map_or(Knowledge::Varies, Knowledge::of)
            }
        }
    }
}

/// Whether `operand` is the operation's result whatever the other operand is.
fn absorbs(op: Op, operand: Const) -> bool {
    match op {
        Op::Binary(BinaryOp::And | BinaryOp::Mul) => operand.is_zero(),
        Op::Binary(BinaryOp::Or) => operand.as_int().is_some_and(|bits| bits.signed() == -1),
        _ => false,
    }
}
