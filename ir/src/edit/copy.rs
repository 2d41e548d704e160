//! Duplicating code, along with what its debug info needs to tell the copies apart.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Editor, NewInst, Position};
use crate::debug::{Gap, Record};
use crate::metadata::schema::DiKind;
use crate::metadata::{Attachments, Content, Location, Md};
use crate::value::{Block, Inst, Value};

/// One duplication of a stretch of code: which copy stands for which original.
#[derive(Default)]
pub struct Copier {
    values: FxHashMap<Value, Value>,
    atom_groups: FxHashMap<(u32, Option<Md>), u32>,
    assignment_ids: FxHashMap<Md, Md>,
}

impl Copier {
    pub(super) fn with_capacity(values: usize) -> Self {
        Self { values: FxHashMap::with_capacity_and_hasher(values, Default::default()), ..Self::default() }
    }

    /// Later copies name `copy` where their originals name `original`.
    pub fn map(&mut self, original: impl Into<Value>, copy: impl Into<Value>) {
        self.values.insert(original.into(), copy.into());
    }

    pub(super) fn has(&self, original: Value) -> bool {
        self.values.contains_key(&original)
    }

    /// What stands for `value` in the copy: itself, unless it is mapped.
    pub fn get(&self, value: impl Into<Value>) -> Value {
        let value = value.into();
        self.values.get(&value).copied().unwrap_or(value)
    }
}

impl Editor<'_> {
    /// Copies an instruction of a body, and the records before it, to the end of `block`.
    pub fn copy_inst(&mut self, inst: Inst, block: Block, copier: &mut Copier) -> Inst {
        let operands: SmallVec<Value, 4> = self.operands(inst).iter().map(|&operand| copier.get(operand)).collect();
        let copy = self.insert(Position::End(block), NewInst::like(self, inst, &operands));
        copier.map(inst, copy);

        let location = self.debug.location(inst).map(|location| self.in_fresh_atom_group(location, copier));
        self.debug.set_location(copy, location);
        let mut attachments = Attachments::NONE;
        for &(kind, node) in self.debug.attachments(inst).entries() {
            attachments = attachments
                .with(kind, if kind.is("DIAssignID") { self.fresh_assignment_id(node, copier) } else { node });
        }
        self.debug.set_attachments(copy, attachments);

        let records = self.debug.records_in(Gap::before(self.code, inst)).map(|id| &self.debug[id]);
        for mut record in records.filter(|record| record.is_assignment()).cloned().collect::<Vec<_>>() {
            self.adapt_record(&mut record, copier);
            let gap = Gap::before(self.code, copy);
            self.view().push(gap, record);
        }
        copy
    }

    /// Makes a copied record speak of the copied code.
    pub(super) fn adapt_record(&self, record: &mut Record, copier: &mut Copier) {
        record.map_values(|value| copier.get(value));
        if let Some(assignment) = &mut record.assignment {
            assignment.id = self.fresh_assignment_id(assignment.id, copier);
        }
    }

    pub(super) fn fresh_assignment_id(&self, id: Md, copier: &mut Copier) -> Md {
        let fresh = || self.context.metadata.distinct(|_| Content::Descriptor(DiKind::AssignId, [].into()));
        *copier.assignment_ids.entry(id).or_insert_with(fresh)
    }

    /// A debugger stops once for each atom group, so a copy that shared its group would be stepped over.
    fn in_fresh_atom_group(&mut self, id: Md, copier: &mut Copier) -> Md {
        let Self { context, code, debug, last_atom_group, .. } = self;
        let metadata = &context.metadata;
        let Some(&location) = metadata.location(id).filter(|location| location.atom_group != 0) else { return id };
        let atom_group =
            *copier.atom_groups.entry((location.atom_group, location.inlined_at.expand())).or_insert_with(|| {
                let in_use = || {
                    code.all_insts().filter_map(|inst| Some(metadata.location(debug.location(inst)?)?.atom_group)).max()
                };
                *last_atom_group.insert(last_atom_group.or_else(in_use).unwrap_or(0).wrapping_add(1))
            });
        metadata.uniqued(Content::Location(Location { atom_group, ..location }))
    }
}
