//! Bounds on what a polynomial can be, from the types of its atoms and from constant trip counts.

use std::ops::RangeInclusive;

use mini_ir::{Int, IntPredicate, Value};

use super::{Atom, Extension, Polynomial, ScalarEvolution};
use crate::analysis::{Loop, Subject};

type Bounds = RangeInclusive<i128>;

fn bounds_of_width(width: u32, extension: Extension) -> Bounds {
    if extension == Extension::Zero { 0..=(1 << width) - 1 } else { -(1 << (width - 1))..=(1 << (width - 1)) - 1 }
}

fn product(first: Bounds, second: Bounds) -> Option<Bounds> {
    let times = |by: &i128| Some([first.start().checked_mul(*by)?, first.end().checked_mul(*by)?]);
    let corners = [times(second.start())?, times(second.end())?].concat();
    Some(*corners.iter().min()?..=*corners.iter().max()?)
}

impl Polynomial {
    /// As a signed number. `None` if it may wrap. `last_iteration` bounds the loop with the given header.
    pub(super) fn bounds(
        &self,
        subject: Subject,
        last_iteration: impl Fn(mini_ir::Block) -> Option<u64>,
    ) -> Option<Bounds> {
        let of_atom = |atom: Atom| match atom {
            Atom::Value(value, extension) => Some(bounds_of_width(subject.code.type_of(value).int_width()?, extension)),
            Atom::Iteration(header) => Some(0..=last_iteration(header)?.into()),
        };
        let exactly = |value: i64| i128::from(value)..=value.into();
        let sum = self.terms().iter().try_fold(exactly(self.constant()), |sum, term| {
            let mut factors = term.factors.iter();
            let term = factors.try_fold(exactly(term.coefficient), |so_far, &atom| product(so_far, of_atom(atom)?))?;
            Some(sum.start().checked_add(*term.start())?..=sum.end().checked_add(*term.end())?)
        })?;
        let room = bounds_of_width(self.width(), Extension::Sign);
        (room.contains(sum.start()) && room.contains(sum.end())).then_some(sum)
    }
}

impl ScalarEvolution {
    /// The most back edges that the loop can take, if some exit makes that a constant.
    pub fn max_backedges(&self, subject: Subject, within: Loop) -> Option<u64> {
        self.exit_tests(subject, within).filter_map(|test| self.trip_count(subject, within, &test)?.as_constant()).min()
    }

    /// What an integer can be as a signed number, unless it is poison.
    pub fn range(&self, subject: Subject, value: Value) -> Option<RangeInclusive<i128>> {
        let last_iteration = |header| self.max_backedges(subject, self.loops.loop_with_header(header)?);
        self.polynomial(subject, value, Extension::None)?.bounds(subject, last_iteration)
    }

    /// The result of comparing any two numbers from these ranges of the given width, if they all give the same.
    pub fn decide(predicate: IntPredicate, width: u32, left: Bounds, right: Bounds) -> Option<bool> {
        let keeps_order = |bounds: &Bounds| (*bounds.start() < 0) == (*bounds.end() < 0);
        if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            return (left.end() < right.start() || right.end() < left.start()).then_some(predicate == IntPredicate::Ne);
        }
        (predicate.is_signed() || keeps_order(&left) && keeps_order(&right)).then_some(())?;
        let compare = |left: &i128, right: &i128| Int::new(width, *left).compare(predicate, Int::new(width, *right));
        mini_ir::sole([compare(left.start(), right.end()), compare(left.end(), right.start())])
    }
}
