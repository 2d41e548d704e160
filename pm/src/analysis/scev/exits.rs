//! What a loop's exit tests say: how often it goes round, that it ends, and that its counters do not wrap.

use std::cmp::Ordering;

use mini_ir::{BinaryOp, Block, Code, Flags, Has, Inst, Int, IntPredicate, ModRef, Op, Value};

use super::conditions::Condition;
use super::{Extension, Polynomial, Recurrence, ScalarEvolution};
use crate::analysis::{Loop, Subject};

/// A test that every iteration makes: the loop goes on while `counter predicate limit`.
#[derive(Clone, Debug)]
pub struct ExitTest {
    pub block: Block,
    pub compare: Inst,
    pub counter: Value,
    pub predicate: IntPredicate,
    pub limit: Value,
    pub recurrence: Recurrence,
}

/// How often an [`ExitTest`] passes before it fails.
#[derive(Clone, Debug)]
pub struct TripCount {
    /// An unsigned number of the polynomial's width, unless it may be negative.
    pub backedges: Polynomial,
    /// If so, it is a signed number, and a negative one means zero.
    pub may_be_negative: bool,
    /// The count is less than two to this power.
    pub bits: u32,
}

impl TripCount {
    fn exactly(backedges: u64) -> Self {
        let bits = backedges.bit_width();
        Self { backedges: Polynomial::of_constant(64, backedges as i64), may_be_negative: false, bits }
    }

    pub fn as_constant(&self) -> Option<u64> {
        let count = Int::new(self.backedges.width(), self.backedges.as_constant()?.into());
        Some(if self.may_be_negative { count.signed().max(0) as u64 } else { count.unsigned() as u64 })
    }
}

/// How often `start + step * iteration` passes the test before it first fails, if it does so without wrapping.
fn count_between(start: Int, step: i64, predicate: IntPredicate, limit: Int) -> Option<u64> {
    let number = |int: Int| if predicate.is_signed() { int.signed() } else { int.unsigned() as i128 };
    let (width, pace) = (start.width(), i128::from(step.unsigned_abs()));
    let distance = (number(limit) - number(start)) * i128::from(step.signum());
    let count = match predicate {
        _ if !start.compare(predicate, limit) => 0,
        IntPredicate::Eq => return Some(1),
        IntPredicate::Ne => {
            let distance = Int::new(width, distance).unsigned() as i128;
            return (distance % pace == 0).then_some((distance / pace) as u64);
        }
        _ if approaches(predicate, step) => (distance - i128::from(!predicate.holds_for(Ordering::Equal))) / pace + 1,
        _ => return None,
    };
    let last = number(start) + count * i128::from(step);
    (number(Int::new(width, last)) == last).then_some(count as u64)
}

fn extension_for(predicate: IntPredicate) -> Extension {
    if predicate.is_signed() { Extension::Sign } else { Extension::Zero }
}

/// Whether a counter that moves by `step` is approaching the limit while the predicate holds.
fn approaches(predicate: IntPredicate, step: i64) -> bool {
    let behind = 0.cmp(&step);
    step != 0 && predicate.holds_for(behind) && !predicate.holds_for(behind.reverse())
}

/// Whether `value` can move by one in the direction of `step` without wrapping.
fn can_step(value: Int, step: i64, extension: Extension) -> bool {
    let op = if step > 0 { BinaryOp::Add } else { BinaryOp::Sub };
    value.apply(op, extension.no_wrap_flag(), Int::new(value.width(), 1)).is_some()
}

impl ScalarEvolution {
    /// Whether a counter that moves by one is stopped by an exit test before it can wrap.
    pub(super) fn exit_prevents_wrap(
        &self,
        Subject { code, .. }: Subject,
        within: Loop,
        [start, phi, next]: [Value; 3],
        step: i64,
        extension: Extension,
    ) -> bool {
        let leaves_room = |condition: &Condition| {
            let is_strict = approaches(condition.predicate, step) && !condition.predicate.holds_for(Ordering::Equal);
            let counts_to_zero = (condition.predicate, step, extension) == (IntPredicate::Ne, -1, Extension::Zero)
                && condition.right.as_i64() == Some(0);
            is_strict && extension_for(condition.predicate) == extension || counts_to_zero
        };
        let start_has_room = || {
            start.as_int().map_or_else(
                || self.guards(code, within).any(|guard| guard.left == start && leaves_room(&guard)),
                |start| can_step(start, step, extension),
            )
        };
        step.unsigned_abs() == 1
            && code.type_of(phi) != mini_ir::Type::I1
            && self
                .continuing_conditions(code, within)
                .any(|(_, test)| leaves_room(&test) && (test.left == phi || test.left == next && start_has_room()))
    }

