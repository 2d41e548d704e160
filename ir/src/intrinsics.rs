//! The intrinsics that passes know by name. LLVM gives these their attributes whatever the declaration says.

use crate::attributes::{Facts, Has};
use crate::effects::{MemoryEffects, ModRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `llvm.lifetime.start` and `.end`. The object is the last argument: older releases put a size first.
    Lifetime,
    /// `llvm.assume` and others that touch no memory of the program's but must keep their place.
    Hint,
    /// `llvm.memcpy` and `llvm.memmove`
    MemTransfer,
    MemSet,
    /// A function of its arguments that is safe to call anywhere.
    Arithmetic,
    /// Known only by its declared attributes.
    Other,
}

/// First words, after `llvm.`, of the arithmetic intrinsics.
const ARITHMETIC: &str = "abs smax smin umax umin scmp ucmp ctpop ctlz cttz bswap bitreverse fshl fshr \
    sadd uadd ssub usub smul umul sshl ushl fabs sqrt fma fmuladd floor ceil trunc rint nearbyint round roundeven \
    copysign minnum maxnum minimum maximum pow powi sin cos exp exp2 log log2 log10";

impl Intrinsic {
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let rest = name.strip_prefix(b"llvm.")?;
        let mut words = rest.split(|&byte| byte == b'.');
        Some(match (words.next()?, words.next().unwrap_or_default()) {
            (b"lifetime", _) => Self::Lifetime,
            (b"assume" | b"sideeffect", _) | (b"experimental", b"noalias") => Self::Hint,
            (b"memcpy" | b"memmove" | b"memset", b"element") => Self::Other,
            (b"memcpy" | b"memmove", _) => Self::MemTransfer,
            (b"memset", _) => Self::MemSet,
            (word, _) if ARITHMETIC.split_ascii_whitespace().any(|known| known.as_bytes() == word) => Self::Arithmetic,
            _ => Self::Other,
        })
    }

    pub(crate) fn facts(self) -> Facts {
        let has = Has::NOUNWIND | Has::WILLRETURN;
        let (has, memory) = match self {
            Self::Lifetime | Self::MemTransfer => (has, MemoryEffects::arguments(ModRef::all())),
            Self::MemSet => (has, MemoryEffects::arguments(ModRef::WRITE)),
            Self::Hint => (has, MemoryEffects { inaccessible: ModRef::all(), ..MemoryEffects::NONE }),
            Self::Arithmetic => (has | Has::SPECULATABLE, MemoryEffects::NONE),
            Self::Other => return Facts::NONE,
        };
        Facts { has, memory, ..Facts::NONE }
    }

    pub(crate) fn param_facts(self, index: usize) -> Facts {
        let access = match (self, index) {
            (Self::Lifetime, _) => ModRef::all(),
            (Self::MemTransfer | Self::MemSet, 0) => ModRef::WRITE,
            (Self::MemTransfer, 1) => ModRef::READ,
            _ => return Facts::NONE,
        };
        Facts { has: Has::NOCAPTURE, memory: MemoryEffects::arguments(access), ..Facts::NONE }
    }
}
