//! The choice of induction variables: candidates are drawn from the uses, and a hill climb picks a cheap set.

use mini_ir::{Op, Type};
use mini_pm::analysis::{Atom, Polynomial, Recurrence, Subject, TripCount};
use rustc_hash::FxHashMap;

use super::cost::{self, Cost, INSTRUCTION, SETUP_TERM, Target};
use super::uses::{LinearCode, LinearUse, Need};
use crate::induction::{Variable, express};

/// Bounds the search in loops with very many uses. The first candidate can express nearly all of them.
const MAX_CANDIDATES: usize = 16;

/// How a use is computed from a variable.
#[derive(Clone)]
pub(super) enum Formula {
    /// `variable * scale + rest`
    Linear { scale: Polynomial, rest: Polynomial },
    /// The exit test compares the variable with its final value instead.
    FinalValue,
}

pub(super) struct Solution {
    pub(super) variables: Vec<Variable>,
    /// For each use, a place in `variables` and a formula.
    pub(super) formulas: Vec<(usize, Formula)>,
}

#[derive(Clone)]
struct Offer {
    formula: Formula,
    cost: Cost,
    /// Which invariant it keeps in a register, among those that the search has seen.
    invariant: Option<usize>,
}

struct Search {
    candidates: Vec<Variable>,
    /// For each use and each candidate.
    offers: Vec<Vec<Option<Offer>>>,
    /// What each invariant costs to set up.
    invariants: Vec<Cost>,
    spare_registers: u32,
}

/// The cheapest solution found, if it beats the code as it stands.
pub(super) fn cheapest(subject: Subject, linear: &LinearCode, target: Target) -> Option<Solution> {
    let search = Search::new(subject, linear, target);
    let (chosen, cost) = search.climb()?;
    (cost < target.present(subject, linear, search.spare_registers)).then(|| search.solution(&chosen))
}

fn candidates(subject: Subject, linear: &LinearCode) -> Vec<Variable> {
    let width = subject.context.layout.index_width(Type::PTR).min(64);
    let from_zero = |stride: &Polynomial| Variable {
        ty: Type::int(stride.width()),
        recurrence: Recurrence { start: Polynomial::of_constant(stride.width(), 0), stride: stride.clone() },
    };
    let existing = linear.phis.iter().flat_map(|(phi, recurrence, widened)| {
        let widened = widened.clone().map(|recurrence| Variable { ty: Type::int(width), recurrence });
        widened.into_iter().chain([Variable { ty: subject.code.type_of(*phi), recurrence: recurrence.clone() }])
    });
    let in_loop = linear.uses.iter().filter(|used| matches!(used.need, Need::Address(_) | Need::Value(_)));
    let exact = in_loop.flat_map(|used| {
        [Variable { ty: used.ty, recurrence: used.recurrence.clone() }, from_zero(&used.recurrence.stride)]
    });

    let mut found = vec![from_zero(&Polynomial::of_constant(width, 1))];
    for candidate in existing.chain(exact) {
        // A displacement is free, so pointers a constant apart are as good as each other.
        let is_like = |other: &Variable| {
            let (own, others) = (&candidate.recurrence, &other.recurrence);
            other.ty == candidate.ty
                && own.stride == others.stride
                && (own.start == others.start || other.ty.is_pointer() && own.start.terms() == others.start.terms())
        };
        if found.len() < MAX_CANDIDATES && !found.iter().any(is_like) {
            found.push(candidate);
        }
    }
    found
}

/// Whether the variable takes its final value for the first time when the loop ends.
fn can_count(count: &TripCount, variable: &Variable) -> bool {
    let stride = &variable.recurrence.stride;
    stride.as_constant().is_some_and(|step| count.bits + step.trailing_zeros() <= stride.width())
}

fn offer(subject: Subject, target: Target, used: &LinearUse, variable: &Variable) -> Option<(Formula, Cost)> {
    let linear = express(subject.code, &used.recurrence, used.ty, variable).map(|(scale, rest)| {
        let next = || scale.times(&variable.recurrence.stride.truncated(subject.code, rest.width()));
        let cost = match &used.need {
            Need::Address(access) => address_cost(subject, target, *access, variable, &scale, &rest),
            Need::Value(_) => target.arithmetic(scale.as_constant(), rest.as_constant() != Some(0)),
            Need::ExitTest(..) => target.arithmetic(scale.as_constant(), rest != next()),
            Need::Exit(_) => 0,
        };
        (Formula::Linear { scale, rest }, cost::weighted(cost, used.is_hot))
    });
    match &used.need {
        // The old test is preferred if it is free, since the new one needs setting up.
        Need::ExitTest(_, Some(count))
            if can_count(count, variable) && linear.as_ref().is_none_or(|linear| linear.1 > 0) =>
        {
            Some((Formula::FinalValue, SETUP_TERM * (2 + 2 * Cost::from(count.may_be_negative))))
        }
        _ => linear,
    }
}

