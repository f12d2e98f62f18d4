//! Which groups, and which stretch of a window's order, a block has. So a fix reads only the blocks near its rows.

use super::points::windows;
use crate::block::{Block, Part, PartKind, pack_integers, unpack_integers};
use crate::contract::{Contract, Trailing};
use crate::revision::reader::RevisionReader;
use crate::support::{Error, Result, sort_hashes};
use crate::validate::Keys;
use crate::value::NULL;
use std::ops::RangeInclusive;

/// Of one window. It covers every row with an order, whether or not the row takes part.
pub(super) struct Outline {
    pub orders: RangeInclusive<i128>,
    /// The top of each group's hash, sorted.
    groups: Vec<i64>,
}

/// Those of the blocks that have rows, each after its block's number.
pub(super) type Outlines = Vec<(u32, Outline)>;

const DROPPED_BITS: u32 = 40;

impl Outline {
    fn of(window: &Trailing, block: &Block) -> Self {
        let orders = block.columns[window.order].numbers();
        let rows = || (0..block.len()).filter(|&index| orders[index] != NULL);
        let mut groups = Keys::default();
        rows().for_each(|index| groups.push(|out| block.write_identity(index, window.by.iter().copied(), out)));

        let mut hashes = Vec::from_iter(groups.hashes().iter().map(|hash| hash >> DROPPED_BITS << DROPPED_BITS));
        sort_hashes(&mut hashes);
        hashes.dedup();
        let orders = || rows().map(|index| orders[index]);
        Self {
            orders: orders().min().unwrap_or(0)..=orders().max().unwrap_or(0),
            groups: hashes.into_iter().map(|hash| (hash >> DROPPED_BITS) as i64).collect(),
        }
    }

    /// By the hash that [`Keys`] gives the group.
    pub fn may_have(&self, group: u64) -> bool {
        self.groups.binary_search(&((group >> DROPPED_BITS) as i64)).is_ok()
    }

    fn read(data: &mut &[u8]) -> Option<Self> {
        let mut order = || Some(i128::from_le_bytes(data.split_off(..size_of::<i128>())?.try_into().ok()?));
        let orders = order()?..=order()?;
        let count = u32::from_le_bytes(data.split_off(..size_of::<u32>())?.try_into().ok()?);
        Some(Self { orders, groups: unpack_integers(data, count as usize)? })
    }
}

/// A block's outline of each window in turn.
pub(super) fn outline_part(contract: &Contract, number: u32, block: &Block) -> Part {
    let mut data = Vec::new();
    for (_, window) in windows(contract) {
        let Outline { orders, groups } = Outline::of(window, block);
        data.extend([orders.start(), orders.end()].map(|order| order.to_le_bytes()).as_flattened());
        data.extend((groups.len() as u32).to_le_bytes());
        pack_integers(&groups, &mut data);
    }
    Part::new(PartKind::Windows, number, data)
}

/// Stores it, unless it is as it was.
pub(super) fn put_outline(reader: &mut RevisionReader, part: Part) -> Result<()> {
    if reader.part(part.kind, part.number)?.is_none_or(|old| old != part.data) {
        reader.put(part);
    }
    Ok(())
}

/// By window; `None` in a batch of format 1, which has none.
pub(super) fn outlines(reader: &RevisionReader) -> Result<Option<Vec<Outlines>>> {
    let mut all = Vec::from_iter(windows(&reader.contract).map(|_| Vec::new()));
    for number in reader.blocks() {
        let Some(data) = reader.part(PartKind::Windows, number)? else { return Ok(None) };
        let mut data = data.as_slice();
        for of_window in &mut all {
            let outline = Outline::read(&mut data).ok_or_else(|| Error::damaged("a block's windows do not decode"))?;
            of_window.push((number, outline));
        }
    }
    Ok(Some(all))
}
