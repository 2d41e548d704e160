//! Which memory can be [promoted](super::promote), and whether its stores can leave the loop too.
//!
//! Nothing else in the loop may write it, and it must be safe to load in the preheader. The stores can move to the exits
//! if nothing else reads it, and if that adds no store that another thread or a read-only page could notice.

use mini_ir::{Access, AtomicOrdering, Block, Editor, Has, Inst, ModRef, Op, Type, sole};
use mini_pm::PassContext;
use mini_pm::analysis::{AliasAnalysis, MemoryLocation, ObjectKind, Subject};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Motion;
use crate::memory::{LoadOrStore, alias_tags};

/// A loop's plain loads and stores of one invariant address.
pub(super) struct Group {
    pub(super) location: MemoryLocation,
    /// In program order.
    pub(super) accesses: Vec<Inst>,
    pub(super) stores: Vec<Inst>,
}

/// How a [`Group`] is promoted.
pub(super) struct Plan {
    pub(super) group: Group,
    pub(super) ty: Type,
    /// An access whose pointer is good in the preheader.
    pub(super) model: Inst,
    pub(super) access: Access,
    pub(super) sinks_stores: bool,
}

#[derive(Clone, Copy)]
enum Obstacle {
    Conflict(Inst),
    Other(&'static str),
}

pub(super) struct Exits {
    /// `None` unless every exit is dedicated and has room for a store.
    pub(super) blocks: Option<Vec<Block>>,
    /// The last block that runs before the loop is left, whichever way.
    bottleneck: Option<Block>,
}

impl Motion<'_> {
    /// The groups that have a store, in program order.
    pub(super) fn groups(&self, editor: &Editor) -> Vec<Group> {
        let (mut groups, mut places) = (Vec::<Group>::new(), FxHashMap::default());
        for inst in self.current.blocks().iter().flat_map(|&block| editor.body(block)) {
            let is_plain = |&LoadOrStore { access, pointer, is_volatile, .. }: &LoadOrStore| {
                access.ordering <= Some(AtomicOrdering::Unordered)
                    && !is_volatile
                    && !self.current.defines(editor, pointer)
            };
            let Some(location) = LoadOrStore::of(editor, inst)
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

    pub(super) fn exits(&self, editor: &Editor) -> Exits {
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

    pub(super) fn plan(&self, editor: &Editor, context: &PassContext, group: Group, exits: &Exits) -> Option<Plan> {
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
        Some(Plan { ty: LoadOrStore::of(editor, model)?.ty, group, model, access, sinks_stores })
    }

    fn conflict(&self, editor: &Editor, group: &Group, access: ModRef) -> Result<(), Obstacle> {
        let members: FxHashSet<Inst> = group.accesses.iter().copied().collect();
        let is_member = |inst: Inst| members.contains(&inst);
        let other = self.memory(editor).conflict(Subject::new(editor), &group.location, access, is_member);
        other.map_or(Ok(()), |other| Err(Obstacle::Conflict(other)))
    }

    /// An access whose pointer is good in the preheader, and how to load it there.
    fn first_load(&self, editor: &Editor, group: &Group) -> Result<(Inst, Access), Obstacle> {
        let accesses = || group.accesses.iter().filter_map(|&inst| Some((inst, LoadOrStore::of(editor, inst)?)));
        let (ty, ordering, _) =
            sole(accesses().map(|(_, LoadOrStore { access, ty, .. })| (ty, access.ordering, access.scope)))
                .ok_or(Obstacle::Other("its accesses differ in type or atomicity"))?;
        self.conflict(editor, group, ModRef::WRITE)?;
        let accesses = || accesses().map(|(inst, it)| (inst, it.access));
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
            Err(Obstacle::Other("an exception or a longjmp could expose the old value"))
        } else {
            self.conflict(editor, group, ModRef::READ)
        }
    }

    /// Whether the memory is writable and hidden from other threads, so that an extra store does no harm.
    fn is_own_memory(&self, editor: &Editor, location: &MemoryLocation) -> bool {
        let is_writable = location.kind != ObjectKind::Exclusive
            || location.is_argument_with(Subject::new(editor), Has::BYVAL | Has::WRITABLE);
        is_writable && self.aliases.is_private(Subject::new(editor), location)
    }
}

/// Whether a caller could read private memory after an exception.
fn outlives_unwinding(editor: &Editor, location: &MemoryLocation) -> bool {
    location.kind == ObjectKind::Exclusive
        && !location.is_argument_with(Subject::new(editor), Has::BYVAL | Has::DEAD_ON_UNWIND)
}
