//! Which blocks may hold a key. An entry is a key's hash with a block's number in its low bits.
//!
//! Running ids need no such entries: for a block whose keys ascend, and that no other block's fall among, their range
//! is enough. The index only narrows the search: every match is confirmed on the real values.

use super::key_conflicts::settle_in_block;
use super::key_pages::{BlockHashes, Suspects, blocks_by_hash, write_pages};
use super::reader::RevisionReader;
use crate::block::{Block, Column, Part, PartKind};
use crate::contract::Contract;
use crate::stored;
use crate::stored::{pack, unpack};
use crate::support::{Error, Result, repeated_hashes};
use crate::validate::{BLOCK_BITS, BLOCK_MASK, hashes_of_keyed_rows, keyed_rows};
use crate::value::is_before;
use foldhash::HashSet;
use parking_lot::Mutex;
use std::collections::BTreeSet;

/// The keys of a delivery, as its blocks come in.
#[derive(Default)]
pub struct KeyIndex(Mutex<Blocks>);

#[derive(Default)]
struct Blocks {
    /// Each one's keys ascend, and follow those of the one before.
    ranged: Vec<(u32, KeyRange)>,
    hashed: Vec<(u32, BlockHashes)>,
    /// Those that ascend, and so were not hashed, but that turned out not to follow.
    unhashed: Vec<u32>,
    /// Whether the last block was not ranged, and so the next is not likely to be.
    is_out_of_order: bool,
}

/// The sort keys of a block's first and last key, by the key's first column.
type KeyRange = (Vec<u8>, Vec<u8>);

/// The blocks that are known by the range of their keys.
struct KeyRanges {
    ranges: Vec<(u32, KeyRange)>,
    /// Whether there are other blocks with keys, which the pages have.
    has_pages: bool,
}

/// The entries that one revision's fixes brought in.
struct MoreKeys {
    entries: Vec<u64>,
}

stored_as!(struct KeyRanges => stored::KeyRanges { ranges, has_pages });
stored_as!(struct MoreKeys => stored::MoreKeys { entries });

/// What the index needs of a block. One with no keys has neither field.
#[derive(Default)]
pub struct BlockKeys {
    hashes: Option<BlockHashes>,
    /// `None` unless they ascend.
    range: Option<KeyRange>,
}

