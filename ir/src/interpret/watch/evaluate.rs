//! Evaluating a debug record as a debugger does, not as the IR would.
//!
//! The stack is 64 bits wide and untyped. Division and comparisons are signed, the remainder is unsigned, and the bits
//! of a register above its value are garbage.

use smallvec::SmallVec;

use crate::debug::dwarf::*;
use crate::debug::{Record, RecordKind};
use crate::interpret::constants::Words;
use crate::interpret::machine::Machine;
use crate::interpret::memory::{Region, State, offset_of, place_of};
use crate::interpret::shape::{self, leaves, scalar_width};
use crate::interpret::step::Typed;
use crate::interpret::word::{Word, mask};
use crate::{Int, Value};

const SIGNED_ENCODINGS: [u64; 2] = [5, 6];

fn binary(operation: u64, left: u64, right: u64) -> Option<u64> {
    let (signed_left, signed_right) = (left as i64, right as i64);
    Some(match operation {
        PLUS => left.wrapping_add(right),
        MINUS => left.wrapping_sub(right),
        MUL => left.wrapping_mul(right),
        DIV => (right != 0).then(|| signed_left.wrapping_div(signed_right) as u64)?,
        MOD => left.checked_rem(right)?,
        AND => left & right,
        OR => left | right,
        XOR => left ^ right,
        SHL => left.unbounded_shl(right.min(64) as u32),
        SHR => left.unbounded_shr(right.min(64) as u32),
        SHRA => (signed_left >> right.min(63)) as u64,
        EQ => (left == right).into(),
        NE => (left != right).into(),
        LT => (signed_left < signed_right).into(),
        LE => (signed_left <= signed_right).into(),
        GT => (signed_left > signed_right).into(),
        GE => (signed_left >= signed_right).into(),
        _ => return None,
    })
}

fn extended(bits: u64, width: u64, signed: bool) -> Option<u64> {
    let low = Int::new(u32::try_from(width).ok().filter(|width| (1..=64).contains(width))?, bits.into());
    Some(if signed { low.signed() as u64 } else { low.unsigned() as u64 })
}

fn take_last(operations: &mut SmallVec<&[u64], 8>, wanted: u64) -> bool {
    operations.last().is_some_and(|last| last[0] == wanted) && operations.pop().is_some()
}

impl Machine<'_> {
    /// `width` bits of the record's variable, or `None` if the debugger would say that it has none.
    pub(super) fn evaluate(&mut self, record: &Record, operands: &[Typed], width: u64) -> Option<Words> {
        let mut operations: SmallVec<&[u64], 8> =
            record.expression.operations().filter(|operation| !matches!(operation[0], FRAGMENT | TAG_OFFSET)).collect();
        let is_bare = record.kind != RecordKind::Declare && matches!(operations[..], [] | [[ARG, _]]);
        if is_bare && let [(first, ty)] = *operands {
            if ty.member_count().is_none() && scalar_width(ty) <= 64 {
                return Some(SmallVec::from([self.in_register((first, ty), record.operands[0])?]));
            }
            let leaves = leaves(&self.program.module.context.layout, ty)?;
            return Some(shape::pack(&leaves, self.words(first, leaves.len())));
        }
        // What an expression computes is an address, unless it says otherwise. A final `deref` only confirms that.
        let is_value = is_bare || take_last(&mut operations, STACK_VALUE);
        if !is_value && record.kind != RecordKind::Declare {
            take_last(&mut operations, DEREF);
        }
        let values: SmallVec<Word, 2> = operands
            .iter()
            .zip(&record.operands)
            .map(|(&typed, &operand)| self.in_register(typed, operand))
            .collect::<Option<_>>()?;
        let undefined = || Some(smallvec::from_elem(Word::undef(64), width.div_ceil(64) as usize));
        if is_bare {
            return Some(SmallVec::from([*values.first()?]));
        } else if values.iter().any(|value| value.undefined != 0) {
            return undefined();
        }
        match self.run_expression(&operations, &values, record.is_list)? {
            Word { undefined: 1.., .. } => undefined(),
            result if is_value => Some(SmallVec::from([result])),
            address => self.peek(address.bits, width.div_ceil(8)),
        }
    }

    /// A constant is known exactly. Anything else is exact only up to the end of its last byte.
    fn in_register(&self, (register, ty): Typed, operand: Value) -> Option<Word> {
        let width =
            Some(scalar_width(ty)).filter(|&width| width <= 64 && ty.is_sized() && ty.member_count().is_none())?;
        let (word, garbage) = (self.get(register), self.watch.as_ref()?.inputs.garbage);
        Some(match operand.as_const() {
            Some(_) if width > 1 && ty.is_int() => word.map(|bits| Int::new(width, bits.into()).signed() as u64),
            Some(_) => word,
            None => Word { bits: word.bits | garbage & !mask(width.next_multiple_of(8)), ..word },
        })
    }

    fn run_expression(&mut self, operations: &[&[u64]], values: &[Word], is_list: bool) -> Option<Word> {
        let mut stack: SmallVec<u64, 8> = values.iter().take(usize::from(!is_list)).map(|value| value.bits).collect();
        for operation in operations {
            let result = match **operation {
                [ARG, index] => values.get(index as usize)?.bits,
                [CONSTU | CONSTS, constant] => constant,
                [LIT0] => 0,
                [PLUS_UCONST, constant] => stack.pop()?.wrapping_add(constant),
                [DUP] => *stack.last()?,
                [OVER] => stack[stack.len().checked_sub(2)?],
                [SWAP] => stack.remove(stack.len().checked_sub(2)?),
                [NEG] => stack.pop()?.wrapping_neg(),
                [NOT] => !stack.pop()?,
                [ABS] => (stack.pop()? as i64).unsigned_abs(),
                [CONVERT, width, encoding] => extended(stack.pop()?, width, SIGNED_ENCODINGS.contains(&encoding))?,
                [operation @ (EXTRACT_BITS_SEXT | EXTRACT_BITS_ZEXT), offset, width] => {
                    extended(stack.pop()?.checked_shr(offset as u32)?, width, operation == EXTRACT_BITS_SEXT)?
                }
                [DEREF] | [DEREF_SIZE, _] => {
                    match *self.peek(stack.pop()?, *operation.get(1).unwrap_or(&8))?.first()? {
                        Word { bits, undefined: 0 } => bits,
                        undefined => return Some(undefined),
                    }
                }
                [operation] => stack.pop().zip(stack.pop()).and_then(|(right, left)| binary(operation, left, right))?,
                _ => return None,
            };
            stack.push(result);
        }
        stack.pop().map(Word::new)
    }

    /// Reads memory without being an access of the program's.
    fn peek(&mut self, address: u64, size: u64) -> Option<Words> {
        if place_of(address).0 == Region::Global {
            self.reach(address, size, crate::interpret::machine::Access::Read).ok()?;
        }
        let (offset, size) = (offset_of(address), size as usize);
        let found = self
            .memory
            .find(address)
            .filter(|found| found.state != State::Freed && offset.saturating_add(size) as u64 <= found.size())?;
        Some(found.words(offset, size).collect())
    }
}
