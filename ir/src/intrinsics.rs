//! The intrinsics that passes know by name. LLVM gives these their attributes whatever the declaration says.

use cranelift_entity::EntityRef;

use crate::attributes::{Facts, Has, Signature};
use crate::effects::{MemoryEffects, ModRef};
use crate::instruction::{BinaryOp, Flags, IntPredicate};
use crate::intern::{Ident, Symbol};
use crate::keyword::keywords;
use crate::module::{Context, Global, GlobalId};
use crate::types::Type;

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
    Arithmetic(Math),
    /// Known only by its declared attributes.
    Other,
}

keywords! {
    /// The intrinsics that only compute, by their names after `llvm.`.
    pub enum Math {
        Abs = "abs", SMax = "smax", SMin = "smin", UMax = "umax", UMin = "umin", SCmp = "scmp", UCmp = "ucmp",
        CtPop = "ctpop", Ctlz = "ctlz", Cttz = "cttz", BSwap = "bswap", BitReverse = "bitreverse",
        FShl = "fshl", FShr = "fshr",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        SShlSat = "sshl.sat", UShlSat = "ushl.sat",
        SAddOverflow = "sadd.with.overflow", UAddOverflow = "uadd.with.overflow",
        SSubOverflow = "ssub.with.overflow", USubOverflow = "usub.with.overflow",
        SMulOverflow = "smul.with.overflow", UMulOverflow = "umul.with.overflow",
        FAbs = "fabs", Sqrt = "sqrt", Fma = "fma", FMulAdd = "fmuladd", CopySign = "copysign",
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Rint = "rint", NearbyInt = "nearbyint", Round = "round",
        RoundEven = "roundeven", MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum",
        Pow = "pow", PowI = "powi", Sin = "sin", Cos = "cos", Exp = "exp", Exp2 = "exp2",
        Log = "log", Log2 = "log2", Log10 = "log10",
    }
}

impl Math {
    /// `name` may go on with type suffixes.
    fn from_name(name: &[u8]) -> Option<Self> {
        let mut ends = memchr::memchr_iter(b'.', name).chain([name.len()]);
        ends.find_map(|end| Self::from_keyword(&name[..end]))
    }

    /// For the `with.overflow` intrinsics: the operation, and the flag whose breach they report.
    pub fn checked_operation(self) -> Option<(BinaryOp, Flags)> {
        Some(match self {
            Self::SAddOverflow => (BinaryOp::Add, Flags::NSW),
            Self::UAddOverflow => (BinaryOp::Add, Flags::NUW),
            Self::SSubOverflow => (BinaryOp::Sub, Flags::NSW),
            Self::USubOverflow => (BinaryOp::Sub, Flags::NUW),
            Self::SMulOverflow => (BinaryOp::Mul, Flags::NSW),
            Self::UMulOverflow => (BinaryOp::Mul, Flags::NUW),
            _ => return None,
        })
    }

