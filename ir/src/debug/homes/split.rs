//! Variables whose object is cut into several: each piece becomes the home of a fragment.

use std::ops::Range;

use super::{address_path, fragment_at, in_memory, offset_path, shared};
use crate::debug::dwarf::{DEREF, PLUS_UCONST};
use crate::debug::{DebugView, Expression, Fragment, Loss, Record, RecordKind};
use crate::types::Type;
use crate::value::Value;

/// Some bytes of an object, at a new address.
pub struct ObjectPiece {
    pub bytes: Range<u64>,
    pub address: Value,
    /// Whether accesses to some of the bytes now load and store them all, up to date or not.
    pub is_widened: bool,
}

/// A memory record of the same kind as `record`, for a fragment that lives elsewhere.
fn relocated(record: &Record, piece: &ObjectPiece, path: &[u64], fragment: Option<Fragment>) -> Record {
    let object = piece.address;
    match record.kind {
        RecordKind::Declare => {
            Record::new(record.kind, record.subject, record.location, Some(object), Expression::of(path, fragment))
        }
        _ => {
            Record { was_declare: record.was_declare && !piece.is_widened, ..in_memory(record, object, path, fragment) }
        }
    }
}

impl DebugView<'_> {
    /// For when `object` is about to be replaced by `pieces`, which are in order.
    /// What is in none of them becomes unavailable. Assignments must have been [lowered](Self::lower_assignments).
    pub fn split(&mut self, object: Value, pieces: &[ObjectPiece]) {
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
fn fragments(record: &Record, extent: &Range<u64>, pieces: &[ObjectPiece]) -> Vec<Record> {
    // A `#dbg_value` also overrode whatever was said before about the bytes that are now left out.
    let ending = |bytes: Range<u64>| {
        (record.kind == RecordKind::Value && !bytes.is_empty())
            .then(|| record.ended_in(fragment_at(record, extent, &bytes), Loss::StaleMemory))
    };
    let (mut parts, mut covered) = (Vec::new(), extent.start);
    for piece in &pieces[pieces.partition_point(|piece| piece.bytes.end <= extent.start)..] {
        let Some(bytes) = shared(&piece.bytes, extent) else { break };
        parts.extend(ending(covered..bytes.start));
        let path = offset_path(bytes.start - piece.bytes.start);
        parts.push(relocated(record, piece, &path, fragment_at(record, extent, &bytes)));
        covered = bytes.end;
    }
    parts.extend(ending(covered..extent.end));
    parts
}

/// The record for a variable that is not in the object itself, but where a pointer in the object leads.
fn behind_pointer(record: &Record, object: Value, pointer_size: u64, pieces: &[ObjectPiece]) -> Option<Record> {
    let (offset, onwards) = match address_path(record, object)? {
        [PLUS_UCONST, offset, onwards @ ..] => (*offset, onwards),
        onwards => (0, onwards),
    };
    let piece = pieces.iter().find(|piece| piece.bytes.contains(&offset))?;
    let holds_pointer = onwards.first() == Some(&DEREF) && offset.checked_add(pointer_size)? <= piece.bytes.end;
    let path = [&offset_path(offset - piece.bytes.start), onwards].concat();
    holds_pointer.then(|| relocated(record, piece, &path, record.expression.fragment()))
}
