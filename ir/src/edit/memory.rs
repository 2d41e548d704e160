//! Letting one instruction stand in for another that computes or loads the same.

use super::Editor;
use crate::instruction::Op;
use crate::value::Inst;

impl Editor<'_> {
    /// Drops what `kept` promises about its result and `other` does not, so that it is poison no more often.
    /// `kept` must stay where it is: what it says about the memory that it accesses is left alone.
    pub fn weaken_to_match(&mut self, kept: Inst, other: Inst) {
        let flags = self.flags(kept) & self.flags(other);
        if flags != self.flags(kept) && !matches!(self.op(kept), Op::Load(_)) {
            self.set_flags(kept, flags);
        }
        let (own, others) = (self.attachments(kept), self.attachments(other));
        // With `!noundef`, a broken promise is undefined behaviour already where `kept` runs.
        if own != others && own.get("noundef").is_none() {
            let common = own.filter(|kind, node| {
                !matches!(kind.bytes(), b"range" | b"nonnull" | b"align" | b"nofpclass" | b"fpmath")
                    || others.entries().contains(&(kind, node))
            });
            if common != own {
                self.set_attachments(kept, common);
            }
        }
    }
}
