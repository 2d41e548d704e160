//! The records that instruction selection emits too late, with an instruction that sets the processor's flags.
//!
//! No call keeps the flags, so such an instruction moves down to the branch or select that reads them. Code that the call
//! does not need may go along, with the records before it; those that name the instruction have no value until then.

use smallvec::SmallVec;

use super::Guard;
use crate::constant::Const;
use crate::debug::timeline::{Entry, Time};
use crate::debug::{DebugInfo, Gap, Loss, Record};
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
        let compares: SmallVec<Inst, 2> = match (code.op(inst), code.operands(inst)) {
            (Op::ICmp(_) | Op::FCmp(_), _) => SmallVec::from([inst]),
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
        let others = near(inst.into()).filter(|user| !compares.contains(user) && !code.op(*user).is_phi());
        let held = others.map(|user| self.timeline.time_of(user) - 1).min().unwrap_or(Time::MAX);
        last.is_some_and(|read| self.lifetimes.has_call(block, time, read.min(held)))
    }

    pub(super) fn names_sinking_value(&mut self, entry: &Entry, record: &Record) -> bool {
        let code = self.code;
        let local =
            record.operands.iter().filter_map(|value| value.as_inst()).filter(|&it| code.block_of(it) == entry.block);
        { local }.any(|inst| self.sinks_past_call(inst, entry.time))
    }

    /// Moves each record with a rival down to the next call, if anything since the previous one sinks past that. Its
    /// variable is unavailable on the way. Returns whether any moved.
    pub(super) fn gather_before_calls(&mut self, info: &mut DebugInfo) -> bool {
        let (code, mut any_moved) = (self.code, false);
        let mut entries =
            self.timeline.entries().iter().filter(|entry| entry.has_rival && !entry.is_removed).peekable();
        let is_call = |inst: &Inst| code.op(*inst).signature().is_some();
        while let Some(first) = entries.next() {
            let mut onwards = std::iter::successors(Some(first.before), |&inst| code.next(inst));
            let end = onwards.find(is_call).unwrap_or(code.terminator(first.block));
            let end_time = self.timeline.time_of(end);
            let stretch: SmallVec<&Entry, 8> = std::iter::once(first)
                .chain(std::iter::from_fn(|| entries.next_if(|entry| entry.time < end_time)))
                .collect();
            let mut backwards = std::iter::successors(code.previous(end), |&inst| code.previous(inst))
                .take_while(|inst| !is_call(inst));
            if is_call(&end) && backwards.any(|inst| self.sinks_past_call(inst, end_time - 1)) {
                for entry in stretch.into_iter().rev().filter(|entry| entry.before != end) {
                    info.overlay_push_front(Gap::before(code, end), entry.block, info[entry.id].clone());
                    info.overlay_replace(entry.id, info[entry.id].ended(Loss::BackEndFault));
                    any_moved = true;
                }
            }
        }
        any_moved
    }
}
