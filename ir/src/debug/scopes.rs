//! Which lexical scopes still have code, and so can show a variable.

use fxhash::FxHashSet;

use super::{DebugView, Gap, Variable};
use crate::metadata::schema::Key;
use crate::metadata::{Md, Metadata};
use crate::value::Inst;

/// The scopes that some instructions are in, each with the call that it is inlined at.
pub(super) struct Scopes(FxHashSet<(Md, Option<Md>)>);

fn scope_of(metadata: &Metadata, variable: Variable) -> Option<(Md, Option<Md>)> {
    Some((metadata.field(variable.node, Key::Scope).as_node()?, variable.inlined_at))
}

impl Scopes {
    pub(super) fn of(view: &DebugView, insts: impl Iterator<Item = Inst>) -> Self {
        let mut scopes = FxHashSet::default();
        for location in insts.filter_map(|inst| view.info.location(inst)) {
            view.context.metadata.scopes_around(location).take_while(|&scope| scopes.insert(scope)).for_each(drop);
        }
        Self(scopes)
    }

    /// Code with no locations at all counts as being in every scope.
    pub(super) fn show(&self, metadata: &Metadata, variable: Variable) -> bool {
        self.0.is_empty() || scope_of(metadata, variable).is_none_or(|scope| self.0.contains(&scope))
    }
}

impl DebugView<'_> {
    /// Deletes the assignments to variables whose scope has lost all its code.
    pub fn remove_records_out_of_scope(&mut self) {
        let (code, metadata) = (self.code, &self.context.metadata);
        let (mut scopes, mut unseen) = (None, Vec::new());
        for inst in code.blocks().flat_map(|block| code.body(block)) {
            for id in self.info.records_in(Gap::before(code, inst)).filter(|&id| self.info[id].is_assignment()) {
                let variable = self.info[id].variable(metadata);
                // The next instruction is nearly always in scope, which saves looking at the rest.
                let mut around = self.info.location(inst).into_iter().flat_map(|at| metadata.scopes_around(at));
                if !scope_of(metadata, variable).is_some_and(|own| around.any(|scope| scope == own))
                    && !scopes.get_or_insert_with(|| Scopes::of(self, code.all_insts())).show(metadata, variable)
                {
                    unseen.push(id);
                }
            }
        }
        unseen.into_iter().for_each(|id| self.info.remove(id));
    }
}
