//! Fixed-width integer arithmetic with LLVM's semantics, for widths up to 128.

use crate::instruction::{BinaryOp, CastOp, Flags, IntPredicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    /// Zero above `width`.
    bits: u128,
}

impl Int {
    pub const MAX_WIDTH: u32 = 128;

    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: i128) -> Self {
        Self { width, bits: value as u128 & (u128::MAX >> (Self::MAX_WIDTH - width)) }
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn unsigned(self) -> u128 {
        self.bits
    }

    pub fn signed(self) -> i128 {
        let spare = Self::MAX_WIDTH - self.width;
        ((self.bits << spare) as i128) >> spare
    }

    pub fn is_zero(self) -> bool {
        self.bits == 0
    }

    pub fn is_one(self) -> bool {
        self.bits == 1
    }

    pub fn is_all_ones(self) -> bool {
        self.signed() == -1
    }

    pub fn is_negative(self) -> bool {
        self.signed() < 0
    }

    /// The low bits of `value`, as many as this has.
    pub fn like(self, value: i128) -> Self {
        Self::new(self.width, value)
    }

    /// The least and the greatest integer of a width.
    pub fn limits(width: u32, signed: bool) -> (Self, Self) {
        let least = Self::new(width, if signed { 1 << (width - 1) } else { 0 });
        (least, !least)
    }

    /// The exponent of a power of two.
    pub fn exact_log2(self) -> Option<u32> {
        self.bits.is_power_of_two().then(|| self.bits.trailing_zeros())
    }

    /// The value as an amount to shift by, unless such a shift gives poison.
    pub fn as_shift(self) -> Option<u32> {
        (self.bits < self.width.into()).then_some(self.bits as u32)
    }

    pub fn is_signed_min(self) -> bool {
        self.bits == 1 << (self.width - 1)
    }

    pub fn compare(self, predicate: IntPredicate, other: Self) -> bool {
        let order = if predicate.is_signed() { self.signed().cmp(&other.signed()) } else { self.bits.cmp(&other.bits) };
        predicate.holds_for(order)
    }

    /// Truncates or extends to `width`. `None` where that gives poison.
    pub fn cast(self, op: CastOp, flags: Flags, width: u32) -> Option<Self> {
        let result = Self::new(width, if op == CastOp::SExt { self.signed() } else { self.bits as i128 });
        let broken = [
            (Flags::NUW, result.bits != self.bits),
            (Flags::NSW, result.signed() != self.signed()),
            (Flags::NNEG, self.signed() < 0),
        ];
        broken.iter().all(|&(flag, is_broken)| !(is_broken && flags.contains(flag))).then_some(result)
    }

    /// `None` where the result is poison or the operation undefined, and for floating-point operations.
    pub fn apply(self, op: BinaryOp, flags: Flags, other: Self) -> Option<Self> {
        use BinaryOp::*;
        let (a, b, signed_a, signed_b) = (self.bits, other.bits, self.signed(), other.signed());
        let of = |bits: u128| Self::new(self.width, bits as i128);
        let unless = |flag: Flags, broken: bool, result: Self| (!(flags.contains(flag) && broken)).then_some(result);
        let wrapping = |bits: u128, unsigned: Option<u128>, signed: Option<i128>| {
            let result = of(bits);
            unless(Flags::NUW, unsigned != Some(result.bits), result)?;
            unless(Flags::NSW, signed != Some(result.signed()), result)
        };
        let amount = other.as_shift();
        match op {
            UDiv | URem | SDiv | SRem if b == 0 => None,
            SDiv | SRem if self.is_signed_min() && signed_b == -1 => None,
            Add => wrapping(a.wrapping_add(b), a.checked_add(b), signed_a.checked_add(signed_b)),
            Sub => wrapping(a.wrapping_sub(b), a.checked_sub(b), signed_a.checked_sub(signed_b)),
            Mul => wrapping(a.wrapping_mul(b), a.checked_mul(b), signed_a.checked_mul(signed_b)),
            UDiv => unless(Flags::EXACT, a % b != 0, of(a / b)),
            SDiv => unless(Flags::EXACT, signed_a % signed_b != 0, of((signed_a / signed_b) as u128)),
            URem => Some(of(a % b)),
            SRem => Some(of((signed_a % signed_b) as u128)),
            Shl => {
                let result = of(a << amount?);
                unless(Flags::NUW, result.bits >> b != a, result)?;
                unless(Flags::NSW, result.signed() >> b != signed_a, result)
            }
            LShr => unless(Flags::EXACT, a.trailing_zeros() < amount?, of(a >> b)),
            AShr => unless(Flags::EXACT, a.trailing_zeros() < amount?, of((signed_a >> b) as u128)),
            And => Some(of(a & b)),
            Or => unless(Flags::DISJOINT, a & b != 0, of(a | b)),
            Xor => Some(of(a ^ b)),
            FAdd | FSub | FMul | FDiv | FRem => None,
        }
    }
}

/// The operators wrap.
macro_rules! operators {
    ($($trait:ident $method:ident $on_bits:expr),*) => {$(
        impl std::ops::$trait for Int {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.like($on_bits(self.bits, other.bits) as i128)
            }
        }
    )*};
}

operators!(
    Add add u128::wrapping_add, Sub sub u128::wrapping_sub, Mul mul u128::wrapping_mul,
    BitAnd bitand std::ops::BitAnd::bitand, BitOr bitor std::ops::BitOr::bitor, BitXor bitxor std::ops::BitXor::bitxor
);

impl std::ops::Not for Int {
    type Output = Self;

    fn not(self) -> Self {
        self.like(!self.bits as i128)
    }
}

impl std::ops::Neg for Int {
    type Output = Self;

    fn neg(self) -> Self {
        self.like(self.bits.wrapping_neg() as i128)
    }
}
