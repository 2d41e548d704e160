//! What the orders of `-permute` say about each pair of passes.

use std::collections::HashMap;

use serde::Serialize;

use super::candidates::Plan;
use super::figures::Goal;
use super::laboratory::{Laboratory, Success};

#[derive(Serialize)]
pub(super) struct Pair {
    /// The pass that does better first.
    pub(super) first: String,
    pub(super) second: String,
    /// How many orders have the two side by side, counting an order and its swap once.
    pub(super) swaps: usize,
    /// How many of those swaps leave the result identical.
    pub(super) identical: usize,
    pub(super) commute: bool,
    /// By what share the goal's mean is better over the orders with `first` somewhere before `second`.
    pub(super) gain: f64,
}

/// The pairs whose order matters most come first.
pub(super) fn analyse(laboratory: &Laboratory, plan: &Plan, goal: Goal) -> Vec<Pair> {
    let trials = laboratory.trials.iter();
    let by_text: HashMap<_, _> = trials.map(|trial| (trial.candidate.text(), trial.outcome.as_ref().ok())).collect();
    let result = |order: &[String]| *by_text.get(&plan.after_prefix(order).text())?;
    let orders: Vec<_> = plan.orders().into_iter().map(|order| (result(&order), order)).collect();
    let mut passes: Vec<&String> = Vec::new();
    plan.permuted.iter().for_each(|pass| passes.extend((!passes.contains(&pass)).then_some(pass)));

    let compare = |one: &String, other: &String| {
        let (mut swaps, mut identical) = (0, 0);
        for (outcome, order) in &orders {
            for place in (1..order.len()).filter(|&place| order[place - 1] == *one && order[place] == *other) {
                let mut swapped = order.clone();
                swapped.swap(place - 1, place);
                // An order that fails only one way round does not commute.
                let both = [*outcome, result(&swapped)].map(|it| it.map(|success| &success.fingerprints));
                swaps += usize::from(both != [None, None]);
                identical += usize::from(both[0].is_some() && both[0] == both[1]);
            }
        }
        let costs = [mean_cost(&orders, one, other, goal), mean_cost(&orders, other, one, goal)];
        let gain = costs[0].zip(costs[1]).filter(|(own, reverse)| own != reverse);
        let gain = gain.map_or(0.0, |(own, reverse)| (reverse - own) / own.abs().max(reverse.abs()));
        let [first, second] = if gain < 0.0 { [other, one] } else { [one, other] }.map(String::clone);
        (swaps > 0).then(|| Pair { first, second, swaps, identical, commute: swaps == identical, gain: gain.abs() })
    };
    let all =
        passes.iter().enumerate().flat_map(|(index, one)| passes[index + 1..].iter().map(move |other| (one, other)));
    let mut pairs: Vec<Pair> = all.filter_map(|(one, other)| compare(one, other)).collect();
    pairs.sort_by(|first, second| second.gain.total_cmp(&first.gain));
    pairs
}

fn mean_cost(orders: &[(Option<&Success>, Vec<String>)], early: &String, late: &String, goal: Goal) -> Option<f64> {
    let is_in_order = |order: &[String]| order.iter().find(|&pass| pass == early || pass == late) == Some(early);
    let chosen = orders.iter().filter(|(_, order)| is_in_order(order)).filter_map(|(outcome, _)| *outcome);
    let mut costs: Vec<f64> = chosen.map(|success| success.figures.cost(goal)).collect();
    // Rounding must not make equal sets of costs differ.
    costs.sort_by(f64::total_cmp);
    (!costs.is_empty()).then(|| costs.iter().sum::<f64>() / costs.len() as f64)
}
