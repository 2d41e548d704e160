//! Finds the objects with variables in them that each dead write may have written, and tells the debug info.

use std::ops::Range;

use mini_ir::debug::{DeadStore, DebugView};
use mini_ir::{Inst, Op, Value};
use mini_pm::analysis::{AliasAnalysis, MemoryLocation, Subject};
use rustc_hash::FxHashMap;

use super::DeadWrite;

/// The variables of an object that more dead writes than this may touch are given up, which keeps the work linear.
const MAX_WRITES: usize = 256;

/// `renewals` are the markers that begin the life of each object.
pub(super) fn protect(view: &mut DebugView, dead: &[DeadWrite], renewals: &[(Value, Inst)]) {
    let (subject, aliases) = (Subject::behind(view), AliasAnalysis::default());
    let identity = |location: &MemoryLocation| location.kind.is_identified().then_some(location.object);
    let (mut writes, mut starts) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    dead.iter().for_each(|write| writes.entry(identity(&write.location)).or_default().push(write));
    renewals.iter().for_each(|&(object, marker)| starts.entry(object).or_default().push(marker));

    for address in view.memory_objects() {
        let home = MemoryLocation::new(subject, address, None);
        let suspects: Vec<&DeadWrite> = match identity(&home) {
            None => dead.iter().take(MAX_WRITES + 1).collect(),
            known => {
                [known, None].iter().filter_map(|key| writes.get(key)).flatten().take(MAX_WRITES + 1).copied().collect()
            }
        };
        let touching = suspects.iter().filter(|write| aliases.may_alias(subject, &home, &write.location));
        let stores: Vec<DeadStore> = touching.filter_map(|write| seen_from(subject, &home, write)).collect();
        if suspects.len() > MAX_WRITES {
            view.lower_assignments(&[address]);
            view.abandon(address);
        } else if !stores.is_empty() {
            view.lower_assignments(&[address]);
            view.delete_stores(address, &stores, starts.get(&home.object).map_or(&[], Vec::as_slice));
        }
    }
}

/// `None` if the write ends before the address of `home`.
fn seen_from<'a>(subject: Subject, home: &MemoryLocation, write: &'a DeadWrite) -> Option<DeadStore<'a>> {
    let is_placed = write.location.base == home.base && home.indices.is_empty();
    let relative = |bytes: Range<i64>| Some(bytes.start.checked_sub(home.offset)?..bytes.end.checked_sub(home.offset)?);
    let bytes = write.location.range().filter(|_| is_placed).and_then(relative);
    bytes.as_ref().is_none_or(|bytes| bytes.end > 0).then_some(())?;
    Some(DeadStore {
        store: write.inst,
        bytes: bytes.and_then(|bytes| Some(bytes.start.try_into().ok()?..bytes.end.try_into().ok()?)),
        value: matches!(subject.code.op(write.inst), Op::Store(_)).then(|| subject.code.operands(write.inst)[0]),
        staleness: &write.staleness,
    })
}
