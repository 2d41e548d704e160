//! The last step of every edit: records that are right in the IR must also come out of LLVM's back end right.

use super::allocator::AllocatorGuard;
use super::lifetime::Lifetimes;
use super::timeline::Timeline;
use super::twins::Twins;
use super::{DebugView, Loss, RecordId, RecordKind, subregisters};

impl DebugView<'_> {
    /// Deletes the records that say nothing, and overlays those that the back end would get wrong.
    pub(crate) fn suit_back_end(&mut self) {
        let (code, timeline) = (self.code, &Timeline::tidying(self));
        let lifetimes = Lifetimes::new(self.context, code, timeline);
        let mut allocator = AllocatorGuard { code, timeline, lifetimes, twins: Twins::default() };
        for entry in timeline.entries() {
            let record = &self.info[entry.id];
            if record.kind != RecordKind::Value || record.is_unavailable() {
                continue;
            }
            let entry = &match subregisters::with_global_first(code, &self.context.layout, record) {
                Some(record) => entry.replaced_by(self.info.overlay_replace(entry.id, record)),
                None => *entry,
            };
            if self.escapes_masks(entry.id) {
                allocator.protect(self.info, entry);
            } else {
                self.info.overlay_replace(entry.id, self.info[entry.id].ended(Loss::BackEndFault));
            }
        }
    }

    /// Reorders the record's expression if need be. Returns whether no stray mask can change the variable then.
    fn escapes_masks(&mut self, id: RecordId) -> bool {
        if !subregisters::is_masked(self.code, &self.info[id]) {
            return true;
        }
        if let Some(expression) = subregisters::wide_first(self.code, &self.info[id]) {
            self.info.update(id, |record| record.expression = expression);
        }
        let record = &self.info[id];
        let needed = self.width_of(record).unwrap_or(u64::MAX).min(u64::BITS.into());
        !subregisters::is_masked(self.code, record)
            || subregisters::right_bits(self.code, record).is_some_and(|bits| bits >= needed)
    }
}
