//! All the readings of one function at one moment, and what it has lost since another.

use cranelift_entity::SecondaryMap;
use mini_ir::cfg::{DomTree, Frontiers};
use mini_ir::debug::{Gap, Variable};
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Block, Context, Function};
use rustc_hash::FxHashMap;

use super::availability::{Cause, Flow, Shortfall, Statement};
use super::points::{PointId, Points};
use super::source::{self, Line};

/// A variable and its readings.
pub(super) struct Readings {
    pub(super) variable: Variable,
    /// Runs of equal readings over the points of its extent, so that memory does not grow as variables times points.
    runs: Vec<(usize, Option<Shortfall>)>,
}

/// A number of readings, and how many of them are available. A partly available one counts by its bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) available: f64,
    pub(crate) total: usize,
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, next| Self {
            available: sum.available + next.available,
            total: sum.total + next.total,
        })
    }
}

fn missing_share(reading: Option<Shortfall>) -> f32 {
    reading.map_or(0.0, |shortfall| shortfall.share)
}

impl Readings {
    pub(super) fn tally(&self) -> Tally {
        let of_run =
            |&(total, reading)| Tally { available: total as f64 * f64::from(1.0 - missing_share(reading)), total };
        self.runs.iter().map(of_run).sum()
    }
}

/// The readings of one variable that are worse than they were.
pub(super) struct Decline {
    pub(super) variable: Variable,
    /// How many readings each cause took, most first.
    pub(super) causes: Vec<(Cause, f64)>,
}

#[derive(Default)]
pub(super) struct Measurement {
    pub(super) points: Points,
    /// Measuring again keeps each variable at its index.
    pub(super) variables: Vec<Readings>,
}

impl Measurement {
    /// Measures the `wanted` variables, and those of `earlier`, which may since have lost their last record.
    pub(super) fn new(context: &Context, function: &Function, earlier: &Self, wanted: impl Fn(Md) -> bool) -> Self {
        let (metadata, code, dominators) = (&*context.metadata, function.code(), &DomTree::new(function.code()));
        // What a record dominates is then mostly one run.
        let mut blocks = dominators.reverse_postorder().to_vec();
        blocks.sort_unstable_by_key(|&block| dominators.preorder(block));
        let points = Points::new(context, function, &blocks);

        let mut roster = Roster::default();
        earlier.variables.iter().for_each(|readings| _ = roster.statements_of(readings.variable));
        for &(subprogram, inlined_at) in &points.frames {
            for node in source::retained_variables(metadata, subprogram).filter(|&node| wanted(node)) {
                roster.statements_of(Variable { node, inlined_at });
            }
        }
        for statement in statements(function, &blocks) {
            if source::is_named_variable(metadata, statement.record.subject) && wanted(statement.record.subject) {
                roster.statements_of(statement.record.variable(metadata)).push(statement);
            }
        }

        let flow = Flow { code, dominators, frontiers: Frontiers::new(code, dominators) };
        let read = |(variable, statements): (Variable, Vec<Statement>)| {
            let readings =
                flow.read(&statements, metadata.variable_width(variable.node), points.extent(metadata, variable));
            Readings { variable, runs: readings.chunk_by(PartialEq::eq).map(|run| (run.len(), run[0])).collect() }
        };
        let variables = roster.variables.into_iter().map(read).collect();
        Self { points, variables }
    }

    pub(super) fn tally(&self) -> Tally {
        self.variables.iter().map(Readings::tally).sum()
    }

    /// The points at which a variable is not wholly available.
    fn shortfalls(&self, metadata: &Metadata, readings: &Readings) -> impl Iterator<Item = (PointId, Shortfall)> {
        let mut rest = &self.points.extent(metadata, readings.variable).points[..];
        let runs = readings.runs.iter().filter_map(move |&(length, reading)| rest.split_off(..length).zip(reading));
        runs.flat_map(|(points, shortfall)| points.iter().map(move |&point| (point, shortfall)))
    }

    pub(super) fn missing_lines(&self, metadata: &Metadata, readings: &Readings) -> Vec<(Line, Shortfall)> {
        self.shortfalls(metadata, readings).map(|(point, shortfall)| (self.points.lines[point], shortfall)).collect()
    }

    /// Compares the points that both have. A point that is gone is a loss of lines, not of variables.
    pub(super) fn declines_since(&self, metadata: &Metadata, earlier: &Self) -> Vec<Decline> {
        let counterparts = self.points.counterparts(&earlier.points);
        let mut was_missing: SecondaryMap<PointId, f32> = SecondaryMap::new();
        let compare = |(now, then): (&Readings, &Readings)| {
            earlier.shortfalls(metadata, then).for_each(|(point, shortfall)| was_missing[point] = shortfall.share);
            let mut causes: Vec<(Cause, f64)> = Vec::new();
            self.shortfalls(metadata, now).for_each(|(point, Shortfall { share, cause })| {
                let lost = counterparts[point].map_or(0.0, |point| f64::from(share - was_missing[point]));
                if lost > 0.0 {
                    match causes.iter_mut().find(|known| known.0 == cause) {
                        Some(known) => known.1 += lost,
                        None => causes.push((cause, lost)),
                    }
                }
            });
            earlier.shortfalls(metadata, then).for_each(|(point, _)| was_missing[point] = 0.0);
            causes.sort_by(|first, second| second.1.total_cmp(&first.1));
            (!causes.is_empty()).then_some(Decline { variable: now.variable, causes })
        };
        self.variables.iter().zip(&earlier.variables).filter_map(compare).collect()
    }
}

/// Variables in order of first mention, each with its records.
#[derive(Default)]
struct Roster<'a> {
    variables: Vec<(Variable, Vec<Statement<'a>>)>,
    places: FxHashMap<Variable, usize>,
}

impl<'a> Roster<'a> {
    fn statements_of(&mut self, variable: Variable) -> &mut Vec<Statement<'a>> {
        let place = *self.places.entry(variable).or_insert_with(|| {
            self.variables.push((variable, Vec::new()));
            self.variables.len() - 1
        });
        &mut self.variables[place].1
    }
}

fn statements<'a>(function: &'a Function, blocks: &[Block]) -> impl Iterator<Item = Statement<'a>> {
    let (code, info) = (function.code(), function.debug());
    blocks.iter().flat_map(|&block| code.body(block)).enumerate().flat_map(move |(position, inst)| {
        let block = code.block_of(inst);
        info.records_in(Gap::before(code, inst)).map(move |id| Statement { record: &info[id], block, position })
    })
}
