//! The interpreter's inner loop. It runs steps for as long as nothing is unusual, touching only registers and memory.

use super::floats;
use super::memory::Memory;
use super::step::{Address, Binary, Routine, Step};
use super::word::Word;
use crate::{BinaryOp, IntPredicate};

/// Operands with their top bit at bit 63, where the processor's overflow and sign are theirs.
#[inline(always)]
fn aligned(step: Binary, left: u64, right: u64) -> (u64, u64) {
    (left << (step.spare % 64), right << (step.spare % 64))
}

#[inline(always)]
fn unless_overflowed(step: Binary, (result, unsigned): (u64, bool), signed: bool) -> Option<u64> {
    (!(step.is_flagged & unsigned | step.is_signed & signed)).then_some(result >> (step.spare % 64))
}

#[inline(always)]
pub(super) fn signed(bits: u64, spare: u8) -> i64 {
    (bits << (spare % 64)) as i64 >> (spare % 64)
}

/// A shift that cannot give poison: one by less than the width, and with no flags.
#[inline(always)]
fn shifted(step: Binary, amount: u64, shift: impl Fn(u64) -> u64) -> Option<u64> {
    (amount < u64::from(64 - step.spare) && !step.is_flagged).then(|| shift(amount) & u64::MAX >> (step.spare % 64))
}

#[inline(always)]
fn compare(predicate: IntPredicate, (left, right): (u64, u64)) -> bool {
    /// For each predicate, three bits that say whether it holds when less, equal and greater; and then if it is signed.
    const OUTCOMES: [u8; 10] = [0b0010, 0b0101, 0b0100, 0b0110, 0b0001, 0b0011, 0b1100, 0b1110, 0b1001, 0b1011];
    let outcomes = OUTCOMES[predicate as usize];
    let bias = u64::from(outcomes >> 3) << 63;
    outcomes >> ((left ^ bias).cmp(&(right ^ bias)) as i8 + 1) & 1 != 0
}

impl Address {
    #[inline(always)]
    pub(super) fn in_frame(self, registers: &[Word]) -> Word {
        let Word { bits, undefined } = registers[self.base as usize];
        Word { bits: if undefined == 0 { bits.wrapping_add_signed(self.offset.into()) } else { bits }, undefined }
    }
}

fn divide(op: BinaryOp, step: Binary, left: u64, right: u64) -> Option<u64> {
    let (signed_left, signed_right) = (signed(left, step.spare), signed(right, step.spare));
    (right != 0 && signed_right != -1 && !step.is_flagged).then(|| {
        let result = match op {
            BinaryOp::UDiv => left / right,
            BinaryOp::URem => left % right,
            BinaryOp::SDiv => (signed_left / signed_right) as u64,
            _ => (signed_left % signed_right) as u64,
        };
        result & u64::MAX >> step.spare
    })
}

