//! Every use of an alloca, as the bytes that it accesses.

use std::ops::Range;

use mini_ir::{Align, CastOp, Editor, Inst, Int, Op, Type, Use, Value, alloca_size, constant_step};
use mini_pm::analysis::{MemoryLocation, ObjectKind, Subject};

use super::aggregates;
use crate::memory::{BulkWrite, Content, LoadOrStore, is_plain_data, marked_object};
use crate::simplify::simplify;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    Fill,
    CopyIn,
    CopyOut,
    /// An access that must stay as it is, at whatever address.
    Pinned,
}

pub(super) struct Slice {
    pub(super) bytes: Range<u64>,
    pub(super) kind: Kind,
    /// The operand that is the address.
    pub(super) slot: Use,
    /// Whether it may be cut into several accesses.
    pub(super) is_divisible: bool,
}

/// A use that must be rewritten before the alloca can be cut.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    /// A load or store of a struct or an array.
    Aggregate(Inst),
    /// A phi or select.
    Merge(Inst),
    /// An instruction that is unused, or simplifies.
    Needless(Inst),
}

pub(super) struct Uses {
    pub(super) alloca: Inst,
    pub(super) allocated: Type,
    pub(super) size: u64,
    pub(super) align: Align,
    /// In the order of their first bytes.
    pub(super) slices: Vec<Slice>,
    /// The addresses computed from the alloca's, each after its operand.
    pub(super) addresses: Vec<Inst>,
    /// Its lifetime markers.
    pub(super) markers: Vec<Inst>,
    /// Accesses to no bytes, or to none of the object's.
    pub(super) void: Vec<Inst>,
    pub(super) obstacles: Vec<Obstacle>,
}

impl Uses {
    /// The error is a user that is not understood, or the alloca itself if it is not a plain part of the frame.
    pub(super) fn of(editor: &Editor, alloca: Inst) -> Result<Self, Inst> {
        let (Op::Alloca(allocated, align), layout) = (editor.op(alloca), &editor.context().layout) else {
            return Err(alloca);
        };
        let is_plain = editor.flags(alloca).is_empty() && editor.block_of(alloca) == editor.entry();
        let size = alloca_size(editor, layout, alloca).filter(|&size| is_plain && size < 1 << 32).ok_or(alloca)?;

        let (slices, addresses, markers, void, obstacles) = Default::default();
        let mut uses = Self { alloca, allocated, size, align, slices, addresses, markers, void, obstacles };
        let index_width = layout.index_width(editor.type_of(alloca)).min(64);
        let mut pending = vec![(alloca, 0i64)];
        while let Some((pointer, offset)) = pending.pop() {
            for slot in editor.uses(pointer) {
                let user = editor.user(slot);
                if let Some(step) = address_step(editor, user) {
                    uses.addresses.push(user);
                    pending.push((user, Int::new(index_width, offset.wrapping_add(step).into()).signed() as i64));
                } else {
                    uses.add(editor, slot, offset).ok_or(user)?;
                }
            }
        }
        uses.slices.sort_by_key(|slice| (slice.bytes.start, editor.user(slice.slot)));
        uses.pin_inner_copies(editor);
        uses.keep_integers_whole(editor);
        Ok(uses)
    }

    /// Notes a use of the address `offset` bytes into the alloca.
    fn add(&mut self, editor: &Editor, slot: Use, offset: i64) -> Option<()> {
        let user = editor.user(slot);
        if let Some(access) = LoadOrStore::of(editor, user) {
            return self.add_access(editor, slot, offset, access);
        } else if let Some(write) = BulkWrite::of(editor, user) {
            return self.add_bulk_write(editor, slot, offset, write);
        } else if marked_object(editor, user).is_some() {
            self.markers.push(user);
        } else {
            self.obstacles.push(obstacle(editor, user)?);
        }
        Some(())
    }

    fn add_access(&mut self, editor: &Editor, slot: Use, offset: i64, access: LoadOrStore) -> Option<()> {
        let (user, layout) = (editor.user(slot), &editor.context().layout);
        let is_address = editor.operand_index(slot) == usize::from(access.stored.is_some());
        let size = layout.store_size(access.ty).filter(|_| is_address)?;
        if !access.is_simple() {
            self.add_slice(slot, offset, size, Kind::Pinned, false)?;
        } else if aggregates::can_split(access.ty) {
            self.obstacles.push(Obstacle::Aggregate(user));
        } else if !(0..self.size as i64).contains(&offset) {
            self.void.push(user);
        } else {
            let kind = if access.stored.is_some() { Kind::Store(access.ty) } else { Kind::Load(access.ty) };
            let is_integer = access.ty.is_int() && is_plain_data(layout, access.ty);
            let is_divisible = is_integer && (size == self.size || only_copies(editor, user, access.stored));
            self.add_slice(slot, offset, size, kind, is_divisible)?;
        }
        Some(())
    }

