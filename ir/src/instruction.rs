//! What an instruction does. Its operands live apart, in [`Code`](crate::Code), in the order given here.

use std::cmp::Ordering;

use crate::attributes::Signature;
use crate::intern::{Interner, Symbol};
use crate::keyword::keywords;
use crate::layout::Align;
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[target]` or `[condition, if_true, if_false]`
    Br,
    /// `[value, default, (case, target)...]`
    Switch,
    /// `[address, targets...]`
    IndirectBr,
    /// As a call, then `[normal, unwind]`
    Invoke(Signature),
    /// As a call, then `[fallthrough, targets...]`
    CallBr(Signature),
    /// `[exception]`
    Resume,
    Unreachable,
    /// `[parent, handlers...]`, then the unwind target if it has one
    CatchSwitch {
        has_unwind_target: bool,
    },
    /// `[pad, target]`
    CatchRet,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,

    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`
    FNeg,
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[condition, if_true, if_false]`
    Select,
    /// `[value]`
    Freeze,
    /// `[(value, predecessor)...]`
    Phi,

    /// `[count]`
    Alloca(Type, Align),
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[base, indices...]`, stepping through the given type
    Gep(Type),
    Fence(Access),
    /// `[pointer, expected, replacement]`, with the ordering on failure
    CmpXchg(Access, AtomicOrdering),
    /// `[pointer, value]`
    AtomicRmw(Access, RmwOp),

    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(MemberPath),
    /// `[aggregate, member]`
    InsertValue(MemberPath),

    /// `[callee, arguments..., bundle operands...]`
    Call(Signature),
    /// `[list]`
    VaArg,
    /// `[clauses...]`; a clause of array type is a filter
    LandingPad,
    /// `[catchswitch, arguments...]`
    CatchPad,
    /// `[parent, arguments...]`
    CleanupPad,
}

const _: () = assert!(size_of::<Op>() == 8);

impl Op {
    #[inline]
    pub fn is_phi(self) -> bool {
        matches!(self, Self::Phi)
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume | Unreachable)
            || matches!(self, CatchSwitch { .. } | CatchRet | CleanupRet)
    }

    /// Whether this receives an exception, and so must come first in its block.
    #[inline]
    pub fn is_pad(self) -> bool {
        matches!(self, Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. })
    }

    /// The signature of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn signature(self) -> Option<Signature> {
        match self {
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Op::Ret => "ret",
            Op::Br => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchRet => "catchret",
            Op::CleanupRet => "cleanupret",
            Op::Binary(op) => op.keyword(),
            Op::FNeg => "fneg",
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::Alloca(..) => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep(_) => "getelementptr",
            Op::Fence(_) => "fence",
            Op::CmpXchg(..) => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
            Op::LandingPad => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
        }
    }
}

keywords! {
    pub enum BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", And = "and", Or = "or", Xor = "xor",
        Shl = "shl", LShr = "lshr", AShr = "ashr", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    /// Whether this is an integer division or remainder, and so undefined for some operands.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    /// The flags that this operation may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => Flags::NUW | Flags::NSW,
            Self::LShr | Self::AShr | Self::UDiv | Self::SDiv => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::And | Self::Xor | Self::URem | Self::SRem => Flags::empty(),
            Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => Flags::FAST,
        }
    }
}

keywords! {
    pub enum CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

impl CastOp {
    /// The flags that this cast may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Trunc => Flags::NUW | Flags::NSW,
            Self::ZExt | Self::UiToFp => Flags::NNEG,
            Self::FpTrunc | Self::FpExt => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

keywords! {
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// The same order on signed or unsigned numbers.
    pub fn with_sign(self, signed: bool) -> Self {
        use IntPredicate::*;
        let orders = if signed { [Sgt, Sge, Slt, Sle] } else { [Ugt, Uge, Ult, Ule] };
        if self.is_equality() { self } else { orders[(self as usize - 2) % 4] }
    }

    /// Whether the predicate is true of operands that compare like this.
    pub fn holds_for(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    /// The predicate that is true exactly when this one is false.
    pub fn negated(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }
}

keywords! {
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// By the outcomes that satisfy them: 1 is equal, 2 greater, 4 less and 8 unordered.
    const ALL: [Self; 16] = {
        use FloatPredicate::*;
        [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True]
    };

    /// The predicate that is true exactly when this one is false.
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// The predicate that gives the same result with the operands exchanged.
    pub fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }
}

keywords! {
    pub enum AtomicOrdering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcquireRelease = "acq_rel", SequentiallyConsistent = "seq_cst",
    }
}

keywords! {
    pub enum RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat", FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

/// How memory is accessed. Volatility is among the [`Flags`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub ordering: Option<AtomicOrdering>,
    pub scope: SyncScope,
}

impl Access {
    pub fn plain(align: Align) -> Self {
        Self { align, ordering: None, scope: SyncScope::SYSTEM }
    }
}

/// The threads that an atomic operation synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(u16);

static SYNC_SCOPES: Interner<Symbol> = Interner::new();

impl SyncScope {
    pub const SYSTEM: Self = Self(u16::MAX);

    /// `None` once 65,535 names are taken.
    pub fn named(name: Symbol) -> Option<Self> {
        let index = SYNC_SCOPES.intern(name, |&stored| stored == name, || name);
        (index < Self::SYSTEM.0.into()).then_some(Self(index as u16))
    }

    pub fn name(self) -> Option<Symbol> {
        (self != Self::SYSTEM).then(|| *SYNC_SCOPES.get(self.0.into()))
    }
}

/// The indices of `extractvalue` and `insertvalue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberPath(u32);

static MEMBER_PATHS: Interner<&[u32]> = Interner::new();

impl MemberPath {
    pub fn new(indices: &[u32]) -> Self {
        Self(MEMBER_PATHS.intern_slice(indices))
    }

    pub fn indices(self) -> &'static [u32] {
        MEMBER_PATHS.get(self.0)
    }
}

bitflags::bitflags! {
    /// The one-word options of an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const NUSW = 1 << 6;
        const INBOUNDS = 1 << 7 | Self::NUSW.bits();

        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;

        const VOLATILE = 1 << 15;
        const WEAK = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        const CLEANUP = 1 << 19;
        const TAIL = 1 << 20;
        const MUSTTAIL = 1 << 21;
        const NOTAIL = 1 << 22;
    }
}

impl Flags {
    /// The flags that follow an opcode, in LLVM's order. One that includes others precedes them.
    pub(crate) const KEYWORDS: [(Self, &str); 20] = [
        (Self::INBOUNDS, "inbounds"),
        (Self::NUSW, "nusw"),
        (Self::NUW, "nuw"),
        (Self::NSW, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::NNEG, "nneg"),
        (Self::SAMESIGN, "samesign"),
        (Self::FAST, "fast"),
        (Self::REASSOC, "reassoc"),
        (Self::NNAN, "nnan"),
        (Self::NINF, "ninf"),
        (Self::NSZ, "nsz"),
        (Self::ARCP, "arcp"),
        (Self::CONTRACT, "contract"),
        (Self::AFN, "afn"),
        (Self::WEAK, "weak"),
        (Self::VOLATILE, "volatile"),
        (Self::INALLOCA, "inalloca"),
        (Self::SWIFTERROR, "swifterror"),
    ];

    /// The flags that precede `call`.
    pub(crate) const TAIL_KEYWORDS: [(Self, &str); 3] =
        [(Self::TAIL, "tail"), (Self::MUSTTAIL, "musttail"), (Self::NOTAIL, "notail")];
}
