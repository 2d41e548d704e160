//! What is measured of a module, and how two sets of figures compare.

use std::cmp::Ordering;

use mini_ir::Module;
use serde::Serialize;
use serde::ser::SerializeStruct;

use crate::debug_report::Tally;

/// The number of instructions, phis included.
pub(crate) fn code_size(module: &Module) -> usize {
    module.functions.iter().map(|function| function.code().all_insts().count()).sum()
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Goal {
    /// Fewest instructions executed
    Speed,
    /// Fewest instructions in the module
    Size,
    /// The share of variables available times the share of lines kept
    Debug,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Figures {
    /// `None` if nothing could be run.
    pub(super) executed: Option<u64>,
    pub(super) size: usize,
    pub(super) variables: Tally,
    pub(super) lines: Tally,
}

fn share(tally: Tally) -> Option<f64> {
    (tally.total > 0).then(|| tally.available / tally.total as f64)
}

impl Figures {
    pub(super) fn total(all: &[Self]) -> Self {
        Self {
            executed: all.iter().filter_map(|figures| figures.executed).reduce(u64::saturating_add),
            size: all.iter().map(|figures| figures.size).sum(),
            variables: all.iter().map(|figures| figures.variables).sum(),
            lines: all.iter().map(|figures| figures.lines).sum(),
        }
    }

    pub(super) fn shares(&self) -> [Option<f64>; 2] {
        [self.variables, self.lines].map(share)
    }

    /// The four figures, with less better in each.
    fn costs(&self) -> [f64; 4] {
        let [variables, lines] = self.shares().map(|share| share.unwrap_or(1.0));
        [self.executed.unwrap_or(0) as f64, self.size as f64, -variables, -lines]
    }

    /// Less is better.
    pub(super) fn cost(&self, goal: Goal) -> f64 {
        let [executed, size, variables, lines] = self.costs();
        match goal {
            Goal::Speed => executed,
            Goal::Size => size,
            Goal::Debug => -(variables * lines),
        }
    }

    /// The better comes first. The other goals break ties.
    pub(super) fn compare(&self, other: &Self, goal: Goal) -> Ordering {
        let by = |goal| self.cost(goal).total_cmp(&other.cost(goal));
        by(goal).then(by(Goal::Speed)).then(by(Goal::Size)).then(by(Goal::Debug))
    }

    pub(super) fn dominates(&self, other: &Self) -> bool {
        let (own, others) = (self.costs(), other.costs());
        own != others && own.iter().zip(others).all(|(&own, other)| own <= other)
    }
}

impl Serialize for Figures {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut fields, [variables, lines]) = (serializer.serialize_struct("Figures", 4)?, self.shares());
        fields.serialize_field("executed", &self.executed)?;
        fields.serialize_field("size", &self.size)?;
        fields.serialize_field("variables", &variables)?;
        fields.serialize_field("lines", &lines)?;
        fields.end()
    }
}
