//! Which lexical scopes still have code, and so can show a variable.

use std::hash::Hash;

use fxhash::{FxHashMap, FxHashSet};

use super::{DebugView, Gap, Variable};
use crate::metadata::Md;
use crate::metadata::schema::Key;
use crate::value::Inst;

/// A scope, with the call that it is inlined at.
type Scope = (Md, Option<Md>);

/// The scopes that some groups of instructions are in. A group is examined when it is first asked about.
pub(super) struct Scopes<Group> {
    /// Whether each group has any location.
    examined: FxHashMap<Group, bool>,
    members: FxHashSet<(Group, Scope)>,
}

/// How far out from one instruction a scope is looked for before its whole group is examined.
const NEARBY_SCOPES: usize = 4;

impl<Group: Copy + Eq + Hash> Scopes<Group> {
    pub(super) fn new() -> Self {
        Self { examined: FxHashMap::default(), members: FxHashSet::default() }
    }

    /// Whether some of the group's `insts` are in the variable's scope, as `likeliest` usually is. Code with no
    /// locations at all counts as being in every scope.
    pub(super) fn show(
        &mut self,
        view: &DebugView,
        variable: Variable,
        (group, insts): (Group, impl Iterator<Item = Inst>),
        likeliest: Inst,
    ) -> bool {
        let metadata = &view.context.metadata;
        let Some(own) = metadata.field(variable.node, Key::Scope).as_node() else { return true };
        let own = (own, variable.inlined_at);
        let is_near = |location: Md| metadata.scopes_around(location).take(NEARBY_SCOPES).any(|scope| scope == own);
        if view.info.location(likeliest).is_some_and(is_near) {
            return true;
        }
        let has_locations = *self.examined.entry(group).or_insert_with(|| {
            let mut last = None;
            for location in insts.filter_map(|inst| view.info.location(inst)) {
                let mut around = metadata.scopes_around(location).peekable();
                if std::mem::replace(&mut last, around.peek().copied()) != last {
                    around.take_while(|&scope| self.members.insert((group, scope))).for_each(drop);
                }
            }
            last.is_some()
        });
        !has_locations || self.members.contains(&(group, own))
    }
}

impl DebugView<'_> {
    /// Deletes the assignments to variables whose scope has lost all its code.
    pub fn remove_records_out_of_scope(&mut self) {
        let (code, metadata) = (self.code, &self.context.metadata);
        let (mut scopes, mut unseen) = (Scopes::new(), Vec::new());
        for block in code.blocks() {
            for (gap, next) in Gap::before_each(code, block) {
                for id in self.info.records_in(gap) {
                    let record = &self.info[id];
                    if record.is_assignment()
                        && !scopes.show(self, record.variable(metadata), ((), code.all_insts()), next)
                    {
                        unseen.push(id);
                    }
                }
            }
        }
        unseen.into_iter().for_each(|id| self.info.remove(id));
    }
}
