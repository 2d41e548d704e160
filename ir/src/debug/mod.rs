//! One function's debug info, and the machinery that keeps it true while the code changes.
//!
//! Records live in the gaps of a block's body: before its first instruction, or after any but its last. There is no
//! gap among the phis. Records are not uses; an index of its own leads from a value to the records that name it.

mod back_end;
pub mod dwarf;
mod expression;
mod homes;
mod inlining;
mod joins;
mod locations;
mod overlay;
mod recipe;
mod record;
mod salvage;
mod scopes;
mod strip;
mod synthesize;
mod timeline;
mod view;

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::expression::{Expression, Fragment};
pub use self::homes::{DeadStore, ObjectPiece, Shadow, Staleness};
pub use self::recipe::Recipe;
pub use self::record::{Assignment, Loss, Record, RecordKind, Variable};
pub(crate) use self::strip::loop_without_locations;
pub use self::synthesize::{Decoys, Losses};
pub use self::view::DebugView;
pub(crate) use self::view::Unsettled;
use crate::code::Code;
use crate::metadata::{Attachments, Md};
use crate::value::{Block, Inst, Value, ValueKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

/// A place where records can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Between the phis and the body.
    Start(Block),
    After(Inst),
}

impl Gap {
    /// The gap before an instruction of the body.
    #[inline]
    pub fn before(code: &Code, inst: Inst) -> Self {
        code.previous(inst).map_or_else(|| Self::Start(code.block_of(inst)), Self::After)
    }

    /// Each instruction of the block's body, with the gap before it.
    #[inline]
    pub(crate) fn before_each(code: &Code, block: Block) -> impl Iterator<Item = (Self, Inst)> {
        let mut gap = Self::Start(block);
        code.body(block).map(move |inst| (std::mem::replace(&mut gap, Self::After(inst)), inst))
    }

    /// The first gap in which the block allows new records.
    pub fn first(code: &Code, block: Block) -> Option<Self> {
        code.has_room(block).then(|| code.pad(block).map_or(Self::Start(block), Self::After))
    }

    /// The gap before the terminator.
    pub fn last(code: &Code, block: Block) -> Self {
        Self::before(code, code.terminator(block))
    }

    #[inline]
    pub fn block(self, code: &Code) -> Block {
        match self {
            Self::Start(block) => block,
            Self::After(inst) => code.block_of(inst),
        }
    }
}

#[derive(Clone)]
struct RecordNode {
    record: Record,
    /// `None` once removed; the node then stays in its list, and is skipped.
    block: PackedOption<Block>,
    next: PackedOption<RecordId>,
}

#[derive(Clone, Copy, Default)]
struct RecordList {
    first: PackedOption<RecordId>,
    /// At or before the end of the list.
    last: PackedOption<RecordId>,
}

/// The records of one gap. Most gaps have none, and finding that out must cost no call.
struct Records<'a> {
    info: &'a DebugInfo,
    next: PackedOption<RecordId>,
}

impl Iterator for Records<'_> {
    type Item = RecordId;

    #[inline(always)]
    fn next(&mut self) -> Option<RecordId> {
        loop {
            let id = self.next.expand()?;
            let node = &self.info.records[id];
            self.next = node.next;
            if node.block.is_some() {
                return Some(id);
            }
        }
    }
}

/// A note that a record names a value, or once did.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Mention(u32);
entity_impl!(Mention);

