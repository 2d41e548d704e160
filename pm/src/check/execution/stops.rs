//! Which stop of one run is which stop of the other.
//!
//! A stop is the Nth visit to its place within one activation of the call around it. A call that only one run makes
//! has been inlined or erased, and counts for nothing: the stops inside it belong to the next call out. Where one run
//! visits a place more often than the other, it is not known which visits went, so none is matched.

use mini_ir::interpret::Stop;
use rustc_hash::{FxHashMap, FxHashSet};

/// A place, within the stop of that index or else in the whole run.
type Visited = (Option<usize>, u64);

struct Visits {
    stops: FxHashMap<Visited, Vec<usize>>,
    /// For each stop, what it visits and how many did so before it.
    ranks: Vec<(Visited, usize)>,
    /// The calls that were in progress when the trace was cut short, and so may have had more visits to come.
    unfinished: FxHashSet<Option<usize>>,
}

impl Visits {
    fn new(stops: &[Stop], other: &[Stop]) -> Self {
        let shared: FxHashSet<u64> = other.iter().map(|stop| stop.key).collect();
        let mut visits = Self { stops: FxHashMap::default(), ranks: Vec::new(), unfinished: FxHashSet::default() };
        for (index, stop) in stops.iter().enumerate() {
            let counted =
                |call: usize| if shared.contains(&stops[call].key) { Some(call) } else { visits.ranks[call].0.0 };
            let visited = (stop.within.and_then(counted), stop.key);
            let earlier = visits.stops.entry(visited).or_default();
            visits.ranks.push((visited, earlier.len()));
            earlier.push(index);
        }
        if stops.last().is_some_and(|last| !last.is_return || last.within.is_some()) {
            let outwards = |call: &Option<usize>| call.map(|call| stops[call].within);
            visits.unfinished.extend(std::iter::successors(Some(Some(stops.len() - 1)), outwards));
        }
        visits
    }
}

/// Each stop of `actual` that has a counterpart in `expected`, with that.
pub(super) fn matched<'a>(expected: &'a [Stop], actual: &'a [Stop]) -> impl Iterator<Item = (&'a Stop, &'a Stop)> {
    let (old, new) = (Visits::new(expected, actual), Visits::new(actual, expected));
    let mut counterparts: Vec<Option<usize>> = Vec::with_capacity(actual.len());
    for &((call, key), rank) in &new.ranks {
        let find = || {
            let old_call = if let Some(call) = call { Some(counterparts[call]?) } else { None };
            let (originals, count) = (old.stops.get(&(old_call, key))?, new.stops[&(call, key)].len());
            let lines_up = match count.cmp(&originals.len()) {
                std::cmp::Ordering::Less => new.unfinished.contains(&call),
                std::cmp::Ordering::Equal => true,
                std::cmp::Ordering::Greater => old.unfinished.contains(&old_call),
            };
            originals.get(rank).copied().filter(|_| lines_up)
        };
        counterparts.push(find());
    }
    actual.iter().zip(counterparts).filter_map(|(stop, original)| Some((stop, &expected[original?])))
}