impl BlockKeys {
    /// Of a block whose keys are known to differ.
    pub fn of_distinct(contract: &Contract, block: &Block) -> Self {
        Self { hashes: (!contract.key.is_empty()).then(|| BlockHashes::of(contract, block)), range: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Ascending,
    AscendingWithTies,
    Other,
}

fn order_of(column: &Column, is_keyed: &[bool]) -> Order {
    let mut has_ties = false;
    let mut tie = |is_tie: bool| {
        has_ties |= is_tie;
        is_tie
    };
    let ascends = match column {
        Column::Numbers(numbers) => {
            numbers.iter().zip(is_keyed).filter(|it| *it.1).is_sorted_by(|(a, _), (b, _)| a < b || tie(a == b))
        }
        Column::Text(texts) => {
            texts.iter().zip(is_keyed).filter(|it| *it.1).is_sorted_by(|(a, _), (b, _)| is_before(a, b) || tie(a == b))
        }
    };
    match (ascends, has_ties) {
        (true, false) => Order::Ascending,
        (true, true) => Order::AscendingWithTies,
        (false, _) => Order::Other,
    }
}

impl KeyIndex {
    /// Settles the keys that repeat within a new block, on any thread.
    pub fn settle_block(&self, contract: &Contract, block: &mut Block) -> BlockKeys {
        let is_keyed = keyed_rows(contract, block);
        let ends = is_keyed.iter().position(|&it| it).zip(is_keyed.iter().rposition(|&it| it));
        let Some((first, last)) = ends else { return BlockKeys::default() };
        let leading = &block.columns[contract.key[0]];
        let order = order_of(leading, &is_keyed);

        // Where further columns tell keys apart, a range may well be that of the whole delivery.
        let has_range = order == Order::Ascending || (order == Order::AscendingWithTies && contract.key.len() == 1);
        let range = has_range.then(|| (leading.sort_key(first), leading.sort_key(last)));
        let may_need_pages = !has_range || self.0.lock().is_out_of_order;
        if order == Order::Ascending && !may_need_pages {
            return BlockKeys { hashes: None, range };
        }

        let hashes = hashes_of_keyed_rows(contract, block);
        if order != Order::Ascending {
            settle_in_block(contract, block, &repeated_hashes(&hashes));
        }
        BlockKeys { hashes: may_need_pages.then(|| BlockHashes::new(&hashes)), range }
    }

    /// Blocks must come in their order.
    pub fn add(&self, block: u32, keys: BlockKeys) -> Result<()> {
        if block >> BLOCK_BITS != 0 {
            return Err(Error::unfit("the delivery is larger than a million blocks", "split it into several batches"));
        }

        let blocks = &mut *self.0.lock();
        let ranged = blocks.ranged.len();
        let last = blocks.ranged.last().map(|(_, (_, last))| last);
        match (keys.range, keys.hashes) {
            (None, None) => return Ok(()),
            (Some(range), _) if last < Some(&range.0) => blocks.ranged.push((block, range)),
            (_, Some(hashes)) => blocks.hashed.push((block, hashes)),
            (Some(_), None) => blocks.unhashed.push(block),
        }
        blocks.is_out_of_order = blocks.ranged.len() == ranged;
        Ok(())
    }

    /// Hands each part of the index to `store`. `reader` has the blocks that were added.
    pub fn finish(self, reader: &RevisionReader, mut store: impl FnMut(Part) -> Result<()>) -> Result<Suspects> {
        let contract = &*reader.contract;
        let Blocks { ranged: mut ranges, mut hashed, mut unhashed, .. } = self.0.into_inner();
        let others = Vec::from_iter(hashed.iter().map(|(block, _)| *block).chain(unhashed.iter().copied()));
        let has_pages = !others.is_empty();

        // Finding out which ranges the other blocks' keys fall in is only worth it if they are the fewer.
        if others.len() < ranges.len() {
            let entered = ranges_entered(reader, &ranges, others)?;
            unhashed.extend(ranges.extract_if(.., |(block, _)| entered.contains(block)).map(|(block, _)| block));
        } else {
            unhashed.extend(ranges.drain(..).map(|(block, _)| block));
        }
        reader.scan_columns(
            unhashed,
            &contract.key,
            |decoded| Ok((decoded.number, BlockHashes::of(contract, &decoded.block))),
            |block| {
                hashed.push(block);
                Ok(())
            },
        )?;

        store(Part::new(PartKind::KeyRanges, 0, pack(&KeyRanges { ranges, has_pages })?))?;
        if has_pages { write_pages(reader, &hashed, store) } else { Ok(Suspects::default()) }
    }
}

/// The blocks of `ranges` among whose keys some key of `blocks` falls.
fn ranges_entered(reader: &RevisionReader, ranges: &[(u32, KeyRange)], blocks: Vec<u32>) -> Result<BTreeSet<u32>> {
    let contract = &*reader.contract;
    let of_block = |block: &Block| {
        let is_keyed = keyed_rows(contract, block);
        let entered = (0..block.len()).filter(|&index| is_keyed[index]).filter_map(|index| {
            let key = block.columns[contract.key[0]].sort_key(index);
            let (number, (first, _)) = ranges.get(ranges.partition_point(|(_, (_, last))| *last < key))?;
            (*first <= key).then_some(*number)
        });
        BTreeSet::from_iter(entered)
    };

    let mut entered = BTreeSet::new();
    reader.scan_columns(
        blocks,
        &contract.key,
        |decoded| Ok(of_block(&decoded.block)),
        |more| {
            entered.extend(more);
            Ok(())
        },
    )?;
    Ok(entered)
}

/// The part that records the entries which a revision's fixes brought in, with those that `reader` has not stored yet.
pub fn more_keys(reader: &RevisionReader, mut entries: Vec<u64>) -> Result<Part> {
    if let Some(earlier) = reader.changes().find(|part| part.kind == PartKind::MoreKeys) {
        entries.extend(unpack::<MoreKeys>(&earlier.data)?.entries);
    }
    Ok(Part::new(PartKind::MoreKeys, 0, pack(&MoreKeys { entries })?))
}

/// Keys to look up.
#[derive(Default)]
pub struct KeyLookup {
    pub hashes: HashSet<u64>,
    /// The sort keys of their first columns.
    leading: Vec<Vec<u8>>,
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
        // Format 1 has either ranges or pages.
        let ranges = reader.part(PartKind::KeyRanges, 0)?.map(|data| unpack(&data)).transpose()?;
        let KeyRanges { ranges, has_pages } = ranges.unwrap_or(KeyRanges { ranges: Vec::new(), has_pages: true });
        let mut leading = Vec::from_iter(self.leading.iter().filter(|_| !ranges.is_empty()));
        leading.sort();
        let is_sought = |(_, (first, last)): &(u32, KeyRange)| {
            leading.get(leading.partition_point(|&it| it < first)).is_some_and(|&it| it <= last)
        };
        let mut blocks = BTreeSet::from_iter(ranges.into_iter().filter(is_sought).map(|(block, _)| block));
        if has_pages {
            blocks.extend(blocks_by_hash(reader, self.hashes.iter().copied())?);
        }

        for data in reader.more_keys()? {
            let entries = unpack::<MoreKeys>(&data)?
                .entries
                .into_iter()
                .filter(|entry| self.hashes.contains(&(entry & !BLOCK_MASK)));
            blocks.extend(entries.map(|entry| (entry & BLOCK_MASK) as u32));
        }
        Ok(blocks)
    }
}