    /// For the integer minima and maxima: the predicate under which the first operand is the result.
    pub fn preference(self) -> Option<IntPredicate> {
        Some(match self {
            Self::SMax => IntPredicate::Sgt,
            Self::SMin => IntPredicate::Slt,
            Self::UMax => IntPredicate::Ugt,
            Self::UMin => IntPredicate::Ult,
            _ => return None,
        })
    }
}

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
            _ => Math::from_name(rest).map_or(Self::Other, Self::Arithmetic),
        })
    }

    pub(crate) fn facts(self) -> Facts {
        let has = Has::NOUNWIND | Has::WILLRETURN;
        let (has, memory) = match self {
            Self::Lifetime | Self::MemTransfer => (has, MemoryEffects::arguments(ModRef::all())),
            Self::MemSet => (has, MemoryEffects::arguments(ModRef::WRITE)),
            Self::Hint => (has, MemoryEffects { inaccessible: ModRef::all(), ..MemoryEffects::NONE }),
            Self::Arithmetic(_) => (has | Has::SPECULATABLE, MemoryEffects::NONE),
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

/// Declarations of the intrinsics that function passes introduce, since they cannot add a global.
///
/// Those that the input lacks are added as it is read, and are written only if something calls them.
#[derive(Clone, Default)]
pub struct Spares {
    declared: Vec<(Math, Type, GlobalId)>,
    on_memory: Vec<(&'static str, GlobalId, Signature)>,
    /// Places among the globals.
    added: std::ops::Range<usize>,
}

impl Spares {
    /// Finds the declarations, and adds the missing ones as `declare` makes them.
    pub(crate) fn declare(context: &mut Context, declare: impl Fn(Ident, Signature) -> Global) -> Self {
        use Math::*;
        let intrinsics = context
            .globals
            .iter()
            .filter(|(_, global)| global.as_function().is_none_or(|header| header.intrinsic.is_some()));
        let existing: rustc_hash::FxHashMap<Ident, GlobalId> =
            intrinsics.map(|(id, global)| (global.name, id)).collect();
        let (mut spares, first_added) = (Self::default(), context.globals.len());
        let mut provide = |name: &str, signature: Signature| {
            let name = Ident::Named(Symbol::new(name));
            let id = existing.get(&name).copied().unwrap_or_else(|| context.globals.push(declare(name, signature)));
            context.globals[id].as_function().filter(|header| header.signature.ty == signature.ty).map(|_| id)
        };
        for function in [Abs, SMax, SMin, UMax, UMin, USubSat, BSwap, FShl, FShr] {
            for ty in [8, 16, 32, 64].map(Type::int).into_iter().filter(|&ty| (function, ty) != (BSwap, Type::I8)) {
                let id = provide(&format!("llvm.{}.{ty}", function.keyword()), Self::signature(function, ty));
                spares.declared.extend(id.map(|id| (function, ty, id)));
            }
        }
        for (name, params) in [
            ("llvm.lifetime.start.p0", &[Type::PTR][..]),
            ("llvm.lifetime.end.p0", &[Type::PTR]),
            ("llvm.memcpy.p0.p0.i64", &[Type::PTR, Type::PTR, Type::I64, Type::I1]),
        ] {
            let signature = Signature::plain(Type::VOID, params);
            spares.on_memory.extend(provide(name, signature).map(|id| (name, id, signature)));
        }
        Self { added: first_added..context.globals.len(), ..spares }
    }

    fn signature(function: Math, ty: Type) -> Signature {
        match function {
            Math::BSwap => Signature::plain(ty, &[ty]),
            Math::Abs => Signature::plain(ty, &[ty, Type::I1]),
            Math::FShl | Math::FShr => Signature::plain(ty, &[ty; 3]),
            _ => Signature::plain(ty, &[ty; 2]),
        }
    }

    /// As [`Self::get`], for the lifetime markers and `llvm.memcpy` in address space 0, by their full names.
    pub fn named(&self, name: &str) -> Option<(GlobalId, Signature)> {
        self.on_memory.iter().find(|spare| spare.0 == name).map(|spare| (spare.1, spare.2))
    }

    /// The declaration of `function` on values of type `ty`, and the signature for a call of it.
    pub fn get(&self, function: Math, ty: Type) -> Option<(GlobalId, Signature)> {
        let found = self.declared.iter().find(|spare| (spare.0, spare.1) == (function, ty))?;
        Some((found.2, Self::signature(function, ty)))
    }

    /// The declarations that must stay even if nothing calls them yet.
    pub fn ids(&self) -> impl Iterator<Item = GlobalId> {
        self.declared.iter().map(|spare| spare.2).chain(self.on_memory.iter().map(|spare| spare.1))
    }

    /// Whether the input lacked this declaration.
    pub(crate) fn is_added(&self, id: GlobalId) -> bool {
        self.added.contains(&id.index())
    }
}
