//! Variables that live in an object, when a pass takes their value out of memory for good or for a while.

use std::ops::Range;

use super::dwarf::{DEREF, PLUS_UCONST, SHR, STACK_VALUE};
use super::expression::operations;
use super::{DebugView, Expression, Fragment, Gap, Loss, Recipe, Record, RecordId, RecordKind, dwarf};
use crate::address::constant_step;
use crate::value::{Block, Value};

/// An object that more records than this refer to is given up on, which keeps the work linear.
const MAX_MEMORY_RECORDS: usize = 256;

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

/// The operations that lead from `object` to the address of the record's variable, if the record gives an address.
fn address_path(record: &Record, object: Value) -> Option<&[u64]> {
    let body = record.expression.body();
    match &record.assignment {
        Some(assignment) => (assignment.address == Some(object)).then(|| assignment.expression.body()),
        None if record.is_list || record.operands[..] != [object] => None,
        None if record.kind == RecordKind::Declare => Some(body),
        None => (operations(body).last() == Some(&[DEREF])).then(|| &body[..body.len() - 1]),
    }
}

fn constant_offset(path: &[u64]) -> Option<u64> {
    match *path {
        [] => Some(0),
        [PLUS_UCONST, offset] => Some(offset),
        _ => None,
    }
}

impl DebugView<'_> {
    /// Points each declare that reaches `object` through no-op casts and constant offsets straight at it.
    pub fn anchor_declares(&mut self, object: Value) {
        let (code, layout) = (self.code, &self.context.layout);
        let mut pending = vec![(object, 0i64)];
        while let Some((base, offset)) = pending.pop() {
            for user in code.users(base) {
                let Some((_, step)) = constant_step(code, layout, user).filter(|&(from, _)| from == base) else {
                    continue;
                };
                let offset = offset.wrapping_add(step);
                pending.push((user.into(), offset));
                for id in self.info.records_naming(user.into()) {
                    if self.info[id].kind == RecordKind::Declare {
                        self.substitute(
                            id,
                            user.into(),
                            Some(Recipe::new(layout).value(object).with_constant(dwarf::PLUS, offset)),
                        );
                    }
                }
            }
        }
    }

    /// Every value through which some record gives a variable's address.
    pub fn memory_objects(&self) -> Vec<Value> {
        let mut seen = fxhash::FxHashSet::default();
        let records = self.info.records().map(|id| &self.info[id]);
        let objects = records.filter_map(|record| {
            record.operands.first().copied().filter(|&object| address_path(record, object).is_some())
        });
        objects.filter(|&object| self.code.type_of(object).is_pointer() && seen.insert(object)).collect()
    }

    fn memory_records(&self, object: Value) -> Vec<RecordId> {
        self.info
            .records_naming(object)
            .into_iter()
            .filter(|&id| address_path(&self.info[id], object).is_some())
            .collect()
    }

    /// One record for each variable, or fragment, that every store to `object` assigns.
    fn homes(&self, object: Value) -> Vec<Record> {
        let mut seen = fxhash::FxHashSet::default();
        let records = self.memory_records(object).into_iter().map(|id| &self.info[id]);
        let homes = records.filter(|record| record.kind != RecordKind::Value || record.was_declare);
        homes
            .filter(|home| seen.insert((home.variable(&self.context.metadata), home.expression.fragment())))
            .cloned()
            .collect()
    }

    pub(super) fn width_of(&self, record: &Record) -> Option<u64> {
        record
            .expression
            .fragment()
            .map(|fragment| fragment.width)
            .or_else(|| self.context.metadata.variable_width(record.subject))
    }

    /// For when `object` is about to be replaced by SSA values: its variables follow `definitions` instead.
    pub fn promote(&mut self, object: Value, definitions: &[(Gap, Value)]) {
        let homes = self.homes(object);
        for id in self.memory_records(object) {
            let record = &self.info[id];
            if record.kind == RecordKind::Assign {
                self.info.update(id, |record| (record.kind, record.assignment) = (RecordKind::Value, None));
            } else if homes.iter().any(|home| home.subject == record.subject) {
                self.info.remove(id);
            }
        }
        for home in homes {
            let width = self.width_of(&home);
            for &(gap, value) in definitions {
                self.push_front(
                    gap,
                    self.read_from(&home, object, width, value).unwrap_or_else(|| home.ended(Loss::Inexpressible)),
                );
            }
        }
    }

    /// A record that finds a variable of `width` bits in `value`, which is the whole content of its object.
    fn read_from(&self, home: &Record, object: Value, width: Option<u64>, value: Value) -> Option<Record> {
        let (layout, ty) = (&self.context.layout, self.code.type_of(value));
        let restated = |body: &[u64]| Some(home.restated(value, body, home.expression.fragment()));
        let held = layout.alloc_size(ty)? * 8;
        match address_path(home, object)? {
            [] if width.is_none_or(|width| width == held) => restated(&[]),
            [DEREF, rest @ ..] if ty.is_pointer() => restated(&[rest, &[DEREF]].concat()),
            path => {
                let shift = constant_offset(path)?.checked_mul(8)?;
                let fits = ty.int_width()? <= Recipe::new(layout).stack_width() && shift.checked_add(width?)? <= held;
                (fits && !layout.big_endian).then_some(())?;
                if shift == 0 { restated(&[]) } else { restated(&[dwarf::CONSTU, shift, SHR, STACK_VALUE]) }
            }
        }
    }

    /// The variables in `object` follow the shadow's values, or are unavailable while their memory is stale.
    pub fn shadow(&mut self, object: Value, shadow: &Shadow) {
        self.anchor_declares(object);
        // An assignment falls back on its value by itself once its store is gone.
        let mut records = self.memory_records(object);
        records.retain(|&id| self.info[id].kind != RecordKind::Assign);
        if records.len() > MAX_MEMORY_RECORDS {
            return records.into_iter().for_each(|id| self.rewrite(id, object, Err(Loss::StaleMemory)));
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
            if !homes.iter().any(|home| home.subject == part.subject) {
                continue;
            }
            if is_exact {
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
        let path = address_path(&record, object)?;
        let whole = record.restated(object, &[path, &[DEREF]].concat(), record.expression.fragment());
        let extent = constant_offset(path).zip(self.width_of(&record).filter(|width| width.is_multiple_of(8)));
        let (mut parts, mut stale, mut is_exact) = (Vec::new(), whole.clone(), false);
        if let (Some(bytes), Some((start, width))) = (&shadow.bytes, extent) {
            let end = start.saturating_add(width / 8);
            let overlap = bytes.start.max(start)..bytes.end.min(end);
            if overlap.is_empty() {
                return None;
            }
            is_exact = overlap == *bytes;
            if overlap != (start..end) {
                let base = record.expression.fragment().map_or(0, |fragment| fragment.offset);
                let part = |bytes: Range<u64>| {
                    let fragment =
                        Fragment { offset: base + (bytes.start - start) * 8, width: (bytes.end - bytes.start) * 8 };
                    let body: &[u64] = if bytes.start == 0 { &[DEREF] } else { &[PLUS_UCONST, bytes.start, DEREF] };
                    record.restated(object, body, Some(fragment))
                };
                let (before, after) = (start..overlap.start, overlap.end..end);
                let mut pieces = [overlap, before, after].into_iter().filter(|bytes| !bytes.is_empty()).map(part);
                stale = pieces.next()?;
                parts.extend(pieces);
            }
        }
        if record.kind == RecordKind::Declare {
            self.unsettled.lowered.insert(object);
            let expression: Expression = whole.expression;
            self.info.update(id, |record| {
                (record.kind, record.expression, record.was_declare) = (RecordKind::Value, expression, true)
            });
        }
        if (shadow.contains)(self.info.block_of(id)) {
            parts.push(stale.ended(Loss::StaleMemory));
        } else if !parts.is_empty() {
            parts.push(stale.clone());
        }
        parts.into_iter().rev().for_each(|part| self.info.insert_after(id, part));
        Some((stale, is_exact))
    }
}
