//! Which blocks may hold a key. An entry is a key's hash with a block's number in its low bits.
//!
//! The index only narrows the search: every match is confirmed on the real values.

use super::Ledger;
use super::keys::{BLOCK_BITS, BLOCK_MASK};
use crate::block::{Part, PartKind, from_packed, pack_integers, to_packed, unpack_integers};
use crate::model::{Error, Result, in_order};
use foldhash::HashSet;
use std::collections::{BTreeMap, BTreeSet};

const PARTITION_BITS: u32 = 8;
const ROWS_PER_PAGE: u64 = 8_192;

/// The entries of a delivery, as its blocks come in.
pub struct KeyIndex {
    /// By the first bits of the hash, so that each sorts in the processor's cache.
    partitions: Vec<Vec<u64>>,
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
        Self { partitions: vec![Vec::new(); 1 << PARTITION_BITS] }
    }
}

impl KeyIndex {
    /// Adds the distinct key hashes of one block.
    pub fn add(&mut self, block: u32, hashes: &[u64]) -> Result<()> {
        if block >> BLOCK_BITS != 0 {
            return Err(Error::unfit("the delivery is larger than a million blocks", "split it into several batches"));
        }
        hashes
            .iter()
            .for_each(|&hash| self.partitions[page_of(hash, PARTITION_BITS) as usize].push(hash | u64::from(block)));
        Ok(())
    }

    /// Hands each page to `store`.
    pub fn finish(mut self, received: u64, mut store: impl FnMut(Part) -> Result<()>) -> Result<Suspects> {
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
fn page(partitions: &mut [Vec<u64>], number: u32) -> (Part, Vec<u64>) {
    let mut entries = Vec::new();
    for partition in partitions {
        partition.sort_unstable();
        entries.append(&mut std::mem::take(partition));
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
pub(super) fn more_keys(entries: &[u64]) -> Result<Part> {
    Ok(Part::new(PartKind::MoreKeys, 0, to_packed(entries)?))
}

/// The blocks that may hold one of these keys.
pub(super) fn blocks_with(ledger: &Ledger, hashes: &HashSet<u64>) -> Result<BTreeSet<u32>> {
    let (bits, mut blocks) = (page_bits(ledger.counts().received), BTreeSet::new());
    let mut by_page: BTreeMap<u32, Vec<i64>> = BTreeMap::new();
    hashes.iter().for_each(|&hash| by_page.entry(page_of(hash, bits)).or_default().push(stored(hash)));
    for (number, wanted) in by_page {
        let page = ledger.part(PartKind::Keys, number)?.and_then(|data| decode_page(&data));
        let (keys, numbers) = page.ok_or_else(|| Error::damaged("a page of the key index is missing"))?;
        for key in wanted {
            blocks.extend(
                numbers[keys.partition_point(|&it| it < key)..keys.partition_point(|&it| it <= key)]
                    .iter()
                    .map(|&n| n as u32),
            );
        }
    }
    for data in ledger.more_keys()? {
        let entries =
            from_packed::<Vec<u64>>(&data)?.into_iter().filter(|entry| hashes.contains(&(entry & !BLOCK_MASK)));
        blocks.extend(entries.map(|entry| (entry & BLOCK_MASK) as u32));
    }
    Ok(blocks)
}
