//! The `target datalayout`: sizes, alignments and field offsets.

use std::sync::{Arc, OnceLock};

use crate::intern::hash_of;
use crate::types::{Type, TypeKind};

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);

    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= 1 << 32).then_some(Self(bytes.trailing_zeros() as u8))
    }

    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at_offset(self, offset: i64) -> Self {
        Self(self.0.min(offset.trailing_zeros() as u8))
    }

    fn natural(bytes: u64) -> Self {
        Self(bytes.next_power_of_two().trailing_zeros().min(32) as u8)
    }

    fn round_up(self, size: u64) -> Option<u64> {
        size.checked_next_multiple_of(self.bytes())
    }
}

#[derive(Clone, Copy, Debug)]
struct Alignments {
    abi: Align,
    preferred: Align,
}

impl Alignments {
    fn both(align: Align) -> Self {
        Self { abi: align, preferred: align }
    }
}

#[derive(Clone, Copy, Debug)]
struct PointerLayout {
    width: u32,
    index_width: u32,
    align: Alignments,
}

#[derive(Debug)]
struct StructLayout {
    ty: Type,
    /// `None` if the size is scalable or does not fit 64 bits.
    size: Option<u64>,
    align: Align,
    offsets: Vec<u64>,
}

/// The layouts worked out so far, in a trie of their types' hashes. It only grows, so threads read it without a lock.
#[derive(Debug, Default)]
struct StructLayouts([OnceLock<Box<(StructLayout, StructLayouts)>>; 1 << TRIE_BITS]);

const TRIE_BITS: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct DataLayout {
    pub big_endian: bool,
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    /// Keyed by the specifier's letter and width. Later entries override earlier ones.
    primitives: Vec<(char, u64, Alignments)>,
    pointers: Vec<(u32, PointerLayout)>,
    non_integral: Vec<u32>,
    structs: Arc<StructLayouts>,
}

/// What the LangRef says holds unless a module says otherwise.
const DEFAULTS: &str = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

/// What differs from the defaults in each target's layout, by the start of its triple and another part of it.
/// The first match counts.
const TARGETS: &[(&str, &str, &str)] = &[
    ("x86_64", "x32", "p:32:32-i64:64-i128:128-f80:128"),
    ("x86_64 amd64", "", "i64:64-i128:128-f80:128"),
    ("i386 i486 i586 i686", "windows-gnu", "p:32:32-i64:64-i128:128-f80:32-a:0:32"),
    ("i386 i486 i586 i686", "win32 windows", "p:32:32-i64:64-i128:128-f80:128-a:0:32"),
    ("i386 i486 i586 i686", "apple", "p:32:32-i128:128-f64:32:64-f80:128"),
    ("i386 i486 i586 i686", "", "p:32:32-i128:128-f64:32:64-f80:32"),
    ("aarch64_32 arm64_32 wasm32", "", "p:32:32-i64:64-i128:128"),
    (
        "aarch64 arm64 riscv64 wasm64 powerpc64 ppc64 mips64 loongarch64 sparcv9 sparc64 bpf nvptx64",
        "",
        "i64:64-i128:128",
    ),
    ("arm thumb", "ios darwin", "p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32"),
    ("arm thumb", "", "p:32:32-i64:64-v128:64:128-a:0:32"),
    ("riscv32 powerpc ppc mips loongarch32 hexagon nvptx", "", "p:32:32-i64:64"),
    ("sparc", "", "p:32:32-i64:64-i128:128-f128:64"),
    ("s390x systemz", "", "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16"),
    (
        "amdgcn",
        "",
        "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-A5-G1-ni:7:8:9",
    ),
    ("avr", "", "P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:8"),
    ("msp430", "", "p:16:16-i32:16-i64:16-f32:16-f64:16-a:8"),
];
/// Architectures are little-endian but for these, unless their names end in `el` or `le`.
const BIG_ENDIAN: &str = "aarch64_be armeb thumbeb bpfeb mips powerpc ppc s390x systemz sparc";

