//! What inlining a call would add to the caller, in instructions.
//!
//! The callee is walked with the call's constant arguments. What folds is free, and so is what a folded branch no
//! longer reaches, and so are accesses to an alloca of the caller's, which `sroa` will then remove. The walk ends as
//! soon as the cost is too high, so its time does not depend on the size of a large callee.

use mini_ir::{
    Block, Body, CastOp, Const, Context, Editor, Flags, Has, Inst, Intrinsic, Op, Value, alloca_size, constant_step,
};
use mini_pm::Callees;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Obstacle, Site, compatibility};

/// What a call costs besides its arguments: the instruction, and the registers saved around it.
const CALL: i64 = 6;
/// What the last call of an internal function may cost, since the original then goes.
const LAST_CALL: i64 = 3000;
/// The bytes of stack that may be added to each activation of a recursive function.
const MAX_RECURSIVE_FRAME: u64 = 1024;
/// And to any other function, whose callers may well be recursive.
const MAX_FRAME: u64 = 1 << 16;
/// How many instructions are looked at for each unit of cost, since free ones take time to copy too.
const INSTS_PER_UNIT: i64 = 8;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    cost: i64,
    frame: u64,
}

impl Limits {
    pub(super) const NONE: Self = Self { cost: i64::MAX, frame: u64::MAX };

    pub(super) fn new(editor: &Editor, callees: &Callees, site: Site, threshold: u64) -> Self {
        let (caller, threshold) = (editor.header().signature.function, threshold.min(u32::MAX.into()) as i64);
        let normal = match editor.op(site.call) {
            Op::Invoke(_) => editor.successors(editor.block_of(site.call)).next(),
            _ => Some(editor.block_of(site.call)),
        };
        let cost = if normal.is_some_and(|block| editor.op(editor.terminator(block)) == Op::Unreachable) {
            0
        } else if caller.facts().has.contains(Has::MINSIZE) {
            threshold.min(1)
        } else if caller.has("optsize") || site.has(editor, "cold") {
            threshold / 5
        } else if site.has(editor, "inlinehint") {
            threshold * 3 / 2
        } else {
            threshold
        };
        let is_last =
            editor.context().globals[site.callee].linkage.is_local() && callees.is_named_only_here(site.callee);
        let frame = if callees.is_caller_recursive() { MAX_RECURSIVE_FRAME } else { MAX_FRAME };
        Self { cost: cost + if is_last { LAST_CALL } else { 0 }, frame }
    }
}

pub(super) struct Estimate {
    pub(super) cost: i64,
    /// As [`Editor::inline`] takes them.
    pub(super) reached: Vec<(Block, Option<Block>)>,
}

pub(super) fn estimate(editor: &Editor, site: Site, body: Body, limits: Limits) -> Result<Estimate, Obstacle> {
    let mut walk = Walk::new(editor, site, body);
    let (mut cost, mut frame) = (-CALL - body.arguments().len() as i64, 0u64);
    let mut patience = limits.cost.saturating_add(CALL).saturating_mul(INSTS_PER_UNIT);
    // Breadth first, so that a value is met before the instructions that it dominates.
    let (mut queue, mut next) = (vec![body.entry()], 0);
    let mut reached = FxHashMap::from_iter([(body.entry(), None)]);
    while let Some(&block) = queue.get(next) {
        next += 1;
        let taken = walk.run_block(block, |inst, price| {
            compatibility::check_inst(editor, site, body, inst)?;
            (cost, patience) = (cost + price, patience - 1);
            frame = frame.saturating_add(frame_bytes(editor.context(), body, inst));
            // Straight-line code costs the caller least.
            let limit = if next == 1 { limits.cost.saturating_add(limits.cost / 2) } else { limits.cost };
            match () {
                _ if cost > limit || patience < 0 => Err("it is too large"),
                _ if frame > limits.frame => Err("its stack frame is too large"),
                _ => Ok(()),
            }
        })?;
        reached.insert(block, taken);
        for successor in body.successors(block).filter(|&successor| taken.is_none_or(|taken| taken == successor)) {
            reached.entry(successor).or_insert_with(|| {
                queue.push(successor);
                None
            });
        }
    }
    if body.blocks().any(|block| body.is_address_taken(block)) {
        return Err("the address of one of its blocks is taken");
    }
    Ok(Estimate { cost, reached: body.blocks().filter_map(|block| Some((block, *reached.get(&block)?))).collect() })
}

