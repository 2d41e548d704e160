//! Conversions between floating-point constants and the `double` in which IR text spells most of them.

use num_bigint::BigUint;
use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use crate::types::FloatKind;

/// How many more fraction bits a double has than a float.
const EXTRA_FRACTION: u32 = 29;

/// The bits of `value` as a `kind`, if that loses nothing.
pub(crate) fn from_double(kind: FloatKind, value: f64) -> Option<u128> {
    fn exactly<Narrow: Float>(value: f64) -> Option<u128>
    where
        Double: FloatConvert<Narrow>,
    {
        let mut loses = false;
        let narrow: Narrow = Double::from_bits(value.to_bits().into()).convert(&mut loses).value;
        (!loses).then(|| narrow.to_bits())
    }
    let bits = value.to_bits();
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Float => {
            // By hand for a NaN, which the hardware would make quiet.
            let nan = (bits >> 32) as u32 & 0xff80_0000 | (bits >> EXTRA_FRACTION) as u32 & 0x007f_ffff;
            let narrow = if value.is_nan() { nan } else { (value as f32).to_bits() };
            (float_to_double(narrow).to_bits() == bits).then_some(narrow.into())
        }
        FloatKind::Half => exactly::<Half>(value),
        FloatKind::BFloat => exactly::<BFloat>(value),
        FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => None,
    }
}

pub(crate) fn float_to_double(bits: u32) -> f64 {
    let nan = u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x007f_ffff) << EXTRA_FRACTION;
    if f32::from_bits(bits).is_nan() { f64::from_bits(nan) } else { f32::from_bits(bits).into() }
}

/// `value` as LLVM prints it, if six digits give it exactly.
pub(crate) fn to_decimal(value: f64) -> Option<String> {
    let decimal = format!("{value:.5e}");
    let (mantissa, exponent) =
        decimal.split_once('e').filter(|_| decimal.parse() == Ok(value) && !is_cut_short(value))?;
    Some(format!("{mantissa}0e{:+03}", exponent.parse::<i32>().ok()?))
}

/// LLVM cuts the exact digits to about twenty bits before it rounds, and so misses some numbers just below a round
/// one, such as 1e-6.
fn is_cut_short(value: f64) -> bool {
    let (fraction, biased) = (value.to_bits() & ((1 << 52) - 1), (value.to_bits() >> 52 & 0x7ff) as i32);
    let significand = fraction | u64::from(biased > 0) << 52;
    let zeros = significand.trailing_zeros().min(63);
    let (odd, exponent) = (BigUint::from(significand >> zeros), biased.max(1) - 1075 + zeros as i32);
    let digits = if exponent >= 0 { odd << exponent } else { odd * BigUint::from(5u8).pow(exponent.unsigned_abs()) };
    let (dropped, text) = ((digits.bits().saturating_sub(20) * 59 / 196) as usize, digits.to_string());
    text.len() - dropped <= 6 && text.as_bytes().get(6) >= Some(&b'5')
}

/// The letter after `0x`, and the number of digits, of the kinds that are written in their own bits.
pub(crate) fn hex_form(kind: FloatKind) -> Option<(u8, usize)> {
    let letter = match kind {
        FloatKind::Half => b'H',
        FloatKind::BFloat => b'R',
        FloatKind::X86Fp80 => b'K',
        FloatKind::Fp128 => b'L',
        FloatKind::PpcFp128 => b'M',
        FloatKind::Float | FloatKind::Double => return None,
    };
    Some((letter, kind.width() as usize / 4))
}

/// The 128-bit kinds are written low half first. Converts either way.
pub(crate) fn in_written_order(kind: FloatKind, bits: u128) -> u128 {
    if kind.width() == 128 { bits.rotate_left(64) } else { bits }
}
