//! The names of one function's values and blocks.

use core::fmt::NumBuffer;

use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::HashTable;

use crate::intern::hash_of;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);
entity_impl!(Name, "name");

/// Longer names are cut, as LLVM does, so that names derived from names stay short.
const MAX_LENGTH: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    start: u32,
    end: u32,
    taken: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Names {
    text: Vec<u8>,
    entries: PrimaryMap<Name, Entry>,
    index: HashTable<Name>,
    last_suffix: u32,
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.entries == other.entries
    }
}

impl Names {
    pub(crate) fn with_capacity(names: usize) -> Self {
        let (entries, index) = (PrimaryMap::with_capacity(names), HashTable::with_capacity(names));
        Self { text: Vec::with_capacity(8 * names), entries, index, last_suffix: 0 }
    }

    #[inline]
    pub(crate) fn text(&self, name: Name) -> &[u8] {
        let entry = self.entries[name];
        &self.text[entry.start as usize..entry.end as usize]
    }

    /// All text from the name's start on, and the name's length.
    #[inline]
    pub(crate) fn text_from(&self, name: Name) -> (&[u8], usize) {
        let entry = self.entries[name];
        (&self.text[entry.start as usize..], (entry.end - entry.start) as usize)
    }

    pub(crate) fn intern(&mut self, wanted: &[u8]) -> Name {
        let Self { text, entries, index, .. } = self;
        let text_of = |name: &Name| &text[entries[*name].start as usize..entries[*name].end as usize];
        let slot = index.entry(hash_of(wanted), |name| text_of(name) == wanted, |name| hash_of(text_of(name)));
        let add = || {
            let start = text.len() as u32;
            text.extend_from_slice(wanted);
            entries.push(Entry { start, end: text.len() as u32, taken: false })
        };
        *slot.or_insert_with(add).get()
    }

    /// Marks `name` as in use, and says whether it was free.
    pub(crate) fn take(&mut self, name: Name) -> bool {
        !std::mem::replace(&mut self.entries[name].taken, true)
    }

    pub(crate) fn release(&mut self, name: Name) {
        self.entries[name].taken = false;
    }

    /// Takes `wanted`, with a number appended if it is in use.
    pub(crate) fn take_unique(&mut self, wanted: &[u8]) -> Name {
        let wanted = &wanted[..wanted.len().min(MAX_LENGTH)];
        let mut name = self.intern(wanted);
        while !self.take(name) {
            self.last_suffix += 1;
            name = self.intern(&[wanted, self.last_suffix.format_into(&mut NumBuffer::new()).as_bytes()].concat());
        }
        name
    }
}
