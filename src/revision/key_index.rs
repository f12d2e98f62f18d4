//! Which blocks may hold a key. An entry is a key's hash with a block's number in its low bits.
//!
//! Running ids need no such entries: where the key's first column only ascends, each block's range is enough.
//! The index only narrows the search: every match is confirmed on the real values.

use super::reader::RevisionReader;
use crate::block::{Block, Part, PartKind, pack_integers, unpack_integers};
use crate::contract::Contract;
use crate::stored;
use crate::stored::{pack, unpack};
use crate::support::{Error, Result, in_order};
use crate::validate::{BLOCK_BITS, BLOCK_MASK, key_hashes};
use foldhash::HashSet;
use std::collections::{BTreeMap, BTreeSet};

const PARTITION_BITS: u32 = 8;
const CHUNK_ENTRIES: usize = 1_024;
const ROWS_PER_PAGE: u64 = 8_192;

/// The entries of a delivery, as its blocks come in.
pub struct KeyIndex {
    /// By the first bits of the hash, so that each sorts in the processor's cache.
    partitions: Vec<Partition>,
    /// The blocks so far, for as long as their keys ascend.
    ascending: Option<Vec<(u32, BlockKeys)>>,
}

/// The sort keys of a block's first and last key, by the key's first column.
type KeyRange = (Vec<u8>, Vec<u8>);

/// The index of a delivery whose keys ascend: each block that has keys, with their range.
struct KeyRanges {
    ranges: Vec<(u32, KeyRange)>,
}

/// The entries that one revision's fixes brought in.
struct MoreKeys {
    entries: Vec<u64>,
}

stored_as!(struct KeyRanges => stored::KeyRanges { ranges });
stored_as!(struct MoreKeys => stored::MoreKeys { entries });

#[derive(Default)]
pub struct BlockKeys {
    /// Each once.
    pub(super) hashes: Vec<u64>,
    /// `None` unless they ascend.
    pub(super) range: Option<KeyRange>,
}

impl BlockKeys {
    /// Of a block whose keys are known to differ.
    pub fn of_distinct(contract: &Contract, block: &Block) -> Self {
        Self { hashes: key_hashes(contract, block).into_iter().flatten().collect(), range: None }
    }
}

/// Entries in chunks, since a vector that doubles would at times hold three times their memory.
#[derive(Clone, Default)]
struct Partition {
    full: Vec<Vec<u64>>,
    open: Vec<u64>,
}

impl Partition {
    #[inline]
    fn push(&mut self, entry: u64) {
        self.open.push(entry);
        if self.open.len() == CHUNK_ENTRIES {
            self.full.push(std::mem::replace(&mut self.open, Vec::with_capacity(CHUNK_ENTRIES)));
        }
    }
}

/// Keys whose hash stands in more than one block, and those blocks.
#[derive(Default)]
pub struct Suspects {
    pub hashes: HashSet<u64>,
    pub blocks: BTreeSet<u32>,
}

/// How many leading bits of a hash pick its page.
fn page_bits(received: u64) -> u32 {
    (received / ROWS_PER_PAGE).max(1).ilog2().min(PARTITION_BITS)
}

fn page_of(hash: u64, bits: u32) -> u32 {
    hash.checked_shr(64 - bits).unwrap_or(0) as u32
}

/// A page keeps only the first half of each hash.
fn stored(hash: u64) -> i64 {
    (hash >> 32) as i64
}

impl Default for KeyIndex {
    fn default() -> Self {
        Self { partitions: vec![Partition::default(); 1 << PARTITION_BITS], ascending: Some(Vec::new()) }
    }
}

impl KeyIndex {
    /// Blocks must come in their order.
    pub fn add(&mut self, block: u32, keys: BlockKeys) -> Result<()> {
        if block >> BLOCK_BITS != 0 {
            return Err(Error::unfit("the delivery is larger than a million blocks", "split it into several batches"));
        }

        let follows = |earlier: &[(u32, BlockKeys)]| {
            let last = earlier.last().and_then(|(_, earlier)| earlier.range.as_ref()).map(|(_, last)| last);
            keys.range.as_ref().is_some_and(|(first, _)| last < Some(first))
        };
        match &mut self.ascending {
            _ if keys.hashes.is_empty() => {}
            Some(earlier) if follows(earlier) => earlier.push((block, keys)),
            ascending => {
                for (block, keys) in ascending.take().into_iter().flatten().chain([(block, keys)]) {
                    keys.hashes.into_iter().for_each(|hash| {
                        self.partitions[page_of(hash, PARTITION_BITS) as usize].push(hash | u64::from(block))
                    });
                }
            }
        }
        Ok(())
    }

