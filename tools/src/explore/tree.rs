//! The modules that pipelines make of one input. A stage runs once on each, however many pipelines lead there.
//!
//! Two modules are merged only if their tables are equal as well as their text. Equal text can hide another order of
//! uses, from which a later pass would make something else than it does in `mini-opt`.

use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::time::Duration;

use indicatif::ProgressBar;
use mini_ir::Module;
use mini_pm::{Checks, Failure, Options, Pipeline, Report};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::figures::code_size;

/// How many instructions the modules in memory may add up to, at some 300 bytes each.
const CAPACITY: usize = 4_000_000;

/// A hash of what is written to it.
#[derive(Default)]
pub(super) struct Fingerprint(DefaultHasher);

impl Fingerprint {
    pub(super) fn finish(&self) -> u64 {
        self.0.finish()
    }
}

impl io::Write for Fingerprint {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Node {
    pub(super) module: Module,
    /// Of the module's text.
    pub(super) fingerprint: u64,
}

impl Node {
    fn new(module: Module) -> Self {
        let mut text = Fingerprint::default();
        module.write(&mut text).expect("hashing cannot fail");
        Self { module, fingerprint: text.finish() }
    }

    fn has_tables_of(&self, other: &Self) -> bool {
        self.module.functions.iter().zip(&other.module.functions).all(|(own, other)| own.code() == other.code())
    }
}

/// Where a pipeline has got to, and how long its passes took.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub(super) node: usize,
    pub(super) time: Duration,
}

/// A failure, and how many of the pipeline's stages it takes.
pub(super) type Breakdown = (Box<Failure>, usize);

pub(super) struct Tree {
    /// The first is the input.
    pub(super) nodes: Vec<Node>,
    by_fingerprint: FxHashMap<u64, Vec<usize>>,
    edges: std::collections::HashMap<(usize, String), Result<Arrival, Box<Failure>>>,
    options: Options,
    pub(super) stages_run: usize,
    /// What the pass manager said about the input.
    pub(super) notes: Vec<String>,
}

impl Tree {
    pub(super) fn new(input: Module, checks: Checks) -> Self {
        let options = Options { checks, time_passes: true, ..Options::default() };
        let (nodes, by_fingerprint, edges, notes) = Default::default();
        let mut tree = Self { nodes, by_fingerprint, edges, options, stages_run: 0, notes };
        tree.add(Node::new(input));
        tree
    }

    pub(super) fn input(&self) -> &Module {
        &self.nodes[0].module
    }

    /// How many of `candidates` can be followed at once. If memory is short, all but the input is forgotten first.
    pub(super) fn make_room(&mut self, candidates: &[Candidate]) -> usize {
        let most_nodes = CAPACITY / code_size(self.input()).max(1);
        if self.nodes.len() > most_nodes {
            self.nodes.truncate(1);
            self.edges.clear();
            self.by_fingerprint = [(self.nodes[0].fingerprint, vec![0])].into_iter().collect();
        }
        let longest = candidates.iter().map(|candidate| candidate.stages.len()).max().unwrap_or(0);
        (most_nodes / longest.max(1)).max(rayon::current_num_threads()).min(candidates.len())
    }

    /// Advances all candidates one stage at a time, and `progress` by one for each stage of each.
    pub(super) fn follow(
        &mut self,
        candidates: &[Candidate],
        progress: &ProgressBar,
    ) -> Vec<Result<Arrival, Breakdown>> {
        let mut places = vec![Ok(Arrival { node: 0, time: Duration::ZERO }); candidates.len()];
        for depth in 0..candidates.iter().map(|candidate| candidate.stages.len()).max().unwrap_or(0) {
            let next = |(candidate, place): (&Candidate, &Result<Arrival, _>)| {
                Some((place.as_ref().ok()?.node, candidate.stages.get(depth)?.clone()))
            };
            let steps: Vec<Option<(usize, String)>> = candidates.iter().zip(&places).map(next).collect();
            let mut new: Vec<_> = steps.iter().flatten().filter(|step| !self.edges.contains_key(step)).collect();
            new.sort_unstable();
            let moving = candidates.iter().filter(|candidate| candidate.stages.len() > depth).count();
            progress.inc((moving - new.len()) as u64);
            self.run_all(new.chunk_by(PartialEq::eq).map(|same| (same[0], same.len())).collect(), progress);
            for (place, step) in places.iter_mut().zip(&steps) {
                if let (Ok(so_far), Some(step)) = (&*place, step) {
                    *place = match &self.edges[step] {
                        Ok(edge) => Ok(Arrival { node: edge.node, time: so_far.time + edge.time }),
                        Err(failure) => Err((failure.clone(), depth + 1)),
                    };
                }
            }
        }
        places
    }

    /// Each step comes with the number of candidates that wait for it.
    fn run_all(&mut self, steps: Vec<(&(usize, String), usize)>, progress: &ProgressBar) {
        let run = |&((node, stage), waiting): &(&(usize, String), usize)| {
            let (module, report) = run(&self.nodes[*node].module, stage, &self.options);
            progress.inc(waiting as u64);
            let time = time_in_passes(&report);
            (report.failure.map_or_else(|| Ok(Node::new(module)), |failure| Err(failure.into())), time, report.notes)
        };
        let outcomes: Vec<_> = steps.par_iter().with_max_len(1).map(run).collect();
        self.stages_run += steps.len();
        for ((step, _), (outcome, time, notes)) in steps.into_iter().zip(outcomes) {
            self.notes.extend(notes.into_iter().filter(|_| step.0 == 0));
            let edge = outcome.map(|node| Arrival { node: self.add(node), time });
            self.edges.insert(step.clone(), edge);
        }
    }

    fn add(&mut self, node: Node) -> usize {
        let alike = self.by_fingerprint.entry(node.fingerprint).or_default();
        alike.iter().copied().find(|&known| self.nodes[known].has_tables_of(&node)).unwrap_or_else(|| {
            alike.push(self.nodes.len());
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}

pub(super) fn run(module: &Module, pipeline: &str, options: &Options) -> (Module, Report) {
    let mut module = module.clone();
    let report = mini_pm::run(&mut module, &Pipeline::parse(pipeline).expect("its parts were parsed"), options);
    (module, report)
}

fn time_in_passes(report: &Report) -> Duration {
    let is_check = |name: &str| name.parse::<Checks>().is_ok();
    report.times.iter().filter(|(name, _)| !is_check(name)).map(|(_, &time)| time).sum()
}
