//! `-search`: evolves pipelines by small random changes to the best so far.
//!
//! Every choice depends on the seed and on repeatable figures alone, never on time or on the number of threads.

use fastrand::Rng;
use indicatif::ProgressBar;

use super::Arguments;
use super::candidates::Plan;
use super::figures::Goal;
use super::laboratory::{Laboratory, progress_bar};

/// How many candidates are evaluated together.
const GENERATION: usize = 12;
/// How many of the best pipelines have offspring.
const PARENTS: usize = 6;
/// How many draws a generation gets, since few passes may leave no new pipeline to find.
const MAX_DRAWS: usize = 1000;
/// One part in so many of the budget goes, at the end, to dropping the best pipeline's idle passes one by one.
const TRIMMING_SHARE: usize = 5;

type Genome = Vec<String>;

pub(super) fn run(laboratory: &mut Laboratory, plan: &Plan, pool: &[String], arguments: &Arguments) {
    let (mut random, budget) = (Rng::with_seed(arguments.seed), arguments.budget as usize);
    let starts = [plan.tries.clone(), vec![pool.to_vec()]].concat();
    let max_length = starts.iter().map(Vec::len).max().unwrap_or(0) + pool.len();
    // One for each trial.
    let mut genomes: Vec<Genome> = Vec::new();
    let progress = progress_bar(budget);
    while genomes.len() < budget {
        let parents = fittest(laboratory, &genomes, arguments.goal);
        let exploring = (budget - budget / TRIMMING_SHARE).saturating_sub(genomes.len());
        let trimmed = parents.first().filter(|_| exploring == 0).map(|best| omissions(best, genomes.len()));
        let draw = |_| match parents.is_empty() {
            true => shuffled(pool, &mut random),
            false => offspring(&parents, pool, &mut random),
        };
        let drawn = (0..MAX_DRAWS).map(draw).filter(|genome| genome.len() <= max_length);
        let proposed = starts.iter().cloned().chain(trimmed.into_iter().flatten()).chain(drawn);
        let new = proposed.filter(|genome| laboratory.admit(&plan.after_prefix(genome)));
        let generation: Vec<Genome> = new.take(exploring.clamp(1, GENERATION)).collect();
        if generation.is_empty() {
            break;
        }
        laboratory.evaluate(generation.iter().map(|it| plan.after_prefix(it)).collect(), &ProgressBar::hidden());
        progress.inc(generation.len() as u64);
        genomes.extend(generation);
    }
    progress.finish_and_clear();
}

/// The shortest pipeline of each of the best results, best first.
fn fittest<'a>(laboratory: &Laboratory, genomes: &'a [Genome], goal: Goal) -> Vec<&'a Genome> {
    let trials = laboratory.trials.iter().zip(genomes);
    let mut ranked: Vec<_> =
        trials.filter_map(|(it, genome)| Some((it.outcome.as_ref().ok()?.figures, genome))).collect();
    ranked.sort_by(|first, second| first.0.compare(&second.0, goal).then(first.1.len().cmp(&second.1.len())));
    ranked.dedup_by_key(|entry| entry.0);
    ranked.into_iter().take(PARENTS).map(|entry| entry.1).collect()
}

/// `genome` without each of its passes, beginning at another one on each `turn`.
fn omissions(genome: &Genome, turn: usize) -> impl Iterator<Item = Genome> {
    let places = (turn..turn + genome.len()).map(|place| place % genome.len());
    places.map(|place| [&genome[..place], &genome[place + 1..]].concat())
}

fn shuffled(pool: &[String], random: &mut Rng) -> Genome {
    let mut genome: Genome = pool.iter().filter(|_| random.u8(..4) > 0).cloned().collect();
    random.shuffle(&mut genome);
    genome
}

fn offspring(parents: &[&Genome], pool: &[String], random: &mut Rng) -> Genome {
    // The lesser of two draws favours the better parents.
    let parent = |random: &mut Rng| parents[random.usize(..parents.len()).min(random.usize(..parents.len()))];
    let mut genome = parent(random).clone();
    for _ in 0..random.usize(1..=3) {
        let (place, pass) = (random.usize(..=genome.len()), pool[random.usize(..pool.len())].clone());
        match random.u8(..8) {
            0 | 1 if place < genome.len() => _ = genome.remove(place),
            2 | 3 if place < genome.len() => {
                let moved = genome.remove(place);
                genome.insert(random.usize(..=genome.len()), moved);
            }
            4 => {
                let mate = parent(random);
                genome.splice(place.., mate[random.usize(..=mate.len())..].iter().cloned());
            }
            _ => genome.insert(place, pass),
        }
    }
    genome
}
