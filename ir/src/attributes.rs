//! Attributes of functions, parameters and calls. All are kept; [`Facts`] digests those that passes understand.

use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::effects::{MemoryEffects, ModRef};
use crate::intern::{Interner, Symbol, keep};
use crate::layout::Align;
use crate::types::{Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// `nounwind`
    Word(Symbol),
    /// `align 8`, `dereferenceable(16)`
    Number(Symbol, u64),
    /// `byval(%struct.s)`
    Typed(Symbol, Type),
    /// `memory(argmem: read)`, with what the parentheses hold
    Call(Symbol, Symbol),
    /// `"target-cpu"="x86-64"`
    Text(Symbol, Symbol),
}

impl Attribute {
    pub fn name(self) -> Symbol {
        let (Self::Word(name)
        | Self::Number(name, _)
        | Self::Typed(name, _)
        | Self::Call(name, _)
        | Self::Text(name, _)) = self;
        name
    }

    /// Sorts as LLVM prints: known attributes in its order, then unknown ones, then strings.
    fn rank(self) -> (usize, &'static [u8]) {
        let name = self.name().bytes();
        let known = || RANKS.get(name).copied();
        (if matches!(self, Self::Text(..)) { usize::MAX } else { known().unwrap_or(usize::MAX - 1) }, name)
    }

    pub(crate) fn is_known(name: &[u8]) -> bool {
        RANKS.contains_key(name)
    }
}

static RANKS: LazyLock<foldhash::HashMap<&[u8], usize>> =
    LazyLock::new(|| KNOWN.split_ascii_whitespace().map(str::as_bytes).zip(0..).collect());

const KNOWN: &str = "allocalign allocptr alwaysinline builtin cold convergent coro_only_destroy_when_complete \
    coro_elide_safe dead_on_return dead_on_unwind disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable immarg inreg inlinehint jumptable minsize mustprogress naked nest noalias nobuiltin nocallback \
    nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge \
    noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind nonlazybind \
    nonnull null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone readonly returned \
    returns_twice signext safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memtag \
    sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread \
    sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp \
    swiftasync swifterror swiftself willreturn writable writeonly zeroext byref byval elementtype inalloca \
    preallocated sret align allockind allocsize captures dereferenceable dereferenceable_or_null memory nofpclass \
    alignstack uwtable vscale_range range initializes argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly";

bitflags::bitflags! {
    /// The yes-or-no attributes that passes ask about.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Has: u32 {
        const BYVAL = 1;
        const CONVERGENT = 1 << 1;
        const MUSTPROGRESS = 1 << 2;
        const NOALIAS = 1 << 3;
        /// `captures(none)`
        const NOCAPTURE = 1 << 4;
        const NODUPLICATE = 1 << 5;
        const NOUNDEF = 1 << 6;
        const NOUNWIND = 1 << 7;
        const OPTNONE = 1 << 8;
        const PRESPLITCOROUTINE = 1 << 9;
        const RETURNS_TWICE = 1 << 10;
        const SPECULATABLE = 1 << 11;
        const WILLRETURN = 1 << 12;
        const WRITABLE = 1 << 13;
        const DEAD_ON_UNWIND = 1 << 14;
        const MINSIZE = 1 << 15;
        const NORETURN = 1 << 16;
        /// A sanitiser that would report a speculated load.
        const SANITIZED = 1 << 17;
        /// An attribute that turns a poison or bad argument into undefined behaviour.
        const DEMANDING = 1 << 18;
    }
}

/// What a set of attributes says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub has: Has,
    /// For a parameter, `memory.arguments` is what the function does through it.
    pub memory: MemoryEffects,
    pub dereferenceable: u64,
    pub align: Align,
}

impl Facts {
    pub const NONE: Self =
        Self { has: Has::empty(), memory: MemoryEffects::ANY, dereferenceable: 0, align: Align::ONE };

    /// What is known when both sets of facts hold.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self {
            has: self.has | other.has,
            memory: self.memory.intersect(other.memory),
            dereferenceable: self.dereferenceable.max(other.dereferenceable),
            align: self.align.max(other.align),
        }
    }

    fn of(attribute: Attribute) -> Self {
        let has = |has: Has| Self { has, ..Self::NONE };
        let memory = |memory: MemoryEffects| Self { memory, ..Self::NONE };
        let only = |arguments: ModRef, inaccessible: ModRef| {
            memory(MemoryEffects { arguments, inaccessible, other: ModRef::empty() })
        };
        match (attribute.name().bytes(), attribute) {
            (_, Attribute::Text(..)) => Self::NONE,
            (b"align", Attribute::Number(_, bytes)) => {
                Self { align: Align::new(bytes).unwrap_or(Align::ONE), ..Self::NONE }
            }
            (b"dereferenceable", Attribute::Number(_, bytes)) => Self { dereferenceable: bytes, ..has(Has::DEMANDING) },
            (b"dereferenceable_or_null", _) => has(Has::DEMANDING),
            (b"noundef", _) => has(Has::NOUNDEF | Has::DEMANDING),
            (b"captures", Attribute::Call(_, what)) if what.is("none") => has(Has::NOCAPTURE),
            (b"memory", Attribute::Call(_, what)) => memory(MemoryEffects::parse(&what.to_string())),
            (b"readnone", _) => memory(MemoryEffects::NONE),
            (b"readonly", _) => memory(MemoryEffects::everywhere(ModRef::READ)),
            (b"writeonly", _) => memory(MemoryEffects::everywhere(ModRef::WRITE)),
            (b"argmemonly", _) => only(ModRef::all(), ModRef::empty()),
            (b"inaccessiblememonly", _) => only(ModRef::empty(), ModRef::all()),
            (b"inaccessiblemem_or_argmemonly", _) => only(ModRef::all(), ModRef::all()),
            (b"sanitize_address" | b"sanitize_hwaddress" | b"sanitize_thread", _) => has(Has::SANITIZED),
            (name, _) if Attribute::is_known(name) => {
                has(Has::from_name(&attribute.name().to_string().to_ascii_uppercase()).unwrap_or_default())
            }
            // What an unknown attribute demands is anyone's guess.
            _ => has(Has::DEMANDING),
        }
    }
}

