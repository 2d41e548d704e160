//! What must come before what in one block.

use mini_ir::{BinaryOp, Block, Flags, Inst, ModRef, Op};
use mini_pm::analysis::{AliasAnalysis, MemoryLocation, Subject};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A load moves past at most this many effects each way, which keeps the work linear.
const MAX_CROSSINGS: usize = 16;

pub(super) struct Node {
    pub(super) inst: Inst,
    /// Cycles until the result can be used.
    pub(super) latency: usize,
    /// The nodes whose results it uses, each once.
    pub(super) operands: SmallVec<usize, 3>,
    /// The other nodes that must come first.
    pub(super) after: SmallVec<usize, 2>,
    /// Whether something that is no node uses the result.
    pub(super) is_live_out: bool,
}

impl Node {
    pub(super) fn predecessors(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().chain(&self.after).copied()
    }
}

/// The instructions between a block's pad and its terminator or final tail call, in their given order.
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
}

impl Graph {
    pub(super) fn new(subject: Subject, aliases: &AliasAnalysis, block: Block) -> Self {
        let Subject { context, code, .. } = subject;
        let ends_block = |inst: Inst| {
            let is_deoptimisation = |call| context.is_call_of(&call, "llvm.experimental.deoptimize");
            code.op(inst).is_terminator()
                || code.flags(inst).contains(Flags::MUSTTAIL)
                || context.call(code, inst).is_some_and(is_deoptimisation)
        };
        let insts = code.body(block).take_while(|&inst| !ends_block(inst)).filter(|&inst| !code.op(inst).is_pad());
        let places: FxHashMap<Inst, usize> = insts.clone().zip(0..).collect();
        let node = |inst: Inst| {
            let mut operands: SmallVec<usize, 3> =
                code.operands(inst).iter().filter_map(|operand| places.get(&operand.as_inst()?).copied()).collect();
            operands.sort_unstable();
            operands.dedup();
            let is_live_out = code.users(inst).any(|user| !places.contains_key(&user));
            Node { inst, latency: latency(code.op(inst)), operands, after: SmallVec::new(), is_live_out }
        };
        let mut graph = Self { nodes: insts.map(node).collect() };
        graph.order_effects(subject, aliases);
        graph
    }

    fn order_effects(&mut self, subject: Subject, aliases: &AliasAnalysis) {
        let Subject { context, code, .. } = subject;
        let effects: Vec<usize> =
            (0..self.nodes.len()).filter(|&node| context.is_ordered(code, self.nodes[node].inst)).collect();
        effects.array_windows().for_each(|&[earlier, later]| self.nodes[later].after.push(earlier));
        for node in 0..self.nodes.len() {
            let inst = self.nodes[node].inst;
            let Err(passed) = effects.binary_search(&node) else { continue };
            if context.is_speculatable(code, inst) {
                continue;
            }
            // What is left is a load or a division: it must not rise above what may stop the program.
            let location = MemoryLocation::accessed_by(subject, inst);
            let writes_it = |effect: Inst| {
                location.as_ref().is_some_and(|it| aliases.mod_ref(subject, effect, it).contains(ModRef::WRITE))
            };
            let first_that = |effects: &mut dyn Iterator<Item = &usize>, blocks: &dyn Fn(Inst) -> bool| {
                effects
                    .enumerate()
                    .find(|&(crossed, &effect)| crossed == MAX_CROSSINGS || blocks(self.nodes[effect].inst))
                    .map(|it| *it.1)
            };
            let above = first_that(&mut effects[..passed].iter().rev(), &|it| {
                context.effects(code, it).may_stop() || writes_it(it)
            });
            let below = first_that(&mut effects[passed..].iter(), &writes_it);
            self.nodes[node].after.extend(above);
            below.into_iter().for_each(|below| self.nodes[below].after.push(node));
        }
    }

    /// For each node, how many edges lead from it.
    pub(super) fn successor_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.nodes.len()];
        self.nodes.iter().flat_map(Node::predecessors).for_each(|node| counts[node] += 1);
        counts
    }
}

/// Typical of today's large cores.
fn latency(op: Op) -> usize {
    match op {
        Op::Binary(
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem | BinaryOp::FDiv | BinaryOp::FRem,
        ) => 16,
        Op::Load(_) | Op::Binary(BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul) => 4,
        Op::Binary(BinaryOp::Mul) => 3,
        _ => 1,
    }
}