/// Returns the place of the first step that needs more care.
#[inline(never)]
pub(super) fn sprint(
    routine: &Routine,
    mut pc: usize,
    registers: &mut [Word],
    memory: &mut Memory,
    fuel: &mut i64,
    clock: &mut u64,
) -> usize {
    let steps = &routine.steps[..];
    macro_rules! at {
        ($register:expr) => {
            registers[$register as usize]
        };
    }
    macro_rules! or_leave {
        ($attempt:expr) => {
            match $attempt {
                Some(result) => result,
                None => return pc,
            }
        };
    }
    macro_rules! binary {
        ($step:ident, |$left:ident, $right:ident| $result:expr) => {{
            let (left, right) = (at!($step.left), at!($step.right));
            let ($left, $right) = or_leave!((left.undefined | right.undefined == 0).then_some((left.bits, right.bits)));
            at!($step.to) = Word::new(or_leave!($result));
        }};
    }
    macro_rules! go_to {
        ($target:expr, $cost:expr) => {{
            or_leave!((*fuel >= 0).then_some(()));
            (*fuel, pc) = (*fuel - i64::from($cost), $target as usize);
            continue;
        }};
    }
    let defined = |word: Word| (word.undefined == 0).then_some(word.bits);
    loop {
        match steps[pc] {
            Step::Move { to, from } => at!(to) = at!(from),
            Step::Add(step) => binary!(step, |left, right| {
                let (left, right) = aligned(step, left, right);
                unless_overflowed(step, left.overflowing_add(right), (left as i64).overflowing_add(right as i64).1)
            }),
            Step::Sub(step) => binary!(step, |left, right| {
                let (left, right) = aligned(step, left, right);
                unless_overflowed(step, left.overflowing_sub(right), (left as i64).overflowing_sub(right as i64).1)
            }),
            Step::Mul(step) => binary!(step, |left, right| {
                let left = aligned(step, left, right).0;
                unless_overflowed(
                    step,
                    left.overflowing_mul(right),
                    (left as i64).overflowing_mul(signed(right, step.spare)).1,
                )
            }),
            Step::And(step) => binary!(step, |left, right| Some(left & right)),
            Step::Or(step) => {
                binary!(step, |left, right| (!step.is_flagged || left & right == 0).then_some(left | right))
            }
            Step::Xor(step) => binary!(step, |left, right| Some(left ^ right)),
            Step::Shl(step) => {
                binary!(step, |left, right| shifted(step, right, |by| left << by).filter(|_| !step.is_signed))
            }
            Step::LShr(step) => binary!(step, |left, right| shifted(step, right, |by| left >> by)),
            Step::AShr(step) => {
                binary!(step, |left, right| shifted(step, right, |by| (signed(left, step.spare) >> by) as u64))
            }
            Step::Divide(op, step) => binary!(step, |left, right| divide(op, step, left, right)),
            Step::Float(op, step) => binary!(step, |left, right| Some(
                floats::native(op, f32::from_bits(left as u32), f32::from_bits(right as u32)).to_bits().into()
            )),
            Step::Double(op, step) => binary!(step, |left, right| Some(
                floats::native(op, f64::from_bits(left), f64::from_bits(right)).to_bits()
            )),
            Step::Compare(predicate, step) => {
                binary!(step, |left, right| {
                    let (left, right) = aligned(step, left, right);
                    (!step.is_flagged || (left ^ right) >> 63 == 0).then(|| compare(predicate, (left, right)).into())
                });
                // Nearly always a branch follows, which is worth a shortcut past the dispatch.
                if let Step::Branch { condition, if_true, if_false, cost } = steps[pc + 1]
                    && condition == step.to
                {
                    pc += 1;
                    if at!(condition).bits != 0 { go_to!(if_true, cost) } else { go_to!(if_false, cost) }
                }
            }
            Step::Truncate { to, from, spare } => at!(to) = at!(from).masked(u64::MAX >> (spare % 64)),
            Step::ZeroExtend { to, from, spare } => {
                at!(to) = if at!(from).is_poison() { Word::poison(64 - u32::from(spare)) } else { at!(from) }
            }
            Step::SignExtend { to, from, from_spare, spare } => {
                at!(to) = at!(from).map(|bits| signed(bits, from_spare) as u64).masked(u64::MAX >> (spare % 64));
            }
            Step::Select { to, condition, if_true, if_false, .. } => {
                at!(to) = at!(if or_leave!(defined(at!(condition))) != 0 { if_true } else { if_false });
            }
            Step::Index { to, base, index, scale, spare, is_unsigned, .. } => {
                let (base, index) = (or_leave!(defined(at!(base))), or_leave!(defined(at!(index))));
                let offset = or_leave!(signed(index, spare).checked_mul(scale.into()));
                let address = base.checked_add_signed(offset);
                at!(to) = Word::new(or_leave!(address.filter(|_| !is_unsigned || offset >= 0)));
            }
            Step::Load1(to, address) => at!(to) = or_leave!(memory.quick_load::<1>(address.in_frame(registers))),
            Step::Load2(to, address) => at!(to) = or_leave!(memory.quick_load::<2>(address.in_frame(registers))),
            Step::Load4(to, address) => at!(to) = or_leave!(memory.quick_load::<4>(address.in_frame(registers))),
            Step::Load8(to, address) => at!(to) = or_leave!(memory.quick_load::<8>(address.in_frame(registers))),
            Step::Store1(from, address) => or_leave!(memory.quick_store::<1>(address.in_frame(registers), at!(from))),
            Step::Store2(from, address) => or_leave!(memory.quick_store::<2>(address.in_frame(registers), at!(from))),
            Step::Store4(from, address) => or_leave!(memory.quick_store::<4>(address.in_frame(registers), at!(from))),
            Step::Store8(from, address) => or_leave!(memory.quick_store::<8>(address.in_frame(registers), at!(from))),
            Step::Jump { target, cost } => go_to!(target, cost),
            Step::Branch { condition, if_true, if_false, cost } => match or_leave!(defined(at!(condition))) {
                0 => go_to!(if_false, cost),
                _ => go_to!(if_true, cost),
            },
            Step::Switch { value, table, cost } => {
                let (value, table) = (or_leave!(defined(at!(value))), &routine.tables[table as usize]);
                go_to!(
                    table
                        .cases
                        .binary_search_by_key(&value, |case| case.0)
                        .map_or(table.default, |found| table.cases[found].1),
                    cost
                )
            }
            Step::Attempt { function, to, left, right } => {
                if let Some(result) =
                    defined(at!(left)).zip(defined(at!(right))).and_then(|(left, right)| function(left, right))
                {
                    at!(to) = Word::new(result);
                    pc += 1;
                }
            }
            Step::Stamp(register, number) => {
                *clock += 1;
                at!(register) = Word::new(*clock);
                at!(register + 1) = Word::new(number.into());
            }
            Step::Return { .. } | Step::Call(_) | Step::Rare(_) => return pc,
        }
        pc += 1;
    }
}