/// An interned set of attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttrSet(u32);

/// Sets by their sorted attributes.
static SETS: Interner<(&[Attribute], Facts)> = Interner::new();
/// Sets by their attributes as written, so that each spelling is sorted only once.
static SPELLINGS: Interner<(&[Attribute], AttrSet)> = Interner::new();

impl AttrSet {
    pub const EMPTY: Self = Self(u32::MAX);

    /// Of two attributes with one name, the later counts.
    pub fn new(attributes: &[Attribute]) -> Self {
        if attributes.is_empty() {
            return Self::EMPTY;
        }
        let canonical = || {
            let mut sorted: SmallVec<Attribute, 8> = attributes.iter().rev().copied().collect();
            sorted.sort_by_cached_key(|attribute| attribute.rank());
            sorted.dedup_by_key(|attribute| attribute.rank());
            let facts = || sorted.iter().map(|&attribute| Facts::of(attribute)).fold(Facts::NONE, Facts::and);
            Self(SETS.intern(&sorted[..], |stored| stored.0 == &sorted[..], || (keep(&sorted), facts())))
        };
        SPELLINGS
            .get(SPELLINGS.intern(attributes, |stored| stored.0 == attributes, || (keep(attributes), canonical())))
            .1
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn attributes(self) -> &'static [Attribute] {
        if self.is_empty() { &[] } else { SETS.get(self.0).0 }
    }

    pub fn get(self, name: &str) -> Option<Attribute> {
        self.attributes().iter().copied().find(|attribute| attribute.name().is(name))
    }

    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The value of a string attribute.
    pub fn text(self, name: &str) -> Option<Symbol> {
        if let Attribute::Text(_, value) = self.get(name)? { Some(value) } else { None }
    }

    /// This set with `attribute` in the place of any of its name.
    pub fn with(self, attribute: Attribute) -> Self {
        Self::new(&[self.attributes(), &[attribute]].concat())
    }

    /// This set with a plain word added, such as `nounwind`.
    pub fn with_word(self, word: &str) -> Self {
        self.with(Attribute::Word(Symbol::new(word)))
    }

    pub fn without(self, names: &[&str]) -> Self {
        let is_kept = |attribute: &Attribute| !names.iter().any(|name| attribute.name().is(name));
        Self::new(&self.attributes().iter().copied().filter(is_kept).collect::<SmallVec<_, 16>>())
    }

    #[inline]
    pub fn facts(self) -> Facts {
        if self.is_empty() { Facts::NONE } else { SETS.get(self.0).1 }
    }
}

/// How a function is declared or called: its type, convention, attributes and operand bundles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignatureData<'a> {
    pub ty: Type,
    /// As written; `None` is the C convention.
    pub convention: Option<Symbol>,
    pub function: AttrSet,
    pub result: AttrSet,
    /// One set for each parameter, or for each argument of a call.
    pub params: &'a [AttrSet],
    /// Each bundle's tag and number of operands.
    pub bundles: &'a [(Symbol, u32)],
}

impl SignatureData<'_> {
    /// The result type, the parameter types and whether more arguments may follow.
    pub fn types(&self) -> (Type, &'static [Type], bool) {
        let TypeKind::Function { result, params, variadic } = self.ty.kind() else { panic!("not a function type") };
        (result, params, variadic)
    }
}

/// An interned [`SignatureData`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature(u32);

static SIGNATURES: Interner<SignatureData> = Interner::new();

impl Signature {
    pub fn new(data: SignatureData) -> Self {
        let make = || SignatureData { params: keep(data.params), bundles: keep(data.bundles), ..data };
        Self(SIGNATURES.intern(data, |stored| *stored == data, make))
    }

    /// With the C convention and no attributes.
    pub fn plain(result: Type, params: &[Type]) -> Self {
        let (ty, none) = (Type::new(TypeKind::Function { result, params, variadic: false }), AttrSet::EMPTY);
        let params: &SmallVec<AttrSet, 4> = &params.iter().map(|_| none).collect();
        Self::new(SignatureData { ty, convention: None, function: none, result: none, params, bundles: &[] })
    }

    pub fn with_function(self, function: AttrSet) -> Self {
        Self::new(SignatureData { function, ..*self })
    }
}

impl std::ops::Deref for Signature {
    type Target = SignatureData<'static>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        SIGNATURES.get(self.0)
    }
}
