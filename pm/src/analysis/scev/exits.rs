//! What a loop's exit tests say: how often it goes round, that it ends, and that its counters do not wrap.

use std::cmp::Ordering;

use mini_ir::{BinaryOp, Block, Code, Flags, Has, Inst, Int, IntPredicate, ModRef, Op, Value};

use super::{Extension, Polynomial, Recurrence, ScalarEvolution};
use crate::analysis::{Loop, Subject};

/// How far up the dominator tree conditions are looked for.
const MAX_CLIMB: usize = 24;

/// A comparison that is known to hold.
#[derive(Clone, Copy)]
struct Condition {
    compare: Inst,
    left: Value,
    predicate: IntPredicate,
    right: Value,
}

impl Condition {
    /// What holds when `from` branches to `to`, written both ways round.
    fn on_edge(code: &Code, from: Block, to: Block) -> Option<[Self; 2]> {
        let branch = code.terminator(from);
        let (Op::Br, &[condition, if_true, if_false]) = (code.op(branch), code.operands(branch)) else { return None };
        let compare = condition.as_inst().filter(|_| if_true != if_false)?;
        let (Op::ICmp(predicate), &[left, right]) = (code.op(compare), code.operands(compare)) else { return None };
        let predicate = if if_true == to.into() { predicate } else { predicate.negated() };
        Some([
            Self { compare, left, predicate, right },
            Self { compare, left: right, predicate: predicate.swapped(), right: left },
        ])
    }
}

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
    /// The conditions of the exits that lie on every path round the loop, from the latch backwards.
    fn continuing_conditions<'a>(
        &'a self,
        code: &'a Code,
        within: Loop<'a>,
    ) -> impl Iterator<Item = (Block, Condition)> + 'a {
        let spine = std::iter::successors(within.latch(code), |&block| self.dominators.parent(block));
        let condition = move |block: Block| {
            let staying = mini_ir::sole(code.successors(block).filter(|&next| within.contains(next)))?;
            Some(Condition::on_edge(code, block, staying)?.map(|condition| (block, condition)))
        };
        spine.take(MAX_CLIMB).take_while(move |&block| within.contains(block)).filter_map(condition).flatten()
    }

    /// The conditions under which the loop is entered.
    fn guards<'a>(&'a self, code: &'a Code, within: Loop) -> impl Iterator<Item = Condition> + 'a {
        let above =
            std::iter::successors(self.dominators.parent(within.header()), |&block| self.dominators.parent(block));
        above
            .take(MAX_CLIMB)
            .filter_map(|block| Condition::on_edge(code, mini_ir::sole(code.predecessors(block))?, block))
            .flatten()
    }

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

    /// Known for counters that move by one.
    pub fn trip_count(&self, subject: Subject, within: Loop, test: &ExitTest) -> Option<TripCount> {
        let step = test.recurrence.stride.as_constant().filter(|step| step.unsigned_abs() == 1)?;
        let distance = |extension: Extension| {
            let counter = self
                .recurrence(subject, test.counter, extension, within)
                .filter(|counter| counter.stride.as_constant() == Some(step))?;
            let limit = self
                .polynomial(subject, test.limit, extension)
                .filter(|limit| limit.is_invariant(subject.code, within))?;
            Some(limit.minus(&counter.start).scaled(step))
        };
        if test.predicate == IntPredicate::Ne {
            return Some(TripCount {
                backedges: distance(Extension::None)?,
                may_be_negative: false,
                bits: test.recurrence.start.width(),
            });
        }
        let (is_inclusive, is_narrow) = (test.predicate.holds_for(Ordering::Equal), test.recurrence.start.width() < 63);
        (approaches(test.predicate, step) && (is_narrow || !is_inclusive)).then_some(())?;
        let extension = extension_for(test.predicate);
        let backedges = distance(extension)?.offset(is_inclusive.into());

        // If the test held one step before the start, the counter has not begun beyond the limit.
        let plain = |value: Value| self.polynomial(subject, value, Extension::None);
        let (before_start, limit) = (test.recurrence.start.offset(-step), plain(test.limit)?);
        let is_guarded = match before_start.as_constant().zip(limit.as_constant()) {
            Some((left, right)) => {
                Int::new(limit.width(), left.into()).compare(test.predicate, Int::new(limit.width(), right.into()))
            }
            None => self.guards(subject.code, within).any(|guard| {
                guard.predicate == test.predicate
                    && plain(guard.left).as_ref() == Some(&before_start)
                    && plain(guard.right).as_ref() == Some(&limit)
            }),
        };
        // An inclusive guard also holds at the end of the range, where the first step would wrap.
        let starts_inside = || {
            before_start
                .as_constant()
                .is_some_and(|start| can_step(Int::new(limit.width(), start.into()), step, extension))
        };
        let is_guarded = is_guarded && (!is_inclusive || starts_inside());
        // An inclusive test can pass for every value of its type.
        let bits = limit.width() + u32::from(is_inclusive && !is_guarded);
        (is_guarded || is_narrow).then_some(TripCount { backedges, may_be_negative: !is_guarded, bits })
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
