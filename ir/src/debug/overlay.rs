//! Changes to records that suit the code only as it now stands.
//!
//! They are lifted before the next edit, so that what one shape of the code costs is not lost for good, and so that the
//! result is the same however often they were made on the way.

use super::{DebugInfo, Gap, Record, RecordId};
use crate::value::Block;

#[derive(Clone, Default)]
pub(super) struct Overlay {
    /// The records that were added or removed, each with its block.
    flipped: Vec<(RecordId, Block)>,
    /// Whether the function has been edited, and lacks the overlay that suits it now.
    pub(super) is_due: bool,
}

impl DebugInfo {
    /// Removes a record for as long as the overlay is down.
    pub(super) fn overlay_remove(&mut self, id: RecordId) {
        self.overlay.flipped.push((id, self.block_of(id)));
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
        self.overlay.flipped.push((id, self.block_of(id)));
        id
    }

    pub(crate) fn lift_overlay(&mut self) {
        for (id, block) in self.overlay.flipped.drain(..) {
            let home = &mut self.records[id].block;
            (*home, self.overlay.is_due) = (home.is_none().then_some(block).into(), true);
        }
    }

    /// Makes the overlay's changes for good.
    pub(super) fn keep_overlay(&mut self) {
        self.overlay.flipped.clear();
    }

    pub(crate) fn note_edit(&mut self) {
        self.overlay.is_due = self.has_records();
    }

    /// Changes every record in place, those that the overlay hides included. They must name no new value.
    pub(crate) fn update_all(&mut self, change: impl Fn(&mut Record)) {
        self.records.values_mut().for_each(|node| change(&mut node.record));
    }
}
