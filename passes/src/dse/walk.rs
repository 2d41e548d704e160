//! The walk forward from a write, along every path, until its bytes are overwritten or gone.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use mini_ir::debug::{Gap, Staleness};
use mini_ir::{Block, Editor, Has, Inst, ModRef, Op};
use mini_pm::analysis::{DomTree, MemoryLocation, ObjectKind, Subject};
use smallvec::SmallVec;

use crate::memory::{Footprint, Footprints, Place, tags_across};

/// How many instructions and edges one walk may pass.
const MAX_STEPS: usize = 400;

/// The written bytes that are not yet overwritten, counting from the first.
type Exposed = SmallVec<Range<u64>, 2>;

pub(super) struct Walker<'a> {
    pub(super) footprints: Footprints,
    dominators: &'a DomTree,
    /// The last write whose walk entered each block.
    entered_by: SecondaryMap<Block, Option<Inst>>,
    /// Of the walk under way. Most fail, and leave their memory to the next.
    staleness: Staleness,
    steps: usize,
}

/// The write that is being followed.
struct Write<'a> {
    inst: Inst,
    location: MemoryLocation,
    /// Whether its object ends with the function.
    is_local: bool,
    survives_unwinding: bool,
    is_dead: &'a EntitySet<Inst>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(footprints: Footprints, dominators: &'a DomTree) -> Self {
        Self { footprints, dominators, entered_by: SecondaryMap::new(), staleness: Staleness::default(), steps: 0 }
    }

    /// If the write is dead, where its absence could be seen.
    pub(super) fn follow(
        &mut self,
        editor: &Editor,
        inst: Inst,
        location: &MemoryLocation,
        is_dead: &EntitySet<Inst>,
    ) -> Option<Staleness> {
        let has = |attribute: Has| location.is_argument_with(Subject::new(editor), attribute);
        let is_local = location.kind == ObjectKind::Alloca || has(Has::BYVAL);
        let survives_unwinding = !is_local && !has(Has::DEAD_ON_UNWIND);
        let mut write = Write { inst, location: location.clone(), is_local, survives_unwinding, is_dead };
        self.staleness.clear();
        self.steps = MAX_STEPS;

        let mut exposed: Exposed = std::iter::once(0..location.size.unwrap_or(u64::MAX)).collect();
        let mut pending: SmallVec<Block, 8> = SmallVec::new();
        self.pass_through(editor, &mut write, editor.next(inst)?, &mut exposed, &mut pending)?;
        // Elsewhere than in its own block, alias scopes may have been declared anew on one path and not on another.
        write.location.tags = write.location.tags.filter(|kind, _| kind.is("tbaa"));
        while let Some(block) = pending.pop() {
            self.pass_through(editor, &mut write, editor.body(block).next()?, &mut exposed.clone(), &mut pending)?;
        }
        Some(std::mem::take(&mut self.staleness))
    }

    /// Goes from `first` to the end of its block, or until nothing is exposed. `None` if the bytes may be read.
    fn pass_through(
        &mut self,
        editor: &Editor,
        write: &mut Write,
        first: Inst,
        exposed: &mut Exposed,
        pending: &mut SmallVec<Block, 8>,
    ) -> Option<()> {
        for inst in std::iter::successors(Some(first), |&inst| editor.next(inst)) {
            self.steps = self.steps.checked_sub(1)?;
            self.staleness.gaps.push(Gap::before(editor, inst));
            self.pass(editor, write, inst, exposed)?;
            if exposed.is_empty() {
                return Some(());
            }
        }
        let block = editor.block_of(first);
        self.staleness.is_final |= editor.successors(block).next().is_none();
        (write.is_local || editor.op(editor.terminator(block)) != Op::Ret).then_some(())?;
        for next in editor.successors(block) {
            self.steps = self.steps.checked_sub(1)?;
            let MemoryLocation { base, ref indices, .. } = write.location;
            let mut parts = indices.iter().map(|index| index.0).chain([base]);
            // Once a part of the address is computed again, the same names mean other bytes.
            let renames = parts.any(|value| editor.defining_block(value) == Some(next));
            let may_loop = self.dominators.order(next) <= self.dominators.order(block);
            (!renames && (write.is_local || !may_loop)).then_some(())?;
            if self.entered_by[next].replace(write.inst) != Some(write.inst) {
                pending.push(next);
            }
        }
        Some(())
    }

    /// `None` if `inst` may read the bytes, or let others read them.
    fn pass(&mut self, editor: &Editor, write: &mut Write, inst: Inst, exposed: &mut Exposed) -> Option<()> {
        let location = &write.location;
        match self.footprints.of(editor, inst) {
            _ if inst == write.inst => exposed.clear(),
            Footprint::Load(place) => (!self.footprints.may_alias(editor, place, location)).then_some(())?,
            Footprint::Store(place) => self.overwrite(editor, inst, place, location, exposed),
            Footprint::BulkWrite(place) => {
                let reads = !write.is_dead.contains(inst)
                    && self.footprints.mod_ref(editor, inst, location).contains(ModRef::READ);
                (!reads).then_some(())?;
                self.overwrite(editor, inst, place, location, exposed);
            }
            Footprint::Reset(object) if object == location.object && object != inst.into() => {
                self.staleness.is_final = true;
                exposed.clear();
            }
            Footprint::Reset(_) => {}
            Footprint::Scopes(scopes) => write.location.tags = tags_across(editor, scopes, location.tags),
            Footprint::None | Footprint::Other(_) => {
                let effects = editor.context().effects(editor, inst);
                let unwinds = effects.may_unwind && editor.context().may_unwind_to_caller(editor, inst);
                let access = if effects.memory.is_empty() {
                    effects.memory
                } else {
                    self.footprints.mod_ref(editor, inst, location)
                };
                let is_seen = unwinds && write.survives_unwinding || effects.may_not_return && !write.is_local;
                (!is_seen && !access.contains(ModRef::READ)).then_some(())?;
                self.staleness.is_disturbed |= !access.is_empty();
            }
        }
        Some(())
    }

    fn overwrite(
        &mut self,
        editor: &Editor,
        inst: Inst,
        place: Place,
        location: &MemoryLocation,
        exposed: &mut Exposed,
    ) {
        // The back end leaves an aggregate's padding as it was.
        let has_padding =
            matches!(editor.op(inst), Op::Store(_)) && editor.type_of(editor.operands(inst)[0]).is_aggregate();
        let Some((span, size)) = self.footprints.span(place, location).zip(location.size).filter(|_| !has_padding)
        else {
            self.staleness.is_disturbed =
                self.staleness.is_disturbed || self.footprints.may_alias(editor, place, location);
            return;
        };
        let hit = span.start.max(0) as u64..size.min(span.end.max(0) as u64);
        if !hit.is_empty() {
            let around =
                |bytes: &Range<u64>| [bytes.start..bytes.end.min(hit.start), bytes.start.max(hit.end)..bytes.end];
            *exposed = exposed.iter().flat_map(around).filter(|bytes| !bytes.is_empty()).collect();
            self.staleness.is_disturbed |= hit != (0..size);
            self.staleness.overwrites.push((inst, hit));
        }
    }
}