fn frame_bytes(context: &Context, body: Body, inst: Inst) -> u64 {
    let Op::Alloca(..) = body.op(inst) else { return 0 };
    alloca_size(&body, &context.layout, inst).unwrap_or(u64::MAX)
}

/// What is known about the callee's values at this call.
struct Walk<'a> {
    context: &'a Context,
    body: Body<'a>,
    constants: FxHashMap<Value, Const>,
    /// Addresses at a constant offset in one of the caller's allocas.
    in_frame: FxHashSet<Value>,
}

impl<'a> Walk<'a> {
    fn new(editor: &Editor<'a>, site: Site, body: Body<'a>) -> Self {
        let context = editor.context();
        let mut walk = Self { context, body, constants: FxHashMap::default(), in_frame: FxHashSet::default() };
        for (index, (argument, &value)) in body.arguments().zip(&editor.operands(site.call)[1..]).enumerate() {
            let base = value.as_inst().and_then(|inst| constant_step(editor, &context.layout, inst));
            let object = base.map_or(value, |(base, _)| base).as_inst();
            if site.header.param_facts(index).has.contains(Has::BYVAL)
                || object.is_some_and(|object| matches!(editor.op(object), Op::Alloca(..)))
            {
                walk.in_frame.insert(argument);
            } else if let Some(constant) = value.as_const() {
                walk.constants.insert(argument, constant);
            }
        }
        walk
    }

    fn constant(&self, value: Value) -> Option<Const> {
        value.as_const().or_else(|| self.constants.get(&value).copied())
    }

    /// Tells `charge` each instruction's cost. Returns the successor that the block is known to take, if it had a choice.
    fn run_block(
        &mut self,
        block: Block,
        mut charge: impl FnMut(Inst, i64) -> Result<(), Obstacle>,
    ) -> Result<Option<Block>, Obstacle> {
        let (body, mut taken) = (self.body, None);
        for inst in body.insts(block) {
            taken = self.choice_of(inst);
            charge(inst, if taken.is_some() || self.folds(inst) { 0 } else { self.price(inst) })?;
        }
        Ok(taken)
    }

    fn choice_of(&self, inst: Inst) -> Option<Block> {
        let block = self.body.op(inst).is_terminator().then(|| self.body.block_of(inst))?;
        self.body.target_for(block, self.constant(self.body.condition(block)?)?)
    }

    fn folds(&mut self, inst: Inst) -> bool {
        // The copy of a `freeze` need not make the choice that a branch would be pruned for.
        if self.constants.is_empty() || matches!(self.body.op(inst), Op::Phi | Op::Freeze) {
            return false;
        }
        let folded = self.context.fold_inst(&self.body, inst, |value| self.constant(value));
        folded.map(|constant| self.constants.insert(inst.into(), constant)).is_some()
    }

    fn price(&mut self, inst: Inst) -> i64 {
        let (body, operands) = (self.body, self.body.operands(inst));
        match (body.op(inst), self.context.call(&body, inst)) {
            (_, Some(call)) => match call.intrinsic {
                Some(Intrinsic::Lifetime | Intrinsic::Hint) => 0,
                Some(_) => 1,
                None => CALL + call.arguments.len() as i64,
            },
            (Op::Gep(_), _) if operands[1..].iter().all(|&index| self.constant(index).is_some()) => {
                if self.in_frame.contains(&operands[0]) {
                    self.in_frame.insert(inst.into());
                }
                0
            }
            (Op::Load(_) | Op::Store(_), _) if !body.flags(inst).contains(Flags::VOLATILE) => {
                i64::from(!self.in_frame.contains(&operands[operands.len() - 1]))
            }
            (Op::Br, _) => i64::from(operands.len() > 1),
            (Op::Switch, _) => operands.len() as i64 / 2,
            (Op::Cast(CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Trunc), _)
            | (Op::Phi | Op::Alloca(..) | Op::ExtractValue(_) | Op::Freeze | Op::Ret | Op::Unreachable, _) => 0,
            _ => 1,
        }
    }
}
