//! A rough record of the bytes that a sweep has seen accessed.
//!
//! Most loads are the first of their address, and this spares them a search that could only fail.

use mini_ir::Value;
use mini_pm::analysis::MemoryLocation;
use rustc_hash::FxHashMap;

/// For each base, a bit for each offset modulo 256, in steps of four bytes.
#[derive(Default)]
pub(super) struct Touched(FxHashMap<Value, u64>);

impl Touched {
    /// Adds an access, and says whether an earlier one from the same base may overlap it.
    pub(super) fn add(&mut self, location: &MemoryLocation) -> bool {
        let (earlier, own) = (self.0.entry(location.base).or_default(), words(location).unwrap_or(u64::MAX));
        std::mem::replace(earlier, *earlier | own) & own != 0
    }
}

fn words(location: &MemoryLocation) -> Option<u64> {
    let bytes = location.range().filter(|bytes| !bytes.is_empty())?;
    let (first, last) = (bytes.start >> 2, (bytes.end - 1) >> 2);
    (last - first < 64).then(|| (u64::MAX >> (63 - (last - first))).rotate_left(first as u32))
}
