//! The records that instruction selection may emit before a call that they follow.
//!
//! The variable would show its next value for as long as the call runs. Without a rival it has no value to hide.

use super::Guard;
use crate::code::Code;
use crate::debug::Record;
use crate::debug::timeline::Entry;
use crate::instruction::{CastOp, Op};
use crate::value::{Inst, Value};

/// Keeps the work linear.
const LOOKAHEAD: usize = 16;

impl Guard<'_> {
    pub(super) fn may_be_scheduled_early(&mut self, entry: &Entry, record: &Record) -> bool {
        entry.has_rival
            && (record.operands.iter().any(|&value| self.clings_to(entry, value))
                || self.precedes_shared_cast(entry)
                || self.is_amid_shared_selects(entry))
    }

    /// A value that takes several machine instructions has all its records emitted with the last of them.
    fn clings_to(&mut self, entry: &Entry, value: Value) -> bool {
        if self.unspilled(entry, value).is_none_or(|(home, _)| home != entry.block) {
            return false;
        }
        let eldest = self.twins.eldest(self.code, entry.block, value).unwrap_or(value);
        let Some((_, defined)) = self.unspilled(entry, eldest) else { return false };
        // So has an argument that only the entry needs.
        eldest.as_inst().map_or_else(|| !self.lifetimes.is_exported(eldest), |inst| !self.code.op(inst).is_phi())
            && self.lifetimes.has_call(entry.block, defined, entry.time)
    }

    /// Selects that share a condition each get a copy of the comparison, and may then all move above earlier calls.
    fn is_amid_shared_selects(&mut self, entry: &Entry) -> bool {
        let code = self.code;
        let is_select = |inst: &Inst| code.op(*inst) == Op::Select;
        let shares =
            |select: Inst| code.users(code.operands(select)[0]).take(LOOKAHEAD).filter(is_select).nth(1).is_some();
        let until_call = |first: Option<Inst>, step: fn(&Code, Inst) -> Option<Inst>| {
            let insts = std::iter::successors(first, move |&inst| step(code, inst)).take(LOOKAHEAD);
            insts.take_while(|&inst| code.op(inst).signature().is_none())
        };
        let around =
            until_call(Some(entry.before), Code::next).chain(until_call(code.previous(entry.before), Code::previous));
        around.filter(is_select).any(shares) && self.lifetimes.has_call(entry.block, 0, entry.time)
    }

    /// A record is emitted before the instruction that follows it, wherever that goes. Narrowing earlier arithmetic
    /// may call for the same cast, which then moves up.
    fn precedes_shared_cast(&mut self, entry: &Entry) -> bool {
        let cast = Value::from(entry.before);
        let (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), &[source]) =
            (self.code.op(entry.before), self.code.operands(entry.before))
        else {
            return false;
        };
        let start = self.lifetimes.within(source, entry.block).start;
        start.is_some_and(|start| self.lifetimes.has_call(entry.block, start, entry.time))
            && self.twins.eldest(self.code, entry.block, cast).is_none_or(|eldest| eldest == cast)
    }
}
