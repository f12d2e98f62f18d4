//! The pages of a delivery's key index: the first half of each key's hash in order, and its block.

use super::reader::RevisionReader;
use crate::block::{Block, Part, PartKind, pack_integers, unpack_integers};
use crate::contract::Contract;
use crate::support::{Error, Result, group_by_digit, in_order, sort_hashes};
use crate::validate::{BLOCK_BITS, BLOCK_MASK, hashes_of_keyed_rows};
use std::collections::{BTreeMap, BTreeSet};

/// Hashes are sorted a partition at a time, so that each sort stays in the processor's cache.
const PARTITION_BITS: u32 = 8;
const PARTITIONS: usize = 1 << PARTITION_BITS;
const ROWS_PER_PAGE: u64 = 8_192;

/// The whole hashes of one block's keys, by partition.
pub(super) struct BlockHashes {
    hashes: Vec<u64>,
    /// Where each partition's end.
    ends: Vec<u32>,
}

impl BlockHashes {
    pub fn new(unsorted: &[u64]) -> Self {
        let mut hashes = vec![0; unsorted.len()];
        let ends = group_by_digit::<PARTITIONS>(unsorted, &mut hashes, |hash| page_of(hash, PARTITION_BITS) as usize);
        Self { hashes, ends: ends.iter().map(|&end| end as u32).collect() }
    }

    pub fn of(contract: &Contract, block: &Block) -> Self {
        Self::new(&hashes_of_keyed_rows(contract, block))
    }

    fn partition(&self, at: usize) -> &[u64] {
        &self.hashes[at.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[at] as usize]
    }
}

/// Keys whose hash stands in more than one block, and those blocks.
#[derive(Default)]
pub struct Suspects {
    pub(super) hashes: Vec<u64>,
    pub(super) blocks: BTreeSet<u32>,
}

/// How many leading bits of a hash pick its page.
fn page_bits(reader: &RevisionReader) -> u32 {
    (reader.counts().received / ROWS_PER_PAGE).max(1).ilog2().min(PARTITION_BITS)
}

fn page_of(hash: u64, bits: u32) -> u32 {
    hash.checked_shr(64 - bits).unwrap_or(0) as u32
}

/// A page keeps only the first half of each hash.
fn stored(hash: u64) -> i64 {
    (hash >> 32) as i64
}

/// Hands each page of these blocks to `store`.
pub(super) fn write_pages(
    reader: &RevisionReader,
    blocks: &[(u32, BlockHashes)],
    mut store: impl FnMut(Part) -> Result<()>,
) -> Result<Suspects> {
    let bits = page_bits(reader);
    let mut suspects = Suspects::default();
    in_order(
        (0..1 << bits).map(Ok),
        |number| Ok(page(blocks, number, PARTITIONS >> bits)),
        |(part, repeated)| {
            suspects.hashes.extend(repeated.hashes);
            suspects.blocks.extend(repeated.blocks);
            store(part)
        },
    )?;
    Ok(suspects)
}

/// A page of so many partitions.
fn page(blocks: &[(u32, BlockHashes)], number: u32, partitions: usize) -> (Part, Suspects) {
    let mut keys = Vec::new();
    let mut numbers = Vec::new();
    let mut suspects = Suspects::default();
    let mut entries = Vec::new();
    for partition in (number as usize * partitions..).take(partitions) {
        // The partition's bits make room for more of the hash. With fewer, large files would have many false suspects.
        let hash_of = |entry: u64| (partition as u64) << (64 - PARTITION_BITS) | entry >> PARTITION_BITS;
        entries.clear();
        entries.reserve(blocks.iter().map(|(_, hashes)| hashes.partition(partition).len()).sum());
        for (block, hashes) in blocks {
            let entry = |hash: &u64| hash << PARTITION_BITS & !BLOCK_MASK | u64::from(*block);
            entries.extend(hashes.partition(partition).iter().map(entry));
        }
        sort_hashes(&mut entries);
        entries.dedup();

        keys.extend(entries.iter().map(|&entry| stored(hash_of(entry))));
        numbers.extend(entries.iter().map(|&entry| (entry & BLOCK_MASK) as i64));
        for pair in entries.windows(2).filter(|pair| (pair[0] ^ pair[1]) >> BLOCK_BITS == 0) {
            suspects.hashes.push(hash_of(pair[0]) & !BLOCK_MASK);
            suspects.blocks.extend(pair.iter().map(|entry| (entry & BLOCK_MASK) as u32));
        }
    }

    let mut data = (keys.len() as u32).to_le_bytes().to_vec();
    pack_integers(&keys, &mut data);
    pack_integers(&numbers, &mut data);
    (Part::new(PartKind::Keys, number, data), suspects)
}

fn decode_page(data: &[u8]) -> Option<(Vec<i64>, Vec<i64>)> {
    let (count, mut rest) = data.split_first_chunk()?;
    let count = u32::from_le_bytes(*count) as usize;
    Some((unpack_integers(&mut rest, count)?, unpack_integers(&mut rest, count)?))
}

/// The blocks in which the pages have any of these hashes.
pub(super) fn blocks_by_hash(reader: &RevisionReader, hashes: impl Iterator<Item = u64>) -> Result<BTreeSet<u32>> {
    let bits = page_bits(reader);
    let mut blocks = BTreeSet::new();
    let mut by_page: BTreeMap<u32, Vec<i64>> = BTreeMap::new();
    hashes.for_each(|hash| by_page.entry(page_of(hash, bits)).or_default().push(stored(hash)));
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
