//! Pages of hashes in a tree, so that a delivery's keys are added and looked up in bulk.
//!
//! A node holds the hashes that start with its bits, in a few pages. New entries become new pages, as far down as
//! their number calls for, and a node with too many pages passes them on to its children. So an entry is written once
//! for each level, and a key is looked for in one node of each.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use crate::block::{pack_integers, unpack_integers};
use crate::support::{Error, HashFilter, Result};
use crate::validate::{BLOCK_BITS, BLOCK_MASK};
use xxhash_rust::xxh3::xxh3_64;

const BITS_PER_LEVEL: u32 = 3;
const DEEPEST: u32 = (64 - BLOCK_BITS) / BITS_PER_LEVEL;
const MAX_PAGE_ENTRIES: usize = 1_024;

/// Names one tree. Hashes of different scopes never meet.
#[derive(Debug, Clone, Copy)]
pub struct KeyScope(i64);

impl KeyScope {
    pub fn named(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()) as i64)
    }

    /// Of the gate `unique`.
    pub fn unique(dataset: &str) -> Self {
        Self::named(&format!("unique {}", dataset.to_lowercase()))
    }
}

/// A key's hash with a block's number in its low bits, and the block's delivery.
pub(super) type Entry = (u64, DeliveryId);

/// A node's number is a one, and then the bits that its hashes start with. So each level follows the one above.
fn node_of(entry: u64, level: u32) -> i64 {
    let bits = level * BITS_PER_LEVEL;
    (1 << bits | entry.checked_shr(64 - bits).unwrap_or(0)) as i64
}

/// Nodes that fill at the same pace must not all be passed on by the same import.
fn most_pages(node: i64) -> i64 {
    4 + node % 8
}

/// A checksum, the count, how far the hashes were shifted, and three runs of packed integers.
fn encode(entries: &[Entry]) -> Vec<u8> {
    let shift = entries.iter().fold(1u64 << 63, |any, (entry, _)| any | entry & !BLOCK_MASK).trailing_zeros();
    let mut body = (entries.len() as u32).to_le_bytes().to_vec();
    body.push(shift as u8);
    pack_integers(&Vec::from_iter(entries.iter().map(|(entry, _)| (entry >> shift) as i64)), &mut body);
    pack_integers(&Vec::from_iter(entries.iter().map(|(entry, _)| (entry & BLOCK_MASK) as i64)), &mut body);
    pack_integers(&Vec::from_iter(entries.iter().map(|(_, delivery)| delivery.0)), &mut body);
    [&xxh3_64(&body).to_le_bytes(), body.as_slice()].concat()
}

/// The entries whose hash `is_wanted` picks.
fn decode(page: &[u8], is_wanted: impl Fn(u64) -> bool) -> Result<Vec<Entry>> {
    let entries = || {
        let (_, body) = page.split_first_chunk::<8>().filter(|(sum, body)| **sum == xxh3_64(body).to_le_bytes())?;
        let (&[count @ .., shift], mut rest) = body.split_first_chunk::<5>()?;
        let count = u32::from_le_bytes(count) as usize;
        let hashes =
            unpack_integers(&mut rest, count)?.into_iter().map(|hash| (hash as u64).wrapping_shl(shift.into()));
        let wanted = Vec::from_iter(hashes.enumerate().filter(|(_, hash)| is_wanted(*hash)));
        if wanted.is_empty() {
            return Some(Vec::new());
        }
        let blocks = unpack_integers(&mut rest, count)?;
        let deliveries = unpack_integers(&mut rest, count)?;
        Some(wanted.into_iter().map(|(at, hash)| (hash | blocks[at] as u64, DeliveryId(deliveries[at]))).collect())
    };
    entries().ok_or_else(|| Error::damaged("a page of the index of the `unique` gate and `previous()` is damaged"))
}

