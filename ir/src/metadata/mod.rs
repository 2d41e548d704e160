//! A module's metadata nodes. Any thread may add to the table; nothing in it ever changes.

mod attachments;
pub mod schema;
mod unique;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};
use hashbrown::HashTable;
use parking_lot::Mutex;

pub use self::attachments::Attachments;
pub(crate) use self::attachments::attachment_rank;
use self::schema::{DiKind, Key};
use crate::constant::Const;
use crate::debug::Expression;
use crate::intern::{Symbol, hash_of};

/// A metadata node. Its number depends on timing and on the debug info, so nothing may be ordered by it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Md(u32);
entity_impl!(Md, "md");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum MdOperand {
    Null,
    Node(Md),
    Text(Symbol),
    Const(Const),
    Number(u32),
    /// A field's value as written: an enumerator, flags, a boolean, or a number beyond [`Self::Number`].
    Word(Symbol),
}

impl MdOperand {
    #[inline]
    pub fn as_node(self) -> Option<Md> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    pub fn as_text(self) -> Option<Symbol> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The value of a number or of an integer constant.
    pub fn as_u64(self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(number.into()),
            Self::Word(word) => str::from_utf8(word.bytes()).ok()?.parse().ok(),
            Self::Const(constant) => constant.as_int()?.unsigned().try_into().ok(),
            _ => None,
        }
    }
}

/// A `!DILocation`. These outnumber all other nodes together, so they have a form of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u16,
    pub scope: Md,
    pub inlined_at: PackedOption<Md>,
    pub atom_group: u32,
    pub atom_rank: u8,
    pub is_implicit_code: bool,
}

