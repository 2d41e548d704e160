//! Variables whose memory is out of date because a store to it is deleted.
//!
//! Each variable is cut into parts at the ends of the deleted stores. A part takes the stored value, or is unavailable,
//! from such a store until something overwrites it; then it is read from memory again.
//! That memory is no longer its home: a later pass may well move stale bytes through a register, and store them back.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{MAX_MEMORY_RECORDS, address_path, fragment_at, in_memory, offset_path, shared};
use crate::debug::{DebugView, Gap, Loss, Record, RecordId, RecordKind};
use crate::value::{Inst, Value};

/// With more cuts than this, variables stay whole.
const MAX_CUTS: usize = 32;

/// Where the absence of a store could be seen.
#[derive(Default)]
pub struct Staleness {
    /// Every gap after the store and before its bytes are all overwritten or gone.
    pub gaps: Vec<Gap>,
    /// The writes in between that are sure to hit the stored bytes, and which they hit, counting from the first.
    pub overwrites: Vec<(Inst, Range<u64>)>,
    /// Whether anything may change some of the bytes while others are still stale.
    pub is_disturbed: bool,
    /// Whether on some path the object's life ends before the bytes are overwritten.
    pub is_final: bool,
}

impl Staleness {
    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.gaps.clear();
        self.overwrites.clear();
        (self.is_disturbed, self.is_final) = (false, false);
    }
}

/// A store that is about to be deleted, and that may write to the object at hand.
pub struct DeadStore<'a> {
    pub store: Inst,
    /// Which bytes of the object, if that is known.
    pub bytes: Option<Range<u64>>,
    /// What all of them would hold.
    pub value: Option<Value>,
    pub staleness: &'a Staleness,
}

impl DeadStore<'_> {
    /// The overwriting instructions, each with the bytes of the object that it is sure to write.
    fn overwrites(&self) -> impl Iterator<Item = (Inst, Option<Range<u64>>)> {
        let placed = |hit: &Range<u64>| self.bytes.as_ref().map(|bytes| bytes.start + hit.start..bytes.start + hit.end);
        self.staleness.overwrites.iter().map(move |(inst, hit)| (*inst, placed(hit)))
    }
}

/// Where either is not known, they may overlap.
fn may_overlap(first: &Option<Range<u64>>, second: &Option<Range<u64>>) -> bool {
    first.as_ref().zip(second.as_ref()).is_none_or(|(first, second)| shared(first, second).is_some())
}

fn is_within(inner: &Option<Range<u64>>, outer: &Option<Range<u64>>) -> bool {
    inner.as_ref().zip(outer.as_ref()).is_some_and(|(inner, outer)| shared(inner, outer).as_ref() == Some(inner))
}

