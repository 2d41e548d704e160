//! The sandbox's memory.
//!
//! An address is an allocation's tag in its high half and an offset in its low half. So a pointer is a plain number
//! that survives any integer arithmetic, yet no offset leads from one allocation into another.

use super::word::Word;
use super::{Ending, Outcome, end};

/// A tag is this marker, then a region, an index in it, and a generation that tells a reused index from its past.
const MARKER: u32 = 0b011 << 29;
const GENERATION_BITS: u32 = 6;
const INDEX_BITS: u32 = 21;
/// Indices are scrambled with this, or plain data with a run of zero bits would often pass for an address.
const INDEX_PATTERN: usize = 0x15_9a67;
/// Where runs are compared, addresses have no generation, and this bit marks those of constant globals.
pub(super) const IN_CONSTANT: u64 = 1 << 32;
/// No allocation is larger, so that a negative offset is out of bounds too.
const MAX_SIZE: u64 = 1 << 31;
/// What an allocation counts towards the limit besides its bytes.
const OVERHEAD: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    Global,
    /// The buffers that generated inputs point at.
    Input,
    Heap,
    Stack,
}

const REGIONS: [(Region, &str); 4] =
    [(Region::Global, "global"), (Region::Input, "buffer"), (Region::Heap, "heap"), (Region::Stack, "stack")];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    /// A global whose initialiser has not been laid out yet.
    #[default]
    Unloaded,
    /// A global or input that has not been written to.
    Clean,
    Live,
    /// A stack object outside its lifetime markers.
    Dormant,
    Freed,
}

#[derive(Clone, Default)]
pub(super) struct Allocation {
    tag: u32,
    /// How many bytes can be read, and written, without further ado. Zero sends every access the careful way.
    pub(super) readable: u32,
    pub(super) writable: u32,
    pub(super) state: State,
    /// Stands for the tag where runs are compared: the same for this object however the code was optimised.
    pub(super) identity: u32,
    pub(super) bits: Vec<u8>,
    pub(super) undefined: Vec<u8>,
}

impl Allocation {
    pub(super) fn size(&self) -> u64 {
        self.bits.len() as u64
    }

    pub(super) fn set_state(&mut self, state: State) {
        let size = self.bits.len() as u32;
        self.state = state;
        self.readable = if matches!(state, State::Live | State::Clean) { size } else { 0 };
        self.writable = if state == State::Live { size } else { 0 };
    }

    /// Makes it `size` bytes of `undef`.
    pub(super) fn reset(&mut self, size: usize) {
        for (bytes, filler) in [(&mut self.bits, 0), (&mut self.undefined, 0xff)] {
            bytes.clear();
            bytes.resize(size, filler);
        }
    }

    /// Up to eight bytes.
    #[inline(always)]
    pub(super) fn word(&self, offset: usize, size: usize) -> Word {
        let read = |bytes: &[u8]| {
            let mut word = [0; 8];
            word[..size].copy_from_slice(&bytes[offset..offset + size]);
            u64::from_le_bytes(word)
        };
        Word { bits: read(&self.bits), undefined: read(&self.undefined) }
    }

    #[inline(always)]
    pub(super) fn set_word(&mut self, offset: usize, size: usize, word: Word) {
        self.bits[offset..offset + size].copy_from_slice(&word.bits.to_le_bytes()[..size]);
        self.undefined[offset..offset + size].copy_from_slice(&word.undefined.to_le_bytes()[..size]);
    }

    /// `size` bytes in words of eight.
    pub(super) fn words(&self, offset: usize, size: usize) -> impl Iterator<Item = Word> {
        (0..size).step_by(8).map(move |at| self.word(offset + at, (size - at).min(8)))
    }

    /// `size` bytes, from words that are laid out as in memory.
    pub(super) fn set_words(&mut self, offset: usize, size: usize, words: &[Word]) {
        (0..size).step_by(8).zip(words).for_each(|(at, &word)| self.set_word(offset + at, (size - at).min(8), word));
    }
}

pub(super) fn address_of(region: Region, index: usize) -> u64 {
    let place = (region as u32) << INDEX_BITS | ((index ^ INDEX_PATTERN) % (1 << INDEX_BITS)) as u32;
    u64::from(MARKER | place << GENERATION_BITS) << 32
}

/// The region and index that an address would have.
#[inline(always)]
pub(super) fn place_of(address: u64) -> (Region, usize) {
    let place = (address >> (32 + GENERATION_BITS)) as usize;
    (REGIONS[place >> INDEX_BITS & 3].0, (place ^ INDEX_PATTERN) % (1 << INDEX_BITS))
}

#[inline(always)]
pub(super) fn offset_of(address: u64) -> usize {
    address as u32 as usize
}

pub(super) fn is_address(bits: u64) -> bool {
    bits >> 61 == u64::from(MARKER >> 29)
}

pub(super) fn is_in_local(bits: u64) -> bool {
    is_address(bits) && place_of(bits).0 == Region::Stack
}