impl Location {
    pub fn new(line: u32, column: u16, scope: Md, inlined_at: Option<Md>) -> Self {
        Self {
            line,
            column,
            scope,
            inlined_at: inlined_at.into(),
            atom_group: 0,
            atom_rank: 0,
            is_implicit_code: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Tuple(Box<[MdOperand]>),
    Location(Location),
    Expression(Expression),
    /// Any other debug-info node, with its fields in the [`schema`]'s order.
    Descriptor(DiKind, Box<[(Key, MdOperand)]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub distinct: bool,
    pub content: Content,
}

const _: () = assert!(size_of::<Node>() <= 32);

impl Node {
    /// Calls `visit` with each node that this one names, in the order in which LLVM numbers them.
    #[inline]
    pub fn for_each_child(&self, mut visit: impl FnMut(Md)) {
        match &self.content {
            Content::Tuple(operands) => operands.iter().filter_map(|operand| operand.as_node()).for_each(visit),
            Content::Location(location) => {
                visit(location.scope);
                location.inlined_at.map(visit);
            }
            Content::Expression(_) => {}
            Content::Descriptor(kind, fields) => {
                // A bit for each field that names a node, in the word of its round.
                let mut places = 0u128;
                for (place, &(key, operand)) in (0..).zip(fields) {
                    places |= u128::from(operand.as_node().is_some()) << (32 * kind.numbering_round(key) + place);
                }
                while places != 0 {
                    fields[places.trailing_zeros() as usize % 32].1.as_node().map(&mut visit);
                    places &= places - 1;
                }
            }
        }
    }
}

#[derive(Default)]
pub struct Metadata {
    read: Vec<Node>,
    /// The uniqued nodes of `read`, but for locations, whose identity means nothing.
    read_index: HashTable<Md>,
    /// For each of `read`, the answer to [`Self::subprogram`].
    subprograms: Vec<PackedOption<Md>>,
    /// Numbered from `added_base` on.
    added: boxcar::Vec<Node>,
    added_base: usize,
    added_index: Mutex<HashTable<Md>>,
}

impl std::ops::Index<Md> for Metadata {
    type Output = Node;

    #[inline]
    fn index(&self, id: Md) -> &Node {
        self.read.get(id.index()).unwrap_or_else(|| &self.added[id.index() - self.added_base])
    }
}

impl Metadata {
    /// One more than the highest node number so far.
    pub fn bound(&self) -> usize {
        self.added_base + self.added.count()
    }

    /// How many nodes the file defines. They have the lowest numbers.
    pub(crate) fn read_count(&self) -> usize {
        self.read.len()
    }

    /// The node with this content.
    pub fn uniqued(&self, content: Content) -> Md {
        let node = Node { distinct: false, content };
        let hash = hash_of(&node);
        if let Some(&known) = self.read_index.find(hash, |&id| self[id] == node) {
            return known;
        }
        let mut index = self.added_index.lock();
        let entry = index.entry(hash, |&id| self[id] == node, |&id| hash_of(&self[id]));
        *entry.or_insert_with(|| Md::new(self.added_base + self.added.push(node))).get()
    }

    /// As [`Self::uniqued`] for a location that cannot exist yet, without the search.
    pub(crate) fn new_location(&self, location: Location) -> Md {
        Md::new(self.added_base + self.added.push(Node { distinct: false, content: Content::Location(location) }))
    }

    /// A new node, equal to no other. `content` is told which, so that it can name itself.
    pub fn distinct(&self, content: impl FnOnce(Md) -> Content) -> Md {
        let id = |index: usize| Md::new(self.added_base + index);
        id(self.added.push_with(|index| Node { distinct: true, content: content(id(index)) }))
    }

    /// The operands of a tuple; none for any other node.
    pub fn tuple(&self, id: Md) -> &[MdOperand] {
        if let Content::Tuple(operands) = &self[id].content { operands } else { &[] }
    }

    #[inline]
    pub fn location(&self, id: Md) -> Option<&Location> {
        if let Content::Location(location) = &self[id].content { Some(location) } else { None }
    }

    #[inline]
    pub fn kind(&self, id: Md) -> Option<DiKind> {
        if let Content::Descriptor(kind, _) = self[id].content { Some(kind) } else { None }
    }

    /// A descriptor's field, or `Null` if it lacks it.
    #[inline]
    pub fn field(&self, id: Md, key: Key) -> MdOperand {
        let Content::Descriptor(_, fields) = &self[id].content else { return MdOperand::Null };
        fields.iter().find(|field| field.0 == key).map_or(MdOperand::Null, |field| field.1)
    }

    /// The next node on the way from a location, variable, label or block to its subprogram.
    #[inline]
    fn towards_subprogram(&self, id: Md) -> Option<Md> {
        use DiKind::*;
        match &self[id].content {
            Content::Location(location) => Some(location.inlined_at.expand().unwrap_or(location.scope)),
            Content::Descriptor(LexicalBlock | LexicalBlockFile | LocalVariable | Label, _) => {
                self.field(id, Key::Scope).as_node()
            }
            _ => None,
        }
    }

    /// The subprogram that holds a local scope, variable or label. For a location, the one it is inlined into.
    #[inline]
    pub fn subprogram(&self, mut id: Md) -> Option<Md> {
        loop {
            if let Some(known) = self.subprograms.get(id.index()) {
                return known.expand();
            } else if self.kind(id) == Some(DiKind::Subprogram) {
                return Some(id);
            }
            id = self.towards_subprogram(id)?;
        }
    }

    /// The scopes around a location from the inside out, each with the call that it is inlined at.
    pub fn scopes_around(&self, location: Md) -> impl Iterator<Item = (Md, Option<Md>)> {
        let innermost = |id: Md| self.location(id).map(|location| (location.scope, location.inlined_at.expand()));
        std::iter::successors(innermost(location), move |&(scope, call)| match self.towards_subprogram(scope) {
            Some(parent) => Some((parent, call)),
            None => innermost(call?),
        })
    }

    /// A variable's type, and then what each typedef or qualifier stands for, or each pointer points to.
    pub fn types_behind(&self, variable: Md) -> impl Iterator<Item = Md> {
        /// Ends the walk in a cycle of typedefs.
        const MAX_ALIASES: usize = 256;
        let base_of =
            |&ty: &Md| self.field(ty, Key::BaseType).as_node().filter(|_| self.kind(ty) == Some(DiKind::DerivedType));
        std::iter::successors(self.field(variable, Key::Type).as_node(), base_of).take(MAX_ALIASES)
    }

    /// The size of a variable's type in bits.
    pub fn variable_width(&self, variable: Md) -> Option<u64> {
        self.types_behind(variable).find_map(|ty| self.field(ty, Key::Size).as_u64().filter(|&size| size > 0))
    }

    /// A location, followed by the calls that it is inlined at from the inside out.
    pub fn frames(&self, location: Option<Md>) -> impl Iterator<Item = Md> {
        std::iter::successors(location, |&inner| self.location(inner)?.inlined_at.expand())
    }

    /// A location as `file:line`.
    pub fn file_and_line(&self, id: Md) -> Option<String> {
        let location = self.location(id).filter(|location| location.line != 0)?;
        let file = self.scopes_around(id).find_map(|(scope, _)| self.field(scope, Key::File).as_node())?;
        Some(format!("{}:{}", self.field(file, Key::Filename).as_text()?, location.line))
    }

    /// Whether a `!llvm.loop` node lists the property `name`.
    pub fn loop_has_property(&self, id: Md, name: &str) -> bool {
        let is_named = |property: Md| {
            self.tuple(property).first().and_then(|first| first.as_text()).is_some_and(|text| text.is(name))
        };
        self.tuple(id).iter().filter_map(|operand| operand.as_node()).any(is_named)
    }
}
