//! What is known of an integer of at most 64 bits: single bits, and bounds as an unsigned and as a signed number.
//!
//! It holds unless the integer is poison. Each of the three views sharpens the other two.

use mini_ir::{BinaryOp, CastOp, Flags, Int, IntPredicate};

use super::Region;

/// The least and the greatest value, with room for any sum or difference.
type Bounds = (i128, i128);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Known {
    width: u32,
    pub zeros: u64,
    pub ones: u64,
    unsigned: (u64, u64),
    signed: (i64, i64),
}

fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).unwrap_or(0).wrapping_sub(1)
}

impl Known {
    pub const MAX_WIDTH: u32 = 64;

    pub fn nothing(width: u32) -> Self {
        let most = (low_bits(width) >> 1) as i64;
        Self { width, zeros: 0, ones: 0, unsigned: (0, low_bits(width)), signed: (!most, most) }
    }

    pub fn exactly(value: Int) -> Self {
        let (ones, signed, width) = (value.unsigned() as u64, value.signed() as i64, value.width());
        Self { width, zeros: !ones & low_bits(width), ones, unsigned: (ones, ones), signed: (signed, signed) }
    }

    pub fn within(self, region: Region) -> Self {
        let (unsigned, signed) = (region.bounds(false), region.bounds(true));
        let unsigned = (unsigned.0.unsigned() as i128, unsigned.1.unsigned() as i128);
        self.bounded(false, unsigned).bounded(true, (signed.0.signed(), signed.1.signed())).sharpened()
    }

    pub fn with_bits(self, zeros: u64, ones: u64) -> Self {
        let mask = low_bits(self.width);
        Self { zeros: (self.zeros | zeros) & mask, ones: (self.ones | ones) & mask, ..self }.sharpened()
    }

    pub fn with_bounds(self, signed: bool, bounds: Bounds) -> Self {
        self.bounded(signed, bounds).sharpened()
    }

    /// Bounds that no value meets mean poison or dead code, and are ignored.
    fn bounded(self, signed: bool, (least, most): Bounds) -> Self {
        let (least, most) = (least.max(self.bounds(signed).0), most.min(self.bounds(signed).1));
        match signed {
            _ if least > most => self,
            true => Self { signed: (least as i64, most as i64), ..self },
            false => Self { unsigned: (least as u64, most as u64), ..self },
        }
    }

    fn sharpened(mut self) -> Self {
        let (mask, spare) = (low_bits(self.width), 64 - self.width);
        let (sign, possible) = (1 << (self.width - 1), !self.zeros & mask);
        let signed = |bits: u64| i128::from((bits << spare) as i64 >> spare);
        self = self.bounded(false, (self.ones.into(), possible.into()));
        self = self.bounded(true, (signed(self.ones | possible & sign), signed(possible & (self.ones | !sign))));
        if (self.signed.0 < 0) == (self.signed.1 < 0) {
            self = self.bounded(false, ((self.signed.0 as u64 & mask).into(), (self.signed.1 as u64 & mask).into()));
        }
        let (least, most) = self.unsigned;
        if (least ^ most) & sign == 0 {
            self = self.bounded(true, (signed(least), signed(most)));
        }
        let shared = mask & !low_bits((least ^ most).bit_width());
        (self.zeros, self.ones) = (self.zeros | shared & !least, self.ones | shared & least);
        if self.zeros & self.ones == 0 { self } else { Self::nothing(self.width) }
    }

