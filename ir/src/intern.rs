//! Process-wide tables that give immutable data (types, constants, strings, attributes) a 32-bit handle.
//!
//! Any thread may add to them, so a handle's number depends on timing. Handles are therefore `Eq` but never `Ord`.

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use bumpalo::Bump;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use parking_lot::Mutex;

const SHARDS: usize = 32;
const RECENT: usize = 4096;

thread_local! {
    /// What this thread last found for each hash, in any table: more of the hash, and the index. It spares frequent
    /// items the lock, and so the cache line that the cores would fight over.
    static RECENTLY_FOUND: [Cell<(u32, u32)>; RECENT] = const { [const { Cell::new((0, 0)) }; RECENT] };
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Copies a slice into memory that is never freed.
pub(crate) fn keep<T: Copy>(items: &[T]) -> &'static [T] {
    thread_local!(static ARENA: &'static Bump = Box::leak(Box::default()));
    ARENA.with(|&arena| &*arena.alloc_slice_copy(items))
}

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// Pairs of half a hash and an index; the hash is stored so that growing a table need not read the items.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
}

impl<T> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self { items: boxcar::Vec::new(), shards: [const { Mutex::new(HashTable::new()) }; SHARDS] }
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    /// The index of the item that `matches`, which `make` supplies if there is none yet.
    #[inline]
    pub(crate) fn intern(&self, key: impl Hash, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let hash = hash_of(key);
        let (slot, tag) = (hash as usize % RECENT, (hash >> 32) as u32);
        let (last_tag, guess) = RECENTLY_FOUND.with(|recent| recent[slot].get());
        if last_tag == tag && self.items.get(guess as usize).is_some_and(&matches) {
            return guess;
        }
        let index = self.find_or_add(tag, matches, make);
        RECENTLY_FOUND.with(|recent| recent[slot].set((tag, index)));
        index
    }

    #[inline(never)]
    fn find_or_add(&self, tag: u32, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let spread = |tag: u32| u64::from(tag) << 32 | u64::from(tag / SHARDS as u32);
        let mut shard = self.shards[tag as usize % SHARDS].lock();
        let is_it = |&(other, index): &(u32, u32)| other == tag && matches(self.get(index));
        let entry = shard.entry(spread(tag), is_it, |&(tag, _)| spread(tag));
        entry.or_insert_with(|| (tag, self.items.push(make()) as u32)).get().1
    }
}

impl<T: Copy + Eq + Hash> Interner<&'static [T]> {
    pub(crate) fn intern_slice(&self, items: &[T]) -> u32 {
        self.intern(items, |stored| *stored == items, || keep(items))
    }
}

/// An interned string of bytes, which need not be UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

static SYMBOLS: Interner<&[u8]> = Interner::new();

impl Symbol {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self(SYMBOLS.intern_slice(text.as_ref()))
    }

    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        SYMBOLS.get(self.0)
    }

    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.bytes() == text.as_bytes()
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        String::from_utf8_lossy(self.bytes()).fmt(formatter)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\"{self}\"")
    }
}

/// What follows a sigil: the `main` of `@main` or the `3` of `%3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ident {
    Named(Symbol),
    Numbered(u32),
}
