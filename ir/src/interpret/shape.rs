//! How a value of any type is spread over words.

use smallvec::SmallVec;

use super::word::{Word, mask};
use crate::{DataLayout, Type, TypeKind};

/// A value that would take more words than this is not supported.
const MAX_WORDS: u64 = 1 << 16;

/// One word of a value.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    /// In bits from the start of the value in memory.
    pub(super) offset: u64,
    pub(super) width: u32,
}

pub(super) type Leaves = SmallVec<Leaf, 4>;

/// The width of an integer, float or pointer.
#[inline]
pub(super) fn scalar_width(ty: Type) -> u32 {
    ty.int_width().unwrap_or_else(|| ty.primitive_width().map_or(64, |width| width as u32))
}

/// `None` for a type that only the target understands, or that is too large.
pub(super) fn leaves(layout: &DataLayout, ty: Type) -> Option<Leaves> {
    let mut found = Leaves::new();
    collect(layout, ty, 0, &mut found).map(|()| found)
}

fn collect(layout: &DataLayout, ty: Type, offset: u64, found: &mut Leaves) -> Option<()> {
    match ty.kind() {
        TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. } => {
            let width = scalar_width(ty);
            found.extend(
                (0..width)
                    .step_by(64)
                    .map(|low| Leaf { offset: offset + u64::from(low), width: (width - low).min(64) }),
            );
        }
        TypeKind::Void | TypeKind::Token | TypeKind::Metadata | TypeKind::Label => {}
        _ => {
            for index in 0..ty.member_count().filter(|&count| count <= MAX_WORDS)? {
                collect(layout, ty.member(index)?, offset + member_offset(layout, ty, index)?, found)?;
            }
        }
    }
    (found.len() as u64 <= MAX_WORDS).then_some(())
}

/// In bits.
pub(super) fn member_offset(layout: &DataLayout, ty: Type, index: u64) -> Option<u64> {
    match ty.kind() {
        TypeKind::Struct { .. } => layout.field_offset(ty, index as usize)?.checked_mul(8),
        TypeKind::Vector { element, .. } => Some(index * u64::from(scalar_width(element))),
        _ => layout.alloc_size(ty.member(index)?)?.checked_mul(index)?.checked_mul(8),
    }
}

/// Lays a value out as in memory, in words of 64 bits. Padding is undefined.
pub(super) fn pack(leaves: &[Leaf], words: &[Word]) -> SmallVec<Word, 4> {
    let end = leaves.last().map_or(0, |leaf| leaf.offset + u64::from(leaf.width));
    let mut packed = smallvec::from_elem(Word::undef(64), end.div_ceil(64) as usize);
    for (leaf, &word) in leaves.iter().zip(words) {
        deposit(&mut packed, leaf.offset, leaf.width, word);
    }
    // What is left of the last byte is stored as zeros.
    if !end.is_multiple_of(8) {
        deposit(&mut packed, end, 8 - (end % 8) as u32, Word::new(0));
    }
    packed
}

/// Sets `width` bits at a bit offset. What falls outside `packed` is dropped.
#[inline]
pub(super) fn deposit(packed: &mut [Word], offset: u64, width: u32, word: Word) {
    let (index, shift, word) = ((offset / 64) as usize, (offset % 64) as u32, word.masked(mask(width)));
    let mut merge = |index: usize, place: &dyn Fn(u64) -> u64| {
        if let Some(target) = packed.get_mut(index) {
            let (kept, new) = (target.masked(!place(mask(width))), word.map(place));
            *target = Word { bits: kept.bits | new.bits, undefined: kept.undefined | new.undefined };
        }
    };
    merge(index, &|bits| bits << shift);
    if shift + width > 64 {
        merge(index + 1, &|bits| bits >> (64 - shift));
    }
}

/// The inverse of [`pack`], for one leaf.
#[inline]
pub(super) fn extract(packed: &[Word], leaf: Leaf) -> Word {
    let half = |half: u64| packed.get((leaf.offset / 64 + half) as usize).copied().unwrap_or(Word::undef(64));
    let join = |low: u64, high: u64| ((u128::from(high) << 64 | u128::from(low)) >> (leaf.offset % 64)) as u64;
    Word { bits: join(half(0).bits, half(1).bits), undefined: join(half(0).undefined, half(1).undefined) }
        .masked(mask(leaf.width))
}
