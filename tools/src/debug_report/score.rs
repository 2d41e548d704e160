//! The report's two figures for a module as a whole, however it was derived from the input.

use mini_ir::{Function, Ident, Module};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::measure::{Measurement, Tally};
use super::source::Line;

/// The variables and lines of the input's functions, by name.
pub(crate) struct Baseline(FxHashMap<Ident, (Measurement, FxHashSet<Line>)>);

fn lines(measurement: &Measurement) -> FxHashSet<Line> {
    measurement.points.lines.values().copied().collect()
}

impl Baseline {
    pub(crate) fn new(input: &Module) -> Self {
        let measure = |function: &Function| {
            function.debug().subprogram()?;
            let measurement = Measurement::new(&input.context, function, &Measurement::default(), |_| true);
            let lines = lines(&measurement);
            Some((input.context.globals[function.id].name, (measurement, lines)))
        };
        Self(input.functions.par_iter().filter_map(measure).collect())
    }

    /// The readings available and the lines kept. A function that has lost its debug info has none of either.
    pub(crate) fn score(&self, module: &Module) -> [Tally; 2] {
        let score = |function: &Function| {
            let (original, original_lines) = self.0.get(&module.context.globals[function.id].name)?;
            let measurement = Measurement::new(&module.context, function, original, |_| true);
            let kept = lines(&measurement).intersection(original_lines).count();
            let readings = match function.debug().subprogram() {
                Some(_) => measurement.tally(),
                None => Tally { available: 0.0, ..original.tally() },
            };
            Some([readings, Tally { available: kept as f64, total: original_lines.len() }])
        };
        let scores: Vec<[Tally; 2]> = module.functions.par_iter().filter_map(score).collect();
        [0, 1].map(|figure| scores.iter().map(|score| score[figure]).sum())
    }
}
