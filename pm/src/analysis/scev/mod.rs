//! Scalar evolution: integers and pointers as [`Polynomial`]s in the iteration counts of the loops around them.
//!
//! A value equals its polynomial *whenever the value is not poison*. That is all that replacing it needs, and it lets
//! an instruction's `nsw` and `nuw` be trusted without asking whether the instruction runs: a fact drawn from a flag
//! is part of that value's polynomial alone, and never leaks to another that happens to compute the same.

mod conditions;
mod evaluate;
mod exits;
mod polynomial;
mod range;

use std::sync::Arc;

use mini_ir::{Code, Labels, Value};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use self::evaluate::Evaluator;
pub use self::exits::{ExitTest, TripCount};
pub use self::polynomial::{Atom, Polynomial, Term};
use super::{Analyses, Analysis, AnalysisInfo, DomTree, Loop, LoopInfo, Subject};

crate::register!(AnalysisInfo::of::<ScalarEvolution>());

/// How a value is widened to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extension {
    None,
    Sign,
    Zero,
}

/// `start + stride * iteration`, where neither part changes within the loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    pub start: Polynomial,
    pub stride: Polynomial,
}

impl Recurrence {
    pub fn of(polynomial: &Polynomial, code: &Code, within: Loop) -> Option<Self> {
        let (start, stride) = polynomial.split(Atom::Iteration(within.header()));
        (start.is_invariant(code, within) && stride.is_invariant(code, within)).then_some(Self { start, stride })
    }

    pub fn is_moving(&self) -> bool {
        self.stride.as_constant() != Some(0)
    }
}

impl Polynomial {
    /// Whether this can be computed before the loop.
    pub fn is_invariant(&self, code: &Code, within: Loop) -> bool {
        self.atoms().all(|atom| match atom {
            Atom::Value(value, _) => !within.defines(code, value),
            Atom::Iteration(header) => {
                header != within.header()
                    && within.info().loop_with_header(header).is_some_and(|outer| outer.contains(within.header()))
            }
        })
    }
}

type Cache = FxHashMap<(Value, Extension), Option<Polynomial>>;

/// Answers are computed on demand and remembered.
pub struct ScalarEvolution {
    dominators: Arc<DomTree>,
    loops: Arc<LoopInfo>,
    cache: Mutex<Cache>,
}

impl ScalarEvolution {
    /// One with a cache of its own, for questions that must leave no trace, such as those about debug records.
    pub fn scratch(&self) -> Self {
        Self { dominators: self.dominators.clone(), loops: self.loops.clone(), cache: Mutex::default() }
    }

    /// `value` at its own width, or extended to 64 bits. `None` unless it is a plain pointer or an integer that fits.
    pub fn polynomial(&self, subject: Subject, value: Value, extension: Extension) -> Option<Polynomial> {
        Evaluator { subject, evolution: self, cache: &mut self.cache.lock() }.evaluate(value, extension)
    }

    pub fn recurrence(&self, subject: Subject, value: Value, extension: Extension, within: Loop) -> Option<Recurrence> {
        Recurrence::of(&self.polynomial(subject, value, extension)?, subject.code, within)
    }
}

impl Analysis for ScalarEvolution {
    const NAME: &'static str = "scalar-evolution";
    const DESCRIPTION: &'static str = "integers and pointers as functions of loop iterations, and trip counts";
    const HOLDS: &'static [&'static str] = &[DomTree::NAME, LoopInfo::NAME];

    fn compute(subject: Subject, analyses: &mut Analyses) -> Self {
        Self { dominators: analyses.get(subject), loops: analyses.get(subject), cache: Mutex::default() }
    }

    fn agrees_with(&self, fresh: &Self, subject: Subject) -> bool {
        let agrees = |(&(value, extension), known): (&(Value, Extension), &Option<Polynomial>)| {
            subject.code.is_erased(value) || *known == fresh.polynomial(subject, value, extension)
        };
        self.cache.lock().iter().all(agrees)
    }

    fn describe(&self, subject: Subject) -> String {
        let (code, labels) = (subject.code, Labels::new(subject.code));
        let spell = |atom: Atom| match atom {
            Atom::Value(value, Extension::None) => labels.value(subject.context, value),
            Atom::Value(value, Extension::Sign) => format!("sext({})", labels.value(subject.context, value)),
            Atom::Value(value, Extension::Zero) => format!("zext({})", labels.value(subject.context, value)),
            Atom::Iteration(header) => format!("iteration({})", labels.block(header)),
        };
        let mut text = String::new();
        for value in code.all_insts().map(Value::from) {
            for extension in [Extension::None, Extension::Sign, Extension::Zero] {
                let (itself, was_asked) =
                    (Atom::Value(value, extension), self.cache.lock().contains_key(&(value, extension)));
                let polynomial = (was_asked || extension == Extension::None)
                    .then(|| self.polynomial(subject, value, extension))
                    .flatten();
                if let Some(polynomial) = polynomial.filter(|polynomial| !polynomial.atoms().eq([itself])) {
                    text += &format!("{} = {}\n", spell(itself), polynomial.to_text(spell));
                }
            }
        }
        for current in self.loops.loops().filter(|current| !code.is_erased(current.header())) {
            let count = self.exit_tests(subject, current).find_map(|test| self.trip_count(subject, current, &test));
            text += &match count {
                Some(TripCount { backedges, may_be_negative: true, .. }) => format!(
                    "Loop {}: at most max(0, {}) back edges\n",
                    labels.block(current.header()),
                    backedges.to_text(spell)
                ),
                Some(TripCount { backedges, .. }) => format!(
                    "Loop {}: at most {} back edges\n",
                    labels.block(current.header()),
                    backedges.to_text(spell)
                ),
                None => format!("Loop {}: unknown trip count\n", labels.block(current.header())),
            };
        }
        text
    }
}
