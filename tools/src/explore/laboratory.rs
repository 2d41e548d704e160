//! Takes candidates through every input, and measures each distinct result once.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mini_ir::Module;
use mini_pm::Checks;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Arguments;
use super::candidates::Candidate;
use super::figures::{Figures, code_size};
use super::findings::Fault;
use super::tree::{Arrival, Tree};
use super::workload::Workload;
use crate::debug_report::Baseline;
use crate::driver::{Stop, files};

/// What a pipeline made of all the inputs.
pub(super) struct Success {
    /// Of each resulting module.
    pub(super) fingerprints: Vec<u64>,
    pub(super) figures: Figures,
    pub(super) compile_time: Duration,
}

pub(super) struct Trial {
    pub(super) candidate: Candidate,
    pub(super) outcome: Result<Success, Fault>,
}

/// One input.
pub(super) struct Subject {
    pub(super) path: PathBuf,
    pub(super) tree: Tree,
    pub(super) original: Figures,
    workload: Workload,
    baseline: Baseline,
    /// By fingerprint: a result's figures, or how it misbehaves.
    measured: FxHashMap<u64, Result<Figures, String>>,
}

pub(super) struct Laboratory {
    pub(super) subjects: Vec<Subject>,
    pub(super) checks: Checks,
    pub(super) notes: Vec<String>,
    /// In the order in which they were asked for, without repeats.
    pub(super) trials: Vec<Trial>,
    known: HashSet<String>,
}

fn figures(module: &Module, baseline: &Baseline, executed: Option<u64>) -> Figures {
    let [variables, lines] = baseline.score(module);
    Figures { executed, size: code_size(module), variables, lines }
}

pub(super) fn progress_bar(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left {msg}").expect("the template is valid");
    ProgressBar::new(length as u64).with_style(style)
}

impl Laboratory {
    pub(super) fn new(arguments: &Arguments) -> Result<Self, Stop> {
        let modules: Vec<_> =
            arguments.inputs.iter().map(|it| files::read_module(Some(it))).collect::<Result<_, _>>()?;
        let prepare = |(path, module): (&PathBuf, Module)| Subject::new(path.clone(), module, arguments);
        let (subjects, notes): (_, Vec<_>) = arguments.inputs.par_iter().zip(modules).map(prepare).unzip();
        Ok(Self { subjects, checks: arguments.check, notes: notes.concat(), trials: Vec::new(), known: HashSet::new() })
    }

    /// Says whether `candidate` is new, and from now on that it is not.
    pub(super) fn admit(&mut self, candidate: &Candidate) -> bool {
        self.known.insert(candidate.text())
    }

    pub(super) fn evaluate_all(&mut self, mut candidates: Vec<Candidate>) {
        candidates.retain(|candidate| self.admit(candidate));
        let work: usize = candidates.iter().map(|candidate| candidate.stages.len() + 1).sum();
        let progress = progress_bar(work * self.subjects.len());
        self.evaluate(candidates, &progress);
        progress.finish_and_clear();
    }

    /// Adds a trial for each candidate. `progress` advances by one for each stage and each result, in each input.
    pub(super) fn evaluate(&mut self, candidates: Vec<Candidate>, progress: &ProgressBar) {
        let subjects = self.subjects.iter_mut().enumerate();
        let mut columns: Vec<_> =
            subjects.map(|(index, subject)| subject.evaluate(index, &candidates, progress).into_iter()).collect();
        for candidate in candidates {
            let parts: Vec<_> = columns.iter_mut().filter_map(Iterator::next).collect();
            let outcome = parts.into_iter().collect::<Result<Vec<Success>, _>>().map(|parts| Success {
                fingerprints: parts.iter().flat_map(|part| &part.fingerprints).copied().collect(),
                figures: Figures::total(&parts.iter().map(|part| part.figures).collect::<Vec<_>>()),
                compile_time: parts.iter().map(|part| part.compile_time).sum(),
            });
            self.trials.push(Trial { candidate, outcome });
        }
        for Subject { path, tree, .. } in &mut self.subjects {
            for note in std::mem::take(&mut tree.notes) {
                let note = format!("{}: {note}", path.display());
                self.notes.extend((!self.notes.contains(&note)).then_some(note));
            }
        }
    }
}

impl Subject {
    /// Also returns what the user should know about the figures.
    fn new(path: PathBuf, input: Module, arguments: &Arguments) -> (Self, Vec<String>) {
        let (workload, obstacle) = Workload::new(&input, &arguments.arguments, arguments.max_steps);
        let baseline = Baseline::new(&input);
        let executed = workload.known_count().or_else(|| workload.count(&input).ok()?);
        let original = figures(&input, &baseline, executed);
        let no_debug_info = (original.lines.total == 0)
            .then(|| "there is no debug info to measure; compile with -g, or run mini-opt -passes=debugify".into());
        let notes =
            obstacle.into_iter().chain(no_debug_info).map(|note| format!("{}: {note}", path.display())).collect();
        let tree = Tree::new(input, arguments.check);
        let measured = [(tree.nodes[0].fingerprint, Ok(original))].into_iter().collect();
        (Self { path, tree, original, workload, baseline, measured }, notes)
    }

    fn evaluate(
        &mut self,
        index: usize,
        mut rest: &[Candidate],
        progress: &ProgressBar,
    ) -> Vec<Result<Success, Fault>> {
        let mut outcomes = Vec::new();
        while let Some(batch) = rest.split_off(..self.tree.make_room(rest)).filter(|batch| !batch.is_empty()) {
            let places = self.tree.follow(batch, progress);
            self.measure(places.iter().map(|place| place.as_ref().ok().copied()), progress);
            outcomes.extend(batch.iter().zip(places).map(|(candidate, place)| {
                let Arrival { node, time } =
                    place.map_err(|(failure, stages)| Fault::of_check(index, &failure, &candidate.stages[..stages]))?;
                let fingerprint = self.tree.nodes[node].fingerprint;
                match &self.measured[&fingerprint] {
                    &Ok(figures) => Ok(Success { fingerprints: vec![fingerprint], figures, compile_time: time }),
                    Err(misbehaviour) => Err(Fault::of_run(index, misbehaviour, &candidate.stages)),
                }
            }));
        }
        outcomes
    }

    fn measure(&mut self, arrivals: impl Iterator<Item = Option<Arrival>>, progress: &ProgressBar) {
        let mut new: BTreeMap<u64, (&Module, u64)> = BTreeMap::new();
        for arrival in arrivals {
            match arrival.map(|it| &self.tree.nodes[it.node]).filter(|it| !self.measured.contains_key(&it.fingerprint))
            {
                Some(node) => new.entry(node.fingerprint).or_insert((&node.module, 0)).1 += 1,
                None => progress.inc(1),
            }
        }
        let measure = |(fingerprint, (module, waiting))| {
            let figures = self.workload.count(module).map(|executed| figures(module, &self.baseline, executed));
            progress.inc(waiting);
            (fingerprint, figures)
        };
        let measured: Vec<_> = Vec::from_iter(new).into_par_iter().with_max_len(1).map(measure).collect();
        self.measured.extend(measured);
    }
}
