//! Variables that live in an object, when a pass takes their value out of memory for good or for a while.
//!
//! A *memory record* gives a variable's address: a `#dbg_declare`, a `#dbg_assign`, or a `#dbg_value` that ends in
//! `DW_OP_deref`. It is a *home* if whatever is stored there, or loaded from there, is the variable's value.

mod dead_stores;
mod promote;
mod shadow;
mod split;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::dead_stores::{DeadStore, Staleness};
pub use self::shadow::Shadow;
pub use self::split::ObjectPiece;
use super::dwarf::{DEREF, PLUS_UCONST};
use super::expression::operations;
use super::{DebugView, Expression, Fragment, Gap, Recipe, Record, RecordId, RecordKind, dwarf};
use crate::address::constant_step;
use crate::instruction::Op;
use crate::value::{Inst, Value};

/// An object that more records than this refer to is given up on, which keeps the work linear.
const MAX_MEMORY_RECORDS: usize = 256;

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

/// The operations that lead `offset` bytes further on.
fn offset_path(offset: u64) -> Vec<u64> {
    if offset == 0 { Vec::new() } else { vec![PLUS_UCONST, offset] }
}

/// The bytes that two ranges share, if there are any.
fn shared(first: &Range<u64>, second: &Range<u64>) -> Option<Range<u64>> {
    Some(first.start.max(second.start)..first.end.min(second.end)).filter(|bytes| !bytes.is_empty())
}

/// Which bits of its variable are `bytes`, given that the record's variable or fragment occupies `extent`.
fn fragment_at(record: &Record, extent: &Range<u64>, bytes: &Range<u64>) -> Option<Fragment> {
    let own = record.expression.fragment();
    let offset = own.map_or(0, |own| own.offset) + (bytes.start - extent.start) * 8;
    if bytes == extent { own } else { Some(Fragment { offset, width: (bytes.end - bytes.start) * 8 }) }
}

/// A `#dbg_value` that finds a fragment of the record's variable in memory, by following `path` from `object`.
fn in_memory(record: &Record, object: Value, path: &[u64], fragment: Option<Fragment>) -> Record {
    record.restated(object, &[path, &[DEREF]].concat(), fragment)
}

impl DebugView<'_> {
    /// Points each declare that reaches `object` through no-op casts and constant offsets straight at it.
    pub fn anchor_declares(&mut self, object: Value) {
        let (code, layout) = (self.code, &self.context.layout);
        let mut pending: SmallVec<_, 4> = SmallVec::from([(object, 0i64)]);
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
        let mut seen = FxHashSet::default();
        let records = self.info.records().map(|id| &self.info[id]);
        let objects = records
            .filter_map(|record| record.values().last().filter(|&object| address_path(record, object).is_some()));
        objects.filter(|&object| self.code.type_of(object).is_pointer() && seen.insert(object)).collect()
    }

    fn memory_records(&self, object: Value) -> SmallVec<RecordId, 4> {
        let mut records = self.info.records_naming(object);
        records.retain(|id| address_path(&self.info[*id], object).is_some());
        records
    }

    /// One record for each variable, or fragment, that every store to `object` assigns.
    fn homes(&self, object: Value) -> Vec<Record> {
        let (ids, mut seen) = (self.memory_records(object), FxHashSet::default());
        let records = ids.iter().map(|&id| &self.info[id]);
        let homes = records.filter(|record| record.kind != RecordKind::Value || record.was_declare);
        let part = |home: &Record| (home.variable(&self.context.metadata), home.expression.fragment());
        homes.filter(|home| ids.len() == 1 || seen.insert(part(home))).cloned().collect()
    }

    /// Whether every store to the memory of `part` assigns its variable, going by the object's `homes`.
    fn is_at_home(&self, part: &Record, homes: &[Record]) -> bool {
        let variable = |record: &Record| record.variable(&self.context.metadata);
        let covers = |home: &Record| Fragment::covers(home.expression.fragment(), part.expression.fragment());
        homes.iter().any(|home| variable(home) == variable(part) && covers(home))
    }

    pub(super) fn width_of(&self, record: &Record) -> Option<u64> {
        record
            .expression
            .fragment()
            .map(|fragment| fragment.width)
            .or_else(|| self.context.metadata.variable_width(record.subject))
    }

    /// The bytes of `object` that hold a memory record's variable or fragment, if they are known.
    fn extent(&self, record: &Record, object: Value) -> Option<Range<u64>> {
        let start = constant_offset(address_path(record, object)?)?;
        let width = self.width_of(record).filter(|width| width.is_multiple_of(8))?;
        Some(start..start.checked_add(width / 8)?)
    }

    /// Turns a declare into a `#dbg_value`, which later records can override.
    fn lower_declare(&mut self, id: RecordId, object: Value) {
        if self.info[id].kind == RecordKind::Declare {
            self.unsettled.lowered.insert(object);
            // Only a declare may stand before its alloca.
            self.unsettled.dominance = true;
            self.info.update(id, |record| {
                let body = [record.expression.body(), &[DEREF]].concat();
                record.expression = Expression::of(&body, record.expression.fragment());
                (record.kind, record.was_declare) = (RecordKind::Value, true);
            });
        }
    }

    /// Turns each `#dbg_assign` about the memory at `addresses` into a `#dbg_value`: of that memory if the record
    /// directly follows its store, and otherwise of the value that it assigns.
    pub fn lower_assignments(&mut self, addresses: &[Value]) {
        let mut lowered = Vec::new();
        for &address in addresses {
            let mut assignments = self.memory_records(address);
            assignments.retain(|&id| self.info[id].kind == RecordKind::Assign);
            let stores = if assignments.is_empty() { FxHashMap::default() } else { self.linked_stores(address) };
            lowered.extend(assignments.into_iter().map(|id| (id, address, stores.get(&id).copied())));
        }
        let unlinked = lowered.iter().filter(|(.., store)| store.is_none());
        let lacks_stores: FxHashSet<_> = unlinked.map(|&(id, ..)| self.info[id].subject).collect();
        for (id, address, store) in lowered {
            let record = &self.info[id];
            let lowered = match store.zip(address_path(record, address)) {
                Some((store, path)) => Record {
                    was_declare: matches!(self.code.op(store), Op::Alloca(..))
                        && !lacks_stores.contains(&record.subject),
                    ..in_memory(record, address, path, record.expression.fragment())
                },
                None => Record { kind: RecordKind::Value, assignment: None, ..record.clone() },
            };
            self.info.update(id, |record| *record = lowered);
        }
    }

    /// The assignments that directly follow their store to `address`, or its alloca, each with that instruction.
    fn linked_stores(&self, address: Value) -> FxHashMap<RecordId, Inst> {
        let mut stores = FxHashMap::default();
        for store in address.as_inst().into_iter().chain(self.code.users(address)) {
            let link = self.info.attachments(store).get("DIAssignID");
            let is_linked = |&id: &RecordId| self.info[id].assignment.as_ref().is_some_and(|it| Some(it.id) == link);
            stores.extend(self.info.records_in(Gap::After(store)).filter(is_linked).map(|id| (id, store)));
        }
        stores
    }
}
