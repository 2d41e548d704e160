//! Promotion: memory at an invariant address that nothing else in the loop writes can live in an SSA value.
//!
//! It is loaded once in the preheader, and phis carry it round. The stores become one at each exit if nothing else
//! reads the memory and if that adds no store that another thread or a read-only page could notice. Otherwise only the
//! loads go, and the stores stay where they are.

use fxhash::{FxHashMap, FxHashSet};
use mini_ir::debug::{DebugView, Gap, Shadow};
use mini_ir::metadata::Attachments;
use mini_ir::{
    Access, AtomicOrdering, Block, Editor, Flags, Has, Inst, ModRef, NewInst, Op, Position, Type, Value, ValueKind,
    sole,
};
use mini_pm::PassContext;
use mini_pm::analysis::{AliasAnalysis, Frontiers, MemoryLocation, ObjectKind, Subject};

use super::Motion;
use super::memory::{alias_tags, placement};
use crate::lcssa::{close_nest, value_at_exit};
use crate::ssa::SsaVariable;

/// A loop's plain loads and stores of one invariant address.
struct Group {
    location: MemoryLocation,
    /// In program order.
    accesses: Vec<Inst>,
    stores: Vec<Inst>,
}

/// How a [`Group`] is promoted.
struct Plan {
    group: Group,
    ty: Type,
    /// An access whose pointer is good in the preheader.
    model: Inst,
    access: Access,
    sinks_stores: bool,
}

#[derive(Clone, Copy)]
enum Obstacle {
    Conflict(Inst),
    Other(&'static str),
}

struct Exits {
    /// `None` unless every exit is dedicated and has room for a store.
    blocks: Option<Vec<Block>>,
    /// The last block that runs before the loop is left, whichever way.
    bottleneck: Option<Block>,
}

fn access_of(editor: &Editor, inst: Inst) -> Option<(Access, Value, Type)> {
    match (editor.op(inst), editor.operands(inst)) {
        (Op::Load(access), &[pointer]) => Some((access, pointer, editor.type_of(inst))),
        (Op::Store(access), &[value, pointer]) => Some((access, pointer, editor.type_of(value))),
        _ => None,
    }
}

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

    /// The groups that have a store, in program order.
    fn groups(&self, editor: &Editor) -> Vec<Group> {
        let (mut groups, mut places) = (Vec::<Group>::new(), FxHashMap::default());
        for inst in self.current.blocks().iter().flat_map(|&block| editor.body(block)) {
            let is_plain = |&(access, pointer, _): &(Access, Value, Type)| {
                access.ordering <= Some(AtomicOrdering::Unordered)
                    && !editor.flags(inst).contains(Flags::VOLATILE)
                    && !self.current.defines(editor, pointer)
            };
            let Some(location) = access_of(editor, inst)
                .filter(is_plain)
                .and_then(|_| MemoryLocation::accessed_by(Subject::new(editor), inst))
            else {
                continue;
            };
            let tags = alias_tags(location.tags);
            let place =
                *places.entry((location.base, location.offset, location.indices.clone())).or_insert_with(|| {
                    groups.push(Group {
                        location: MemoryLocation { tags, ..location },
                        accesses: Vec::new(),
                        stores: Vec::new(),
                    });
                    groups.len() - 1
                });
            let group = &mut groups[place];
            group.location.tags = AliasAnalysis::common_tags(&editor.context().metadata, group.location.tags, tags);
            group.accesses.push(inst);
            group.stores.extend(matches!(editor.op(inst), Op::Store(_)).then_some(inst));
        }
        groups.retain(|group| !group.stores.is_empty());
        groups
    }

    fn exits(&self, editor: &Editor) -> Exits {
        let (blocks, dominators) = (self.current.exits(editor), &self.dominators);
        let can_take_store = |&exit: &Block| editor.has_room(exit) && self.current.is_dedicated_exit(editor, exit);
        let common_dominator = |first: Block, second: Block| {
            std::iter::successors(Some(first), |&block| dominators.parent(block))
                .find(|&block| dominators.dominates(block, second))
                .unwrap_or(first)
        };
        let bottleneck = self.current.exit_edges(editor).map(|(from, _)| from).reduce(common_dominator);
        Exits { blocks: (!blocks.is_empty() && blocks.iter().all(can_take_store)).then_some(blocks), bottleneck }
    }

    fn plan(&self, editor: &Editor, context: &PassContext, group: Group, exits: &Exits) -> Option<Plan> {
        let explain = |outcome: &str, obstacle: Obstacle| {
            context.missed(editor, group.stores[0], |places| match obstacle {
                Obstacle::Conflict(other) => {
                    format!("{outcome}: may alias the {} at {}", editor.op(other).keyword(), places.of(other))
                }
                Obstacle::Other(reason) => format!("{outcome}: {reason}"),
            })
        };
        let (model, access) =
            self.first_load(editor, &group).map_err(|why| explain("memory not promoted", why)).ok()?;
        let sinks_stores =
            self.check_sinking(editor, &group, exits).map_err(|why| explain("store not sunk", why)).is_ok();
        (sinks_stores || group.accesses.len() > group.stores.len()).then_some(())?;
        context.remark(editor, group.stores[0], |_| {
            format!("memory promoted to a value{}", if sinks_stores { "" } else { " for its loads" })
        });
        Some(Plan { ty: access_of(editor, model)?.2, group, model, access, sinks_stores })
    }

