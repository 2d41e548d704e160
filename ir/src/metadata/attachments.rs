//! The metadata attached to an instruction.

use smallvec::SmallVec;

use super::Md;
use crate::intern::{Interner, Symbol};

/// The kinds that LLVM knows, in the order in which it prints them.
const ORDER: [&str; 43] = [
    "dbg",
    "tbaa",
    "prof",
    "fpmath",
    "range",
    "tbaa.struct",
    "invariant.load",
    "alias.scope",
    "noalias",
    "nontemporal",
    "llvm.mem.parallel_loop_access",
    "nonnull",
    "dereferenceable",
    "dereferenceable_or_null",
    "make.implicit",
    "unpredictable",
    "invariant.group",
    "align",
    "llvm.loop",
    "type",
    "section_prefix",
    "absolute_symbol",
    "associated",
    "callees",
    "irr_loop",
    "llvm.access.group",
    "callback",
    "llvm.preserve.access.index",
    "vcall_visibility",
    "noundef",
    "annotation",
    "nosanitize",
    "func_sanitize",
    "exclude",
    "memprof",
    "callsite",
    "kcfi_type",
    "pcsections",
    "DIAssignID",
    "coro.outside.frame",
    "mmra",
    "noalias.addrspace",
    "callee_type",
];

pub(crate) fn attachment_rank(kind: Symbol) -> usize {
    let name = kind.bytes();
    ORDER.iter().position(|known| known.as_bytes() == name).unwrap_or(ORDER.len())
}

/// An interned list of kinds and nodes, with at most one node of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachments(u32);

static LISTS: Interner<&[(Symbol, Md)]> = Interner::new();

impl Attachments {
    pub const NONE: Self = Self(u32::MAX);

    fn new(sorted: &[(Symbol, Md)]) -> Self {
        if sorted.is_empty() { Self::NONE } else { Self(LISTS.intern_slice(sorted)) }
    }

    #[inline]
    pub fn entries(self) -> &'static [(Symbol, Md)] {
        if self == Self::NONE { &[] } else { LISTS.get(self.0) }
    }

    #[inline]
    pub fn get(self, kind: &str) -> Option<Md> {
        self.entries().iter().find(|entry| entry.0.is(kind)).map(|entry| entry.1)
    }

    /// These attachments with `kind` set to `node`.
    pub fn with(self, kind: Symbol, node: Md) -> Self {
        if self == Self::NONE {
            return Self::new(&[(kind, node)]);
        }
        let mut entries: SmallVec<_, 4> = self.entries().iter().copied().filter(|entry| entry.0 != kind).collect();
        entries.push((kind, node));
        entries.sort_by_key(|entry| attachment_rank(entry.0));
        Self::new(&entries)
    }

    /// Those attachments whose kind and node satisfy `keep`.
    pub fn filter(self, keep: impl Fn(Symbol, Md) -> bool) -> Self {
        let entries: SmallVec<_, 4> = self.entries().iter().copied().filter(|entry| keep(entry.0, entry.1)).collect();
        Self::new(&entries)
    }
}

impl Default for Attachments {
    fn default() -> Self {
        Self::NONE
    }
}
