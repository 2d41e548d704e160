//! An estimate of how long each value lives: one interval, in an order of the blocks that keeps each loop together.

use cranelift_entity::{EntitySet, SecondaryMap};
use mini_ir::debug::DebugView;
use mini_ir::{Block, Code, Context, Inst, Op, Value};
use mini_pm::analysis::{DomTree, LoopInfo};
use rustc_hash::FxHashMap;

/// Counts instructions.
type Time = u32;

/// The part of a block in which a record holds: from before the instruction at `start` to before that at `end`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) block: Block,
    pub(super) start: Time,
    pub(super) end: Time,
}

/// How surely a debugger finds a value during a [`Span`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hold {
    /// It is never computed, or is a global's address, which the back end drops from records.
    Never,
    /// It is dead by the time of the first stop.
    Dead,
    /// It is dead, but leaves its block, and so has a stack slot without optimisation.
    Slot,
    Live,
}

#[derive(Clone, Copy, Default)]
struct Life {
    /// Of the last use that matters, or the end of a loop that comes round to it.
    end: Time,
    leaves_block: bool,
}

pub(super) struct Lifetimes {
    times: SecondaryMap<Inst, Time>,
    lives: FxHashMap<Value, Life>,
    /// The times of the calls, where a debugger is likely to stop and registers are lost.
    calls: Vec<Time>,
    block_ends: SecondaryMap<Block, Time>,
}

impl Lifetimes {
    pub(super) fn new(view: &DebugView, dominators: &DomTree, loops: &LoopInfo) -> Self {
        let (code, blocks) = (view.code, linear_order(dominators, loops));
        let (times, lives, calls, block_ends) = Default::default();
        let mut this = Self { times, lives, calls, block_ends };
        let insts = || blocks.iter().flat_map(|&block| code.insts(block));
        for (inst, time) in insts().zip(1..) {
            (this.times[inst], this.block_ends[code.block_of(inst)]) = (time, time);
            this.calls.extend(view.context.call(code, inst).filter(|call| call.intrinsic.is_none()).map(|_| time));
        }
        let needed = needed(view.context, code);
        for user in insts() {
            for index in 0..code.operands(user).len() {
                this.note_use(code, loops, code.operand_use(user, index), needed.contains(user));
            }
        }
        this
    }

    fn note_use(&mut self, code: &Code, loops: &LoopInfo, slot: mini_ir::Use, is_needed: bool) {
        let (value, user) = (code.used_value(slot), code.user(slot));
        if value.as_const().is_some() || value.as_block().is_some() {
            return;
        }
        let (home, block) = (code.defining_block(value).unwrap_or(code.entry()), code.use_block(slot));
        let around = std::iter::successors(loops.loop_of(block), |inner| inner.parent());
        let time = match around.take_while(|it| !it.contains(home)).last().and_then(|it| it.blocks().last()) {
            Some(&last) => self.block_ends[last] + 1,
            None if code.op(user) == Op::Phi => self.block_ends[block],
            None => self.times[user],
        };
        let life = self.lives.entry(value).or_default();
        life.end = life.end.max(if is_needed { time } else { 0 });
        life.leaves_block |= block != home;
    }

    pub(super) fn time(&self, inst: Inst) -> Time {
        self.times[inst]
    }

    pub(super) fn hold(&self, value: Value, span: Span) -> Hold {
        if let Some(constant) = value.as_const() {
            let is_address = matches!(constant.kind(), mini_ir::ConstKind::Expr { .. }) || value.is_global();
            return if is_address { Hold::Never } else { Hold::Live };
        }
        let first_call = self.calls.get(self.calls.partition_point(|&call| call < span.start));
        let first_stop = first_call.copied().filter(|&call| call < span.end).unwrap_or(span.end - 1);
        match self.lives.get(&value).copied().unwrap_or_default() {
            Life { end, .. } if end > first_stop => Hold::Live,
            Life { leaves_block: true, .. } => Hold::Slot,
            Life { end: 0, .. } => Hold::Never,
            _ => Hold::Dead,
        }
    }
}

fn linear_order(dominators: &DomTree, loops: &LoopInfo) -> Vec<Block> {
    let stretch = |block: &'_ Block| match loops.loop_of(*block) {
        None => vec![*block],
        Some(outermost) if outermost.depth() == 1 && outermost.header() == *block => outermost.blocks().to_vec(),
        Some(_) => Vec::new(),
    };
    dominators.reverse_postorder().iter().flat_map(stretch).collect()
}

/// The instructions that some effect depends on. The back end computes no others.
fn needed(context: &Context, code: &Code) -> EntitySet<Inst> {
    let mut pending: Vec<Inst> = code.all_insts().filter(|&inst| !context.is_removable(code, inst)).collect();
    let mut needed = EntitySet::with_capacity(code.inst_bound());
    while let Some(inst) = pending.pop() {
        if needed.insert(inst) {
            pending.extend(code.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
    needed
}
