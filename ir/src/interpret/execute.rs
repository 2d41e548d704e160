//! The interpreter's outer loop. It does in full generality each step that [`sprint`] leaves to it: a call, an undefined
//! operand, an overflow, an access that needs checking.

use smallvec::SmallVec;

use super::intrinsics::Lanewise;
use super::machine::{Access, Frame, Machine};
use super::memory::{Region, State, offset_of, place_of};
use super::shape::{self, Leaf, scalar_width};
use super::sprint::{signed, sprint};
use super::step::{Address, Operation, Rare, Register, Step, Typed};
use super::word::{Word, mask};
use super::{Ending, Halt, Outcome, arithmetic, end};
use crate::{BinaryOp, Flags, Function, Inst, Int, Op, Type};

impl<'p> Machine<'p> {
    /// Runs until the frame that is on top now returns, and gives its result.
    pub(super) fn finish_frame(&mut self) -> Outcome<Vec<Word>> {
        let depth = self.frames.len();
        loop {
            let (frame, fuel) = (self.frames.last_mut().expect("a function is running"), self.fuel);
            let routine = frame.routine;
            frame.pc = sprint(
                routine,
                frame.pc,
                &mut self.registers[frame.base..],
                &mut self.memory,
                &mut self.fuel,
                &mut self.clock,
            );
            let step = &routine.steps[frame.pc];
            self.fuel -= if let Step::Return { cost, .. } = *step { cost.into() } else { 0 };
            self.counts[routine.id.as_u32() as usize] += (fuel - self.fuel) as u64;
            let outcome = match *step {
                _ if self.fuel < 0 => end(Ending::Limit("steps")),
                Step::Call(site) => self.call(&routine.calls[site as usize]),
                Step::Return { from, words, .. } if self.frames.len() == depth => {
                    let result = self.words(from, words as usize).to_vec();
                    self.pop_frame();
                    return Ok(result);
                }
                Step::Return { from, words, .. } => {
                    self.return_to_caller(from, words as usize);
                    continue;
                }
                Step::Rare(index) => self.rare(&routine.rare[index as usize]).map(|()| self.advance()),
                _ => self.carefully(*step).map(|()| self.advance()),
            };
            match outcome {
                Err(halt) if !matches!(*halt, Halt::Unwind) || self.frames.len() < depth => return Err(halt),
                _ => {}
            }
        }
    }

    #[inline]
    pub(super) fn advance(&mut self) {
        self.frames.last_mut().expect("a function is running").pc += 1;
    }

    /// The function and the instruction that are running.
    pub(super) fn origin(&self) -> (&'p Function, Inst) {
        let Frame { routine, pc, .. } = *self.frame();
        (self.program.module.body_of(routine.id).expect("a routine has a body"), routine.origins[pc])
    }