fn address_cost(
    subject: Subject,
    target: Target,
    access: mini_ir::Inst,
    variable: &Variable,
    scale: &Polynomial,
    rest: &Polynomial,
) -> Cost {
    let code = subject.code;
    let accessed = if let Op::Store(_) = code.op(access) { code.operands(access)[0] } else { access.into() };
    let size = subject.context.layout.store_size(code.type_of(accessed)).unwrap_or(1);
    let index = match variable.ty.is_pointer() {
        true => (!rest.terms().is_empty()).then_some(1),
        false => Some(scale.as_constant().unwrap_or(i64::MAX)),
    };
    let is_bare_global = rest.atoms().all(|atom| matches!(atom, Atom::Value(value, _) if value.as_const().is_some()))
        && !rest.terms().is_empty();
    target.address(index, rest.constant(), size) + if is_bare_global { INSTRUCTION } else { 0 }
}

impl Search {
    fn new(subject: Subject, linear: &LinearCode, target: Target) -> Self {
        let (candidates, mut invariants, mut places) = (candidates(subject, linear), Vec::new(), FxHashMap::default());
        let mut offer_for = |used: &LinearUse, variable: &Variable| {
            let (formula, cost) = offer(subject, target, used, variable)?;
            let invariant = match &formula {
                Formula::Linear { rest, .. } if !rest.terms().is_empty() => {
                    Some(*places.entry(rest.with_constant(0)).or_insert_with(|| {
                        invariants.push(SETUP_TERM * (rest.terms().len() as Cost - 1));
                        invariants.len() - 1
                    }))
                }
                _ => None,
            };
            Some(Offer { formula, cost, invariant })
        };
        let offers = linear
            .uses
            .iter()
            .map(|used| candidates.iter().map(|variable| offer_for(used, variable)).collect())
            .collect();
        Self { candidates, offers, invariants, spare_registers: target.spare_registers(subject, linear) }
    }

    /// For each use, its best offer among `chosen`, with the place there.
    fn picks(&self, chosen: &[usize]) -> impl Iterator<Item = Option<(usize, &Offer)>> {
        self.offers.iter().map(move |offers| {
            let available =
                chosen.iter().enumerate().filter_map(|(place, &candidate)| Some((place, offers[candidate].as_ref()?)));
            available.min_by_key(|(_, offer)| (offer.cost, offer.invariant.is_some()))
        })
    }

    /// `None` if some use cannot be expressed.
    fn cost(&self, chosen: &[usize]) -> Option<Cost> {
        let (mut total, mut registers, mut is_held) = (0, 0, vec![false; self.invariants.len()]);
        for pick in self.picks(chosen) {
            let (_, offer) = pick?;
            total += offer.cost;
            if let Some(invariant) =
                offer.invariant.filter(|&invariant| !std::mem::replace(&mut is_held[invariant], true))
            {
                (total, registers) = (total + self.invariants[invariant], registers + 1);
            }
        }
        for Recurrence { start, stride } in chosen.iter().map(|&candidate| &self.candidates[candidate].recurrence) {
            total += INSTRUCTION + SETUP_TERM * start.terms().len().saturating_sub(1) as Cost;
            registers += 1 + u32::from(stride.as_constant().is_none());
        }
        Some(total + cost::registers(registers, self.spare_registers))
    }

    /// Adds, drops or exchanges one variable at a time while that helps.
    fn climb(&self) -> Option<(Vec<usize>, Cost)> {
        let all: Vec<usize> = (0..self.candidates.len()).collect();
        let priced = |chosen: Vec<usize>| self.cost(&chosen).map(|cost| (chosen, cost));
        let mut best = priced(vec![0]).or_else(|| priced(all.clone()))?;
        loop {
            let chosen = &best.0;
            let additions =
                || all.iter().copied().filter(|candidate| !chosen.contains(candidate)).map(Some).chain([None]);
            let neighbour = |dropped: usize, added: Option<usize>| {
                chosen
                    .iter()
                    .enumerate()
                    .filter(|&(place, _)| place != dropped)
                    .map(|(_, &kept)| kept)
                    .chain(added)
                    .collect()
            };
            let neighbours =
                (0..=chosen.len()).flat_map(|dropped| additions().map(move |added| neighbour(dropped, added)));
            match neighbours.filter_map(priced).min_by_key(|priced| priced.1) {
                Some(better) if better.1 < best.1 => best = better,
                _ => return Some(best),
            }
        }
    }

    fn solution(&self, chosen: &[usize]) -> Solution {
        let variables = chosen.iter().map(|&candidate| self.candidates[candidate].clone()).collect();
        Solution {
            variables,
            formulas: self.picks(chosen).flatten().map(|(place, offer)| (place, offer.formula.clone())).collect(),
        }
    }
}
