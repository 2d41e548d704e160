//! All that an exploration found. This is the JSON; the table, the CSV and the page are made from it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::candidates::Plan;
use super::figures::{Figures, Goal};
use super::findings::{self, Finding};
use super::laboratory::{Laboratory, Success};
use super::pairs::{self, Pair};
use crate::command_text::{elements, passes_option};

#[derive(Serialize)]
pub(crate) struct Summary {
    pub(super) files: Vec<String>,
    pub(super) prefix: String,
    pub(super) goal: Goal,
    pub(super) pipelines: usize,
    /// How many stages ran, and how many would have without sharing.
    pub(super) stages_run: usize,
    pub(super) stages_in_all: usize,
    pub(super) notes: Vec<String>,
    pub(super) input: Figures,
    /// Best first.
    pub(super) results: Vec<Group>,
    pub(super) pairs: Vec<Pair>,
    pub(super) findings: Vec<Finding>,
    pub(super) best: Option<String>,
}

/// The pipelines that make identical modules.
#[derive(Serialize)]
pub(super) struct Group {
    #[serde(flatten)]
    pub(super) figures: Figures,
    /// Whether no other result is at least as good in all four figures and better in one.
    pub(super) pareto: bool,
    /// The first pipeline, quoted for a shell.
    pub(super) option: String,
    /// Shortest first.
    pub(super) pipelines: Vec<Member>,
}

#[derive(Serialize)]
pub(super) struct Member {
    pub(super) passes: String,
    pub(super) compile_ms: f64,
}

impl Summary {
    pub(super) fn new(laboratory: &Laboratory, plan: &Plan, goal: Goal) -> Self {
        let Laboratory { subjects, trials, .. } = laboratory;
        let input = Figures::total(&subjects.iter().map(|subject| subject.original).collect::<Vec<_>>());
        let goal = if goal == Goal::Speed && input.executed.is_none() { Goal::Size } else { goal };
        let results = ranked_groups(laboratory, goal);
        Self {
            files: subjects.iter().map(|subject| subject.path.display().to_string()).collect(),
            prefix: plan.prefix.clone(),
            goal,
            pipelines: trials.len(),
            stages_run: subjects.iter().map(|subject| subject.tree.stages_run).sum(),
            stages_in_all: subjects.len() * trials.iter().map(|trial| trial.candidate.stages.len()).sum::<usize>(),
            notes: laboratory.notes.clone(),
            input,
            best: results.first().map(|group| group.pipelines[0].passes.clone()),
            results,
            pairs: pairs::analyse(laboratory, plan, goal),
            findings: findings::gather(laboratory),
        }
    }

    pub(crate) fn title(&self) -> String {
        self.files.join(", ")
    }
}

fn ranked_groups(laboratory: &Laboratory, goal: Goal) -> Vec<Group> {
    let trials = laboratory.trials.iter();
    let mut passed: Vec<_> = trials.filter_map(|it| Some((it.candidate.text(), it.outcome.as_ref().ok()?))).collect();
    passed.sort_by_cached_key(|(passes, _)| elements(passes).len());
    let (mut groups, mut places) = (Vec::new(), FxHashMap::default());
    for (passes, &Success { ref fingerprints, figures, compile_time }) in passed {
        let place = *places.entry(fingerprints).or_insert_with(|| {
            groups.push(Group { figures, pareto: false, option: passes_option(&passes), pipelines: Vec::new() });
            groups.len() - 1
        });
        groups[place].pipelines.push(Member { passes, compile_ms: compile_time.as_micros() as f64 / 1e3 });
    }
    groups.sort_by(|first, second| first.figures.compare(&second.figures, goal));
    let mut distinct: Vec<Figures> = groups.iter().map(|group| group.figures).collect();
    distinct.dedup();
    for group in &mut groups {
        group.pareto = !distinct.iter().any(|other| other.dominates(&group.figures));
    }
    groups
}