impl Store {
    /// Hands on each entry that may have the hash of one of `sorted`, with the part of `sorted` that is worth searching.
    pub(super) fn search_tree(
        &self,
        scope: KeyScope,
        sorted: &[u64],
        each: &mut dyn FnMut(Entry, &[u64]),
    ) -> Result<()> {
        let filter = HashFilter::of(sorted);
        for level in 0..=DEEPEST {
            let mut rest = sorted;
            while let Some(&first) = rest.first() {
                let sql = "SELECT node FROM key_page WHERE scope = ?1 AND node >= ?2 ORDER BY node LIMIT 1";
                let next = self.first(sql, [scope.0, node_of(first, level)], |row| row.get::<_, i64>(0))?;
                let Some(node) = next else { break };
                rest = &rest[rest.partition_point(|&it| node_of(it, level) < node)..];
                let (here, later) = rest.split_at(rest.partition_point(|&it| node_of(it, level) == node));
                rest = later;
                if !here.is_empty() {
                    self.each_entry_of(scope, node, |hash| filter.may_have(hash), |entry| each(entry, here))?;
                }
            }
        }
        Ok(())
    }

    fn each_entry_of(
        &self,
        scope: KeyScope,
        node: i64,
        is_wanted: impl Fn(u64) -> bool,
        mut each: impl FnMut(Entry),
    ) -> Result<()> {
        let sql = "SELECT data FROM key_page WHERE scope = ?1 AND node = ?2";
        for entries in self.all(sql, [scope.0, node], |row| Ok(decode(row.get_ref(0)?.as_blob()?, &is_wanted)))? {
            entries?.into_iter().for_each(&mut each);
        }
        Ok(())
    }

    /// Adds every hash of a tree to a filter.
    pub(super) fn add_tree_to(&self, scope: KeyScope, filter: &mut HashFilter) -> Result<()> {
        let nodes = self.all("SELECT DISTINCT node FROM key_page WHERE scope = ?1", [scope.0], |row| row.get(0))?;
        let mut add = |node| self.each_entry_of(scope, node, |_| true, |(entry, _)| _ = filter.add(entry));
        nodes.into_iter().try_for_each(&mut add)
    }

    /// The most entries that a tree is likely to have.
    pub(super) fn tree_size(&self, scope: KeyScope) -> Result<usize> {
        let pages = self.first("SELECT count(*) FROM key_page WHERE scope = ?1", [scope.0], |row| row.get(0))?;
        Ok(pages.unwrap_or(0usize) * MAX_PAGE_ENTRIES / 2)
    }
}

impl Tx<'_> {
    /// The entries must be sorted, and all belong to one node of this level.
    pub(super) fn add_to_tree(&self, scope: KeyScope, level: u32, entries: &[Entry]) -> Result<()> {
        let Some(&(first, _)) = entries.first() else { return Ok(()) };
        if entries.len() > MAX_PAGE_ENTRIES && level < DEEPEST {
            let mut rest = entries;
            while let Some(&(first, _)) = rest.first() {
                let is_same_child = |(entry, _): &Entry| node_of(*entry, level + 1) == node_of(first, level + 1);
                let (child, later) = rest.split_at(rest.partition_point(is_same_child));
                self.add_to_tree(scope, level + 1, child)?;
                rest = later;
            }
            return Ok(());
        }

        let node = node_of(first, level);
        let sql = "SELECT count(*) FROM key_page WHERE scope = ?1 AND node = ?2";
        if self.first(sql, [scope.0, node], |row| row.get::<_, i64>(0))? < Some(most_pages(node)) {
            return self
                .execute("INSERT INTO key_page VALUES (?1, ?2, ?3)", (scope.0, node, encode(entries)))
                .map(drop);
        }

        let mut merged = entries.to_vec();
        self.each_entry_of(scope, node, |_| true, |entry| merged.push(entry))?;
        self.execute("DELETE FROM key_page WHERE scope = ?1 AND node = ?2", [scope.0, node])?;
        // This sort merges the runs that it is given.
        merged.sort();
        merged.dedup();
        self.add_to_tree(scope, level, &merged)
    }
}