    fn conflict(&self, editor: &Editor, group: &Group, access: ModRef) -> Result<(), Obstacle> {
        let members: FxHashSet<Inst> = group.accesses.iter().copied().collect();
        let is_member = |inst: Inst| members.contains(&inst);
        let other = self.memory(editor).conflict(Subject::new(editor), &group.location, access, is_member);
        other.map_or(Ok(()), |other| Err(Obstacle::Conflict(other)))
    }

    /// An access whose pointer is good in the preheader, and how to load it there.
    fn first_load(&self, editor: &Editor, group: &Group) -> Result<(Inst, Access), Obstacle> {
        let accesses = || group.accesses.iter().filter_map(|&inst| Some((inst, access_of(editor, inst)?)));
        let (ty, ordering, _) = sole(accesses().map(|(_, (access, _, ty))| (ty, access.ordering, access.scope)))
            .ok_or(Obstacle::Other("its accesses differ in type or atomicity"))?;
        self.conflict(editor, group, ModRef::WRITE)?;
        let accesses = || accesses().map(|(inst, (access, ..))| (inst, access));
        let speculated = || {
            accesses().min_by_key(|(_, access)| access.align).filter(|(_, access)| {
                self.may_speculate_loads(editor)
                    && group.location.is_dereferenceable(Subject::new(editor), access.align)
            })
        };
        let found = accesses().find(|&(inst, _)| self.is_sure_to_run(editor, inst)).or_else(speculated);
        // The back end may have no atomic access for less than the natural alignment.
        let size = editor.context().layout.store_size(ty);
        found
            .filter(|(_, access)| ordering.is_none() || Some(access.align.bytes()) >= size)
            .ok_or(Obstacle::Other("it may not be safe to load before the loop"))
    }

    fn check_sinking(&self, editor: &Editor, group: &Group, exits: &Exits) -> Result<(), Obstacle> {
        let location = &group.location;
        let precedes_every_exit = |&store: &Inst| {
            self.is_sure_to_run(editor, store)
                || exits.bottleneck.is_some_and(|last| self.dominators.dominates(editor.block_of(store), last))
        };
        let is_own = self.is_own_memory(editor, location);
        let dies_on_unwinding = location.kind == ObjectKind::Alloca || is_own && !outlives_unwinding(editor, location);
        if exits.blocks.is_none() {
            Err(Obstacle::Other("the loop has no exits that can take it"))
        } else if !is_own && !group.stores.iter().any(precedes_every_exit) {
            Err(Obstacle::Other("it may not run, and the memory may be shared or read-only"))
        } else if self.memory(editor).may_unwind && !dies_on_unwinding {
            Err(Obstacle::Other("an exception could expose the old value"))
        } else {
            self.conflict(editor, group, ModRef::READ)
        }
    }

    /// Whether the memory is writable and hidden from other threads, so that an extra store does no harm.
    fn is_own_memory(&self, editor: &Editor, location: &MemoryLocation) -> bool {
        let is_writable = location.kind != ObjectKind::Exclusive
            || argument_has(editor, location.object).intersects(Has::BYVAL | Has::WRITABLE);
        is_writable && self.aliases.is_private(Subject::new(editor), location)
    }

    fn load_in_preheader(&self, editor: &mut Editor, plan: &Plan) -> Inst {
        let (_, pointer, _) = access_of(editor, plan.model).expect("the model is an access");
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

fn argument_has(editor: &Editor, object: Value) -> Has {
    if let ValueKind::Argument(index) = object.kind() {
        editor.header().param_facts(index as usize).has
    } else {
        Has::empty()
    }
}

/// Whether a caller could read private memory after an exception.
fn outlives_unwinding(editor: &Editor, location: &MemoryLocation) -> bool {
    location.kind == ObjectKind::Exclusive
        && !argument_has(editor, location.object).intersects(Has::BYVAL | Has::DEAD_ON_UNWIND)
}

/// The gap behind the stores that begin `exit`, which are the instructions made since `first_new`.
fn after_sunk_stores(view: &DebugView, exit: Block, first_new: Inst) -> Gap {
    let older = view.code.body(exit).find(|&inst| inst < first_new && !view.code.op(inst).is_pad());
    Gap::before(view.code, older.expect("the terminator is older"))
}

/// Tells the variables that may live at `location` that their memory is stale.
fn shadow_variables(view: &mut DebugView, location: &MemoryLocation, shadow: Shadow) {
    if matches!(location.kind, ObjectKind::Outer | ObjectKind::Fetched | ObjectKind::Unknown) {
        let (subject, aliases) =
            (Subject { context: view.context, header: view.header, code: view.code }, AliasAnalysis::default());
        let may_overlap = |&object: &Value| {
            object != location.object
                && aliases.may_alias(subject, &MemoryLocation::new(subject, object, None), location)
        };
        view.memory_objects().into_iter().filter(may_overlap).for_each(|object| view.shadow(object, &shadow));
    }
    let bytes = placement(location).and_then(|range| Some(range.start.try_into().ok()?..range.end.try_into().ok()?));
    view.shadow(location.object, &Shadow { bytes, ..shadow });
}
