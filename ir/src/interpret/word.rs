//! The interpreter's unit of data.

use std::fmt;

use super::memory::{self, offset_of};

/// Up to 64 bits, zero above their width. An `undef` bit is set in `undefined` and clear in `bits`; a word is poison
/// if any bit is set in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub bits: u64,
    pub undefined: u64,
}

/// The low `width` bits, for a width of 1 to 64.
#[inline]
pub(super) const fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

impl Word {
    #[inline]
    pub const fn new(bits: u64) -> Self {
        Self { bits, undefined: 0 }
    }

    pub(super) const fn undef(width: u32) -> Self {
        Self { bits: 0, undefined: mask(width) }
    }

    pub(super) const fn poison(width: u32) -> Self {
        Self { bits: mask(width), undefined: mask(width) }
    }

    #[inline]
    pub(super) fn is_poison(self) -> bool {
        self.bits & self.undefined != 0
    }

    #[inline]
    pub(super) fn masked(self, mask: u64) -> Self {
        Self { bits: self.bits & mask, undefined: self.undefined & mask }
    }

    /// Applies one rearrangement of bits to the value and to its definedness alike.
    #[inline]
    pub(super) fn map(self, rearrange: impl Fn(u64) -> u64) -> Self {
        Self { bits: rearrange(self.bits), undefined: rearrange(self.undefined) }
    }

    /// Whether this is a right result where `original` was: the same in every bit that was defined.
    pub fn refines(self, original: Self) -> bool {
        ((self.bits ^ original.bits) & !original.signs_of_nans() | self.undefined) & !original.undefined == 0
            || self.stands_in_for(original)
    }

    /// A constant may be read in place of a local that only holds a copy of it.
    fn stands_in_for(self, original: Self) -> bool {
        self.undefined == 0
            && memory::is_in_constant(self.bits)
            && memory::is_in_local(original.bits)
            && offset_of(self.bits) == offset_of(original.bits)
    }

    /// The sign bit of each `double` or `float` here that is the NaN of an invalid operation, which may have either sign.
    fn signs_of_nans(self) -> u64 {
        let is_double = self.bits << 1 == 0x7ff8 << 49;
        let is_float = |shift: u32| (self.bits >> shift) as u32 & u32::MAX >> 1 == 0x7fc0 << 16;
        u64::from(is_double || is_float(32)) << 63 | u64::from(is_float(0)) << 31
    }

    /// Whether the bits have the form of an address in the sandbox.
    pub fn is_address(self) -> bool {
        memory::is_address(self.bits)
    }

    pub fn list(words: &[Self]) -> String {
        words.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }
}

/// Small numbers in decimal, addresses as an allocation and an offset, and the rest in hexadecimal.
impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.bits as i64, memory::describe(self.bits)) {
            _ if self.is_poison() => write!(formatter, "poison"),
            _ if self.undefined != 0 && self.bits == 0 => write!(formatter, "undefined"),
            (small @ -0x8000_0000..=0xffff_ffff, _) => write!(formatter, "{small}"),
            (_, Some(address)) => write!(formatter, "{address}"),
            _ => write!(formatter, "{:#x}", self.bits),
        }
    }
}
