//! Source locations of instructions that move or merge, by the rules of LLVM's "How to Update Debug Info".

use super::DebugView;
use crate::metadata::{Content, Location, Md};
use crate::value::Inst;

impl DebugView<'_> {
    /// An instruction that now runs at other times than its line belongs to no line.
    pub(crate) fn drop_location(&mut self, inst: Inst) {
        // A call needs a scope in case it is inlined.
        let scope = self.info.subprogram.filter(|_| self.code.op(inst).signature().is_some());
        let location =
            scope.map(|scope| self.context.metadata.uniqued(Content::Location(Location::new(0, 0, scope, None))));
        self.info.set_location(inst, location);
    }

    /// Gives `inst` the innermost scope, and the line and column, that all of `originals` share.
    pub(crate) fn merge_locations(&mut self, inst: Inst, originals: &[Inst]) {
        let locations = originals.iter().map(|&original| self.info.location(original));
        match locations.reduce(|first, second| self.merged(first?, second?)).flatten() {
            Some(merged) => self.info.set_location(inst, Some(merged)),
            None => self.drop_location(inst),
        }
    }

    fn merged(&self, first: Md, second: Md) -> Option<Md> {
        let metadata = &self.context.metadata;
        if first == second {
            return Some(first);
        }
        let around_second: rustc_hash::FxHashSet<_> = metadata.scopes_around(second).collect();
        let (scope, call) = metadata.scopes_around(first).find(|scope| around_second.contains(scope))?;
        let (first, second) = (metadata.location(first)?, metadata.location(second)?);
        let same_line = [first, second].iter().all(|at| at.line == first.line && at.inlined_at.expand() == call);
        let column = if same_line && first.column == second.column { first.column } else { 0 };
        Some(metadata.uniqued(Content::Location(Location::new(
            if same_line { first.line } else { 0 },
            column,
            scope,
            call,
        ))))
    }
}
