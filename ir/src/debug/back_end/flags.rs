//! The records that instruction selection emits too late, with an instruction that sets the processor's flags.
//!
//! No call keeps the flags, so such an instruction moves down to the branch or select that reads them. The records just
//! before it go along, past the call and past later records; those that name it have no value until then.

use super::Guard;
use crate::debug::timeline::{Entry, Time};
use crate::debug::{DebugInfo, Gap, Record};
use crate::instruction::{BinaryOp, Op};
use crate::value::{Inst, Value};

/// Keeps the work linear.
const USERS_EXAMINED: usize = 8;

impl Guard<'_> {
    /// Whether the flags that `inst` may set are read only after a call that follows `time`.
    fn sinks_past_call(&mut self, inst: Inst, time: Time) -> bool {
        let (code, block) = (self.code, self.code.block_of(inst));
        let near =
            |value: Value| code.users(value).take(USERS_EXAMINED).filter(move |&user| code.block_of(user) == block);
        let shares_flags = |&compare: &Inst| match (code.op(inst), code.op(compare), code.operands(compare)) {
            (_, Op::ICmp(_), &[tested, zero]) if tested == inst.into() => zero.as_i64() == Some(0),
            (Op::Binary(BinaryOp::Sub | BinaryOp::Xor), Op::ICmp(_), &[left, right]) => {
                code.operands(inst) == [left, right] || code.operands(inst) == [right, left]
            }
            _ => false,
        };
        let compares: smallvec::SmallVec<[Inst; 2]> = match code.op(inst) {
            Op::ICmp(_) | Op::FCmp(_) => [inst].into_iter().collect(),
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
                near(inst.into()).chain(near(code.operands(inst)[0])).filter(shares_flags).collect()
            }
            Op::Select => code.operands(inst)[0].as_inst().into_iter().collect(),
            _ => return false,
        };
        let readers = compares.iter().flat_map(|&compare| near(compare.into()));
        let last = readers
            .filter(|&it| matches!(code.op(it), Op::Br | Op::Select) || code.op(inst) == Op::Select)
            .map(|it| self.timeline.time_of(it))
            .max();
        // Any other use before the call holds it in its place.
        let others = near(inst.into()).filter(|user| !compares.contains(user) && code.op(*user) != Op::Phi);
        let held = others.map(|user| self.timeline.time_of(user) - 1).min().unwrap_or(Time::MAX);
        last.is_some_and(|read| self.lifetimes.has_call(block, time, read.min(held)))
    }

    pub(super) fn names_sinking_value(&mut self, entry: &Entry, record: &Record) -> bool {
        let code = self.code;
        let local =
            record.operands.iter().filter_map(|value| value.as_inst()).filter(|&it| code.block_of(it) == entry.block);
        { local }.any(|inst| self.sinks_past_call(inst, entry.time))
    }

    /// Moves the records that precede a sinking instruction behind it.
    pub(super) fn step_past_sinking(&mut self, info: &mut DebugInfo, inst: Inst) {
        let (code, block) = (self.code, self.code.block_of(inst));
        let following = std::iter::successors(Some(inst), |&inst| code.next(inst)).take(USERS_EXAMINED);
        let Some(last) = following.take_while(|&it| self.sinks_past_call(it, self.timeline.time_of(it))).last() else {
            return;
        };
        let gaps = std::iter::successors(Some(inst), |&it| code.next(it).filter(|_| it != last))
            .map(|it| Gap::before(code, it));
        let records: Vec<_> =
            gaps.flat_map(|gap| info.records_in(gap)).filter(|&id| info[id].is_assignment()).collect();
        for id in records.into_iter().rev() {
            info.overlay_push_front(Gap::After(last), block, info[id].clone());
            info.overlay_remove(id);
        }
    }
}
