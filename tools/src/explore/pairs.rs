//! What the orders of `-permute` say about each pair of passes.
//!
//! Only orders that differ by one swap of neighbours are compared, so no third pass can get the credit.

use std::collections::HashMap;

use serde::Serialize;

use super::candidates::Plan;
use super::figures::Goal;
use super::laboratory::Laboratory;

#[derive(Serialize)]
pub(super) struct Pair {
    /// The pass that does better first.
    pub(super) first: String,
    pub(super) second: String,
    /// How many orders have the two side by side, counting an order and its swap once.
    swaps: usize,
    /// How many of those swaps leave the result identical.
    identical: usize,
    pub(super) commute: bool,
    /// By what share the goal's figure is better with `first` first, summed over those swaps.
    pub(super) gain: f64,
}

/// The pairs whose order matters most come first.
pub(super) fn analyse(laboratory: &Laboratory, plan: &Plan, goal: Goal) -> Vec<Pair> {
    let trials = laboratory.trials.iter();
    let by_text: HashMap<_, _> = trials.map(|trial| (trial.candidate.text(), trial.outcome.as_ref().ok())).collect();
    let result = |order: &[String]| *by_text.get(&plan.after_prefix(order).text())?;
    let orders = plan.orders();

    let compare = |one: &String, other: &String| {
        let (mut swaps, mut identical, mut own, mut reverse) = (0, 0, 0.0_f64, 0.0_f64);
        for order in &orders {
            for place in (1..order.len()).filter(|&place| order[place - 1] == *one && order[place] == *other) {
                let mut swapped = order.clone();
                swapped.swap(place - 1, place);
                let both = [result(order), result(&swapped)];
                // Passes that fail only one way round do not commute.
                swaps += usize::from(both.iter().any(Option::is_some));
                if let [Some(straight), Some(swapped)] = both {
                    identical += usize::from(straight.fingerprints == swapped.fingerprints);
                    (own, reverse) = (own + straight.figures.cost(goal), reverse + swapped.figures.cost(goal));
                }
            }
        }
        let gain = if own == reverse { 0.0 } else { (reverse - own).abs() / own.abs().max(reverse.abs()) };
        let [first, second] = if reverse < own { [other, one] } else { [one, other] }.map(String::clone);
        (swaps > 0).then_some(Pair { first, second, swaps, identical, commute: swaps == identical, gain })
    };
    let mut passes: Vec<&String> = Vec::new();
    plan.permuted.iter().for_each(|pass| passes.extend((!passes.contains(&pass)).then_some(pass)));
    let all = passes.iter().enumerate().flat_map(|(index, one)| passes[index + 1..].iter().map(move |it| (one, it)));
    let mut pairs: Vec<Pair> = all.filter_map(|(one, other)| compare(one, other)).collect();
    pairs.sort_by(|first, second| second.gain.total_cmp(&first.gain));
    pairs
}