#[derive(Clone, Default)]
pub struct DebugInfo {
    pub(crate) subprogram: Option<Md>,
    /// Whether the input has records that name a value before it is defined, which LLVM tolerates. They are written
    /// back as they came unless the function is edited: the editor first makes them say "unavailable".
    pub(crate) has_early_records: bool,
    locations: SecondaryMap<Inst, PackedOption<Md>>,
    /// `!DIAssignID`, `!heapallocsite`, and `!llvm.loop` as written where it holds locations.
    attachments: FxHashMap<Inst, Attachments>,
    records: PrimaryMap<RecordId, RecordNode>,
    at_start: SecondaryMap<Block, RecordList>,
    after: SecondaryMap<Inst, RecordList>,
    mentions: PrimaryMap<Mention, (RecordId, PackedOption<Mention>)>,
    inst_mentions: SecondaryMap<Inst, PackedOption<Mention>>,
    argument_mentions: FxHashMap<u32, PackedOption<Mention>>,
    overlay: overlay::Overlay,
    /// Set by every change to a record.
    pub(crate) is_touched: bool,
}

impl std::ops::Index<RecordId> for DebugInfo {
    type Output = Record;

    #[inline]
    fn index(&self, id: RecordId) -> &Record {
        &self.records[id].record
    }
}

impl DebugInfo {
    pub fn subprogram(&self) -> Option<Md> {
        self.subprogram
    }

    pub fn is_empty(&self) -> bool {
        self.subprogram.is_none() && self.locations.is_empty() && !self.has_records() && self.attachments.is_empty()
    }

    /// Whether the function ever had a record.
    #[inline]
    pub fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    #[inline]
    pub fn location(&self, inst: Inst) -> Option<Md> {
        self.locations[inst].expand()
    }

    /// Sizes the tables of records once, for a function with this many instructions.
    pub(crate) fn expect_records(&mut self, records: usize, insts: usize) {
        self.records.reserve(records);
        self.after.resize(insts);
        self.inst_mentions.resize(insts);
    }

    /// Sizes the table of locations once, for about this many instructions.
    pub(crate) fn expect_locations(&mut self, count: usize) {
        self.locations.resize(count);
    }

    #[inline]
    pub(crate) fn set_location(&mut self, inst: Inst, location: Option<Md>) {
        if location != self.location(inst) {
            self.locations[inst] = location.into();
        }
    }

    #[inline]
    pub fn attachments(&self, inst: Inst) -> Attachments {
        self.attachments.get(&inst).copied().unwrap_or_default()
    }

