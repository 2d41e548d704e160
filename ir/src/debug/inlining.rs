//! A callee's debug info, as it must read in the caller.
//!
//! Every location gains the call at the outer end of its `inlinedAt` chain. The links of the chain are distinct nodes,
//! so each inlined copy has variables and atom groups of its own.

use rustc_hash::FxHashMap;

use super::dwarf::ENTRY_VALUE;
use super::{DebugInfo, Gap, Loss, Record};
use crate::metadata::{Content, Location, Md, MdOperand, Metadata};
use crate::value::Inst;

pub(crate) struct Inlining<'a> {
    metadata: &'a Metadata,
    callee: &'a DebugInfo,
    site: Location,
    /// For each of the callee's frames that has been met, the new one. `None` is the callee's own.
    frames: FxHashMap<Option<Md>, Md>,
    /// The locations and loop nodes that have been met, each with its new one.
    locations: FxHashMap<Md, Md>,
}

impl<'a> Inlining<'a> {
    /// `None` if the caller has no debug info, and so no place for the callee's.
    fn new(metadata: &'a Metadata, caller: &DebugInfo, call: Inst, callee: &'a DebugInfo) -> Option<Self> {
        let nowhere = Location::new(0, 0, caller.subprogram?, None);
        let site = caller.location(call).and_then(|location| metadata.location(location)).map_or(nowhere, |&site| site);
        let locations = FxHashMap::with_capacity_and_hasher(callee.locations.capacity().min(256), Default::default());
        let site = Location { atom_group: 0, atom_rank: 0, ..site };
        Some(Self { metadata, callee, site, frames: FxHashMap::default(), locations })
    }

    /// The location for a copy of `inst`. Code without debug info belongs to the line of the call.
    pub(crate) fn location_of(&mut self, inst: Inst, is_call: bool) -> Option<Md> {
        match self.callee.location(inst) {
            Some(location) => Some(self.relocate(location)),
            None if is_call || self.callee.subprogram.is_none() => {
                Some(self.metadata.uniqued(Content::Location(self.site)))
            }
            None => None,
        }
    }

    fn relocate(&mut self, id: Md) -> Md {
        if let Some(&known) = self.locations.get(&id) {
            return known;
        }
        let location = self.location(id);
        let inlined_at = self.frame(location.inlined_at.expand()).into();
        let new = self.metadata.new_location(Location { inlined_at, ..location });
        self.locations.insert(id, new);
        new
    }

    fn location(&self, id: Md) -> Location {
        *self.metadata.location(id).expect("the verifier has seen that it is a location")
    }

    fn frame(&mut self, old: Option<Md>) -> Md {
        if let Some(&known) = self.frames.get(&old) {
            return known;
        }
        let (metadata, site) = (self.metadata, self.site);
        self.frames.entry(None).or_insert_with(|| metadata.distinct(|_| Content::Location(site)));
        let unmet: Vec<Md> = metadata.frames(old).take_while(|&call| !self.frames.contains_key(&Some(call))).collect();
        for call in unmet.into_iter().rev() {
            let location = self.location(call);
            let inlined_at = self.frames[&location.inlined_at.expand()].into();
            self.frames
                .insert(Some(call), metadata.distinct(|_| Content::Location(Location { inlined_at, ..location })));
        }
        self.frames[&old]
    }

    /// A `!llvm.loop` node of its own, with the loop's start and end relocated. Branches that shared one still do.
    pub(crate) fn loop_node(&mut self, old: Md) -> Md {
        if let Some(&known) = self.locations.get(&old) {
            return known;
        }
        let metadata = self.metadata;
        let relocate = |&operand: &MdOperand| match operand {
            MdOperand::Node(node) if self.metadata.location(node).is_some() => MdOperand::Node(self.relocate(node)),
            _ => operand,
        };
        let operands: Vec<MdOperand> = metadata.tuple(old).iter().skip(1).map(relocate).collect();
        *self.locations.entry(old).or_insert(metadata.self_named(&operands))
    }

    /// The callee's records in `gap`, still naming its values. Ask only when all instructions have their locations:
    /// a frame that has no instruction is one that no debugger can stop in, and its records are left out.
    pub(crate) fn records_in(&mut self, gap: Gap) -> Vec<Record> {
        let (callee, metadata) = (self.callee, self.metadata);
        let records = callee.records_in(gap).map(|id| &callee[id]);
        let visible = records.filter(|record| self.frames.contains_key(&record.variable(metadata).inlined_at));
        let mut records: Vec<Record> = visible.cloned().collect();
        for record in &mut records {
            record.location = self.relocate(record.location);
            // It speaks of the registers on entry, which are now the caller's.
            if record.expression.contains(ENTRY_VALUE) {
                *record = record.ended(Loss::Inexpressible);
            }
        }
        records
    }
}

impl Metadata {
    /// A new tuple that names itself first, as loops and alias scopes do to be unlike any other.
    pub(crate) fn self_named(&self, rest: &[MdOperand]) -> Md {
        self.distinct(|id| Content::Tuple([&[MdOperand::Node(id)], rest].concat().into()))
    }
}

impl DebugInfo {
    pub(crate) fn inlining_into<'a>(
        &'a self,
        metadata: &'a Metadata,
        caller: &Self,
        call: Inst,
    ) -> Option<Inlining<'a>> {
        Inlining::new(metadata, caller, call, self)
    }
}