    /// The tests of a moving counter against an invariant limit, the latch's first.
    pub fn exit_tests<'a>(&'a self, subject: Subject<'a>, within: Loop<'a>) -> impl Iterator<Item = ExitTest> + 'a {
        self.continuing_conditions(subject.code, within).filter_map(
            move |(block, Condition { compare, left, predicate, right })| {
                let recurrence =
                    self.recurrence(subject, left, Extension::None, within).filter(Recurrence::is_moving)?;
                let is_fixed = !within.defines(subject.code, right)
                    || self.polynomial(subject, right, Extension::None)?.is_invariant(subject.code, within);
                is_fixed.then_some(ExitTest { block, compare, counter: left, predicate, limit: right, recurrence })
            },
        )
    }

    /// Known for counters that move by one, and for any that starts a constant distance from its limit.
    pub fn trip_count(&self, subject: Subject, within: Loop, test: &ExitTest) -> Option<TripCount> {
        let (step, start) = (test.recurrence.stride.as_constant()?, &test.recurrence.start);
        let limit =
            self.polynomial(subject, test.limit, Extension::None).filter(|it| it.is_invariant(subject.code, within))?;
        let int = |value: i64| Int::new(limit.width(), value.into());
        let ends = match test.predicate {
            IntPredicate::Ne => Some(0).zip(limit.minus(start).as_constant()),
            _ => start.as_constant().zip(limit.as_constant()),
        };
        match ends {
            Some((start, limit)) => count_between(int(start), step, test.predicate, int(limit)).map(TripCount::exactly),
            None if step.unsigned_abs() != 1 => None,
            None if test.predicate == IntPredicate::Ne => {
                let backedges = limit.minus(start).scaled(step);
                let cannot_wrap = [Flags::NSW, Flags::NUW]
                    .into_iter()
                    .any(|flag| steps_without_wrapping(subject.code, test.counter, within, flag));
                let small = bits_of(subject, &backedges).filter(|_| cannot_wrap && limit.width() == 64);
                Some(TripCount { backedges, may_be_negative: false, bits: small.unwrap_or(limit.width()) })
            }
            None => self.count_until_passed(subject, within, test, step),
        }
    }

    fn count_until_passed(&self, subject: Subject, within: Loop, test: &ExitTest, step: i64) -> Option<TripCount> {
        let (is_inclusive, extension) = (test.predicate.holds_for(Ordering::Equal), extension_for(test.predicate));
        let counter = self.recurrence(subject, test.counter, extension, within);
        let counter = counter.filter(|it| approaches(test.predicate, step) && it.stride.as_constant() == Some(step))?;
        let limit =
            self.polynomial(subject, test.limit, extension).filter(|it| it.is_invariant(subject.code, within))?;
        let backedges = limit.minus(&counter.start).scaled(step).offset(is_inclusive.into());

        // The count cannot wrap if both ends are far from the limits of 64 bits, and in the same order either way.
        let is_tame = |end: &Polynomial| {
            end.bounds(subject, |_| None).is_some_and(|bounds| extension == Extension::Sign || *bounds.start() >= 0)
        };
        let width = test.recurrence.start.width();
        let small = match width {
            ..63 => Some(width + u32::from(is_inclusive)),
            _ => bits_of(subject, &backedges).filter(|_| is_tame(&limit) && is_tame(&counter.start)),
        };
        // An inclusive guard also holds at the end of the range, where the first step would wrap.
        let before_start = test.recurrence.start.offset(-step);
        let starts_inside =
            before_start.as_constant().is_some_and(|it| can_step(Int::new(width, it.into()), step, extension));
        let is_guarded = (!is_inclusive || starts_inside && small.is_some())
            && self.holds_on_entry(subject, within, &before_start, test.predicate, test.limit);
        match (is_guarded, small) {
            (true, _) => Some(TripCount { backedges, may_be_negative: false, bits: small.unwrap_or(width).min(width) }),
            (false, bits) => Some(TripCount { backedges, may_be_negative: true, bits: bits? }),
        }
    }

    /// Whether a guard says `left predicate right`, of these numbers or of narrower ones that extend to them.
    fn holds_on_entry(
        &self,
        subject: Subject,
        within: Loop,
        left: &Polynomial,
        predicate: IntPredicate,
        right: Value,
    ) -> bool {
        let Some(right) = self.polynomial(subject, right, Extension::None) else { return false };
        self.guards(subject.code, within).any(|guard| {
            let starts_at_zero =
                (guard.predicate, predicate) == (IntPredicate::Ne, IntPredicate::Ult) && left.as_constant() == Some(0);
            let is_narrower = subject.code.type_of(guard.left).int_width().is_some_and(|width| width < left.width());
            let extension = if is_narrower { extension_for(predicate) } else { Extension::None };
            let is =
                |value: Value, wanted: &Polynomial| self.polynomial(subject, value, extension).as_ref() == Some(wanted);
            (guard.predicate == predicate || starts_at_zero) && is(guard.left, left) && is(guard.right, &right)
        })
    }

    /// Whether a header phi passes the comparison in every iteration: at first by a guard, and later by the exit test.
    pub fn always_passes(
        &self,
        subject: Subject,
        within: Loop,
        phi: Inst,
        predicate: IntPredicate,
        limit: Value,
    ) -> bool {
        let code = subject.code;
        let incoming = |from: Option<Block>| code.incoming_from(phi, from?);
        let Some((start, next)) = incoming(within.preheader(code)).zip(incoming(within.latch(code))) else {
            return false;
        };
        let Some(start) = self.polynomial(subject, start, Extension::None) else { return false };
        // A counter that starts below the limit, and steps by one until it equals it, never gets beyond.
        let creeps = || {
            let step =
                self.recurrence(subject, phi.into(), Extension::None, within).and_then(|it| it.stride.as_constant());
            step.is_some_and(|step| step.unsigned_abs() == 1 && approaches(predicate, step))
                && !predicate.holds_for(Ordering::Equal)
        };
        let keeps_it = |(_, test): (Block, Condition)| {
            (test.left, test.right) == (next, limit)
                && (test.predicate == predicate || test.predicate == IntPredicate::Ne && creeps())
        };
        code.block_of(phi) == within.header()
            && !within.defines(code, limit)
            && self.continuing_conditions(code, within).any(keeps_it)
            && self.holds_on_entry(subject, within, &start, predicate, limit)
    }

    /// How often the loop has gone round when it is left from `exiting`.
    pub fn count_at_exit(&self, subject: Subject, within: Loop, exiting: Block) -> Option<TripCount> {
        let mut tests = self.exit_tests(subject, within).filter(|test| test.block == exiting);
        tests.find_map(|test| self.trip_count(subject, within, &test))
    }

    /// What `value` is in the iteration that leaves the loop from `exiting`.
    pub fn value_at_exit(&self, subject: Subject, within: Loop, value: Value, exiting: Block) -> Option<Polynomial> {
        let Recurrence { start, stride } = self.recurrence(subject, value, Extension::None, within)?;
        if stride.as_constant() == Some(0) {
            return Some(start);
        }
        let count = self.count_at_exit(subject, within, exiting)?;
        let iterations = match count.as_constant() {
            Some(constant) => Polynomial::of_constant(start.width(), constant as i64),
            None if count.may_be_negative || count.backedges.width() < start.width() => return None,
            None => count.backedges.truncated(subject.code, start.width()),
        };
        Some(start.plus(&stride.times(&iterations)))
    }

    /// Whether the loop's own back edges are taken only finitely often. Inner loops are not considered.
    pub fn is_sure_to_end(&self, subject: Subject, within: Loop) -> bool {
        self.must_progress(subject, within)
            || self.exit_tests(subject, within).any(|test| self.is_reached(subject, within, &test))
    }

    fn is_reached(&self, subject: Subject, within: Loop, test: &ExitTest) -> bool {
        let Some(step) = test.recurrence.stride.as_constant() else { return false };
        let extension = extension_for(test.predicate);
        // An odd step visits every value, so some value fails any test that can fail at all.
        let visits_a_failing_value =
            step % 2 != 0 && (test.predicate == IntPredicate::Eq || !test.predicate.holds_for(Ordering::Equal));
        let cannot_wrap = || match test.recurrence.start.width() {
            64 => steps_without_wrapping(subject.code, test.counter, within, extension.no_wrap_flag()),
            _ => self.recurrence(subject, test.counter, extension, within).is_some(),
        };
        visits_a_failing_value || approaches(test.predicate, step) && cannot_wrap()
    }

    /// A loop that must make progress, yet never interacts with the world, must end.
    fn must_progress(&self, subject: Subject, within: Loop) -> bool {
        let Subject { context, header, code } = subject;
        let may_interact = |inst: Inst| match code.op(inst) {
            Op::Load(access) | Op::Store(access) => {
                access.ordering.is_some() || code.flags(inst).contains(Flags::VOLATILE)
            }
            _ if context.intrinsic(code, inst) == Some(mini_ir::Intrinsic::Lifetime) => false,
            _ => {
                context.effects(code, inst).memory.contains(ModRef::WRITE) || context.effects(code, inst).may_not_return
            }
        };
        let is_obliged =
            header.facts().has.contains(Has::MUSTPROGRESS) || within.has_property(subject, "llvm.loop.mustprogress");
        is_obliged && !within.blocks().iter().any(|&block| code.body(block).any(may_interact))
    }
}

/// How many bits hold the polynomial whenever it is not negative, if that is well short of its width.
fn bits_of(subject: Subject, polynomial: &Polynomial) -> Option<u32> {
    let bounds = polynomial.bounds(subject, |_| None)?;
    let bits = bounds.end().unsigned_abs().max(bounds.start().unsigned_abs()).bit_width();
    (bits + 2 <= polynomial.width()).then_some(bits)
}

/// Whether `counter` is a header phi, or its next value, and the step between them has `flag`.
fn steps_without_wrapping(code: &Code, counter: Value, within: Loop, flag: Flags) -> bool {
    code.phis(within.header()).any(|phi| {
        let next = within.latch(code).and_then(|latch| code.incoming_from(phi, latch)?.as_inst());
        next.is_some_and(|next| {
            let is_step = matches!(code.op(next), Op::Binary(BinaryOp::Add | BinaryOp::Sub))
                && code.operands(next)[0] == phi.into();
            is_step && code.flags(next).contains(flag) && (counter == phi.into() || counter == next.into())
        })
    })
}
