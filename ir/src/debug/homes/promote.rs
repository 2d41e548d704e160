//! Variables whose object is replaced by SSA values.

use std::iter::{once, successors};

use rustc_hash::FxHashSet;

use super::{address_path, constant_offset};
use crate::debug::dwarf::{self, DEREF, SHR, STACK_VALUE};
use crate::debug::{DebugView, Gap, Loss, Recipe, Record, RecordKind};
use crate::value::{Inst, Value};

/// How many instructions past a store a record is looked for that reads what it stored.
const MAX_DISTANCE: usize = 32;

fn instruction_before(gap: Gap) -> Option<Inst> {
    if let Gap::After(inst) = gap { Some(inst) } else { None }
}

impl DebugView<'_> {
    /// For when `object` is about to be replaced by SSA values: its variables follow `definitions` instead.
    pub fn promote(&mut self, object: Value, definitions: &[(Gap, Value)]) {
        if self.info.records_naming(object).is_empty() {
            return;
        }
        let homes = self.homes(object);
        if self.memory_records(object).iter().any(|&id| self.info[id].kind == RecordKind::Value) {
            self.restate_after_stores(object, definitions, &homes);
        }
        // Any other memory record is ended with the object: what the memory held there is not known.
        for id in self.memory_records(object) {
            let record = &self.info[id];
            if record.kind == RecordKind::Assign {
                self.info.update(id, |record| (record.kind, record.assignment) = (RecordKind::Value, None));
            } else if record.kind != RecordKind::Value || record.was_declare {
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

    /// Makes the memory records that closely follow a definition name its value.
    fn restate_after_stores(&mut self, object: Value, definitions: &[(Gap, Value)], homes: &[Record]) {
        let defining: FxHashSet<Inst> = definitions.iter().filter_map(|&(gap, _)| instruction_before(gap)).collect();
        for &(gap, value) in definitions {
            let later = successors(instruction_before(gap), |&inst| self.code.next(inst)).skip(1);
            let later = later.take(MAX_DISTANCE).take_while(|inst| !defining.contains(inst)).map(Gap::After);
            for id in once(gap).chain(later).flat_map(|gap| self.info.records_in(gap)).collect::<Vec<_>>() {
                let record = &self.info[id];
                if record.kind == RecordKind::Value
                    && self.is_at_home(record, homes)
                    && let Some(restated) = self.read_from(record, object, self.width_of(record), value)
                {
                    self.info.update(id, |record| *record = restated);
                }
            }
        }
    }

    /// A record that finds a variable of `width` bits in `value`, which is the whole content of its object.
    fn read_from(&self, home: &Record, object: Value, width: Option<u64>, value: Value) -> Option<Record> {
        let (layout, ty) = (&self.context.layout, self.code.type_of(value));
        let restated = |body: &[u64]| Some(home.restated(value, body, home.expression.fragment()));
        // The back end lays an aggregate's members end to end, whatever padding the variable has.
        let held = layout.alloc_size(ty).filter(|_| !ty.is_aggregate())? * 8;
        match address_path(home, object)? {
            [] if width.is_none_or(|width| width == held || Some(width) == layout.width_of(ty)) => restated(&[]),
            [DEREF, rest @ ..] if ty.is_pointer() => restated(&[rest, &[DEREF]].concat()),
            path => {
                let shift = constant_offset(path)?.checked_mul(8)?;
                let fits = ty.int_width()? <= Recipe::new(layout).stack_width() && shift.checked_add(width?)? <= held;
                (fits && !layout.big_endian).then_some(())?;
                if shift == 0 { restated(&[]) } else { restated(&[dwarf::CONSTU, shift, SHR, STACK_VALUE]) }
            }
        }
    }
}
