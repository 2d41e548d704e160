//! Process-wide tables that give immutable data (types, constants, strings, attributes) a 32-bit handle.
//!
//! Any thread may add to them, so a handle's number depends on timing. Handles are therefore `Eq` but never `Ord`.

use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};

use bumpalo::Bump;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use parking_lot::Mutex;

const SHARDS: usize = 32;
const RECENT: usize = 2048;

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
    /// Pairs of hash and index; the hash is stored so that growing a table need not read the items.
    shards: [Mutex<HashTable<(u64, u32)>>; SHARDS],
    /// A guess at the index for each hash, which spares frequent items the lock.
    recent: [AtomicU32; RECENT],
}

impl<T> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self {
            items: boxcar::Vec::new(),
            shards: [const { Mutex::new(HashTable::new()) }; SHARDS],
            recent: [const { AtomicU32::new(u32::MAX) }; RECENT],
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    /// The index of the item that `matches`, which `make` supplies if there is none yet.
    #[inline]
    pub(crate) fn intern(&self, key: impl Hash, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let hash = hash_of(key);
        let recent = &self.recent[hash as usize % RECENT];
        let guess = recent.load(Ordering::Acquire);
        if guess != u32::MAX && matches(self.get(guess)) {
            return guess;
        }
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].lock();
        let entry = shard.entry(hash, |&(other, index)| other == hash && matches(self.get(index)), |&(hash, _)| hash);
        let index = entry.or_insert_with(|| (hash, self.items.push(make()) as u32)).get().1;
        recent.store(index, Ordering::Release);
        index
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

    pub fn bytes(self) -> &'static [u8] {
        SYMBOLS.get(self.0)
    }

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