impl DebugView<'_> {
    /// Keeps the variables in `object` from showing the memory that `stores` will no longer write.
    /// `renewals` begin its life. Assignments must have been [lowered](Self::lower_assignments).
    pub fn delete_stores(&mut self, object: Value, stores: &[DeadStore], renewals: &[Inst]) {
        let records = self.memory_records(object);
        if records.len() > MAX_MEMORY_RECORDS {
            return self.abandon(object);
        }
        // Only then is it known that no other bytes are stale where a store to unknown bytes is overwritten.
        let is_otherwise_fresh = records.iter().all(|&id| self.info[id].kind == RecordKind::Declare)
            && !stores.iter().any(|store| store.staleness.is_final);
        let cuts = cuts(stores);
        for id in records {
            if stores.iter().any(|store| may_overlap(&self.extent(&self.info[id], object), &store.bytes)) {
                self.cut(id, object, &cuts);
            }
        }
        // All returns to memory come first, so that those which fall where another store is missed get overridden.
        let homes = self.homes(object);
        for home in homes.iter().filter(|home| home.kind == RecordKind::Value) {
            let (extent, restated) = (self.extent(home, object), Record { was_declare: false, ..home.clone() });
            let affecting = || stores.iter().filter(|store| may_overlap(&extent, &store.bytes));
            let overwrites = affecting().flat_map(DeadStore::overwrites);
            let renewals = renewals.iter().copied().filter(|_| affecting().any(|store| store.staleness.is_final));
            let refreshing = overwrites.filter(|(_, hit)| is_otherwise_fresh || is_within(&extent, hit));
            for inst in refreshing.map(|(inst, _)| inst).chain(renewals) {
                self.push_front(Gap::After(inst), restated.clone());
            }
        }
        let mut seen = FxHashSet::default();
        let parts = homes.into_iter().chain(self.memory_records(object).into_iter().map(|id| self.info[id].clone()));
        let parts: Vec<Record> = parts
            .filter(|part| seen.insert((part.variable(&self.context.metadata), part.expression.clone())))
            .collect();
        stores.iter().for_each(|store| self.override_memory(object, store, &parts));
        for id in self.memory_records(object) {
            if stores.iter().any(|store| may_overlap(&self.extent(&self.info[id], object), &store.bytes)) {
                self.info.update(id, |record| record.was_declare = false);
            }
        }
    }

    /// Makes the variables that are read from `object` unavailable.
    pub fn abandon(&mut self, object: Value) {
        self.memory_records(object).into_iter().for_each(|id| self.rewrite(id, object, Err(Loss::StaleMemory)));
    }

    /// Replaces a memory record with a `#dbg_value` for each part between `cuts`.
    fn cut(&mut self, id: RecordId, object: Value, cuts: &[u64]) {
        self.lower_declare(id, object);
        let record = self.info[id].clone();
        let Some(extent) = self.extent(&record, object) else { return };
        let mut end = extent.end;
        for start in
            cuts.iter().rev().copied().filter(|&cut| extent.start < cut && cut < extent.end).chain([extent.start])
        {
            let part = in_memory(&record, object, &offset_path(start), fragment_at(&record, &extent, &(start..end)));
            self.info.insert_after(id, Record { was_declare: record.was_declare, ..part });
            end = start;
        }
        self.info.remove(id);
    }

    /// Overrides `parts` at the store, and again after each record that would send the debugger to the stale bytes.
    fn override_memory(&mut self, object: Value, store: &DeadStore, parts: &[Record]) {
        for &gap in &store.staleness.gaps {
            let is_stale = |record: &Record| {
                let extent = self.extent(record, object);
                let is_rewritten = |(inst, hit)| gap == Gap::After(inst) && is_within(&extent, &hit);
                may_overlap(&extent, &store.bytes) && !store.overwrites().any(is_rewritten)
            };
            let records = self.info.records_in(gap).filter(|&id| address_path(&self.info[id], object).is_some());
            for id in records.filter(|&id| is_stale(&self.info[id])).collect::<Vec<_>>() {
                // Further on, control may have come without the store, or have computed its value anew.
                let stand_in = match gap == Gap::After(store.store) {
                    true => self.stand_in(&self.info[id], object, store, parts),
                    false => self.info[id].ended(Loss::StaleMemory),
                };
                self.info.insert_after(id, stand_in);
            }
        }
        for part in parts {
            if may_overlap(&self.extent(part, object), &store.bytes) {
                self.push_front(Gap::After(store.store), self.stand_in(part, object, store, parts));
            }
        }
    }

    /// What to say of `part` while `store` is missed. Only a home is sure to return to memory, which a value needs.
    fn stand_in(&self, part: &Record, object: Value, store: &DeadStore, parts: &[Record]) -> Record {
        let variable = |record: &Record| record.variable(&self.context.metadata);
        let is_home = |other: &Record| {
            other.was_declare && variable(other) == variable(part) && other.expression == part.expression
        };
        let is_exact = store.bytes.is_some() && self.extent(part, object) == store.bytes;
        let value = store.value.filter(|&value| !self.code.type_of(value).is_aggregate());
        match value.filter(|_| is_exact && !store.staleness.is_disturbed && parts.iter().any(is_home)) {
            Some(value) => part.restated(value, &[], part.expression.fragment()),
            None => part.ended(Loss::StaleMemory),
        }
    }
}

/// The ends of what is stored or overwritten, in order.
fn cuts(stores: &[DeadStore]) -> Vec<u64> {
    let written = stores.iter().flat_map(|store| store.overwrites().map(|(_, hit)| hit).chain([store.bytes.clone()]));
    let mut cuts: Vec<u64> = written.flatten().flat_map(|bytes| [bytes.start, bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.len() > MAX_CUTS { Vec::new() } else { cuts }
}