    pub(crate) fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        if attachments != self.attachments(inst) {
            self.attachments.insert(inst, attachments);
        }
    }

    #[inline]
    fn list(&self, gap: Gap) -> RecordList {
        match gap {
            Gap::Start(block) => self.at_start[block],
            Gap::After(inst) => self.after[inst],
        }
    }

    #[inline]
    fn list_mut(&mut self, gap: Gap) -> &mut RecordList {
        match gap {
            Gap::Start(block) => &mut self.at_start[block],
            Gap::After(inst) => &mut self.after[inst],
        }
    }

    #[inline]
    fn chain(&self, first: PackedOption<RecordId>) -> impl Iterator<Item = RecordId> {
        successors(first.expand(), |&id| self.records[id].next.expand())
    }

    #[inline(always)]
    pub fn records_in(&self, gap: Gap) -> impl Iterator<Item = RecordId> {
        Records { info: self, next: self.list(gap).first }
    }

    /// The block's records, in order.
    #[inline]
    pub fn records_of<'a>(&'a self, code: &'a Code, block: Block) -> impl Iterator<Item = RecordId> + 'a {
        std::iter::once(Gap::Start(block)).chain(code.body(block).map(Gap::After)).flat_map(|gap| self.records_in(gap))
    }

    /// Every record, in no particular order.
    pub fn records(&self) -> impl Iterator<Item = RecordId> {
        self.records.iter().filter(|(_, node)| node.block.is_some()).map(|(id, _)| id)
    }

    pub fn block_of(&self, id: RecordId) -> Block {
        self.records[id].block.expect("the record is not removed")
    }

    /// The records that name an instruction or an argument, oldest first.
    #[inline(always)]
    pub fn records_naming(&self, value: Value) -> SmallVec<RecordId, 4> {
        let first = match value.kind() {
            ValueKind::Inst(inst) => self.inst_mentions[inst].expand(),
            ValueKind::Argument(index) => self.argument_mentions.get(&index).and_then(|first| first.expand()),
            ValueKind::Block(_) | ValueKind::Const(_) => None,
        };
        first.map_or_else(SmallVec::new, |first| self.current_mentions(first, value))
    }

    #[inline(never)]
    fn current_mentions(&self, first: Mention, value: Value) -> SmallVec<RecordId, 4> {
        let mentioned = successors(Some(first), |&mention| self.mentions[mention].1.expand())
            .map(|mention| self.mentions[mention].0);
        let is_current =
            |&id: &RecordId| self.records[id].block.is_some() && self[id].values().any(|other| other == value);
        let mut found = SmallVec::new();
        mentioned.filter(is_current).for_each(|id| found.push(id));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    fn mention(&mut self, id: RecordId, value: Value) {
        let head = match value.kind() {
            ValueKind::Inst(inst) => &mut self.inst_mentions[inst],
            ValueKind::Argument(index) => self.argument_mentions.entry(index).or_default(),
            ValueKind::Block(_) | ValueKind::Const(_) => return,
        };
        *head = self.mentions.push((id, *head)).into();
    }

    fn values_of(&self, id: RecordId) -> SmallVec<Value, 4> {
        let mut values = self[id].operands.clone();
        if let Some(address) = self[id].assignment.as_ref().and_then(|assignment| assignment.address) {
            values.push(address);
        }
        values
    }

    /// Changes a record in place, and indexes the values that it newly names.
    pub(crate) fn update(&mut self, id: RecordId, change: impl FnOnce(&mut Record)) {
        let before = self.values_of(id);
        self.is_touched = true;
        change(&mut self.records[id].record);
        self.values_of(id)
            .into_iter()
            .filter(|value| !before.contains(value))
            .for_each(|value| self.mention(id, value));
    }

    /// Adds a record that is in no gap yet.
    fn create(&mut self, record: Record, block: Block) -> RecordId {
        self.is_touched = true;
        let id = self.records.push(RecordNode { record, block: block.into(), next: None.into() });
        self.values_of(id).into_iter().for_each(|value| self.mention(id, value));
        id
    }

    fn concatenate(&mut self, front: RecordList, back: RecordList) -> RecordList {
        let Some(last) = self.chain(front.last).last() else { return back };
        self.records[last].next = back.first;
        RecordList { first: front.first, last: back.last.expand().unwrap_or(last).into() }
    }

    pub(crate) fn push(&mut self, gap: Gap, block: Block, record: Record) {
        let id = self.create(record, block).into();
        *self.list_mut(gap) = self.concatenate(self.list(gap), RecordList { first: id, last: id });
    }

    pub(crate) fn push_front(&mut self, gap: Gap, block: Block, record: Record) {
        let id = self.create(record, block).into();
        *self.list_mut(gap) = self.concatenate(RecordList { first: id, last: id }, self.list(gap));
    }

    pub(crate) fn insert_after(&mut self, previous: RecordId, record: Record) {
        let id = self.create(record, self.block_of(previous));
        self.records[id].next = std::mem::replace(&mut self.records[previous].next, id.into());
    }

    pub(crate) fn remove(&mut self, id: RecordId) {
        self.records[id].block = None.into();
        self.is_touched = true;
    }

    /// Moves the records of one gap to the end of another. If the block differs, call [`Self::rehome`].
    #[inline]
    pub(crate) fn splice(&mut self, from: Gap, to: Gap) {
        if self.list(from).first.is_some() {
            let moved = std::mem::take(self.list_mut(from));
            *self.list_mut(to) = self.concatenate(self.list(to), moved);
        }
    }

    /// Notes that the records of `gap` are now in `block`.
    pub(crate) fn rehome(&mut self, gap: Gap, block: Block) {
        for id in self.records_in(gap).collect::<SmallVec<_, 8>>() {
            self.records[id].block = block.into();
        }
    }
}
