//! The records that instruction selection drops, so that the variable's previous value stays.
//!
//! It works on one block at a time, and knows a value of another block only if the code needs it outside that one.

use super::Guard;
use crate::code::Code;
use crate::debug::Record;
use crate::debug::timeline::Entry;
use crate::instruction::Op;
use crate::value::Value;

/// How far the back end is trusted to recompute a value from the one that it was made of.
const MAX_STEPS: usize = 4;

impl Guard<'_> {
    pub(super) fn is_dropped(&mut self, entry: &Entry, record: &Record) -> bool {
        let code = self.code;
        let is_unused = |value: &Value| match value.as_inst() {
            Some(inst) => code.op(inst).is_phi() && !code.is_used(inst),
            None => {
                entry.has_rival && entry.block != code.entry() && value.as_const().is_none() && !code.is_used(*value)
            }
        };
        match record.operands[..] {
            _ if record.operands.iter().any(is_unused) => true,
            // For a list it does say at once that there is no value.
            [value] if entry.has_rival && !record.is_list => {
                let mut sources = std::iter::successors(Some(value), |&value| only_source(code, value)).take(MAX_STEPS);
                !sources.any(|source| self.is_known_in(entry, source))
            }
            _ => false,
        }
    }

    fn is_known_in(&mut self, entry: &Entry, value: Value) -> bool {
        let code = self.code;
        value.as_const().is_some()
            || code.defining_block(value).unwrap_or(code.entry()) == entry.block
            || value
                .as_inst()
                .is_some_and(|inst| matches!(code.op(inst), Op::Phi | Op::Alloca(..)) && code.is_used(inst))
            || self.lifetimes.is_exported(value)
    }
}

/// The operand of a cast, or of arithmetic with constants.
fn only_source(code: &Code, value: Value) -> Option<Value> {
    let inst = value.as_inst().filter(|&inst| matches!(code.op(inst), Op::Binary(_) | Op::Cast(_) | Op::Gep(_)))?;
    let (&first, rest) = code.operands(inst).split_first()?;
    (first.as_const().is_none() && rest.iter().all(|operand| operand.as_int().is_some())).then_some(first)
}
