//! Estimates of how long the back end keeps a value in a register.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::code::Code;
use crate::debug::timeline::{Time, Timeline};
use crate::instruction::Op;
use crate::module::Context;
use crate::value::{Block, Inst, Value};

/// With more uses than this, the register allocator assumes that a value leaves its block.
const USES_EXAMINED: usize = 7;

/// A use by a phi stands for the copy that ends the predecessor.
type Use = (Block, Time, Inst);

/// What becomes of one value in one block.
#[derive(Clone, Copy, Default)]
pub(super) struct Lifetime {
    /// The first user that may put its result in the value's register.
    pub(super) first_overwriter: Option<(Time, Inst)>,
    /// The last user that is sure to read the register, whatever instruction selection does.
    pub(super) last_reader: Option<(Time, Inst)>,
    /// The first and the last user of any kind.
    pub(super) start: Option<Time>,
    pub(super) end: Time,
}

struct Summary {
    is_exported: bool,
    is_live_out: bool,
    /// Sorted.
    blocks: SmallVec<(Block, Lifetime), 2>,
}

/// Answers are computed on demand, and once.
pub(super) struct Lifetimes<'a> {
    context: &'a Context,
    code: &'a Code,
    timeline: &'a Timeline,
    summaries: FxHashMap<Value, Summary>,
    /// The code does not track these.
    global_uses: Option<FxHashMap<Value, Vec<crate::code::Use>>>,
    calls: FxHashMap<Block, Vec<Time>>,
}

impl<'a> Lifetimes<'a> {
    pub(super) fn new(context: &'a Context, code: &'a Code, timeline: &'a Timeline) -> Self {
        let (summaries, calls) = Default::default();
        Self { context, code, timeline, summaries, global_uses: None, calls }
    }

    pub(super) fn within(&mut self, value: Value, block: Block) -> Lifetime {
        let blocks = &self.summary(value).blocks;
        blocks.binary_search_by_key(&block, |&(block, _)| block).map(|index| blocks[index].1).unwrap_or_default()
    }

    /// Whether the value leaves the block that defines it, and so gets a stack slot.
    pub(super) fn is_live_out(&mut self, value: Value) -> bool {
        self.summary(value).is_live_out
    }

    /// Whether instruction selection gives the value a register that other blocks can name.
    pub(super) fn is_exported(&mut self, value: Value) -> bool {
        self.summary(value).is_exported
    }

    pub(super) fn is_read_before_call(&mut self, value: Value, block: Block) -> bool {
        self.within(value, block).start.is_some_and(|start| self.has_call(block, start - 1, Time::MAX))
    }

    /// Whether the block makes a call that is later than `after` and no later than `until`.
    pub(super) fn has_call(&mut self, block: Block, after: Time, until: Time) -> bool {
        let Self { context, code, timeline, .. } = *self;
        let times = self.calls.entry(block).or_insert_with(|| {
            code.body(block).filter(|&inst| is_call(context, code, inst)).map(|call| timeline.time_of(call)).collect()
        });
        times.get(times.partition_point(|&time| time <= after)).is_some_and(|&time| time <= until)
    }

    fn summary(&mut self, value: Value) -> &Summary {
        if !self.summaries.contains_key(&value) {
            let uses = self.sorted_uses(value);
            let blocks = uses.chunk_by(|one, other| one.0 == other.0);
            let blocks = blocks.map(|uses| (uses[0].0, self.lifetime(value, uses))).collect();
            let is_live_out =
                self.timeline.definition(self.code, value).is_some_and(|(home, _)| self.leaves(home, &uses));
            let home = self.code.defining_block(value).unwrap_or(self.code.entry());
            let is_exported = uses.iter().any(|&(block, _, user)| block != home || self.code.op(user).is_phi());
            self.summaries.insert(value, Summary { is_exported, is_live_out, blocks });
        }
        &self.summaries[&value]
    }

    fn sorted_uses(&mut self, value: Value) -> SmallVec<Use, 8> {
        let Self { code, timeline, .. } = *self;
        let untracked =
            value.is_global().then(|| self.global_uses.get_or_insert_with(|| global_uses(code)).get(&value));
        let locate = |slot| {
            let (block, user) = (code.use_block(slot), code.user(slot));
            (block, timeline.time_of(if code.op(user).is_phi() { code.terminator(block) } else { user }), user)
        };
        let mut uses: SmallVec<_, _> =
            code.uses(value).chain(untracked.flatten().into_iter().flatten().copied()).map(locate).collect();
        uses.sort_unstable();
        uses
    }

    fn leaves(&self, home: Block, uses: &[Use]) -> bool {
        // A switch becomes several blocks, so what it reads or hands to a phi leaves the first.
        let end = self.code.terminator(home);
        let switch = (self.code.op(end) == Op::Switch).then(|| self.timeline.time_of(end));
        self.code.successors(home).next().is_some()
            && (uses.len() > USES_EXAMINED
                || uses.iter().any(|&(block, time, _)| block != home || Some(time) == switch))
    }

    fn lifetime(&self, value: Value, uses: &[Use]) -> Lifetime {
        let code = self.code;
        let (mut lifetime, mut computed) = (Lifetime::default(), FxHashSet::default());
        for &(_, time, user) in uses {
            let op = code.op(user);
            // Instruction selection drops what is unused, computes equal expressions once, and folds a global's address.
            let is_pure = matches!(op, Op::Binary(_) | Op::Cast(_) | Op::Gep(_) | Op::ICmp(_));
            if is_pure && !code.is_used(user) {
                continue;
            }
            let is_repeated =
                is_pure && uses.len() > 1 && !computed.insert((op, code.type_of(user), code.operands(user)));
            if !is_repeated && (is_pure || !value.is_global()) {
                lifetime.last_reader = Some((time, user));
            }
            let spares_operands = matches!(op, Op::Phi | Op::Store(_) | Op::ICmp(_) | Op::FCmp(_))
                || op.is_terminator()
                || !code.is_used(user)
                || is_call(self.context, code, user);
            if !spares_operands {
                lifetime.first_overwriter.get_or_insert((time, user));
            }
            lifetime.start.get_or_insert(time);
            lifetime.end = time;
        }
        lifetime
    }
}

/// Most intrinsics become plain instructions, or nothing.
fn is_call(context: &Context, code: &Code, inst: Inst) -> bool {
    matches!(code.op(inst), Op::Call(..)) && context.intrinsic(code, inst).is_none()
}

fn global_uses(code: &Code) -> FxHashMap<Value, Vec<crate::code::Use>> {
    let mut uses = FxHashMap::<_, Vec<_>>::default();
    for inst in code.all_insts() {
        for (index, &operand) in code.operands(inst).iter().enumerate().filter(|&(_, &operand)| operand.is_global()) {
            uses.entry(operand).or_default().push(code.operand_use(inst, index));
        }
    }
    uses
}
