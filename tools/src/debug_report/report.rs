//! `-debug-report`: a row of figures for each pass, and under it what the pass lost.

use std::cmp::Reverse;

use mini_ir::debug::Variable;
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Context, Function, GlobalId, Module};
use mini_pm::{Objection, Observer};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::availability::Cause;
use super::measure::{Decline, Measurement, Tally};
use super::source::Line;
use super::words;

/// How many variables, and how many functions' lines, are listed under a pass.
const MAX_LISTED: usize = 8;

#[derive(Default)]
pub(crate) struct Reporter {
    functions: FxHashMap<GlobalId, Tracked>,
    rows: Vec<Row>,
}

struct Row {
    pass: String,
    readings: Tally,
    kept_lines: usize,
    original_lines: usize,
    losses: Vec<String>,
}

/// What is known of a function after the latest pass.
#[derive(Default)]
struct Tracked {
    subprogram: Option<Md>,
    measurement: Measurement,
    readings: Tally,
    original_lines: FxHashSet<Line>,
    kept_lines: FxHashSet<Line>,
}

/// What one pass took from one function.
struct Damage<'a> {
    function: &'a Function,
    declines: Vec<Decline>,
    lines: Vec<Line>,
}

impl Tracked {
    fn update<'a>(&mut self, context: &Context, function: &'a Function) -> Damage<'a> {
        // Debug info that a pass has just made starts the count afresh.
        let subprogram = function.debug().subprogram();
        let is_new = subprogram.is_some() && subprogram != self.subprogram;
        if is_new {
            *self = Self { subprogram, ..Self::default() };
        }
        let measurement = Measurement::new(context, function, &self.measurement, |_| true);
        let lines = measurement.points.lines.values().copied();
        if is_new {
            self.original_lines = lines.clone().collect();
        }
        let kept_lines = lines.filter(|line| self.original_lines.contains(line)).collect();
        let damage = Damage {
            function,
            declines: measurement.declines_since(&context.metadata, &self.measurement),
            lines: self.kept_lines.difference(&kept_lines).copied().collect(),
        };
        (self.readings, self.measurement, self.kept_lines) = (measurement.tally(), measurement, kept_lines);
        damage
    }
}

impl Reporter {
    fn add_row(&mut self, pass: &str, module: &Module, is_edited: impl Fn(GlobalId) -> bool + Sync) {
        let take = |function: &Function| self.functions.remove(&function.id).unwrap_or_default();
        let mut tracked: Vec<Tracked> = module.functions.iter().map(take).collect();
        let edited = module.functions.par_iter().zip(&mut tracked).filter(|(function, _)| is_edited(function.id));
        let damage: Vec<Damage> = edited.map(|(function, tracked)| tracked.update(&module.context, function)).collect();
        self.rows.push(Row {
            pass: pass.to_owned(),
            readings: tracked.iter().map(|function| function.readings).sum(),
            kept_lines: tracked.iter().map(|function| function.kept_lines.len()).sum(),
            original_lines: tracked.iter().map(|function| function.original_lines.len()).sum(),
            losses: [lost_variables(&module.context.metadata, &damage), lost_lines(&module.context, &damage)].concat(),
        });
        self.functions = module.functions.iter().map(|function| function.id).zip(tracked).collect();
    }
}

/// The worst losses. Readings before an assignment are only counted: memory had nothing but garbage to show there.
fn lost_variables(metadata: &Metadata, damage: &[Damage]) -> Vec<String> {
    let (mut losses, mut unassigned): (Vec<(Variable, Cause, f64)>, _) = (Vec::new(), 0.0);
    for Decline { variable, causes } in damage.iter().flat_map(|damage| &damage.declines) {
        let (early, real): (Vec<_>, Vec<_>) = causes.iter().copied().partition(|it| it.0 == Cause::Unassigned);
        unassigned += early.first().map_or(0.0, |&(_, lost)| lost);
        losses.extend(real.first().map(|&(cause, _)| (*variable, cause, real.iter().map(|it| it.1).sum())));
    }
    losses.sort_by(|first, second| second.2.total_cmp(&first.2));
    let (listed, rest) = losses.split_at(losses.len().min(MAX_LISTED));
    let readings = |lost: f64| words::counted(lost, "reading");
    let describe = |&(variable, cause, lost): &(Variable, Cause, f64)| {
        format!("lost {} of {}: {}", readings(lost), words::variable(metadata, variable), words::cause(cause))
    };
    let mut text: Vec<String> = listed.iter().map(describe).collect();
    if !rest.is_empty() {
        let variables = words::counted(rest.len() as f64, "more variable");
        text.push(format!("lost {} of {variables}", readings(rest.iter().map(|loss| loss.2).sum())));
    }
    if unassigned > 0.0 {
        text.push(format!("lost {} where no record has given the variable a value yet", readings(unassigned)));
    }
    text
}

fn lost_lines(context: &Context, damage: &[Damage]) -> Vec<String> {
    let mut losses: Vec<&Damage> = damage.iter().filter(|damage| !damage.lines.is_empty()).collect();
    losses.sort_by_key(|damage| Reverse(damage.lines.len()));
    let (listed, rest) = losses.split_at(losses.len().min(MAX_LISTED));
    let lines = |count: usize| words::counted(count as f64, "line");
    let describe = |damage: &&Damage| {
        let function = words::function(context, damage.function);
        format!("lost {} of {function}: {}", lines(damage.lines.len()), words::lines(damage.lines.clone()))
    };
    let mut text: Vec<String> = listed.iter().map(describe).collect();
    if !rest.is_empty() {
        let functions = words::counted(rest.len() as f64, "more function");
        text.push(format!("lost {} of {functions}", lines(rest.iter().map(|damage| damage.lines.len()).sum())));
    }
    text
}

impl Observer for Reporter {
    fn before_pipeline(&mut self, module: &Module) {
        self.add_row("input", module, |_| true);
    }

    fn after_pass(&mut self, pass: &str, module: &Module, edited: &[GlobalId]) -> Result<(), Objection> {
        if !edited.is_empty() {
            self.add_row(pass, module, |id| edited.binary_search(&id).is_ok());
        }
        Ok(())
    }

    fn summary(&self) -> String {
        if self.rows.iter().all(|row| row.original_lines == 0) {
            return format!("Debug report: {}", words::NO_DEBUG_INFO);
        }
        let width = self.rows.iter().map(|row| row.pass.len()).max().unwrap_or(0);
        let columns = |pass: &str, readings: &str, lines: &str| format!("\n  {pass:<width$}  {readings:<30}  {lines}");
        let share = |part: f64, whole: usize| {
            format!("{:>6} ({} of {whole})", words::percentage(part, whole), words::amount(part))
        };
        let mut text = "Debug report:".to_owned() + &columns("after", "readings available", "lines kept");
        for Row { pass, readings, kept_lines, original_lines, losses } in &self.rows {
            text +=
                &columns(pass, &share(readings.available, readings.total), &share(*kept_lines as f64, *original_lines));
            text.extend(losses.iter().map(|loss| format!("\n      {loss}")));
        }
        text
    }
}
