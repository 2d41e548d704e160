//! Constants. Each has one representation, so equal constants have equal handles.

use crate::instruction::{CastOp, Flags, Op};
use crate::int::Int;
use crate::intern::{Ident, Interner, Symbol, keep};
use crate::keyword::keywords;
use crate::metadata::MdOperand;
use crate::module::GlobalId;
use crate::types::{Type, TypeKind};

/// A handle to a constant, in 30 bits. Globals and small integers are encoded in the handle itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Const(pub(crate) u32);

keywords! {
    /// Constants that denote a function's address in a special way.
    pub enum AddressKind { DsoLocalEquivalent = "dso_local_equivalent", NoCfi = "no_cfi" }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind<'a> {
    Int(Int),
    /// An integer of a type wider than 128 bits, as the fewest little-endian two's-complement bytes.
    WideInt(&'a [u8]),
    /// The bits of a floating-point number.
    Float(u128),
    /// `null`, `zeroinitializer` or `none`. Integers and floats have their own zeros.
    Zero,
    Undef,
    Poison,
    /// An array of `i8`.
    Bytes(&'a [u8]),
    Aggregate(&'a [Const]),
    Splat(Const),
    Global(GlobalId),
    Expr {
        op: Op,
        flags: Flags,
        operands: &'a [Const],
        in_range: Option<(i64, i64)>,
    },
    /// The label is the block's name in the input; see [`Code::labelled_block`](crate::Code::labelled_block).
    BlockAddress {
        function: GlobalId,
        label: Ident,
    },
    Address(AddressKind, Const),
    PtrAuth(&'a [Const]),
    /// `options` are the words between `asm` and the template, each followed by a space.
    InlineAsm {
        options: Symbol,
        template: Symbol,
        constraints: Symbol,
    },
    Metadata(MdOperand),
}

static CONSTANTS: Interner<(Type, ConstKind)> = Interner::new();

const SMALL: u32 = 1 << 29;
/// Without [`SMALL`], marks the address of a global in address space 0.
const GLOBAL: u32 = 1 << 28;
const SMALL_BITS: u32 = 26;
const SMALL_WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

impl Const {
    #[inline]
    pub fn new(ty: Type, kind: ConstKind) -> Self {
        match kind {
            ConstKind::Global(id) if ty == Type::PTR && id.as_u32() < GLOBAL => Self(GLOBAL | id.as_u32()),
            _ => Self::canonical(ty, kind),
        }
    }

    fn canonical(ty: Type, kind: ConstKind) -> Self {
        use ConstKind::*;
        let intern = |make: &dyn Fn() -> ConstKind<'static>| {
            Self(CONSTANTS.intern((ty, kind), |stored| stored.0 == ty && stored.1 == kind, || (ty, make())))
        };
        let all_the_same = |members: &[Const]| members.iter().all(|&member| member == members[0]);
        let all = |members: &[Const], kind: ConstKind| members.iter().all(|member| member.kind() == kind);
        match kind {
            Int(value) => Self::small(value).unwrap_or_else(|| intern(&|| Int(value))),
            Zero if ty.is_int() => Self::int(ty, 0),
            Zero if ty.is_float() => Self::new(ty, Float(0)),
            Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => Self::zero(ty),
            Aggregate(members) if members.iter().all(|member| member.is_zero()) => Self::zero(ty),
            Aggregate(members) if all(members, Poison) => Self::poison(ty),
            Aggregate(members) if all(members, Undef) => Self::undef(ty),
            Aggregate(members) if ty.is_vector() && members[0].is_number() && all_the_same(members) => {
                Self::new(ty, Splat(members[0]))
            }
            Aggregate(members) => match Self::as_bytes(ty, members) {
                Some(bytes) => Self::new(ty, Bytes(&bytes)),
                None => intern(&|| Aggregate(keep(members))),
            },
            Splat(lane) if matches!(lane.kind(), Poison | Undef) => Self::new(ty, lane.kind()),
            Splat(lane) if lane.is_zero() => Self::zero(ty),
            Expr { op: Op::Cast(CastOp::BitCast), operands: &[operand], .. } if operand.ty() == ty => operand,
            Expr { op: Op::Gep(_), operands: [base, indices @ ..], in_range: None, .. }
                if base.ty() == ty && indices.iter().all(|index| index.is_zero()) =>
            {
                *base
            }
            Expr { op, flags, operands, in_range } => {
                intern(&|| Expr { op, flags, operands: keep(operands), in_range })
            }
            WideInt(bytes) => intern(&|| WideInt(keep(bytes))),
            Bytes(bytes) => intern(&|| Bytes(keep(bytes))),
            PtrAuth(operands) => intern(&|| PtrAuth(keep(operands))),
            Float(bits) => intern(&|| Float(bits)),
            Zero => intern(&|| Zero),
            Undef => intern(&|| Undef),
            Poison => intern(&|| Poison),
            Splat(lane) => intern(&|| Splat(lane)),
            Global(id) => intern(&|| Global(id)),
            BlockAddress { function, label } => intern(&|| BlockAddress { function, label }),
            Address(kind, function) => intern(&|| Address(kind, function)),
            InlineAsm { options, template, constraints } => intern(&|| InlineAsm { options, template, constraints }),
            Metadata(operand) => intern(&|| Metadata(operand)),
        }
    }

    fn as_bytes(ty: Type, members: &[Const]) -> Option<Vec<u8>> {
        matches!(ty.kind(), TypeKind::Array { element: Type::I8, .. }).then_some(())?;
        members.iter().map(|member| Some(member.as_int()?.unsigned() as u8)).collect()
    }

    #[inline]
    fn small(value: Int) -> Option<Self> {
        let width = SMALL_WIDTHS.iter().position(|&width| width == value.width())? as u32;
        let limit = 1 << (SMALL_BITS - 1);
        let payload = value.signed() as u32 & ((1 << SMALL_BITS) - 1);
        (-limit..limit).contains(&value.signed()).then_some(Self(SMALL | width << SMALL_BITS | payload))
    }

    #[inline]
    fn as_small(self) -> Option<Int> {
        let spare = 32 - SMALL_BITS;
        (self.0 & SMALL != 0).then(|| {
            Int::new(SMALL_WIDTHS[(self.0 >> SMALL_BITS & 7) as usize], ((self.0 << spare) as i32 >> spare).into())
        })
    }

    /// `value`, truncated or sign-extended to the integer type `ty`.
    #[inline]
    pub fn int(ty: Type, value: i64) -> Self {
        match ty.int_width().expect("an integer type") {
            width @ ..=Int::MAX_WIDTH => Int::new(width, value.into()).into(),
            _ => Self::new(ty, ConstKind::WideInt(&num_bigint::BigInt::from(value).to_signed_bytes_le())),
        }
    }

    pub fn bool(value: bool) -> Self {
        Self::int(Type::I1, value.into())
    }

    pub fn zero(ty: Type) -> Self {
        Self::new(ty, ConstKind::Zero)
    }

    pub fn undef(ty: Type) -> Self {
        Self::new(ty, ConstKind::Undef)
    }

    pub fn poison(ty: Type) -> Self {
        Self::new(ty, ConstKind::Poison)
    }

    /// The type and kind, unless the handle holds them.
    #[inline]
    fn stored(self) -> Option<&'static (Type, ConstKind<'static>)> {
        (self.0 < GLOBAL).then(|| CONSTANTS.get(self.0))
    }

    #[inline]
    pub fn ty(self) -> Type {
        match self.0 {
            SMALL.. => Type::int(SMALL_WIDTHS[(self.0 >> SMALL_BITS & 7) as usize]),
            _ => self.stored().map_or(Type::PTR, |stored| stored.0),
        }
    }

    #[inline]
    pub fn kind(self) -> ConstKind<'static> {
        let held = || self.as_small().map_or(ConstKind::Global(GlobalId::from_u32(self.0 % GLOBAL)), ConstKind::Int);
        self.stored().map_or_else(held, |stored| stored.1)
    }

    #[inline]
    pub fn as_int(self) -> Option<Int> {
        if let ConstKind::Int(value) = self.kind() { Some(value) } else { None }
    }

    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        if let ConstKind::Global(id) = self.kind() { Some(id) } else { None }
    }

    /// Whether every bit is zero.
    pub fn is_zero(self) -> bool {
        match self.kind() {
            ConstKind::Int(value) => value.is_zero(),
            kind => matches!(kind, ConstKind::Zero | ConstKind::Float(0) | ConstKind::WideInt([0])),
        }
    }

    /// Whether this is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(self) -> bool {
        matches!(self.stored(), Some((_, ConstKind::Undef | ConstKind::Poison)))
    }

    fn is_number(self) -> bool {
        matches!(self.kind(), ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_))
    }
}

impl From<Int> for Const {
    #[inline]
    fn from(value: Int) -> Self {
        Self::small(value).unwrap_or_else(|| Self::new(Type::int(value.width()), ConstKind::Int(value)))
    }
}

impl std::fmt::Debug for Const {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {:?}", self.ty(), self.kind())
    }
}
