//! Promotion: memory at an invariant address that nothing else in the loop writes can live in an SSA value.
//!
//! It is loaded once in the preheader, and phis carry it round. Its stores become one at each exit, where
//! [that is allowed](super::promotable).

use mini_ir::debug::{DebugView, Gap, Shadow};
use mini_ir::metadata::Attachments;
use mini_ir::{Block, Editor, Has, Inst, NewInst, Op, Position, Type, Value};
use mini_pm::PassContext;
use mini_pm::analysis::{AliasAnalysis, Frontiers, MemoryLocation, ObjectKind, Subject};

use super::Motion;
use super::memory::placement;
use super::promotable::{Group, Plan};
use crate::lcssa::{close_nest, value_at_exit};
use crate::memory::LoadOrStore;
use crate::ssa::SsaVariable;

impl Motion<'_> {
    /// Returns how many locations were promoted.
    pub(super) fn promote(&self, editor: &mut Editor, context: &mut PassContext) -> usize {
        let groups = self.groups(editor);
        if groups.is_empty() || editor.header().facts().has.contains(Has::PRESPLITCOROUTINE) {
            return 0;
        }
        let (frontiers, exits) = (context.get::<Frontiers>(editor), self.exits(editor));
        let plans: Vec<Plan> =
            groups.into_iter().filter_map(|group| self.plan(editor, context, group, &exits)).collect();
        if plans.is_empty() {
            return 0;
        }
        let exits = exits.blocks.unwrap_or_default();

        let loads: Vec<Inst> = plans.iter().map(|plan| self.load_in_preheader(editor, plan)).collect();
        // Backwards, because each exit store goes before the last: so they too come out in program order.
        let rewrite = |(plan, &load): (&Plan, &Inst)| self.rewrite(editor, plan, load, &exits, &frontiers);
        let variables: Vec<SsaVariable> = plans.iter().zip(&loads).rev().map(rewrite).collect();
        let (current, preheader) = (self.current, self.preheader);
        editor.debug(|view| {
            let exits: Vec<Gap> = exits.iter().map(|&exit| after_sunk_stores(view, exit, loads[0])).collect();
            for (plan, variable) in plans.iter().rev().zip(&variables).filter(|(plan, _)| plan.sinks_stores) {
                let (entry, mut definitions) = (Gap::last(view.code, preheader), variable.assignments(view.code));
                definitions[0].0 = entry;
                let shadow = Shadow {
                    bytes: None,
                    entry,
                    contains: &|block| current.contains(block),
                    exits: &exits,
                    definitions: &definitions,
                };
                shadow_variables(view, &plan.group.location, shadow);
            }
        });

        for (plan, variable) in plans.iter().rev().zip(variables) {
            plan.group.stores.iter().filter(|_| plan.sinks_stores).for_each(|&store| editor.erase(store));
            variable.simplify_phis(editor);
            context
                .count(if plan.sinks_stores { "locations promoted" } else { "locations promoted for loads only" }, 1);
        }
        editor.erase_if_dead(loads);
        // The values may now be carried out of inner loops.
        if current.own_blocks().count() < current.blocks().len() {
            close_nest(editor, current, &self.dominators);
        }
        plans.len()
    }

    fn load_in_preheader(&self, editor: &mut Editor, plan: &Plan) -> Inst {
        let pointer = LoadOrStore::of(editor, plan.model).expect("the model is an access").pointer;
        let tags = if self.is_sure_to_run(editor, plan.model) { plan.group.location.tags } else { Attachments::NONE };
        let global =
            pointer.as_const().and_then(|pointer| pointer.as_global()).map(|id| editor.context().globals[id].name);
        let name = match global {
            Some(mini_ir::Ident::Named(name)) => [name.bytes(), b".promoted"].concat(),
            _ => editor.derived_name(pointer, ".promoted"),
        };
        let load = NewInst::new(Op::Load(plan.access), plan.ty, &[pointer]).with_attachments(tags).named(name);
        editor.insert(Position::End(self.preheader), load)
    }

    /// Replaces the loads and adds the exits' stores. The loop's stores are left for the debug info to find.
    fn rewrite(
        &self,
        editor: &mut Editor,
        plan: &Plan,
        load: Inst,
        exits: &[Block],
        frontiers: &Frontiers,
    ) -> SsaVariable<'_> {
        let Group { accesses, stores, location } = &plan.group;
        let first_load = accesses.iter().find(|&&inst| matches!(editor.op(inst), Op::Load(_)));
        let name = editor.derived_name(*first_load.unwrap_or(&load), "");
        let mut variable =
            SsaVariable::new(editor, &self.dominators, frontiers, plan.ty, [&[load], &stores[..]].concat())
                .like_other_phis();
        variable.replace_loads(editor, accesses);
        for &exit in exits.iter().filter(|_| plan.sinks_stores) {
            let value = variable.value_entering(editor, exit);
            let operands = [value_at_exit(editor, self.current, value, exit), editor.operands(load)[0]];
            let tags = if editor.attachments(load) == Attachments::NONE { Attachments::NONE } else { location.tags };
            let store =
                NewInst::new(Op::Store(plan.access), Type::VOID, &operands).with_attachments(tags).standing_for(stores);
            editor.insert(Position::Start(exit), store);
        }
        variable.complete(editor, |_| name.clone());
        variable
    }
}

/// The gap behind the stores that begin `exit`, which are the instructions made since `first_new`.
fn after_sunk_stores(view: &DebugView, exit: Block, first_new: Inst) -> Gap {
    let older = view.code.body(exit).find(|&inst| inst < first_new && !view.code.op(inst).is_pad());
    Gap::before(view.code, older.expect("the terminator is older"))
}

/// Tells the variables that may live at `location` that their memory is stale.
fn shadow_variables(view: &mut DebugView, location: &MemoryLocation, shadow: Shadow) {
    if matches!(location.kind, ObjectKind::Outer | ObjectKind::Fetched | ObjectKind::Unknown) {
        let (subject, aliases) = (Subject::behind(view), AliasAnalysis::default());
        let may_overlap = |&object: &Value| {
            object != location.object
                && aliases.may_alias(subject, &MemoryLocation::new(subject, object, None), location)
        };
        view.memory_objects().into_iter().filter(may_overlap).for_each(|object| view.shadow(object, &shadow));
    }
    let bytes = placement(location).and_then(|range| Some(range.start.try_into().ok()?..range.end.try_into().ok()?));
    view.shadow(location.object, &Shadow { bytes, ..shadow });
}