    /// What holds of a value that is one of the two.
    pub fn or(self, other: Self) -> Self {
        Self {
            width: self.width,
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            unsigned: (self.unsigned.0.min(other.unsigned.0), self.unsigned.1.max(other.unsigned.1)),
            signed: (self.signed.0.min(other.signed.0), self.signed.1.max(other.signed.1)),
        }
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn bounds(self, signed: bool) -> Bounds {
        if signed {
            (self.signed.0.into(), self.signed.1.into())
        } else {
            (self.unsigned.0.into(), self.unsigned.1.into())
        }
    }

    pub fn value(self) -> Option<Int> {
        (self.unsigned.0 == self.unsigned.1).then(|| Int::new(self.width, self.unsigned.0.into()))
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Whether `width` bits hold the value.
    pub fn fits(self, width: u32, signed: bool) -> bool {
        Self::nothing(width).holds(signed, self.bounds(signed))
    }

    fn holds(self, signed: bool, (least, most): Bounds) -> bool {
        self.bounds(signed).0 <= least && most <= self.bounds(signed).1
    }

    pub fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        if predicate.is_equality() {
            let are_apart = |signed| {
                self.bounds(signed).1 < other.bounds(signed).0 || other.bounds(signed).1 < self.bounds(signed).0
            };
            let differ = self.zeros & other.ones | self.ones & other.zeros != 0 || are_apart(false) || are_apart(true);
            let are_same = self.value().is_some() && self.value() == other.value();
            return (differ || are_same).then_some(differ == (predicate == IntPredicate::Ne));
        }
        let (left, right) = (self.bounds(predicate.is_signed()), other.bounds(predicate.is_signed()));
        let at_one_end = predicate.holds_for(left.0.cmp(&right.1));
        (at_one_end == predicate.holds_for(left.1.cmp(&right.0))).then_some(at_one_end)
    }

    /// What is known once `self predicate other` is.
    pub fn given(self, predicate: IntPredicate, other: Self) -> Self {
        use IntPredicate::*;
        let (signed, (least, most)) = (predicate.is_signed(), other.bounds(predicate.is_signed()));
        match predicate {
            Eq => self.bounded(false, (least, most)).with_bits(other.zeros, other.ones),
            Ne if other.value().is_none() => self,
            Ne => [false, true].into_iter().fold(self, |known, signed| {
                let ((least, most), excluded) = (known.bounds(signed), other.bounds(signed).0);
                known.with_bounds(signed, (least + i128::from(least == excluded), most - i128::from(most == excluded)))
            }),
            Ult | Slt => self.with_bounds(signed, (i128::MIN, most - 1)),
            Ule | Sle => self.with_bounds(signed, (i128::MIN, most)),
            Ugt | Sgt => self.with_bounds(signed, (least + 1, i128::MAX)),
            Uge | Sge => self.with_bounds(signed, (least, i128::MAX)),
        }
    }

    /// Bounds on what the operation would give if it never wrapped.
    fn unwrapped(self, op: BinaryOp, other: Self, signed: bool) -> Option<Bounds> {
        let ((a, b), (c, d)) = (self.bounds(signed), other.bounds(signed));
        let product = |c: i128, d: i128| {
            let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y));
            corners.into_iter().fold((i128::MAX, i128::MIN), |(least, most), x| (least.min(x), most.max(x)))
        };
        let power = |amount: u64| 1i128 << amount.min(u64::from(self.width) - 1);
        Some(match op {
            BinaryOp::Add => (a + c, b + d),
            BinaryOp::Sub => (a - d, b - c),
            BinaryOp::Mul => product(c, d),
            BinaryOp::Shl => product(power(other.unsigned.0), power(other.unsigned.1)),
            _ => return None,
        })
    }

    /// Those of `nuw` and `nsw` that the operation is sure to keep.
    pub fn kept_promises(self, op: BinaryOp, other: Self) -> Flags {
        let fits =
            |signed| self.unwrapped(op, other, signed).is_some_and(|all| Self::nothing(self.width).holds(signed, all));
        [(false, Flags::NUW), (true, Flags::NSW)].into_iter().filter(|view| fits(view.0)).map(|view| view.1).collect()
    }

    pub fn apply(self, op: BinaryOp, flags: Flags, other: Self) -> Self {
        let (zeros, ones) = self.result_bits(op, other);
        let mut result = Self::nothing(self.width);
        for (signed, promise) in [(false, Flags::NUW), (true, Flags::NSW)] {
            let unwrapped = self.unwrapped(op, other, signed);
            let kept = unwrapped.filter(|&all| flags.contains(promise) || result.holds(signed, all));
            result = kept.map_or(result, |bounds| result.bounded(signed, bounds));
        }
        if let Some((signed, bounds)) = self.result_bounds(op, other) {
            result = result.bounded(signed, bounds);
        }
        result.with_bits(zeros, ones)
    }

    fn result_bounds(self, op: BinaryOp, other: Self) -> Option<(bool, Bounds)> {
        let ((a, b), (c, d)) = (self.bounds(false), other.bounds(false));
        let ((low, high), (least_divisor, most_divisor)) = (self.bounds(true), other.bounds(true));
        let (least_shift, most_shift) = (c.min(63), d.min(63));
        Some(match op {
            BinaryOp::And => (false, (0, b.min(d))),
            BinaryOp::Or => (false, (a.max(c), b + d)),
            BinaryOp::LShr => (false, (a >> most_shift, b >> least_shift)),
            BinaryOp::UDiv => (false, (a / d.max(1), b / c.max(1))),
            BinaryOp::URem => (false, (0, b.min(d - 1))),
            BinaryOp::AShr => {
                (true, ((low >> least_shift).min(low >> most_shift), (high >> least_shift).max(high >> most_shift)))
            }
            BinaryOp::SDiv if least_divisor >= 0 => {
                (true, ((low / least_divisor.max(1)).min(0), (high / least_divisor.max(1)).max(0)))
            }
            BinaryOp::SRem => {
                let most = least_divisor.abs().max(most_divisor.abs()) - 1;
                (true, (low.min(0).max(-most), high.max(0).min(most)))
            }
            _ => return None,
        })
    }

    /// The zeros and the ones, with anything above the width.
    fn result_bits(self, op: BinaryOp, other: Self) -> (u64, u64) {
        let amount = other.value().and_then(Int::as_shift);
        let fill = |bits: u64, amount: u32| (Int::new(self.width, bits.into()).signed() >> amount) as u64;
        match (op, amount) {
            (BinaryOp::And, _) => (self.zeros | other.zeros, self.ones & other.ones),
            (BinaryOp::Or, _) => (self.zeros & other.zeros, self.ones | other.ones),
            (BinaryOp::Xor, _) => {
                (self.zeros & other.zeros | self.ones & other.ones, self.zeros & other.ones | self.ones & other.zeros)
            }
            (BinaryOp::Add, _) => self.sum_bits(other.zeros, other.ones, 0),
            (BinaryOp::Sub, _) => self.sum_bits(other.ones, other.zeros, 1),
            (BinaryOp::Mul, _) => {
                (low_bits(self.trailing_zeros() + other.trailing_zeros()), self.ones & other.ones & 1)
            }
            (BinaryOp::Shl, Some(amount)) => (self.zeros << amount | low_bits(amount), self.ones << amount),
            (BinaryOp::Shl, None) => (low_bits(self.trailing_zeros() + other.unsigned.0.min(64) as u32), 0),
            (BinaryOp::LShr, Some(amount)) => (self.zeros >> amount, self.ones >> amount),
            (BinaryOp::AShr, Some(amount)) => (fill(self.zeros, amount), fill(self.ones, amount)),
            _ => (0, 0),
        }
    }

    /// A carry is known where the greatest and the least possible sum agree on it.
    fn sum_bits(self, zeros: u64, ones: u64, carry: u64) -> (u64, u64) {
        let most = (!self.zeros).wrapping_add(!zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(ones).wrapping_add(carry);
        let carries = !(most ^ self.zeros ^ zeros) | (least ^ self.ones ^ ones);
        let known = (self.zeros | self.ones) & (zeros | ones) & carries;
        (!most & known, least & known)
    }

    pub fn cast(self, op: CastOp, flags: Flags, width: u32) -> Self {
        let source = if flags.contains(Flags::NNEG) { self.with_bounds(true, (0, i128::MAX)) } else { self };
        let keeps = |signed: bool, extension: CastOp, promise: Flags| {
            op == extension || op == CastOp::Trunc && (flags.contains(promise) || self.fits(width, signed))
        };
        let mut result = Self::nothing(width);
        for (signed, extension, promise) in [(false, CastOp::ZExt, Flags::NUW), (true, CastOp::SExt, Flags::NSW)] {
            if keeps(signed, extension, promise) {
                result = result.bounded(signed, source.bounds(signed));
            }
        }
        result.with_bits(source.zeros, source.ones)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 4;

    fn admits(known: Known, value: Int) -> bool {
        known.or(Known::exactly(value)) == known
    }

    /// What is known of each pair of values, with all that it admits.
    fn samples() -> Vec<(Known, Vec<Int>)> {
        let values = || (0..1 << WIDTH).map(|value| Int::new(WIDTH, value));
        let pairs =
            values().flat_map(|first| values().skip(first.unsigned() as usize).step_by(3).map(move |x| (first, x)));
        let all = pairs.map(|(first, second)| Known::exactly(first).or(Known::exactly(second)));
        all.map(|known| (known, values().filter(|&value| admits(known, value)).collect())).collect()
    }

    #[test]
    fn every_result_is_admitted() {
        use BinaryOp::*;
        use IntPredicate::*;
        let samples = samples();
        for ((left, lefts), (right, rights)) in samples.iter().flat_map(|x| samples.iter().map(move |y| (x, y))) {
            let pairs = || lefts.iter().flat_map(|&x| rights.iter().map(move |&y| (x, y)));
            for op in [Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv, SDiv, URem, SRem] {
                for flags in [Flags::empty(), Flags::NUW, Flags::NSW] {
                    let (known, kept) = (left.apply(op, flags, *right), left.kept_promises(op, *right));
                    assert!(pairs().all(|(x, y)| x.apply(op, flags, y).is_none_or(|result| admits(known, result))));
                    assert!(pairs().all(|(x, y)| x.apply(op, flags | kept, y) == x.apply(op, flags, y)));
                }
            }
            for predicate in [Eq, Ne, Ult, Uge, Sgt, Sle] {
                let (outcome, given) = (left.compare(predicate, *right), left.given(predicate, *right));
                assert!(pairs().all(|(x, y)| outcome.is_none_or(|outcome| outcome == x.compare(predicate, y))));
                assert!(pairs().all(|(x, y)| !x.compare(predicate, y) || admits(given, x)));
            }
        }
    }
}