    /// A step that [`sprint`] began and gave up on.
    #[inline(never)]
    fn carefully(&mut self, step: Step) -> Outcome {
        let spread = |operands: &[Word], width: u32| {
            if operands.iter().any(|word| word.is_poison()) { Word::poison(width) } else { Word::undef(width) }
        };
        let whole = |width: u32| [Leaf { offset: 0, width }];
        let (op, step) = match step {
            Step::Load1(to, address) => return self.load(to, address, &whole(8)),
            Step::Load2(to, address) => return self.load(to, address, &whole(16)),
            Step::Load4(to, address) => return self.load(to, address, &whole(32)),
            Step::Load8(to, address) => return self.load(to, address, &whole(64)),
            Step::Store1(from, address) => return self.store(from, address, &whole(8)),
            Step::Store2(from, address) => return self.store(from, address, &whole(16)),
            Step::Store4(from, address) => return self.store(from, address, &whole(32)),
            Step::Store8(from, address) => return self.store(from, address, &whole(64)),
            Step::Branch { condition, .. } | Step::Switch { value: condition, .. } => {
                return self.needed(self.get(condition), "a branch's condition").map(drop);
            }
            Step::Select { to, condition, spare, .. } => {
                self.set(to, &[spread(&[self.get(condition)], 64 - u32::from(spare))]);
                return Ok(());
            }
            Step::Index { to, base, index, .. } if self.get(base).undefined | self.get(index).undefined != 0 => {
                self.set(to, &[spread(&[self.get(base), self.get(index)], 64)]);
                return Ok(());
            }
            Step::Index { to, base, index, scale, spare, is_signed, is_unsigned } => {
                let (base, index) = (self.get(base).bits, signed(self.get(index).bits, spare));
                let (offset, is_inexact) = index.overflowing_mul(scale.into());
                let (address, wraps) = base.overflowing_add_signed(offset);
                let unsigned = (index as u64).checked_mul(scale as u64).and_then(|offset| base.checked_add(offset));
                let is_poison = is_signed && (is_inexact || wraps) || is_unsigned && unsigned.is_none();
                self.set(to, &[if is_poison { Word::poison(64) } else { Word::new(address) }]);
                return Ok(());
            }
            Step::Add(step) => (Op::Binary(BinaryOp::Add), step),
            Step::Sub(step) => (Op::Binary(BinaryOp::Sub), step),
            Step::Mul(step) => (Op::Binary(BinaryOp::Mul), step),
            Step::And(step) => (Op::Binary(BinaryOp::And), step),
            Step::Or(step) => (Op::Binary(BinaryOp::Or), step),
            Step::Xor(step) => (Op::Binary(BinaryOp::Xor), step),
            Step::Shl(step) => (Op::Binary(BinaryOp::Shl), step),
            Step::LShr(step) => (Op::Binary(BinaryOp::LShr), step),
            Step::AShr(step) => (Op::Binary(BinaryOp::AShr), step),
            Step::Divide(op, step) | Step::Float(op, step) | Step::Double(op, step) => (Op::Binary(op), step),
            Step::Compare(predicate, step) => (Op::ICmp(predicate), step),
            _ => unreachable!("no other step is given up on"),
        };
        // The other flag of a binary operation is whichever of these it can have.
        let others = Flags::NUW | Flags::EXACT | Flags::DISJOINT | Flags::SAMESIGN;
        let mut flags = if step.is_flagged { others } else { Flags::empty() };
        flags.set(Flags::NSW, step.is_signed);
        let ty = Type::int(64 - u32::from(step.spare));
        let operands = [step.left, step.right].map(|operand| (self.words(operand, 1), ty));
        let result = arithmetic::compute(
            Operation::Instruction(op, flags),
            if let Op::ICmp(_) = op { Type::I1 } else { ty },
            &operands,
        )?;
        self.set(step.to, &result);
        Ok(())
    }

    fn load(&mut self, to: Register, address: Address, leaves: &[Leaf]) -> Outcome {
        let (address, size) = (
            self.needed(address.in_frame(&self.registers[self.frame().base..]), "the address of a load")?,
            byte_count(leaves),
        );
        // String code commonly reads an aligned word that ends past the string. The excess is undefined. Passes may
        // assume that it never happens, so inputs that lead to it are of no use to the checks.
        let left = self.memory.find(address).map_or(0, |found| found.size().saturating_sub(offset_of(address) as u64));
        let may_overhang = leaves.len() == 1
            && size.is_power_of_two()
            && address.is_multiple_of(size)
            && left > 0
            && !self.is_exploring();
        let mut packed = self.load_words(address, if may_overhang { size.min(left) } else { size }, Access::Load)?;
        if may_overhang && left < size {
            packed[0].undefined |= u64::MAX << (8 * left);
        }
        self.unpack(to, &packed, leaves);
        Ok(())
    }

    fn unpack(&mut self, to: Register, packed: &[Word], leaves: &[Leaf]) {
        let start = self.frame().base + to as usize;
        self.registers[start..].iter_mut().zip(leaves).for_each(|(word, &leaf)| *word = shape::extract(packed, leaf));
    }

