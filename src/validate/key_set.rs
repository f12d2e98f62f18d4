//! Numbers distinct keys of any length, a block at a time and with no allocation for each.

use super::slots::{RUN, Slots};
use crate::block::Texts;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64;

/// Up to this length [`Keys::push_bounded`] keeps the bytes themselves.
const MAX_WHOLE_BYTES: usize = 64;
/// An entry is its key's length, its number, and the key.
const HEAD_BYTES: usize = 2 * size_of::<u32>();

/// Some keys, written and hashed on any thread.
#[derive(Debug, Default)]
pub struct Keys {
    texts: Texts,
    hashes: Vec<u64>,
}

impl From<Texts> for Keys {
    fn from(texts: Texts) -> Self {
        Self { hashes: texts.iter().map(xxh3_64).collect(), texts }
    }
}

impl Keys {
    /// Adds the key that `write` appends.
    #[inline]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let bytes = &mut self.texts.bytes;
        let start = bytes.len();
        write(bytes);
        self.hashes.push(xxh3_64(&bytes[start..]));
        self.texts.ends.push(bytes.len() as u32);
    }

    /// As [`Keys::push`], for a whole row: a long one is replaced by its SHA-256, so that wide rows take no more memory.
    #[inline]
    pub fn push_bounded(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.push(|bytes| {
            let start = bytes.len();
            write(bytes);
            let is_long = bytes.len() - start > MAX_WHOLE_BYTES;
            if is_long {
                let digest = Sha256::digest(&bytes[start..]);
                bytes.truncate(start);
                bytes.extend_from_slice(&digest);
            }
            bytes.push(is_long.into());
        });
    }

    #[inline]
    pub fn get(&self, at: usize) -> &[u8] {
        self.texts.get(at)
    }

    /// The XXH3 hash of each.
    pub fn hashes(&self) -> &[u64] {
        &self.hashes
    }

    /// Those at some positions.
    pub fn pick(&self, positions: impl Iterator<Item = usize>) -> Self {
        positions.map(|at| self.get(at)).collect::<Texts>().into()
    }
}

/// Keys are numbered from 0, in the order in which they were first added.
#[derive(Debug)]
pub struct KeySet {
    slots: Slots,
    entries: Vec<u8>,
    count: u32,
}

impl Default for KeySet {
    fn default() -> Self {
        Self::with_room(0)
    }
}

impl KeySet {
    /// It grows beyond that if need be.
    pub fn with_room(keys: usize) -> Self {
        Self { slots: Slots::with_room(keys), entries: vec![0], count: 0 }
    }

    /// Each key's hash as [`Keys::hashes`] has it, in the order of their numbers.
    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        each_entry(&self.entries).map(|(_, key)| xxh3_64(key))
    }

    /// Each key's number. The new ones are added.
    pub fn add(&mut self, keys: &Keys) -> Vec<u32> {
        // A vector that doubles would at times hold three times its memory. Room that stays unused costs none.
        if self.count == 0 && !keys.hashes.is_empty() {
            let each = HEAD_BYTES + keys.texts.bytes.len().div_ceil(keys.hashes.len()).min(MAX_WHOLE_BYTES);
            self.entries.reserve(each * self.slots.room());
        }
        self.make_room(self.count as usize + keys.hashes.len());
        let mut numbers = Vec::with_capacity(keys.hashes.len());
        let mut texts = keys.texts.iter();
        for hashes in keys.hashes.chunks(RUN) {
            self.slots.fetch(hashes, &self.entries);
            for (&hash, key) in hashes.iter().zip(&mut texts) {
                let at = self.slot_of(hash, key);
                numbers.push(self.number_in(at).unwrap_or_else(|| self.insert(at, hash, key)));
            }
        }
        numbers
    }

    /// Each key's number, if it has one.
    pub fn find(&self, keys: &Keys) -> Vec<Option<u32>> {
        let mut numbers = Vec::with_capacity(keys.hashes.len());
        let mut texts = keys.texts.iter();
        for hashes in keys.hashes.chunks(RUN) {
            self.slots.fetch(hashes, &self.entries);
            numbers.extend(hashes.iter().zip(&mut texts).map(|(&hash, key)| self.number_in(self.slot_of(hash, key))));
        }
        numbers
    }

    #[inline]
    fn slot_of(&self, hash: u64, key: &[u8]) -> usize {
        // The empty key may point nowhere, which makes some processors compare it very slowly.
        let is_key = |it: &[u8]| if key.is_empty() { it.is_empty() } else { it == key };
        self.slots.find(hash, |offset| entry(&self.entries, offset).is_some_and(|(_, it)| is_key(it)))
    }

    #[inline]
    fn number_in(&self, at: usize) -> Option<u32> {
        entry(&self.entries, self.slots.offset(at)?).map(|(number, _)| number)
    }

    #[inline]
    fn insert(&mut self, at: usize, hash: u64, key: &[u8]) -> u32 {
        let number = self.count;
        self.slots.fill(at, hash, self.entries.len());
        self.entries.extend_from_slice(&(u64::from(number) << 32 | key.len() as u64).to_le_bytes());
        self.entries.extend_from_slice(key);
        self.count += 1;
        number
    }

    fn make_room(&mut self, keys: usize) {
        if keys <= self.slots.room() {
            return;
        }
        self.slots = Slots::with_room(keys);
        for (offset, key) in each_entry(&self.entries) {
            let hash = xxh3_64(key);
            self.slots.fill(self.slots.find(hash, |_| false), hash, offset);
        }
    }
}

/// The number and the key at an offset; `None` past the last.
#[inline]
fn entry(entries: &[u8], offset: usize) -> Option<(u32, &[u8])> {
    let (head, rest) = entries.get(offset..)?.split_first_chunk::<HEAD_BYTES>()?;
    let head = u64::from_le_bytes(*head);
    Some(((head >> 32) as u32, rest.get(..head as u32 as usize)?))
}

/// Each key after its offset, in the order of their numbers.
fn each_entry(entries: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 1;
    std::iter::from_fn(move || {
        let offset = next;
        let (_, key) = entry(entries, offset)?;
        next += HEAD_BYTES + key.len();
        Some((offset, key))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use indexmap::IndexSet;

    #[test]
    fn it_numbers_keys_as_an_ordered_set_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut set = KeySet::default();
        let mut model = IndexSet::new();
        for count in [0, 1, 63, 65, 900, 2, 3_000] {
            let text = |_| "x".repeat([0, 1, 62, 63, 64, 300][rng.usize(..6)]) + &"y".repeat(rng.usize(..200));
            let texts = Vec::from_iter((0..count).map(text));
            let mut keys = Keys::default();
            texts.iter().for_each(|text| keys.push_bounded(|out| out.extend(text.bytes())));

            let known = Vec::from_iter(texts.iter().map(|text| model.get_index_of(text).map(|at| at as u32)));
            assert_eq!(set.find(&keys), known);
            assert_eq!(set.add(&keys), Vec::from_iter(texts.into_iter().map(|text| model.insert_full(text).0 as u32)));
        }
    }
}
