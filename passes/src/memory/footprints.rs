//! What each instruction does to memory, remembered for the passes that walk over it again and again.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use mini_ir::metadata::Md;
use mini_ir::{Editor, Inst, ModRef, Op, Value};
use mini_pm::analysis::{AliasAnalysis, MemoryLocation, Subject};

use super::{BulkWrite, LoadOrStore, declared_scopes, marked_object};

/// A handle to the location that an instruction accesses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place(u32);
entity_impl!(Place);

#[derive(Clone, Copy)]
pub(crate) enum Footprint {
    None,
    /// A load that is neither volatile nor atomic.
    Load(Place),
    /// Such a store.
    Store(Place),
    /// A `memset`, `memcpy` or `memmove` that is not volatile, with its destination.
    BulkWrite(Place),
    /// An alloca or a lifetime marker, after which this object's content is undefined.
    Reset(Value),
    /// From here on, this list of alias scopes speaks of other accesses than it did before.
    Scopes(Md),
    /// Anything else that may read or write.
    Other(ModRef),
}

impl Footprint {
    #[inline]
    pub(crate) fn place(self) -> Option<Place> {
        if let Self::Load(place) | Self::Store(place) | Self::BulkWrite(place) = self { Some(place) } else { None }
    }
}

pub(crate) struct Footprints {
    pub(crate) aliases: Arc<AliasAnalysis>,
    known: SecondaryMap<Inst, Option<Footprint>>,
    places: PrimaryMap<Place, MemoryLocation>,
}

impl std::ops::Index<Place> for Footprints {
    type Output = MemoryLocation;

    fn index(&self, place: Place) -> &MemoryLocation {
        &self.places[place]
    }
}

impl Footprints {
    pub(crate) fn new(editor: &Editor, aliases: Arc<AliasAnalysis>) -> Self {
        let mut known = SecondaryMap::new();
        known.resize(editor.inst_bound());
        Self { aliases, known, places: PrimaryMap::with_capacity(editor.inst_bound() / 8) }
    }

    /// Operands may be replaced by equal values meanwhile: what is remembered stays true, if less useful.
    #[inline]
    pub(crate) fn of(&mut self, editor: &Editor, inst: Inst) -> Footprint {
        let is_outdated =
            |location: &MemoryLocation| editor.is_erased(location.base) || editor.is_erased(location.object);
        match self.known[inst] {
            Some(known) if !known.place().is_some_and(|place| is_outdated(&self[place])) => known,
            _ => self.refresh(editor, inst),
        }
    }

    /// Looks at `inst` anew.
    pub(crate) fn refresh(&mut self, editor: &Editor, inst: Inst) -> Footprint {
        let footprint = self.compute(editor, inst);
        self.known[inst] = Some(footprint);
        footprint
    }

    fn compute(&mut self, editor: &Editor, inst: Inst) -> Footprint {
        let (subject, memory) = (Subject::new(editor), editor.context().effects(editor, inst).memory);
        let mut place = |pointer: Value, size: Option<u64>| {
            self.places
                .push(MemoryLocation { tags: editor.attachments(inst), ..MemoryLocation::new(subject, pointer, size) })
        };
        if let Op::Alloca(..) = editor.op(inst) {
            Footprint::Reset(inst.into())
        } else if memory.is_empty() {
            Footprint::None
        } else if let Some(access) = LoadOrStore::of(editor, inst).filter(LoadOrStore::is_simple) {
            let place = place(access.pointer, editor.context().layout.store_size(access.ty));
            if access.stored.is_some() { Footprint::Store(place) } else { Footprint::Load(place) }
        } else if editor.context().intrinsic(editor, inst).is_none() {
            Footprint::Other(memory)
        } else if let Some(write) = BulkWrite::of(editor, inst).filter(|write| !write.is_volatile) {
            Footprint::BulkWrite(place(write.destination, write.length))
        } else if let Some(object) = marked_object(editor, inst) {
            Footprint::Reset(object)
        } else {
            declared_scopes(editor, inst).map_or(Footprint::Other(memory), Footprint::Scopes)
        }
    }

    pub(crate) fn may_alias(&self, editor: &Editor, place: Place, location: &MemoryLocation) -> bool {
        self.aliases.may_alias(Subject::new(editor), &self[place], location)
    }

    pub(crate) fn mod_ref(&self, editor: &Editor, inst: Inst, location: &MemoryLocation) -> ModRef {
        self.aliases.mod_ref(Subject::new(editor), inst, location)
    }

    /// The bytes of `place`, counted from the address of `location`, if the two differ by a constant.
    #[inline]
    pub(crate) fn span(&self, place: Place, location: &MemoryLocation) -> Option<Range<i64>> {
        let accessed = &self[place];
        (accessed.base == location.base && accessed.indices == location.indices).then_some(())?;
        let start = accessed.offset.checked_sub(location.offset)?;
        Some(start..start.checked_add_unsigned(accessed.size?)?)
    }
}
