//! Variables whose object is cut into several: each piece becomes the home of a fragment.

use std::ops::Range;

use super::{address_path, fragment_at, in_memory, offset_path, shared};
use crate::debug::dwarf::{DEREF, PLUS_UCONST};
use crate::debug::{DebugView, Expression, Fragment, Loss, Record, RecordKind};
use crate::types::Type;
use crate::value::Value;

/// A memory record of the same kind as `record`, for a fragment that lives elsewhere.
fn relocated(record: &Record, object: Value, path: &[u64], fragment: Option<Fragment>) -> Record {
    match record.kind {
        RecordKind::Declare => {
            Record::new(record.kind, record.subject, record.location, Some(object), Expression::of(path, fragment))
        }
        _ => Record { was_declare: record.was_declare, ..in_memory(record, object, path, fragment) },
    }
}

impl DebugView<'_> {
    /// For when `object` is about to be replaced by `pieces`: some of its bytes each, in order, and their new address.
    /// What is in none of them becomes unavailable. Assignments must have been [lowered](Self::lower_assignments).
    pub fn split(&mut self, object: Value, pieces: &[(Range<u64>, Value)]) {
        let pointer_size = u64::from(self.context.layout.pointer_width(Type::PTR) / 8);
        for id in self.memory_records(object) {
            let record = &self.info[id];
            let parts = match self.extent(record, object) {
                Some(extent) => fragments(record, &extent, pieces),
                None => behind_pointer(record, object, pointer_size, pieces).into_iter().collect(),
            };
            if !parts.is_empty() {
                parts.into_iter().rev().for_each(|part| self.info.insert_after(id, part));
                self.info.remove(id);
            }
        }
    }
}

/// The records for a variable that occupied `extent`.
fn fragments(record: &Record, extent: &Range<u64>, pieces: &[(Range<u64>, Value)]) -> Vec<Record> {
    // A `#dbg_value` also overrode whatever was said before about the bytes that are now left out.
    let ending = |bytes: Range<u64>| {
        (record.kind == RecordKind::Value && !bytes.is_empty())
            .then(|| record.ended_in(fragment_at(record, extent, &bytes), Loss::StaleMemory))
    };
    let (mut parts, mut covered) = (Vec::new(), extent.start);
    for (piece, address) in &pieces[pieces.partition_point(|(piece, _)| piece.end <= extent.start)..] {
        let Some(bytes) = shared(piece, extent) else { break };
        parts.extend(ending(covered..bytes.start));
        let path = offset_path(bytes.start - piece.start);
        parts.push(relocated(record, *address, &path, fragment_at(record, extent, &bytes)));
        covered = bytes.end;
    }
    parts.extend(ending(covered..extent.end));
    parts
}

/// The record for a variable that is not in the object itself, but where a pointer in the object leads.
fn behind_pointer(record: &Record, object: Value, pointer_size: u64, pieces: &[(Range<u64>, Value)]) -> Option<Record> {
    let (offset, onwards) = match address_path(record, object)? {
        [PLUS_UCONST, offset, onwards @ ..] => (*offset, onwards),
        onwards => (0, onwards),
    };
    let (piece, address) = pieces.iter().find(|(piece, _)| piece.contains(&offset))?;
    let holds_pointer = onwards.first() == Some(&DEREF) && offset.checked_add(pointer_size)? <= piece.end;
    let path = [&offset_path(offset - piece.start), onwards].concat();
    holds_pointer.then(|| relocated(record, *address, &path, record.expression.fragment()))
}
