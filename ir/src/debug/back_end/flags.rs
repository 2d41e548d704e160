//! The records that instruction selection emits too late, with an instruction that sets the processor's flags.
//!
//! No call keeps the flags, so such an instruction moves down to the branch or select that reads them. The records just
//! before it go along, past the call and past later records; those that name it have no value until then.

use smallvec::{SmallVec, smallvec};

use super::Guard;
use crate::constant::Const;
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
        let comparing = |left: Value, right: Value| {
            let is_alike =
                move |&other: &Inst| code.operands(other) == [left, right] || code.operands(other) == [right, left];
            near(left).filter(|&other| matches!(code.op(other), Op::ICmp(_))).filter(is_alike)
        };
        let against_zero = || comparing(inst.into(), Const::zero(code.type_of(inst)).into());
        let compares: SmallVec<[Inst; 2]> = match (code.op(inst), code.operands(inst)) {
            (Op::ICmp(_) | Op::FCmp(_), _) => smallvec![inst],
            (Op::Binary(BinaryOp::Sub | BinaryOp::Xor), &[left, right]) => {
                against_zero().chain(comparing(left, right)).collect()
            }
            (Op::Binary(BinaryOp::Add | BinaryOp::And | BinaryOp::Or), _) => against_zero().collect(),
            (Op::Select, &[condition, ..]) => match condition.as_inst().map(|own| (own, code.operands(own))) {
                Some((own, &[left, right])) => comparing(left, right).chain([own]).collect(),
                _ => return false,
            },
            _ => return false,
        };
        // A comparison alone is turned into a value on the spot, unless a branch or a select wants its flags.
        let wants_flags = |&reader: &Inst| compares[0] != inst || matches!(code.op(reader), Op::Br | Op::Select);
        let readers = compares.iter().flat_map(|&compare| near(compare.into())).filter(wants_flags);
        let last = readers.map(|reader| self.timeline.time_of(reader)).max();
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