impl DataLayout {
    /// Reads a layout string, or returns the specifier that is malformed.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let mut layout = Self::default();
        for specifier in DEFAULTS.split('-').chain(text.split_terminator('-')) {
            layout.apply(specifier).ok_or(specifier)?;
        }
        Ok(layout)
    }

    /// The layout string that stands in where a module names a triple but no layout.
    pub fn implied_by(triple: &str) -> String {
        let architecture = triple.split('-').next().unwrap_or_default();
        let is_one_of = |starts: &str| starts.split(' ').any(|start| architecture.starts_with(start));
        let is_big = is_one_of(BIG_ENDIAN) && !architecture.ends_with("el") && !architecture.ends_with("le");
        let target = TARGETS
            .iter()
            .find(|(starts, parts, _)| is_one_of(starts) && parts.split(' ').any(|part| triple.contains(part)));
        format!("{}-{}", if is_big { 'E' } else { 'e' }, target.map_or("", |target| target.2))
    }

    fn apply(&mut self, specifier: &str) -> Option<()> {
        let (head, rest) = specifier.split_once(':').unwrap_or((specifier, ""));
        let (letters, digits) = head.split_at(head.find(|c: char| c.is_ascii_digit()).unwrap_or(head.len()));
        if matches!(letters, "m" | "n" | "S" | "Fi" | "Fn" | "s") {
            return Some(());
        }
        let number = |text: &str| text.parse::<u32>().ok().filter(|&number| number < 1 << 24);
        let subject = if digits.is_empty() { 0 } else { number(digits)? };
        let numbers: Vec<u32> = rest.split_terminator(':').map(number).collect::<Option<_>>()?;
        let alignments = |bits: &[u32]| {
            let align = |bits: u32| Align::new(u64::from(bits / 8).max(1)).filter(|_| bits.is_multiple_of(8));
            Some(Alignments { abi: align(*bits.first()?)?, preferred: align(*bits.get(1).unwrap_or(&bits[0]))? })
        };
        match letters {
            "e" | "E" => self.big_endian = letters == "E",
            "P" => self.program_address_space = subject,
            "A" => self.alloca_address_space = subject,
            "G" => self.globals_address_space = subject,
            "ni" => self.non_integral.extend(numbers),
            "i" | "f" | "v" | "a" => {
                self.primitives.push((head.chars().next()?, subject.into(), alignments(&numbers)?))
            }
            "p" | "pu" | "pe" | "peu" | "pue" => {
                let (&width, rest) = numbers.split_first().filter(|(width, _)| **width > 0)?;
                let index_width = *rest.get(2).unwrap_or(&width);
                (1..=width).contains(&index_width).then_some(())?;
                self.pointers.push((subject, PointerLayout { width, index_width, align: alignments(rest)? }));
                self.non_integral.extend((letters != "p").then_some(subject));
            }
            _ => return None,
        }
        Some(())
    }

    #[inline]
    fn pointer(&self, ty: Type) -> &PointerLayout {
        let find = |space: u32| self.pointers.iter().rfind(|(other, _)| *other == space);
        let space = if ty == Type::PTR { None } else { ty.scalar().address_space() };
        &space.and_then(find).or_else(|| find(0)).expect("the defaults describe space 0").1
    }

    pub fn pointer_width(&self, pointer: Type) -> u32 {
        self.pointer(pointer).width
    }

    /// The width in which `getelementptr` computes offsets from such a pointer.
    pub fn index_width(&self, pointer: Type) -> u32 {
        self.pointer(pointer).index_width
    }

    /// Whether such a pointer is just an integer address, with all of its bits taking part in offsets.
    pub fn is_plain_pointer(&self, pointer: Type) -> bool {
        pointer.address_space().is_some_and(|space| !self.non_integral.contains(&space))
            && self.pointer_width(pointer) == self.index_width(pointer)
    }

    /// The number of bits that hold a value, unless only the target knows it.
    pub fn width_of(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Int(width) => Some(width.into()),
            TypeKind::Pointer { .. } => Some(self.pointer_width(ty).into()),
            TypeKind::Vector { scalable: true, .. } => None,
            TypeKind::Vector { length, element, .. } => self.width_of(element)?.checked_mul(length.into()),
            TypeKind::Array { length, element } => self.alloc_size(element)?.checked_mul(length)?.checked_mul(8),
            TypeKind::Struct { .. } => self.struct_layout(ty).size?.checked_mul(8),
            _ => ty.primitive_width(),
        }
    }

    /// The bytes that a store of this type writes.
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        Some(self.width_of(ty)?.div_ceil(8))
    }

    /// The distance between neighbours in an array of this type.
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        // Most address steps count bytes, whose alignment the LangRef fixes.
        if ty == Type::I8 { Some(1) } else { self.abi_align(ty).round_up(self.store_size(ty)?) }
    }

    pub fn field_offset(&self, ty: Type, field: usize) -> Option<u64> {
        self.struct_layout(ty).offsets.get(field).copied()
    }

    pub fn abi_align(&self, ty: Type) -> Align {
        self.alignments(ty).abi
    }

    pub fn preferred_align(&self, ty: Type) -> Align {
        self.alignments(ty).preferred
    }

    fn alignments(&self, ty: Type) -> Alignments {
        let of_class = |class: char| self.primitives.iter().rev().filter(move |entry| entry.0 == class);
        let exact_or_natural = |class: char, width: u64| {
            let exact = of_class(class).find(|entry| entry.1 == width);
            exact.map_or(Alignments::both(Align::natural(width.div_ceil(8))), |entry| entry.2)
        };
        match ty.kind() {
            TypeKind::Int(width) => {
                let next_wider = of_class('i').filter(|entry| entry.1 >= width.into()).min_by_key(|entry| entry.1);
                let widest = || of_class('i').min_by_key(|entry| std::cmp::Reverse(entry.1));
                next_wider.or_else(widest).expect("the defaults describe integers").2
            }
            TypeKind::Float(kind) => exact_or_natural('f', kind.width().into()),
            TypeKind::Pointer { .. } => self.pointer(ty).align,
            TypeKind::Vector { length, element, .. } => {
                exact_or_natural('v', self.width_of(element).unwrap_or(8) * u64::from(length))
            }
            TypeKind::Array { element, .. } => self.alignments(element),
            TypeKind::Struct { packed, .. } => {
                let (own, least) = (self.struct_layout(ty).align, exact_or_natural('a', 0));
                Alignments { abi: if packed { own } else { own.max(least.abi) }, preferred: own.max(least.preferred) }
            }
            TypeKind::Target { name, .. } if name.is("aarch64.svcount") => exact_or_natural('v', 16),
            TypeKind::Target { name, .. } if name.is("amdgcn.named.barrier") => exact_or_natural('v', 128),
            TypeKind::X86Amx => Alignments::both(Align::natural(64)),
            _ => self.pointer(Type::PTR).align,
        }
    }

    fn struct_layout(&self, ty: Type) -> &StructLayout {
        let (mut known, mut hash) = (&*self.structs, hash_of(ty));
        loop {
            let slot = &known.0[hash as usize % known.0.len()];
            // The fields come first, since they may want the same slot.
            let (layout, below) = &**slot.get().unwrap_or_else(|| {
                let fresh = Box::new((self.lay_out(ty), StructLayouts::default()));
                slot.get_or_init(|| fresh)
            });
            if layout.ty == ty {
                return layout;
            }
            (known, hash) = (below, hash >> TRIE_BITS);
        }
    }

    fn lay_out(&self, ty: Type) -> StructLayout {
        let TypeKind::Struct { fields, packed, .. } = ty.kind() else { panic!("{ty} is not a struct") };
        let (mut end, mut align, mut offsets) = (Some(0), Align::ONE, Vec::new());
        for &field in fields {
            let field_align = if packed { Align::ONE } else { self.abi_align(field) };
            let offset = end.and_then(|end| field_align.round_up(end));
            offsets.extend(offset);
            end = offset.and_then(|offset| offset.checked_add(self.alloc_size(field)?));
            align = align.max(field_align);
        }
        StructLayout { ty, size: end.and_then(|end| align.round_up(end)), align, offsets }
    }
}
