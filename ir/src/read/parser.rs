//! The state that every part of the reader works with.

use std::ops::{Deref, DerefMut};

use cranelift_entity::EntityRef;
use foldhash::HashMap;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, RawName};
use super::outline::Span;
use super::types::TypeDefinition;
use super::{MAX_NESTING, ReadError, Result};
use crate::attributes::AttrSet;
use crate::intern::Ident;
use crate::metadata::Md;
use crate::module::{Context, GlobalId};

/// What the names at the top level of a file stand for.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) text: &'a [u8],
    pub(super) type_definitions: HashMap<RawName<'a>, TypeDefinition>,
    pub(super) attribute_groups: FxHashMap<u32, AttrSet>,
    pub(super) globals: HashMap<RawName<'a>, GlobalId>,
    /// The declared intrinsics by their proper names, which may not be those in `globals`.
    pub(super) intrinsics: FxHashMap<Ident, GlobalId>,
    /// Those with types that they cannot have. Such a declaration is harmless until it is called.
    pub(super) mistyped: FxHashSet<Ident>,
    pub(super) nodes: NodeNumbers,
    /// Each `blockaddress`, with its place in the text.
    pub(super) block_addresses: Mutex<Vec<(usize, GlobalId, Ident)>>,
}

#[derive(Default)]
pub(super) struct NodeNumbers {
    /// Each number's place among the definitions, unless all are defined in order from zero.
    pub(super) places: Option<FxHashMap<u32, u32>>,
    /// The node that the definition at each place stands for; empty if each stands for itself.
    pub(super) nodes: Vec<Md>,
    pub(super) count: usize,
    /// Whether all definitions have been read, so that a node can be looked into.
    pub(super) are_read: bool,
}

impl NodeNumbers {
    #[inline(always)]
    pub(super) fn get(&self, number: u32) -> Option<Md> {
        let place = if self.places.is_none() { number } else { self.place_of(number)? } as usize;
        (place < self.count).then(|| self.nodes.get(place).copied().unwrap_or(Md::new(place)))
    }

    #[inline(never)]
    fn place_of(&self, number: u32) -> Option<u32> {
        self.places.as_ref()?.get(&number).copied()
    }
}

/// What is done with the name of a type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NamedTypes {
    /// All definitions have been read.
    Known,
    /// A definition is being read, and those that it needs are read first.
    Pending,
    /// The type is read only to see if a `*` follows.
    Ignored,
}

/// A cursor that knows what names mean.
pub(super) struct Parser<'a> {
    cursor: Cursor<'a>,
    pub(super) scope: &'a Scope<'a>,
    /// As much of it as earlier phases have read.
    pub(super) context: &'a Context,
    /// The place and opcode of each constant expression that LLVM has retired, until an instruction replaces it.
    pub(super) retired: Vec<(usize, &'static str)>,
    pub(super) named_types: NamedTypes,
    depth: u32,
}

impl<'a> Deref for Parser<'a> {
    type Target = Cursor<'a>;

    #[inline]
    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn new(scope: &'a Scope<'a>, context: &'a Context, span: Span) -> Self {
        Self {
            cursor: Cursor::new(&scope.text[..span.end], span.start),
            scope,
            context,
            retired: Vec::new(),
            named_types: NamedTypes::Known,
            depth: 0,
        }
    }

    /// A parser of another entity, which counts towards this one's nesting.
    pub(super) fn detour(&self, span: Span) -> Self {
        Self { depth: self.depth, named_types: self.named_types, ..Self::new(self.scope, self.context, span) }
    }

    #[inline]
    pub(super) fn expect_end(&self) -> Result<()> {
        if let Some(&(offset, opcode)) = self.retired.first() {
            return ReadError::at(offset, format!("LLVM 22 has no '{opcode}' constant expression"));
        }
        if self.is_at_end() { Ok(()) } else { self.fail("expected the next definition or declaration") }
    }

    /// Guards a recursive rule, so that no input can overflow the stack here or in whatever walks the result.
    #[inline]
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    pub(super) fn too_deep<T>(&self) -> Result<T> {
        self.fail(format!("this is nested more than {MAX_NESTING} deep"))
    }
}

/// Reading of bracketed lists, for anything that has a cursor.
pub(super) trait Lists<'a>: Sized {
    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Reads `open`, items separated by commas, and `close`.
    #[inline(always)]
    fn each(&mut self, [open, close]: &[u8; 2], mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.cursor().expect(*open)?;
        let mut has_more = self.cursor().peek() != *close;
        while has_more {
            item(self)?;
            has_more = self.cursor().eat(b',');
        }
        if self.cursor().eat(*close) { Ok(()) } else { self.cursor().expected(&format!("',' or '{}'", *close as char)) }
    }

    #[inline]
    fn list<T>(
        &mut self,
        brackets: &[u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<smallvec::SmallVec<T, 8>> {
        let mut items = smallvec::SmallVec::new();
        self.each(brackets, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    #[inline]
    fn parenthesised<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.cursor().expect(b'(')?;
        let result = item(self)?;
        self.cursor().expect(b')')?;
        Ok(result)
    }
}

impl<'a> Lists<'a> for Parser<'a> {
    #[inline]
    fn cursor(&mut self) -> &mut Cursor<'a> {
        self
    }
}
