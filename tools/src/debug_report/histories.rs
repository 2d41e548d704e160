//! Every variable of a function from pass to pass, for the page's grid.

use mini_ir::{Context, Function};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::availability::Cause;
use super::measure::{Decline, Measurement};
use super::{source, words};

#[derive(Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Histories {
    #[serde(skip)]
    latest: Measurement,
    /// At the same indices as the measurement's variables.
    variables: Vec<History>,
}

#[derive(Serialize)]
struct History {
    name: &'static str,
    /// With its function and line.
    title: String,
    changes: Vec<Change>,
}

/// The step, the readings available, all readings, and why the step lost some.
#[derive(Serialize)]
struct Change(usize, f32, usize, Option<String>);

/// Memory has only garbage to show before an assignment, so losing those readings is no loss.
fn main_cause(decline: &Decline) -> Option<Cause> {
    decline.causes.iter().map(|entry| entry.0).find(|&cause| cause != Cause::Unassigned)
}

impl Histories {
    pub(crate) fn update(&mut self, step: usize, context: &Context, function: &Function) {
        let (metadata, now) = (&*context.metadata, Measurement::new(context, function, &self.latest, |_| true));
        let declines = now.declines_since(metadata, &self.latest);
        let causes: FxHashMap<_, _> = declines.iter().filter_map(|it| Some((it.variable, main_cause(it)?))).collect();
        self.variables.extend(now.variables[self.variables.len()..].iter().map(|readings| History {
            name: source::name(metadata, readings.variable.node),
            title: words::variable(metadata, readings.variable),
            changes: Vec::new(),
        }));
        for (history, readings) in self.variables.iter_mut().zip(&now.variables) {
            let (tally, loss) = (readings.tally(), causes.get(&readings.variable).copied().map(words::cause));
            let change = Change(step, tally.available as f32, tally.total, loss);
            if change.3.is_some() || history.changes.last().is_none_or(|last| (last.1, last.2) != (change.1, change.2))
            {
                history.changes.push(change);
            }
        }
        self.latest = now;
    }

    /// How many variables some pass took readings from.
    pub(crate) fn damaged(&self) -> usize {
        self.variables.iter().filter(|history| history.changes.iter().any(|change| change.3.is_some())).count()
    }
}
