//! The intrinsics, and the functions of `<math.h>`, that compute one scalar from others.

use std::cmp::Ordering;

use super::floats::{self, Outcome};
use crate::{BinaryOp, Flags, Int, IntPredicate, Type};

type IntegerFunction = fn(&[Int]) -> Option<Int>;
type RealFunction = fn(&[f64]) -> f64;

#[derive(Clone, Copy)]
pub(crate) enum Lanewise {
    /// `None` is poison. The result is truncated to its type.
    Integer(IntegerFunction),
    /// Computed in doubles.
    Real(RealFunction),
    /// From a float to the nearest integer of this width, rounding towards zero.
    Saturate { width: u32, is_signed: bool },
}

impl Lanewise {
    /// `ty` is that of the first operand.
    pub(crate) fn apply(self, ty: Type, operands: &[Int]) -> Outcome<Option<Int>> {
        match self {
            Self::Integer(function) => Ok(function(operands)),
            Self::Real(function) => {
                let reals: smallvec::SmallVec<f64, 3> =
                    operands.iter().map(|&operand| floats::to_double(ty, operand)).collect::<Outcome<_>>()?;
                floats::from_double(ty, function(&reals)).map(Some)
            }
            Self::Saturate { width, is_signed } => {
                let (real, spare) = (floats::to_double(ty, operands[0])?, Int::MAX_WIDTH - width);
                let whole = match is_signed {
                    true => (real as i128).clamp(i128::MIN >> spare, i128::MAX >> spare),
                    false => (real as u128).min(u128::MAX >> spare) as i128,
                };
                Ok(Some(Int::new(width, whole)))
            }
        }
    }
}

/// By its name in C for doubles, or after `llvm.`, with the number of its operands.
pub(crate) fn real(name: &str) -> Option<(RealFunction, usize)> {
    let unary = |function: RealFunction| Some((function, 1));
    let binary = |function: RealFunction| Some((function, 2));
    match name {
        "sqrt" => unary(|x| x[0].sqrt()),
        "cbrt" => unary(|x| x[0].cbrt()),
        "floor" => unary(|x| x[0].floor()),
        "ceil" => unary(|x| x[0].ceil()),
        "trunc" => unary(|x| x[0].trunc()),
        "round" => unary(|x| x[0].round()),
        "rint" | "nearbyint" | "roundeven" => unary(|x| x[0].round_ties_even()),
        "fabs" => unary(|x| x[0].abs()),
        "sin" => unary(|x| x[0].sin()),
        "cos" => unary(|x| x[0].cos()),
        "tan" => unary(|x| x[0].tan()),
        "asin" => unary(|x| x[0].asin()),
        "acos" => unary(|x| x[0].acos()),
        "atan" => unary(|x| x[0].atan()),
        "sinh" => unary(|x| x[0].sinh()),
        "cosh" => unary(|x| x[0].cosh()),
        "tanh" => unary(|x| x[0].tanh()),
        "exp" => unary(|x| x[0].exp()),
        "exp2" => unary(|x| x[0].exp2()),
        "expm1" => unary(|x| x[0].exp_m1()),
        "log" => unary(|x| x[0].ln()),
        "log2" => unary(|x| x[0].log2()),
        "log10" => unary(|x| x[0].log10()),
        "log1p" => unary(|x| x[0].ln_1p()),
        "pow" => binary(|x| x[0].powf(x[1])),
        "atan2" => binary(|x| x[0].atan2(x[1])),
        "hypot" => binary(|x| x[0].hypot(x[1])),
        "fmod" => binary(|x| x[0] % x[1]),
        "copysign" => binary(|x| x[0].copysign(x[1])),
        "fmin" | "minnum" => binary(|x| extremum(x, Ordering::Less)),
        "fmax" | "maxnum" => binary(|x| extremum(x, Ordering::Greater)),
        "fma" => Some((|x| x[0].mul_add(x[1], x[2]), 3)),
        _ => None,
    }
}

/// A NaN gives way to a number. Unlike in `f64::min`, -0 is less than +0.
fn extremum(x: &[f64], wanted: Ordering) -> f64 {
    if x[1].is_nan() || !x[0].is_nan() && x[0].total_cmp(&x[1]) == wanted { x[0] } else { x[1] }
}

fn like(model: Int, value: i128) -> Option<Int> {
    Some(Int::new(model.width(), value))
}

fn pick(x: &[Int], predicate: IntPredicate) -> Option<Int> {
    Some(if x[0].compare(predicate, x[1]) { x[0] } else { x[1] })
}

fn overflows(x: &[Int], op: BinaryOp, flag: Flags) -> Option<Int> {
    Some(Int::new(1, x[0].apply(op, flag, x[1]).is_none().into()))
}

fn saturating_signed(x: &[Int], op: BinaryOp) -> Option<Int> {
    let most = (u128::MAX >> 1 >> (Int::MAX_WIDTH - x[0].width())) as i128;
    x[0].apply(op, Flags::NSW, x[1]).or(like(x[0], if x[0].signed() < 0 { !most } else { most }))
}

/// The high half of `high:low` shifted left by `amount`, which is at most the width.
fn funnel(high: Int, low: Int, amount: u32) -> Option<Int> {
    let (from_high, from_low) = (high.unsigned().checked_shl(amount), low.unsigned().checked_shr(low.width() - amount));
    like(high, (from_high.unwrap_or(0) | from_low.unwrap_or(0)) as i128)
}

fn shift_amount(x: &[Int]) -> u32 {
    (x[2].unsigned() % u128::from(x[0].width())) as u32
}

