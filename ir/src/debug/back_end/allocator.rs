//! The records that `llc -O0` gets wrong as it allocates registers.
//!
//! A value has no stack slot until the allocator reaches its definition, and a record that names it before then
//! meets three faults:
//!
//! - After the value's last use in the block, the record gets the register that this use read, even if the same
//!   instruction put its result there.
//! - When the value is spilled, the record is repeated at the definition and, if the value leaves the block, at the
//!   block's end: too early and too late.
//! - When a copy of the value is spilled, the record follows it, but computes on the slot's address.
//!
//! A record written with `!DIArgList` escapes the last two.

use super::{Guard, Remedy};
use crate::debug::Record;
use crate::debug::dwarf::STACK_VALUE;
use crate::debug::timeline::{Entry, Time};
use crate::instruction::Op;
use crate::value::{Block, Inst, Value};

impl Guard<'_> {
    pub(super) fn allocator_remedy(&mut self, entry: &Entry, record: &Record) -> Remedy {
        let overwriter = record.operands.iter().filter_map(|&value| self.overwriter(entry, value)).min();
        let needs_list = match record.operands[..] {
            [value] if !record.is_list => {
                self.is_repeated_wrongly(entry, value)
                    || (record.expression.contains(STACK_VALUE) && self.is_copy_spilled(entry, value))
            }
            _ => false,
        };
        match overwriter {
            Some((time, user)) if !needs_list && self.can_hoist(entry, record, time) => Remedy::HoistAbove(user),
            Some(_) => Remedy::End,
            None if needs_list && self.takes_lone_lists => Remedy::WriteAsList,
            None if needs_list => Remedy::End,
            None => Remedy::Keep,
        }
    }

    /// The definition of a value that has no stack slot when the allocator reads the record.
    pub(super) fn unspilled(&self, entry: &Entry, value: Value) -> Option<(Block, Time)> {
        let (home, defined) = self.timeline.definition(self.code, value)?;
        let is_frame_slot = home == self.code.entry()
            && value.as_inst().is_some_and(|inst| matches!(self.code.op(inst), Op::Alloca(..)));
        (!is_frame_slot && (home == entry.block || defined > entry.time)).then_some((home, defined))
    }

    /// The instruction after which the register of `value` may hold something else by the time of the record.
    fn overwriter(&mut self, entry: &Entry, value: Value) -> Option<(Time, Inst)> {
        // Each block computes a global's address anew.
        (value.is_global() || self.unspilled(entry, value)?.1 != entry.time).then_some(())?;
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

    /// Whether a copy of the record at the definition of `value`, or at the end of that block, would hide a rival.
    fn is_repeated_wrongly(&mut self, entry: &Entry, value: Value) -> bool {
        let Some((home, defined)) = self.unspilled(entry, value).filter(|_| entry.has_rival) else { return false };
        if home != entry.block {
            return true;
        }
        // A record right at the definition overrides the copy there.
        let is_early = |defined| defined < entry.time && !self.timeline.is_stated_at(entry, defined);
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

    /// A twin and a phi each take a copy. If the value has a slot itself, the block ends by pointing the record there.
    fn is_copy_spilled(&mut self, entry: &Entry, value: Value) -> bool {
        let Some((home, _)) = self.unspilled(entry, value) else { return false };
        let last_reader = self.lifetimes.within(value, entry.block).last_reader;
        self.twins.eldest(self.code, home, value).is_some()
            || (last_reader.is_some_and(|(_, user)| self.code.op(user).is_phi()) && !self.lifetimes.is_live_out(value))
    }
}
