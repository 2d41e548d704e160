//! Where to cut an alloca, and what type of value each piece holds.

use std::ops::Range;

use mini_ir::{DataLayout, Editor, Type, TypeKind, sole};

use super::slices::{Kind, Slice, Uses};
use crate::memory::is_plain_data;

/// The most bytes for an integer that no access has as its type.
const MAX_INTEGER_SIZE: u64 = 16;
/// The most bytes for an integer that stands for a copy. More would take several registers for the whole way.
const MAX_COPY_SIZE: u64 = 8;
/// How many more accesses cutting may make: this many, and as many again for each 64 that there are.
const MAX_GROWTH: usize = 1024;

pub(super) struct Piece {
    pub(super) bytes: Range<u64>,
    /// The type of the SSA values that will hold it. `None` if it stays in memory.
    pub(super) ty: Option<Type>,
    /// Whether it stays in memory only because nothing has told its type yet.
    pub(super) awaits_type: bool,
    /// Whether it has a type, and some access is to a part of it.
    pub(super) is_widened: bool,
}

/// The pieces that matter, in order. `None` if cutting would do harm.
pub(super) fn plan(editor: &Editor, uses: &Uses, types_copies: bool) -> Option<Vec<Piece>> {
    let layout = &editor.context().layout;
    let (mut pieces, mut budget) = (Vec::new(), uses.slices.len() + MAX_GROWTH * (1 + uses.slices.len() / 64));
    let (mut waiting, mut inside) = (uses.slices.iter().peekable(), Vec::<&Slice>::new());
    for &[start, end] in cuts(&uses.slices).array_windows() {
        let bytes = start..end;
        inside.retain(|slice| slice.bytes.end > bytes.start);
        inside.extend(std::iter::from_fn(|| waiting.next_if(|slice| slice.bytes.start < bytes.end)));
        budget = budget.checked_sub(inside.len())?;

        let align = uses.align.at_offset(bytes.start as i64);
        let keeps_alignment = |slice: &&Slice| {
            align.at_offset((slice.bytes.start - bytes.start) as i64) >= uses.align.at_offset(slice.bytes.start as i64)
        };
        let pinned = || inside.iter().copied().filter(|slice| slice.kind == Kind::Pinned);
        pinned().all(|slice| keeps_alignment(&slice)).then_some(())?;

        let is_read = |slice: &&Slice| slice.kind == Kind::CopyOut;
        let (ty, awaits_type) = if pinned().next().is_some() {
            (None, false)
        } else if inside.iter().any(|slice| type_of(slice).is_some()) {
            (value_type(layout, &bytes, &inside), false)
        } else if inside.iter().all(is_read) || !inside.iter().any(is_read) {
            // Nothing writes these bytes, or nothing reads them.
            continue;
        } else {
            let (size, declared) = (bytes.end - bytes.start, declared_type(layout, uses.allocated, &bytes));
            let fallback = (size <= MAX_COPY_SIZE).then(|| Type::int(size as u32 * 8));
            let ty = declared.or(fallback.filter(|_| types_copies));
            (ty, ty.is_none() && fallback.is_some())
        };
        let is_widened = ty.is_some() && !are_whole(&inside, &bytes);
        pieces.push(Piece { bytes, ty, awaits_type, is_widened });
    }
    Some(pieces)
}

/// The ends of all slices, except where they fall inside one that is not divisible.
fn cuts(slices: &[Slice]) -> Vec<u64> {
    let mut cuts: Vec<u64> = slices.iter().flat_map(|slice| [slice.bytes.start, slice.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let (mut rigid, mut reach) = (slices.iter().filter(|slice| !slice.is_divisible).peekable(), 0);
    cuts.retain(|&cut| {
        while let Some(slice) = rigid.next_if(|slice| slice.bytes.start < cut) {
            reach = reach.max(slice.bytes.end);
        }
        reach <= cut
    });
    cuts
}

/// Whether each slice covers all of `bytes`.
fn are_whole(slices: &[&Slice], bytes: &Range<u64>) -> bool {
    slices.iter().all(|slice| slice.bytes.start <= bytes.start && bytes.end <= slice.bytes.end)
}

fn type_of(slice: &Slice) -> Option<Type> {
    if let Kind::Load(ty) | Kind::Store(ty) = slice.kind { Some(ty) } else { None }
}

/// A type that every access to `bytes` can be converted to or be a part of, at the least cost.
fn value_type(layout: &DataLayout, bytes: &Range<u64>, slices: &[&Slice]) -> Option<Type> {
    let exact_type = |slice: &&Slice| type_of(slice).filter(|_| slice.bytes == *bytes);
    if let Some(Some(ty)) = sole(slices.iter().map(exact_type)) {
        return Some(ty);
    }
    slices.iter().filter_map(|slice| type_of(slice)).all(|ty| is_plain_data(layout, ty)).then_some(())?;
    let exact = || slices.iter().filter_map(exact_type);
    // The narrowest lanes keep one lane's poison out of the others.
    let vector = exact()
        .filter(|ty| ty.is_vector() && is_plain_data(layout, ty.scalar()))
        .min_by_key(|ty| ty.scalar().primitive_width());
    let scalar = exact().find(|ty| ty.is_pointer()).or_else(|| exact().find(|ty| ty.is_float()));
    let size = bytes.end - bytes.start;
    let integer = (size <= MAX_INTEGER_SIZE || exact().next().is_some()).then(|| Type::int(size as u32 * 8));
    vector.or(scalar.filter(|_| are_whole(slices, bytes))).or(integer)
}

/// The pointer, float or vector that the allocated type has at exactly these bytes.
fn declared_type(layout: &DataLayout, allocated: Type, bytes: &Range<u64>) -> Option<Type> {
    let (mut ty, mut offset) = (allocated, bytes.start);
    loop {
        (ty, offset) = match ty.kind() {
            TypeKind::Array { element, .. } => (element, offset.checked_rem(layout.alloc_size(element)?)?),
            TypeKind::Struct { fields, .. } => (0..fields.len())
                .rev()
                .find_map(|index| Some((fields[index], offset.checked_sub(layout.field_offset(ty, index)?)?)))?,
            _ => break,
        };
    }
    let fits = offset == 0 && layout.store_size(ty) == Some(bytes.end - bytes.start);
    (fits && !ty.is_int() && is_plain_data(layout, ty)).then_some(ty)
}