    fn store(&mut self, from: Register, address: Address, leaves: &[Leaf]) -> Outcome {
        let packed = shape::pack(leaves, self.words(from, leaves.len()));
        self.store_words(
            self.needed(address.in_frame(&self.registers[self.frame().base..]), "the address of a store")?,
            byte_count(leaves),
            &packed,
        )
    }

    /// The usual case of an intrinsic, which vector code has one of for each lane.
    #[inline(always)]
    fn on_small_integers(&self, function: fn(&[Int]) -> Option<Int>, ty: Type, operands: &[Typed]) -> Option<Word> {
        let (mut values, small) = ([Int::new(1, 0); 4], |ty: Type| ty.int_width().filter(|&width| width <= 64));
        for (value, &(register, ty)) in values.iter_mut().zip(operands) {
            *value = Int::new(small(ty)?, Some(self.get(register)).filter(|word| word.undefined == 0)?.bits.into());
        }
        Some(Word::new(function(&values[..operands.len()])?.unsigned() as u64 & mask(small(ty)?)))
    }

    #[inline(never)]
    fn rare(&mut self, step: &Rare) -> Outcome {
        match *step {
            Rare::Compute { operation: Operation::Intrinsic(Lanewise::Integer(function)), to, ref operands }
                if let Some(result) = self.on_small_integers(function, to.1, operands) =>
            {
                self.set(to.0, &[result])
            }
            Rare::Compute { operation, to, ref operands } => {
                let words =
                    |&(first, ty): &(Register, Type)| (self.words(first, scalar_width(ty).div_ceil(64) as usize), ty);
                let result =
                    arithmetic::compute(operation, to.1, &operands.iter().map(words).collect::<SmallVec<_, 4>>())?;
                self.set(to.0, &result);
            }
            Rare::Load { to, address, ref leaves } => self.load(to, address, leaves)?,
            Rare::Store { from, address, ref leaves } => self.store(from, address, leaves)?,
            Rare::Bitcast { ref to, ref from } => {
                self.unpack(to.0, &shape::pack(&from.1, self.words(from.0, from.1.len())), &to.1)
            }
            Rare::Alloca { to, count, size, identity } => {
                let size = self.needed(self.get(count), "the size of an alloca")?.saturating_mul(size);
                let address = self.memory.allocate(Region::Stack, size, identity ^ size as u32)?;
                self.set(to, &[Word::new(address)]);
            }
            Rare::Lifetime { address, begins } => {
                let address = self.get(address).bits;
                if let Some(object) = self.memory.find_mut(address).filter(|_| place_of(address).0 == Region::Stack) {
                    object.undefined.fill(0xff);
                    object.bits.fill(0);
                    object.set_state(if begins { State::Live } else { State::Dormant });
                }
            }
            Rare::ObjectSize { to, address, unknown } => {
                let all = mask(scalar_width(to.1));
                let size = self.bytes_left(self.get(address))?.filter(|&size| size <= all);
                self.set(to.0, &[Word::new(size.unwrap_or(unknown & all))]);
            }
            Rare::NextArgument { to, list, size } => {
                let address = self.next_variable_argument(self.get(list).bits, size)?;
                self.set(to, &[Word::new(address)]);
            }
            Rare::Volatile { address, value, words } => self.note_volatile(address, value, words),
            Rare::Confine { value, width, low, high } => {
                let (word, above_low) = (self.get(value), |bits: u64| bits.wrapping_sub(low) & mask(width));
                if word.undefined == 0 && above_low(word.bits) >= above_low(high) {
                    self.set(value, &[Word::poison(width)]);
                }
            }
            Rare::Stop(index) => self.note_stop(index),
            Rare::End(ref ending) => return end(ending.clone()),
        }
        Ok(())
    }
}

fn byte_count(leaves: &[Leaf]) -> u64 {
    leaves.last().map_or(0, |leaf| (leaf.offset + u64::from(leaf.width)).div_ceil(8))
}
