//! The slots of a hash table whose entries lie end to end in one vector, so that a probe costs two cache misses.

use std::hint::black_box;

/// A slot is 0, or the top of a hash, a flag for the table's own use, and an entry's offset. No entry starts at 0.
const FLAG: u64 = 1 << 40;
const OFFSET: u64 = FLAG - 1;
const TAG: u64 = !(FLAG | OFFSET);
/// So many keys are probed together, so that their cache misses overlap.
pub(super) const RUN: usize = 64;

/// A power of two of them, and at most two thirds full.
#[derive(Debug)]
pub(super) struct Slots(Vec<u64>);

impl Slots {
    pub fn with_room(keys: usize) -> Self {
        Self(vec![0; (keys + keys / 2 + 1).next_power_of_two()])
    }

    /// How many keys they may hold.
    pub fn room(&self) -> usize {
        self.0.len() * 2 / 3
    }

    /// The slot whose entry `is_key` accepts by its offset, or the free one where the key belongs.
    #[inline]
    pub fn find(&self, hash: u64, is_key: impl Fn(usize) -> bool) -> usize {
        let mut at = self.home(hash);
        while let Some(offset) = self.offset(at)
            && ((self.0[at] ^ hash) & TAG != 0 || !is_key(offset))
        {
            at = self.home(at as u64 + 1);
        }
        at
    }

    /// `None` if the slot is free.
    #[inline]
    pub fn offset(&self, at: usize) -> Option<usize> {
        (self.0[at] != 0).then(|| (self.0[at] & OFFSET) as usize)
    }

    #[inline]
    pub fn fill(&mut self, at: usize, hash: u64, offset: usize) {
        self.0[at] = hash & TAG | offset as u64;
    }

    pub fn flag(&mut self, at: usize) {
        self.0[at] |= FLAG;
    }

    #[inline]
    pub fn is_flagged(&self, at: usize) -> bool {
        self.0[at] & FLAG != 0
    }

    /// Brings into the cache the slots and entries that a run of hashes will need.
    #[inline]
    pub fn fetch(&self, hashes: &[u64], entries: &[u8]) {
        // These loads depend on nothing, so the processor has many of them under way at once.
        black_box(hashes.iter().fold(0, |all, &hash| all ^ self.0[self.home(hash)]));
        let mut offsets = [0; RUN];
        for (offset, &hash) in offsets.iter_mut().zip(hashes) {
            *offset = (self.0[self.find(hash, |_| true)] & OFFSET) as usize;
        }
        let last = entries.len() - 1;
        black_box(offsets.iter().fold(0, |all, &at| all ^ entries[at] ^ entries[last.min(at + 32)]));
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.0.len() - 1)
    }
}