/// The second operand says whether zero is poison.
fn zeros(x: &[Int], count: u32) -> Option<Int> {
    like(x[0], count.min(x[0].width()).into()).filter(|_| x[1].is_zero() || !x[0].is_zero())
}

fn float_class(x: &[Int]) -> Option<Int> {
    let (bits, is_negative) = (x[0].unsigned(), x[0].signed() < 0);
    let class = if x[0].width() == 32 {
        f32::from_bits(bits as u32).classify()
    } else {
        f64::from_bits(bits as u64).classify()
    };
    // The mask has the NaNs in bits 0 and 1, then the classes from minus infinity up to plus infinity.
    let magnitude = match class {
        std::num::FpCategory::Nan => return Some(Int::new(1, (x[1].unsigned() & 3 != 0).into())),
        std::num::FpCategory::Zero => 0,
        std::num::FpCategory::Subnormal => 1,
        std::num::FpCategory::Normal => 2,
        std::num::FpCategory::Infinite => 3,
    };
    Some(Int::new(1, x[1].signed() >> if is_negative { 5 - magnitude } else { 6 + magnitude }))
}

/// By its name after `llvm.` and without type suffixes, with the number of its operands.
pub(crate) fn integer(name: &str) -> Option<(IntegerFunction, usize)> {
    use BinaryOp::{Add, Mul, Sub};
    let unary = |function: IntegerFunction| Some((function, 1));
    let binary = |function: IntegerFunction| Some((function, 2));
    match name {
        "smax" => binary(|x| pick(x, IntPredicate::Sgt)),
        "smin" => binary(|x| pick(x, IntPredicate::Slt)),
        "umax" => binary(|x| pick(x, IntPredicate::Ugt)),
        "umin" => binary(|x| pick(x, IntPredicate::Ult)),
        "scmp" => binary(|x| Some(Int::new(Int::MAX_WIDTH, x[0].signed().cmp(&x[1].signed()) as i128))),
        "ucmp" => binary(|x| Some(Int::new(Int::MAX_WIDTH, x[0].unsigned().cmp(&x[1].unsigned()) as i128))),
        "abs" => {
            binary(|x| like(x[0], x[0].signed().wrapping_abs()).filter(|_| x[1].is_zero() || !x[0].is_signed_min()))
        }
        "ctpop" => unary(|x| like(x[0], x[0].unsigned().count_ones().into())),
        "ctlz" => binary(|x| zeros(x, x[0].unsigned().leading_zeros() - (Int::MAX_WIDTH - x[0].width()))),
        "cttz" => binary(|x| zeros(x, x[0].unsigned().trailing_zeros())),
        "bswap" => unary(|x| like(x[0], (x[0].unsigned().swap_bytes() >> (Int::MAX_WIDTH - x[0].width())) as i128)),
        "bitreverse" => {
            unary(|x| like(x[0], (x[0].unsigned().reverse_bits() >> (Int::MAX_WIDTH - x[0].width())) as i128))
        }
        "fshl" => Some((|x| funnel(x[0], x[1], shift_amount(x)), 3)),
        "fshr" => Some((|x| funnel(x[0], x[1], x[0].width() - shift_amount(x)), 3)),
        "uadd.sat" => binary(|x| x[0].apply(Add, Flags::NUW, x[1]).or(like(x[0], -1))),
        "usub.sat" => binary(|x| x[0].apply(Sub, Flags::NUW, x[1]).or(like(x[0], 0))),
        "sadd.sat" => binary(|x| saturating_signed(x, Add)),
        "ssub.sat" => binary(|x| saturating_signed(x, Sub)),
        // These give only the flag.
        "sadd.with.overflow" => binary(|x| overflows(x, Add, Flags::NSW)),
        "uadd.with.overflow" => binary(|x| overflows(x, Add, Flags::NUW)),
        "ssub.with.overflow" => binary(|x| overflows(x, Sub, Flags::NSW)),
        "usub.with.overflow" => binary(|x| overflows(x, Sub, Flags::NUW)),
        "smul.with.overflow" => binary(|x| overflows(x, Mul, Flags::NSW)),
        "umul.with.overflow" => binary(|x| overflows(x, Mul, Flags::NUW)),
        "ptrmask" => binary(|x| like(x[0], x[0].signed() & x[1].signed())),
        "is.fpclass" => binary(float_class),
        // SSE2's shifts take any amount, and its packs saturate.
        "x86.sse2.pslli" => binary(|x| like(x[0], x[0].signed() << x[1].unsigned().min(64))),
        "x86.sse2.psrli" => binary(|x| like(x[0], (x[0].unsigned() >> x[1].unsigned().min(64)) as i128)),
        "x86.sse2.psrai" => binary(|x| like(x[0], x[0].signed() >> x[1].unsigned().min(64))),
        "x86.sse2.pmulh" => binary(|x| like(x[0], x[0].signed().wrapping_mul(x[1].signed()) >> 16)),
        "x86.sse2.pmadd" => {
            binary(|x| Some(Int::new(32, x[0].signed() * x[2].signed() + x[1].signed() * x[3].signed())))
        }
        "x86.sse2.packssdw" => binary(|x| like(x[0], x[0].signed().clamp(-0x8000, 0x7fff))),
        "x86.sse2.packsswb" => binary(|x| like(x[0], x[0].signed().clamp(-0x80, 0x7f))),
        "x86.sse2.packuswb" => binary(|x| like(x[0], x[0].signed().clamp(0, 0xff))),
        _ => None,
    }
}