    /// Hands each page to `store`.
    pub fn finish(mut self, received: u64, mut store: impl FnMut(Part) -> Result<()>) -> Result<Suspects> {
        if let Some(blocks) = self.ascending {
            let ranges: Vec<(u32, KeyRange)> =
                blocks.into_iter().filter_map(|(block, keys)| Some((block, keys.range?))).collect();
            return store(Part::new(PartKind::KeyRanges, 0, pack(&KeyRanges { ranges })?))
                .map(|()| Suspects::default());
        }

        let pages = self.partitions.chunks_mut(1 << (PARTITION_BITS - page_bits(received))).zip(0..).map(Ok);
        let mut suspects = Suspects::default();
        in_order(
            pages,
            |(partitions, number)| Ok(page(partitions, number)),
            |(part, repeated)| {
                for entry in repeated {
                    suspects.hashes.insert(entry & !BLOCK_MASK);
                    suspects.blocks.insert((entry & BLOCK_MASK) as u32);
                }
                store(part)
            },
        )?;
        Ok(suspects)
    }
}

/// A page, and its entries whose hash stands twice.
fn page(partitions: &mut [Partition], number: u32) -> (Part, Vec<u64>) {
    let mut entries = Vec::new();
    for partition in partitions {
        let start = entries.len();
        let Partition { full, open } = std::mem::take(partition);
        entries.reserve(full.len() * CHUNK_ENTRIES + open.len());
        full.into_iter().chain([open]).for_each(|chunk| entries.extend(chunk));
        entries[start..].sort_unstable();
    }
    let mut data = (entries.len() as u32).to_le_bytes().to_vec();
    pack_integers(&entries.iter().map(|&entry| stored(entry)).collect::<Vec<_>>(), &mut data);
    pack_integers(&entries.iter().map(|&entry| (entry & BLOCK_MASK) as i64).collect::<Vec<_>>(), &mut data);
    let repeated =
        entries.windows(2).filter(|pair| (pair[0] ^ pair[1]) >> BLOCK_BITS == 0).flatten().copied().collect();
    (Part::new(PartKind::Keys, number, data), repeated)
}

fn decode_page(data: &[u8]) -> Option<(Vec<i64>, Vec<i64>)> {
    let (count, mut rest) = data.split_first_chunk()?;
    let count = u32::from_le_bytes(*count) as usize;
    Some((unpack_integers(&mut rest, count)?, unpack_integers(&mut rest, count)?))
}

/// The part that records the entries which a revision's fixes brought in.
pub fn more_keys(entries: &[u64]) -> Result<Part> {
    Ok(Part::new(PartKind::MoreKeys, 0, pack(&MoreKeys { entries: entries.into() })?))
}

/// Keys to look up.
#[derive(Default)]
pub struct KeyLookup {
    pub hashes: HashSet<u64>,
    /// The sort keys of their first columns.
    leading: BTreeSet<Vec<u8>>,
}

impl KeyLookup {
    /// The key of one row, which has this hash.
    pub fn of(contract: &Contract, block: &Block, index: usize, hash: u64) -> Self {
        let mut sought = Self::default();
        sought.add(contract, block, index, Some(hash));
        sought
    }

    /// Adds a row's key, if it has one.
    pub fn add(&mut self, contract: &Contract, block: &Block, index: usize, hash: Option<u64>) {
        self.hashes.extend(hash);
        self.leading.extend(hash.map(|_| block.columns[contract.key[0]].sort_key(index)));
    }

    pub fn merge(&mut self, other: Self) {
        self.hashes.extend(other.hashes);
        self.leading.extend(other.leading);
    }

    /// The blocks that may hold one of the keys.
    pub fn blocks(&self, reader: &RevisionReader) -> Result<BTreeSet<u32>> {
        let mut blocks = match reader.part(PartKind::KeyRanges, 0)? {
            Some(data) => {
                let is_sought = |(_, (first, last)): &(u32, KeyRange)| {
                    self.leading.range::<Vec<u8>, _>(first..=last).next().is_some()
                };
                unpack::<KeyRanges>(&data)?.ranges.into_iter().filter(is_sought).map(|(block, _)| block).collect()
            }
            None => self.blocks_by_hash(reader)?,
        };

        for data in reader.more_keys()? {
            let entries = unpack::<MoreKeys>(&data)?
                .entries
                .into_iter()
                .filter(|entry| self.hashes.contains(&(entry & !BLOCK_MASK)));
            blocks.extend(entries.map(|entry| (entry & BLOCK_MASK) as u32));
        }
        Ok(blocks)
    }

    fn blocks_by_hash(&self, reader: &RevisionReader) -> Result<BTreeSet<u32>> {
        let bits = page_bits(reader.counts().received);
        let mut blocks = BTreeSet::new();
        let mut by_page: BTreeMap<u32, Vec<i64>> = BTreeMap::new();
        self.hashes.iter().for_each(|&hash| by_page.entry(page_of(hash, bits)).or_default().push(stored(hash)));
        for (number, wanted) in by_page {
            let page = reader.part(PartKind::Keys, number)?.and_then(|data| decode_page(&data));
            let (keys, numbers) = page.ok_or_else(|| Error::damaged("a page of the key index is missing"))?;
            for key in wanted {
                let found = keys.partition_point(|&it| it < key)..keys.partition_point(|&it| it <= key);
                blocks.extend(numbers[found].iter().map(|&number| number as u32));
            }
        }
        Ok(blocks)
    }
}
