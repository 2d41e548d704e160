//! Variables whose object is kept in SSA values for a while, as in a loop that promotes it.

use std::ops::Range;

use super::{MAX_MEMORY_RECORDS, address_path, fragment_at, in_memory, offset_path, shared};
use crate::debug::{DebugView, Gap, Loss, Record, RecordId, RecordKind};
use crate::value::{Block, Value};

/// A region in which some of an object is kept in SSA values, so that its memory is stale.
pub struct Shadow<'a> {
    /// The stale bytes, if it is known which they are.
    pub bytes: Option<Range<u64>>,
    /// The only way into the region.
    pub entry: Gap,
    pub contains: &'a dyn Fn(Block) -> bool,
    /// Where the memory is up to date again.
    pub exits: &'a [Gap],
    /// Each place where the bytes take a new value.
    pub definitions: &'a [(Gap, Value)],
}

impl DebugView<'_> {
    /// The variables in `object` follow the shadow's values, or are unavailable while their memory is stale.
    pub fn shadow(&mut self, object: Value, shadow: &Shadow) {
        self.anchor_declares(object);
        // An assignment falls back on its value by itself once its store is gone.
        let mut records = self.memory_records(object);
        records.retain(|&id| self.info[id].kind != RecordKind::Assign);
        if records.len() > MAX_MEMORY_RECORDS {
            return self.abandon(object);
        }
        let mut stale_parts: Vec<(Record, bool)> = Vec::new();
        for id in records {
            let Some((part, is_exact)) = self.isolate(id, object, shadow) else { continue };
            let key = |record: &Record| (record.variable(&self.context.metadata), record.expression.fragment());
            if !stale_parts.iter().any(|(other, _)| key(other) == key(&part)) {
                stale_parts.push((part, is_exact));
            }
        }
        let homes = self.homes(object);
        for (part, is_exact) in stale_parts {
            self.push(shadow.entry, part.ended(Loss::StaleMemory));
            if !self.is_at_home(&part, &homes) {
                continue;
            }
            if is_exact && !shadow.definitions.iter().any(|&(_, value)| self.code.type_of(value).is_aggregate()) {
                for &(gap, value) in shadow.definitions {
                    let record = part.restated(value, &[], part.expression.fragment());
                    if gap == shadow.entry { self.push(gap, record) } else { self.push_front(gap, record) }
                }
            }
            // After an earlier pass, other bytes of a part that is not exact may be stale in an enclosing region.
            if is_exact || self.unsettled.lowered.contains(&object) {
                shadow.exits.iter().for_each(|&gap| self.push_front(gap, part.clone()));
            }
        }
    }

    /// Follows a memory record with one for each of its parts, so that the stale part can be overridden alone.
    /// Returns the record for that part, and whether it is exactly the shadowed bytes.
    fn isolate(&mut self, id: RecordId, object: Value, shadow: &Shadow) -> Option<(Record, bool)> {
        let record = self.info[id].clone();
        let whole = in_memory(&record, object, address_path(&record, object)?, record.expression.fragment());
        let (mut parts, mut stale, mut is_exact) = (Vec::new(), whole, false);
        if let (Some(bytes), Some(extent)) = (&shadow.bytes, self.extent(&record, object)) {
            let overlap = shared(bytes, &extent)?;
            is_exact = overlap == *bytes;
            if overlap != extent {
                let part = |bytes: Range<u64>| {
                    in_memory(&record, object, &offset_path(bytes.start), fragment_at(&record, &extent, &bytes))
                };
                let (before, after) = (extent.start..overlap.start, overlap.end..extent.end);
                let mut pieces = [overlap, before, after].into_iter().filter(|bytes| !bytes.is_empty()).map(part);
                stale = pieces.next()?;
                parts.extend(pieces);
            }
        }
        self.lower_declare(id, object);
        if (shadow.contains)(self.info.block_of(id)) {
            parts.push(stale.ended(Loss::StaleMemory));
        } else if !parts.is_empty() {
            parts.push(stale.clone());
        }
        parts.into_iter().rev().for_each(|part| self.info.insert_after(id, part));
        Some((stale, is_exact))
    }
}