    fn add_bulk_write(&mut self, editor: &Editor, slot: Use, offset: i64, write: BulkWrite) -> Option<()> {
        let kind = match write.content {
            _ if write.is_volatile || write.length.is_none() => Kind::Pinned,
            _ if write.length == Some(0) => {
                self.void.push(editor.user(slot));
                return Some(());
            }
            Content::Fill(_) => Kind::Fill,
            Content::Copy(_) if editor.operand_index(slot) == 1 => Kind::CopyIn,
            Content::Copy(_) => Kind::CopyOut,
        };
        let size = write.length.or_else(|| self.size.checked_sub(offset.try_into().ok()?))?;
        self.add_slice(slot, offset, size, kind, kind != Kind::Pinned)
    }

    /// `None` unless these are some of the alloca's bytes.
    fn add_slice(&mut self, slot: Use, offset: i64, size: u64, kind: Kind, is_divisible: bool) -> Option<()> {
        let start = u64::try_from(offset).ok()?;
        let end = start.checked_add(size).filter(|&end| start < end && end <= self.size)?;
        self.slices.push(Slice { bytes: start..end, kind, slot, is_divisible });
        Some(())
    }

    /// A copy from one part of the alloca to another may overlap itself, and its two sides would be cut differently.
    fn pin_inner_copies(&mut self, editor: &Editor) {
        let is_copy = |slice: &&mut Slice| matches!(slice.kind, Kind::CopyIn | Kind::CopyOut);
        let mut copies: Vec<&mut Slice> = self.slices.iter_mut().filter(is_copy).collect();
        copies.sort_by_key(|slice| editor.user(slice.slot));
        let sides = copies.chunk_by_mut(|first, second| editor.user(first.slot) == editor.user(second.slot));
        for slice in sides.filter(|sides| sides.len() > 1).flatten() {
            (slice.kind, slice.is_divisible) = (Kind::Pinned, false);
        }
    }

    /// Cutting an integer pays only if a part of it is written alone: to read a part is a shift.
    fn keep_integers_whole(&mut self, editor: &Editor) {
        let writes = self.slices.iter().filter(|slice| !matches!(slice.kind, Kind::Load(_) | Kind::CopyOut));
        let mut ends: Vec<u64> = writes.flat_map(|slice| [slice.bytes.start, slice.bytes.end]).collect();
        ends.sort_unstable();
        let register = u64::from(editor.context().layout.pointer_width(Type::PTR) / 8);
        for Slice { bytes, kind, is_divisible, .. } in &mut self.slices {
            if matches!(kind, Kind::Load(_) | Kind::Store(_)) && bytes.end - bytes.start <= register {
                let next = ends.get(ends.partition_point(|&end| end <= bytes.start));
                *is_divisible &= next.is_some_and(|&end| end < bytes.end);
            }
        }
    }

    /// The other allocas that this one is copied to or from.
    pub(super) fn copy_partners(&self, editor: &Editor) -> Vec<Inst> {
        let partner = |slice: &Slice| {
            let other = MemoryLocation::new(Subject::new(editor), other_side(editor, slice)?, None);
            other.object.as_inst().filter(|_| other.kind == ObjectKind::Alloca)
        };
        let mut partners: Vec<Inst> = self.slices.iter().filter_map(partner).collect();
        partners.sort_unstable();
        partners.dedup();
        // Looking at a much used alloca again for each of its partners would be quadratic. The next round will.
        partners.retain(|&partner| editor.uses(partner).nth(16).is_none());
        partners
    }
}

/// The address that a copy reads if the slice is its destination, and the other way round.
pub(super) fn other_side(editor: &Editor, slice: &Slice) -> Option<Value> {
    match slice.kind {
        Kind::CopyIn => Some(editor.operands(editor.user(slice.slot))[2]),
        Kind::CopyOut => Some(editor.operands(editor.user(slice.slot))[1]),
        _ => None,
    }
}

/// How many bytes `inst` adds to the pointer that is its first operand, if that is all it does.
pub(super) fn address_step(editor: &Editor, inst: Inst) -> Option<i64> {
    matches!(editor.op(inst), Op::Gep(_) | Op::Cast(CastOp::BitCast)).then_some(())?;
    constant_step(editor, &editor.context().layout, inst).map(|(_, step)| step)
}

/// Whether a load is only stored elsewhere, or a store only writes what was loaded or a constant.
fn only_copies(editor: &Editor, access: Inst, stored: Option<Value>) -> bool {
    match stored {
        Some(value) => {
            value.as_const().is_some() || value.as_inst().is_some_and(|inst| matches!(editor.op(inst), Op::Load(_)))
        }
        None => editor.users(access).all(|user| matches!(editor.op(user), Op::Store(_))),
    }
}

fn obstacle(editor: &Editor, user: Inst) -> Option<Obstacle> {
    let op = editor.op(user);
    if op.signature().is_some() || !editor.context().is_removable(editor, user) {
        None
    } else if !editor.is_used(user) || simplify(editor, user).is_some() {
        Some(Obstacle::Needless(user))
    } else {
        matches!(op, Op::Phi | Op::Select).then_some(Obstacle::Merge(user))
    }
}
