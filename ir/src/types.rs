//! LLVM's types. Pointers are opaque, so no type contains itself and equal structure means equal handle.

use crate::intern::{Ident, Interner, Symbol, keep};
use crate::keyword::keywords;

/// The widest integer type that LLVM allows.
pub const MAX_INT_WIDTH: u32 = 1 << 23;

keywords! {
    pub enum FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    pub const fn width(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// A handle to a type. Integers, pointers and the other simple types are encoded in the handle itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    Pointer { address_space: u32 },
    Array { length: u64, element: Type },
    Vector { length: u32, element: Type, scalable: bool },
    Struct { name: Option<Ident>, fields: &'a [Type], packed: bool },
    Opaque(Ident),
    Function { result: Type, params: &'a [Type], variadic: bool },
    Target { name: Symbol, types: &'a [Type], integers: &'a [u32] },
}

/// A compound type, with the facts that would otherwise take a walk over all of it.
struct Compound {
    kind: TypeKind<'static>,
    depth: u32,
    sized: bool,
    scalable: bool,
}

static COMPOUNDS: Interner<Compound> = Interner::new();

const PAYLOAD: u32 = (1 << 30) - 1;
const INT: u32 = 0;
const POINTER: u32 = 1 << 30;
const SIMPLE: u32 = 2 << 30;
const COMPOUND: u32 = 3 << 30;

const SIMPLE_KINDS: [TypeKind; 12] = [
    TypeKind::Void,
    TypeKind::Label,
    TypeKind::Metadata,
    TypeKind::Token,
    TypeKind::X86Amx,
    TypeKind::Float(FloatKind::Half),
    TypeKind::Float(FloatKind::BFloat),
    TypeKind::Float(FloatKind::Float),
    TypeKind::Float(FloatKind::Double),
    TypeKind::Float(FloatKind::X86Fp80),
    TypeKind::Float(FloatKind::Fp128),
    TypeKind::Float(FloatKind::PpcFp128),
];

impl Type {
    pub const VOID: Self = Self(SIMPLE);
    pub const LABEL: Self = Self(SIMPLE | 1);
    pub const METADATA: Self = Self(SIMPLE | 2);
    pub const TOKEN: Self = Self(SIMPLE | 3);
    pub const X86_AMX: Self = Self(SIMPLE | 4);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const FLOAT: Self = Self::float(FloatKind::Float);
    pub const DOUBLE: Self = Self::float(FloatKind::Double);
    pub const PTR: Self = Self::pointer(0);

    pub const fn int(width: u32) -> Self {
        Self(INT | width)
    }

    pub const fn float(kind: FloatKind) -> Self {
        Self(SIMPLE | (5 + kind as u32))
    }

    pub const fn pointer(address_space: u32) -> Self {
        Self(POINTER | address_space)
    }

    pub fn new(kind: TypeKind) -> Self {
        use TypeKind::*;
        let intern = |parts: &[Type], make: &dyn Fn() -> TypeKind<'static>| {
            let compound = || Compound {
                kind: make(),
                depth: 1 + parts.iter().map(|part| part.depth()).max().unwrap_or(0),
                sized: !matches!(kind, Opaque(_) | Function { .. }) && parts.iter().all(|part| part.is_sized()),
                scalable: matches!(kind, Vector { scalable: true, .. } | Target { .. })
                    || parts.iter().any(|part| part.is_scalable()),
            };
            Self(COMPOUND | COMPOUNDS.intern(kind, |stored| stored.kind == kind, compound))
        };
        match kind {
            Void => Self::VOID,
            Label => Self::LABEL,
            Metadata => Self::METADATA,
            Token => Self::TOKEN,
            X86Amx => Self::X86_AMX,
            Int(width) => Self::int(width),
            Float(kind) => Self::float(kind),
            Pointer { address_space } => Self::pointer(address_space),
            Array { length, element } => intern(&[element], &|| Array { length, element }),
            Vector { length, element, scalable } => intern(&[element], &|| Vector { length, element, scalable }),
            Struct { name, fields, packed } => intern(fields, &|| Struct { name, fields: keep(fields), packed }),
            Opaque(name) => intern(&[], &|| Opaque(name)),
            Function { result, params, variadic } => {
                intern(params, &|| Function { result, params: keep(params), variadic })
            }
            Target { name, types, integers } => {
                intern(&[], &|| Target { name, types: keep(types), integers: keep(integers) })
            }
        }
    }

    #[inline]
    pub fn kind(self) -> TypeKind<'static> {
        let payload = self.0 & PAYLOAD;
        match self.0 & !PAYLOAD {
            INT => TypeKind::Int(payload),
            POINTER => TypeKind::Pointer { address_space: payload },
            SIMPLE => SIMPLE_KINDS[payload as usize],
            _ => COMPOUNDS.get(payload).kind,
        }
    }

    #[inline]
    fn compound(self) -> Option<&'static Compound> {
        (self.0 & !PAYLOAD == COMPOUND).then(|| COMPOUNDS.get(self.0 & PAYLOAD))
    }

    /// How many compound types deep this one is.
    pub fn depth(self) -> u32 {
        self.compound().map_or(0, |compound| compound.depth)
    }

    #[inline]
    pub fn int_width(self) -> Option<u32> {
        (self.0 & !PAYLOAD == INT).then_some(self.0)
    }

    #[inline]
    pub fn address_space(self) -> Option<u32> {
        (self.0 & !PAYLOAD == POINTER).then_some(self.0 & PAYLOAD)
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.int_width().is_some()
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind(), TypeKind::Float(_))
    }

    pub fn is_vector(self) -> bool {
        self.lanes().is_some()
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Array { .. } | TypeKind::Struct { .. })
    }

    /// Whether values of this type can be kept in memory.
    #[inline]
    pub fn is_sized(self) -> bool {
        match self.compound() {
            Some(compound) => compound.sized,
            None => !matches!(self, Self::VOID | Self::LABEL | Self::METADATA | Self::TOKEN),
        }
    }

    /// Whether the size is known only to the target: scalable vectors and target types, and what contains them.
    pub fn is_scalable(self) -> bool {
        self.compound().is_some_and(|compound| compound.scalable)
    }

    /// Whether an instruction can produce this type.
    pub fn is_first_class(self) -> bool {
        self != Self::VOID && !matches!(self.kind(), TypeKind::Function { .. })
    }

    /// A vector's length, and whether it is scalable.
    #[inline]
    pub fn lanes(self) -> Option<(u32, bool)> {
        match self.compound()?.kind {
            TypeKind::Vector { length, scalable, .. } => Some((length, scalable)),
            _ => None,
        }
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub fn scalar(self) -> Self {
        match self.compound() {
            Some(Compound { kind: TypeKind::Vector { element, .. }, .. }) => *element,
            _ => self,
        }
    }

    /// `scalar` in this type's shape: a vector of it if this is a vector.
    pub fn with_scalar(self, scalar: Self) -> Self {
        self.lanes()
            .map_or(scalar, |(length, scalable)| Self::new(TypeKind::Vector { length, element: scalar, scalable }))
    }

    /// The number of members of a struct, array or fixed vector.
    pub fn member_count(self) -> Option<u64> {
        match self.kind() {
            TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { length, scalable: false, .. } => Some(length.into()),
            _ => None,
        }
    }

    /// The type of a struct's field, or of an array's or vector's elements whatever the index.
    pub fn member(self, index: u64) -> Option<Self> {
        match self.kind() {
            TypeKind::Struct { fields, .. } => fields.get(index as usize).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The type that `extractvalue` reaches through `path`.
    pub fn member_at(self, path: &[u32]) -> Option<Self> {
        path.iter().try_fold(self, |ty, &index| {
            (ty.is_aggregate() && u64::from(index) < ty.member_count()?).then(|| ty.member(index.into()))?
        })
    }

    /// The width of an integer, a float or a vector of them (for one `vscale`).
    pub fn primitive_width(self) -> Option<u64> {
        match self.kind() {
            TypeKind::Int(width) => Some(width.into()),
            TypeKind::Float(kind) => Some(kind.width().into()),
            TypeKind::X86Amx => Some(8192),
            TypeKind::Vector { length, element, .. } => Some(element.primitive_width()? * u64::from(length)),
            _ => None,
        }
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{self}")
    }
}
