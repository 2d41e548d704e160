//! Changes to records that suit the code only as it now stands.
//!
//! The editor lifts them while a pass runs, so that what one shape of the code costs is not lost for good.

use fxhash::FxHashSet;

use super::{DebugInfo, Gap, Record, RecordId};
use crate::value::Block;

/// The records that were added or removed, each with its block.
#[derive(Clone, Default)]
pub(super) struct Overlay(Vec<(RecordId, Block)>);

impl DebugInfo {
    /// Removes a record for as long as the overlay is down.
    pub(super) fn overlay_remove(&mut self, id: RecordId) {
        self.overlay.0.push((id, self.block_of(id)));
        self.remove(id);
    }

    /// Returns the record that stands in for `id`.
    pub(super) fn overlay_replace(&mut self, id: RecordId, record: Record) -> RecordId {
        self.insert_after(id, record);
        self.overlay_remove(id);
        self.overlay_adopt_newest()
    }

    pub(super) fn overlay_push(&mut self, gap: Gap, block: Block, record: Record) {
        self.push(gap, block, record);
        self.overlay_adopt_newest();
    }

    pub(super) fn overlay_push_front(&mut self, gap: Gap, block: Block, record: Record) {
        self.push_front(gap, block, record);
        self.overlay_adopt_newest();
    }

    fn overlay_adopt_newest(&mut self) -> RecordId {
        let (id, _) = self.records.last().expect("a record was just added");
        self.overlay.0.push((id, self.block_of(id)));
        id
    }

    /// Lifts the overlay, or puts it down again if nothing was edited meanwhile.
    pub(crate) fn toggle_overlay(&mut self) {
        for &(id, block) in &self.overlay.0 {
            let home = &mut self.records[id].block;
            *home = home.is_none().then_some(block).into();
        }
    }

    /// The records that lifting the overlay would add or remove.
    pub(super) fn overlaid(&self) -> FxHashSet<RecordId> {
        let mut flipped = FxHashSet::default();
        for &(id, _) in &self.overlay.0 {
            _ = flipped.insert(id) || flipped.remove(&id);
        }
        flipped
    }

    /// The records that `gap` would have if the overlay were lifted.
    pub(super) fn records_beneath(&self, gap: Gap, overlaid: &FxHashSet<RecordId>) -> impl Iterator<Item = RecordId> {
        self.chain(self.list(gap).first).filter(|id| self.records[*id].block.is_some() != overlaid.contains(id))
    }

    /// Changes every record in place, those that the overlay hides included. They must name no new value.
    pub(crate) fn update_all(&mut self, change: impl Fn(&mut Record)) {
        self.records.values_mut().for_each(|node| change(&mut node.record));
    }

    /// Forgets an overlay that is lifted.
    pub(crate) fn discard_overlay(&mut self) {
        self.overlay.0.clear();
    }
}
