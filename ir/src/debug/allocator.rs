//! Keeps records out of the shapes that LLVM's fast register allocator, which `llc -O0` uses, turns into lies.
//!
//! A value has no stack slot until the allocator reaches its definition, and a record that names it before then
//! meets two faults:
//!
//! - After the value's last use in the block, the record gets the register that this use read, even if the same
//!   instruction put its result there.
//! - When the value is spilled, the record is repeated at the definition and, if the value leaves the block, at the
//!   block's end: too early and too late. A record written with `!DIArgList` is not repeated.

use super::dwarf::{ARG, ENTRY_VALUE, IMPLICIT_POINTER};
use super::lifetime::{Lifetimes, is_global};
use super::timeline::{Entry, Time, Timeline};
use super::twins::Twins;
use super::{DebugInfo, Expression, Gap, Loss, Record};
use crate::code::Code;
use crate::instruction::Op;
use crate::value::{Block, Inst, Value};

pub(super) struct AllocatorGuard<'a> {
    pub(super) code: &'a Code,
    pub(super) timeline: &'a Timeline,
    pub(super) lifetimes: Lifetimes<'a>,
    pub(super) twins: Twins,
}

impl AllocatorGuard<'_> {
    pub(super) fn protect(&mut self, info: &mut DebugInfo, entry: &Entry) {
        let record = &info[entry.id];
        let overwriter = record.operands.iter().filter_map(|&value| self.overwriter(entry, value)).min();
        let is_repeated_wrongly = overwriter.is_none() && self.is_repeated_wrongly(entry, record);
        // Not being repeated, a list stays in its registers, and is lost with them.
        let is_stranded = !entry.is_superseded
            && (overwriter.is_some() || is_repeated_wrongly || record.is_list)
            && self.outlives_block(entry, record);
        if overwriter.is_none() && !is_repeated_wrongly && !is_stranded {
            return;
        }

        let record = record.clone();
        if is_stranded {
            self.restate_in_successors(info, entry, &record);
        }
        match overwriter {
            Some((time, user)) if self.can_hoist(entry, &record, time) => {
                info.overlay_remove(entry.id);
                info.overlay_push(Gap::before(self.code, user), entry.block, record);
            }
            Some(_) => _ = info.overlay_replace(entry.id, record.ended(Loss::BackEndFault)),
            None if is_repeated_wrongly => _ = info.overlay_replace(entry.id, as_list(record)),
            None => {}
        }
    }

    /// The definition of a value that has no stack slot when the allocator reads the record.
    fn unspilled(&self, entry: &Entry, value: Value) -> Option<(Block, Time)> {
        let (home, defined) = self.timeline.definition(self.code, value)?;
        let is_frame_slot = home == self.code.entry()
            && value.as_inst().is_some_and(|inst| matches!(self.code.op(inst), Op::Alloca(..)));
        (!is_frame_slot && (home == entry.block || defined > entry.time)).then_some((home, defined))
    }

    /// Whether the record has operands without a slot, and later blocks will find them all in one.
    fn outlives_block(&mut self, entry: &Entry, record: &Record) -> bool {
        let mut outlives = false;
        for &value in &record.operands {
            match self.unspilled(entry, value) {
                Some((home, _)) if home == entry.block && self.lifetimes.is_live_out(value) => outlives = true,
                None if !is_global(value) => {}
                _ => return false,
            }
        }
        outlives
    }

    /// The instruction after which the register of `value` may hold something else by the time of the record.
    fn overwriter(&mut self, entry: &Entry, value: Value) -> Option<(Time, Inst)> {
        // Each block computes a global's address anew.
        (is_global(value) || self.unspilled(entry, value)?.1 != entry.time).then_some(())?;
        let lifetime = self.lifetimes.within(value, entry.block);
        let last =
            lifetime.last_reader.max(Some(lifetime.first_overwriter?)).filter(|&(time, _)| time <= entry.time)?;
        // The allocator does notice that a call clobbers the register.
        (!self.lifetimes.has_call(entry.block, lifetime.end - 1, entry.time)).then_some(last)
    }

    /// Whether the record may stand before the instruction at `time`. Without a rival, it hides no earlier value.
    fn can_hoist(&mut self, entry: &Entry, record: &Record, time: Time) -> bool {
        let mut definitions = record.values().filter_map(|value| self.timeline.definition(self.code, value));
        !entry.has_rival
            && definitions.all(|(home, defined)| home != entry.block || defined < time)
            && !self.lifetimes.has_call(entry.block, time, entry.time)
    }

    /// Whether a copy of the record at its operand's definition, or at the end of that block, would hide a rival.
    fn is_repeated_wrongly(&mut self, entry: &Entry, record: &Record) -> bool {
        let (&[value], false, true) = (&record.operands[..], record.is_list, entry.has_rival) else { return false };
        let Some((home, defined)) = self.unspilled(entry, value) else { return false };
        if home != entry.block {
            return true;
        }
        // A record that follows the definition overrides the copy there.
        let is_early = |defined| defined < entry.time && entry.last_stated.is_none_or(|stated| stated < defined);
        // Twins are defined with the eldest, and spilled for the sake of any.
        let eldest = self.twins.eldest(self.code, home, value).and_then(|eldest| self.unspilled(entry, eldest));
        if let Some((_, defined)) = eldest {
            return entry.is_superseded || is_early(defined);
        }
        let is_early = is_early(defined);
        if (is_early || entry.is_superseded) && self.lifetimes.is_live_out(value) {
            return true;
        }
        is_early && {
            let end = self.lifetimes.within(value, home).end;
            self.lifetimes.has_call(home, defined, end.saturating_sub(1))
        }
    }

    /// In later blocks the operands have their slots. A join may be reached with another value, so it is left alone.
    fn restate_in_successors(&self, info: &mut DebugInfo, entry: &Entry, record: &Record) {
        let code = self.code;
        for next in code.successors(entry.block).filter(|&next| code.predecessors(next).nth(1).is_none()) {
            if let Some(gap) =
                Gap::first(code, next).filter(|_| self.timeline.time_of(code.terminator(next)) > entry.time)
            {
                info.overlay_push_front(gap, next, record.clone());
            }
        }
    }
}

fn as_list(record: Record) -> Record {
    let expression = &record.expression;
    if [ARG, ENTRY_VALUE, IMPLICIT_POINTER].into_iter().any(|operation| expression.contains(operation)) {
        return record.ended(Loss::BackEndFault);
    }
    let expression = Expression::of(&[&[ARG, 0], expression.body()].concat(), expression.fragment());
    Record { is_list: true, expression, ..record }
}