pub(super) fn is_in_constant(bits: u64) -> bool {
    is_address(bits) && place_of(bits).0 == Region::Global && bits & IN_CONSTANT != 0
}

pub(super) fn describe(bits: u64) -> Option<String> {
    let (region, index) = place_of(bits);
    (is_address(bits) && offset_of(bits) < 1 << 24)
        .then(|| format!("<{} {index} + {}>", REGIONS[region as usize].1, offset_of(bits)))
}

pub(super) struct Memory {
    regions: [Vec<Allocation>; 4],
    /// How many of the stack region's allocations are in use.
    pub(super) stack_height: usize,
    free_heap: Vec<usize>,
    /// The bytes that the limit still allows.
    available: u64,
}

impl Memory {
    pub(super) fn new(globals: usize, limit: u64) -> Self {
        let global = |index: usize| Allocation {
            tag: (address_of(Region::Global, index) >> 32) as u32,
            ..Allocation::default()
        };
        let regions = [(0..globals).map(global).collect(), Vec::new(), Vec::new(), Vec::new()];
        Self { regions, stack_height: 0, free_heap: Vec::new(), available: limit }
    }

    /// The allocation that `address` belongs to, whatever its state and the offset.
    #[inline(always)]
    pub(super) fn find(&self, address: u64) -> Option<&Allocation> {
        let (region, index) = place_of(address);
        self.regions[region as usize].get(index).filter(|found| found.tag == (address >> 32) as u32)
    }

    #[inline(always)]
    pub(super) fn find_mut(&mut self, address: u64) -> Option<&mut Allocation> {
        let (region, index) = place_of(address);
        self.regions[region as usize].get_mut(index).filter(|found| found.tag == (address >> 32) as u32)
    }

    /// Whether `bits` was once the address of something, and is no more.
    pub(super) fn is_dangling(&self, bits: u64) -> bool {
        let (region, index) = place_of(bits);
        is_address(bits)
            && index < self.regions[region as usize].len()
            && self.find(bits).is_none_or(|found| found.state == State::Freed)
    }

    /// `None` if the access needs a closer look.
    #[inline(always)]
    pub(super) fn quick_load<const SIZE: usize>(&self, address: Word) -> Option<Word> {
        let (allocation, offset) = (self.find(address.bits)?, offset_of(address.bits));
        (address.undefined == 0 && offset + SIZE <= allocation.readable as usize).then(|| allocation.word(offset, SIZE))
    }

    #[inline(always)]
    pub(super) fn quick_store<const SIZE: usize>(&mut self, address: Word, value: Word) -> Option<()> {
        let (allocation, offset) = (self.find_mut(address.bits)?, offset_of(address.bits));
        (address.undefined == 0 && offset + SIZE <= allocation.writable as usize)
            .then(|| allocation.set_word(offset, SIZE, value))
    }

    pub(super) fn charge(&mut self, size: u64) -> Outcome {
        match self.available.checked_sub(size.saturating_add(OVERHEAD)).filter(|_| size <= MAX_SIZE) {
            Some(rest) => self.available = rest,
            None => return end(Ending::Limit("memory")),
        }
        Ok(())
    }

    /// The address of `size` new bytes of `undef`.
    pub(super) fn allocate(&mut self, region: Region, size: u64, identity: u32) -> Outcome<u64> {
        self.charge(size)?;
        let table = &mut self.regions[region as usize];
        let index = match region {
            Region::Stack => self.stack_height,
            Region::Heap => self.free_heap.pop().unwrap_or(table.len()),
            Region::Global | Region::Input => table.len(),
        };
        if index >> INDEX_BITS != 0 {
            return end(Ending::Limit("memory"));
        }
        self.stack_height += usize::from(region == Region::Stack);
        let generation = table.get(index).map_or(0, |past| (past.tag + 1) % (1 << GENERATION_BITS));
        table.resize_with(table.len().max(index + 1), Allocation::default);
        let allocation = &mut table[index];
        (allocation.tag, allocation.identity) = ((address_of(region, index) >> 32) as u32 | generation, identity);
        allocation.reset(size as usize);
        allocation.set_state(State::Live);
        Ok(u64::from(allocation.tag) << 32)
    }

    fn release(&mut self, region: Region, index: usize) {
        /// Small blocks are kept for the next allocation at this index.
        const KEPT_CAPACITY: usize = 1024;
        let allocation = &mut self.regions[region as usize][index];
        self.available += allocation.size() + OVERHEAD;
        allocation.set_state(State::Freed);
        if allocation.bits.capacity() > KEPT_CAPACITY {
            (allocation.bits, allocation.undefined) = Default::default();
        }
    }

    /// Frees a live heap allocation.
    pub(super) fn free(&mut self, address: u64) {
        self.release(Region::Heap, place_of(address).1);
        self.free_heap.push(place_of(address).1);
    }

    pub(super) fn unwind_stack(&mut self, height: usize) {
        while self.stack_height > height {
            self.stack_height -= 1;
            self.release(Region::Stack, self.stack_height);
        }
    }
}
