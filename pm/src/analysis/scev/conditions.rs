//! The comparisons that hold on the way into a loop and on the way round it.

use mini_ir::{Block, Code, Flags, Inst, IntPredicate, Op, Value};

use super::ScalarEvolution;
use crate::analysis::Loop;

/// How far up the dominator tree conditions are looked for.
const MAX_CLIMB: usize = 24;

/// A comparison that is known to hold.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub(super) compare: Inst,
    pub(super) left: Value,
    pub(super) predicate: IntPredicate,
    pub(super) right: Value,
}

impl Condition {
    /// What holds when `from` branches to `to`, written both ways round.
    fn on_edge(code: &Code, from: Block, to: Block) -> Option<[Self; 2]> {
        let branch = code.branch(from).filter(|branch| branch.if_true != branch.if_false)?;
        let compare = branch.condition.as_inst()?;
        let (Op::ICmp(predicate), &[left, right]) = (code.op(compare), code.operands(compare)) else { return None };
        let predicate = match if branch.if_true == to { predicate } else { predicate.negated() } {
            // Either order will do, and front ends mark more as `nsw` than as `nuw`.
            predicate if code.flags(compare).contains(Flags::SAMESIGN) => predicate.with_sign(true),
            predicate => predicate,
        };
        Some([
            Self { compare, left, predicate, right },
            Self { compare, left: right, predicate: predicate.swapped(), right: left },
        ])
    }
}

impl ScalarEvolution {
    /// The conditions of the exits that lie on every path round the loop, from the latch backwards.
    pub(super) fn continuing_conditions<'a>(
        &'a self,
        code: &'a Code,
        within: Loop<'a>,
    ) -> impl Iterator<Item = (Block, Condition)> + 'a {
        let spine = std::iter::successors(within.latch(code), |&block| self.dominators.parent(block));
        let condition = move |block: Block| {
            let staying = mini_ir::sole(code.successors(block).filter(|&next| within.contains(next)))?;
            Some(Condition::on_edge(code, block, staying)?.map(|condition| (block, condition)))
        };
        spine.take(MAX_CLIMB).take_while(move |&block| within.contains(block)).filter_map(condition).flatten()
    }

    /// The conditions under which the loop is entered.
    pub(super) fn guards<'a>(&'a self, code: &'a Code, within: Loop) -> impl Iterator<Item = Condition> + 'a {
        let above =
            std::iter::successors(self.dominators.parent(within.header()), |&block| self.dominators.parent(block));
        above
            .take(MAX_CLIMB)
            .filter_map(|block| Condition::on_edge(code, mini_ir::sole(code.predecessors(block))?, block))
            .flatten()
    }
}
