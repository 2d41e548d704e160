//! Floating-point arithmetic in every format. A value is given as the integer with its bits.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};

use crate::{BinaryOp, CastOp, FloatKind, FloatPredicate, Int, Op, Type, TypeKind};

/// What cannot be computed here, such as arithmetic on `ppc_fp128`.
pub(crate) struct Unsupported(pub(crate) String);

pub(crate) type Outcome<T> = Result<T, Unsupported>;

/// Runs `$body` with `$format` as the software type for the float type `$ty`.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        in_format!($ty, $format => $body, Half Half, BFloat BFloat, Float Single, Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($ty:expr, $format:ident => $body:expr, $($kind:ident $software:ident),*) => {
        match $ty.kind() {
            $(TypeKind::Float(FloatKind::$kind) => {
                type $format = $software;
                $body
            })*
            _ => return Err(Unsupported(format!("arithmetic on {}", $ty))),
        }
    };
}

fn width_of(number: Type) -> u32 {
    number.primitive_width().expect("an integer or a float") as u32
}

/// The operations that the hardware does, on `f32` or `f64`.
#[inline(always)]
pub(crate) fn native<F>(op: BinaryOp, left: F, right: F) -> F
where
    F: std::ops::Add<Output = F>
        + std::ops::Sub<Output = F>
        + std::ops::Mul<Output = F>
        + std::ops::Div<Output = F>
        + std::ops::Rem<Output = F>,
{
    match op {
        BinaryOp::FAdd => left + right,
        BinaryOp::FMul => left * right,
        BinaryOp::FSub => left - right,
        BinaryOp::FDiv => left / right,
        _ => left % right,
    }
}

/// Rounds if the format is wider than a double.
pub(crate) fn to_double(ty: Type, value: Int) -> Outcome<f64> {
    Ok(match ty {
        Type::DOUBLE => f64::from_bits(value.unsigned() as u64),
        Type::FLOAT => f32::from_bits(value.unsigned() as u32).into(),
        _ => f64::from_bits(convert(ty, Type::DOUBLE, value)?.unsigned() as u64),
    })
}

pub(crate) fn from_double(ty: Type, value: f64) -> Outcome<Int> {
    let double = Int::new(64, value.to_bits().into());
    match ty {
        Type::DOUBLE => Ok(double),
        Type::FLOAT => Ok(Int::new(32, (value as f32).to_bits().into())),
        _ => convert(Type::DOUBLE, ty, double),
    }
}

/// Every other format fits a quad exactly, so going through one rounds only once.
fn to_quad(ty: Type, value: Int) -> Outcome<Quad> {
    Ok(in_format!(ty, Format => Format::from_bits(value.unsigned()).convert(&mut false).value))
}

fn convert(from: Type, to: Type, value: Int) -> Outcome<Int> {
    let quad = to_quad(from, value)?;
    Ok(Int::new(
        width_of(to),
        in_format!(to, Format => FloatConvert::<Format>::convert(quad, &mut false).value.to_bits()) as i128,
    ))
}

fn software<Format: Float>(op: BinaryOp, left: Int, right: Int) -> u128 {
    let (left, right) = (Format::from_bits(left.unsigned()), Format::from_bits(right.unsigned()));
    let result = match op {
        BinaryOp::FAdd => left + right,
        BinaryOp::FSub => left - right,
        BinaryOp::FMul => left * right,
        BinaryOp::FDiv => left / right,
        _ => left.c_fmod(right),
    };
    result.value.to_bits()
}

/// Whether a number is so small that a processor may be told to flush it to zero.
pub(super) fn is_subnormal(ty: Type, value: Int) -> Outcome<bool> {
    Ok(in_format!(ty, Format => Format::from_bits(value.unsigned()).is_denormal()))
}

pub(super) fn holds(predicate: FloatPredicate, order: Option<Ordering>) -> bool {
    // The predicates are numbered by the outcomes that satisfy them.
    let outcome = match order {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate as u8 & outcome != 0
}

/// `None` is poison.
pub(crate) fn compute(op: Op, source: Type, ty: Type, values: &[Int]) -> Outcome<Option<Int>> {
    let (width, value, is_native) = (width_of(ty), values[0], |ty: Type| matches!(ty, Type::FLOAT | Type::DOUBLE));
    let of_bits = |bits: u128| Int::new(width, bits as i128);
    Ok(Some(match op {
        Op::FNeg => of_bits(value.unsigned() ^ 1 << (width - 1)),
        Op::Binary(op) => of_bits(in_format!(ty, Format => software::<Format>(op, value, values[1]))),
        Op::FCmp(predicate) if is_native(source) => {
            of_bits(holds(predicate, to_double(source, value)?.partial_cmp(&to_double(source, values[1])?)).into())
        }
        Op::FCmp(predicate) => {
            of_bits(holds(predicate, to_quad(source, value)?.partial_cmp(&to_quad(source, values[1])?)).into())
        }
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) if is_native(source) => from_double(ty, to_double(source, value)?)?,
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => convert(source, ty, value)?,
        Op::Cast(CastOp::SiToFp) if value.width() <= 32 => from_double(ty, value.signed() as i64 as f64)?,
        Op::Cast(CastOp::UiToFp) if value.width() <= 32 => from_double(ty, value.unsigned() as u32 as f64)?,
        Op::Cast(CastOp::SiToFp) => {
            of_bits(in_format!(ty, Format => Format::from_i128(value.signed()).value.to_bits()))
        }
        Op::Cast(CastOp::UiToFp) => {
            of_bits(in_format!(ty, Format => Format::from_u128(value.unsigned()).value.to_bits()))
        }
        Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)) => {
            return to_integer(source, value, width, op == CastOp::FpToSi);
        }
        _ => return Err(Unsupported(format!("'{}' on {source}", op.keyword()))),
    }))
}

fn to_integer(source: Type, value: Int, width: u32, signed: bool) -> Outcome<Option<Int>> {
    if matches!(source, Type::FLOAT | Type::DOUBLE) && width <= 64 {
        let real = to_double(source, value)?;
        let (whole, result) = (real as i128, Int::new(width, real as i128));
        return Ok((!real.is_nan() && whole == if signed { result.signed() } else { result.unsigned() as i128 })
            .then_some(result));
    }
    let quad = to_quad(source, value)?;
    let result =
        if signed { quad.to_i128(width as usize) } else { quad.to_u128(width as usize).map(|bits| bits as i128) };
    Ok((!result.status.contains(Status::INVALID_OP)).then(|| Int::new(width, result.value)))
}
