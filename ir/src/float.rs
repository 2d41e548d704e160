//! How IR text spells floating-point constants. LLVM 22 writes most of them as a `double`.

use num_bigint::BigUint;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::types::FloatKind;

/// How many more fraction bits a double has than a float.
const EXTRA_FRACTION: u32 = 29;

/// The bits of the literal `text`, in any form that LLVM 22 or 23 writes.
pub(crate) fn parse(kind: FloatKind, text: &str) -> Option<u128> {
    let number = |hex: &str| u128::from_str_radix(hex, 16).ok().filter(|_| !hex.starts_with('+'));
    if let Some(hex) = text.strip_prefix("f0x") {
        return number(hex).filter(|_| 4 * hex.len() == kind.width() as usize);
    }
    match (text.strip_prefix("0x"), hex_form(kind), kind) {
        (Some(hex), Some((letter, _)), _) if let Some(hex) = hex.strip_prefix(char::from(letter)) => {
            number(hex).filter(|bits| bits.bit_width() <= kind.width()).map(|bits| in_written_order(kind, bits))
        }
        (Some(hex), ..) => from_double(kind, f64::from_bits(number(hex)?.try_into().ok()?)),
        (.., FloatKind::Double) if text.contains('.') => text.parse().ok().map(|value: f64| value.to_bits().into()),
        (.., FloatKind::Double) => by_value::<Double>(text),
        (.., FloatKind::Float) => by_value::<Single>(text),
        (.., FloatKind::Half) => by_value::<Half>(text),
        (.., FloatKind::BFloat) => by_value::<BFloat>(text),
        (.., FloatKind::X86Fp80) => by_value::<X87DoubleExtended>(text),
        (.., FloatKind::Fp128) => by_value::<Quad>(text),
        (.., FloatKind::PpcFp128) => None,
    }
}

/// A decimal, which is rounded, or one of `+inf`, `+qnan`, `+nan(0x1)` and `+snan(0x1)`, with either sign.
fn by_value<Format: Float>(text: &str) -> Option<u128> {
    if text.contains('.') {
        let rounded = Format::from_str_r(text, Round::NearestTiesToEven).ok()?;
        let is_lost =
            rounded.status.contains(Status::OVERFLOW) || rounded.value.is_zero() && !rounded.status.is_empty();
        return (!is_lost).then(|| rounded.value.to_bits());
    }
    let payload = |rest: &str| u128::from_str_radix(rest.strip_circumfix("0x", ')')?, 16).ok();
    let unsigned = text.strip_prefix(['+', '-'])?;
    let magnitude = match (unsigned, unsigned.split_once('(')) {
        ("inf", _) => Format::INFINITY,
        ("qnan", _) => Format::qnan(None),
        (_, Some(("nan", rest))) => Format::qnan(Some(payload(rest)?)),
        (_, Some(("snan", rest))) => Format::snan(Some(payload(rest)?)),
        _ => return None,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

/// The bits of `value` as a `kind`, if that loses nothing.
fn from_double(kind: FloatKind, value: f64) -> Option<u128> {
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
