//! A table's rows in memory, chained by their keys or in order.
//!
//! SQLite builds no index on a virtual table, and would decode every block again for each outer row of a join. Its sort
//! of a million rows spends most of its time waiting for memory, where hashing them into groups hardly does.

use super::chunk::{Chunk, Numbered};
use crate::support::{Result, Values, push_bytes};
use crate::value::Kind;
use foldhash::{HashMap, HashMapExt};
use rusqlite::types::ValueRef;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A record starts with the place of the next in its chain, and then its rowid. Its wanted cells follow.
const WORD: usize = size_of::<u64>();
const END_OF_CHAIN: u64 = u64::MAX;
/// The hash of no keys at all.
const NO_KEYS: u64 = 0;

/// A column to order by.
#[derive(Clone, Copy)]
pub struct OrderTerm {
    pub column: usize,
    pub is_descending: bool,
}

/// The number of a record's chunk, and in the low half its offset there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(u64);

impl Place {
    fn parts(self) -> (usize, usize) {
        ((self.0 >> 32) as usize, self.0 as u32 as usize)
    }
}

pub struct HeldRows {
    /// Each row's cells stand together, so that reading it waits for memory only once.
    chunks: Vec<Vec<u8>>,
    wanted: Vec<usize>,
    /// The start of each chain, by the hash of its keys.
    firsts: HashMap<u64, Place>,
}

/// The row that a cursor stands on.
#[derive(Default)]
pub struct HeldRow {
    pub rowid: i64,
    chunk: usize,
    /// By column of the table.
    cells: Vec<Range<usize>>,
}

fn bytes_of<'a>(value: ValueRef<'a>) -> &'a [u8] {
    match value {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes,
        ValueRef::Integer(0) => &[0],
        ValueRef::Integer(_) => &[1],
        ValueRef::Null | ValueRef::Real(_) => &[],
    }
}

fn hash(seed: u64, value: ValueRef<'_>) -> u64 {
    xxh3_64_with_seed(bytes_of(value), seed)
}

/// Appends bytes that sort as SQLite sorts the values of one column, whatever follows them. Null is empty, and first.
fn write_sortable(value: &[u8], is_descending: bool, out: &mut Vec<u8>) {
    let start = out.len();
    for &byte in value {
        out.push(byte);
        if byte == 0 {
            out.push(1);
        }
    }
    out.extend_from_slice(&[0, 0]);
    if is_descending {
        out[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
}

type Chunks<'a> = &'a mut dyn Iterator<Item = Result<Numbered>>;

impl HeldRows {
    /// One chain for each hash of `keys`, in the table's order.
    pub fn by_keys(chunks: Chunks<'_>, wanted: &[bool], keys: &[usize]) -> Result<Self> {
        let mut buffer = Vec::new();
        let (held, entries) = Self::read(chunks, wanted, |chunk, row| {
            keys.iter().try_fold(NO_KEYS, |seed, &key| Ok(hash(seed, chunk.value(key, row, &mut buffer)?)))
        })?;
        Ok(held.linked(&entries, if keys.is_empty() { 1 } else { entries.len() }))
    }

    /// One chain of all rows. Those that tie keep the table's order.
    pub fn in_order(chunks: Chunks<'_>, wanted: &[bool], order: &[OrderTerm]) -> Result<Self> {
        let mut groups = HashMap::<Box<[u8]>, u64>::new();
        let mut buffer = Vec::new();
        let mut key = Vec::new();
        let (held, mut entries) = Self::read(chunks, wanted, |chunk, row| {
            key.clear();
            for term in order {
                write_sortable(bytes_of(chunk.value(term.column, row, &mut buffer)?), term.is_descending, &mut key);
            }
            let next = groups.len() as u64;
            Ok(groups.get(&key[..]).copied().unwrap_or_else(|| *groups.entry(key[..].into()).or_insert(next)))
        })?;

        let mut groups = Vec::from_iter(groups);
        groups.sort_unstable();
        let mut ranks = vec![0; groups.len()];
        (0..).zip(groups).for_each(|(rank, (_, group))| ranks[group as usize] = rank);
        entries.iter_mut().for_each(|(group, _)| *group = ranks[*group as usize]);
        entries.sort_unstable_by_key(|&(rank, place)| u128::from(rank) << 64 | u128::from(place.0));
        entries.iter_mut().for_each(|(rank, _)| *rank = NO_KEYS);
        Ok(held.linked(&entries, 1))
    }

    /// Also gives each row's place, with what `label` says of it.
    fn read(
        chunks: Chunks<'_>,
        wanted: &[bool],
        mut label: impl FnMut(&Chunk, usize) -> Result<u64>,
    ) -> Result<(Self, Vec<(u64, Place)>)> {
        let wanted = Vec::from_iter((0..wanted.len()).filter(|&at| wanted[at]));
        let mut held = Self { chunks: Vec::new(), wanted, firsts: HashMap::new() };
        let mut entries = Vec::new();
        let mut records = Vec::new();
        let mut buffer = Vec::new();
        for numbered in chunks {
            let Numbered { first_rowid, chunk } = numbered?;
            records.clear();
            for row in 0..chunk.rows {
                entries.push((label(&chunk, row)?, Place((held.chunks.len() as u64) << 32 | records.len() as u64)));
                records.extend(END_OF_CHAIN.to_le_bytes());
                records.extend((first_rowid + row as i64).to_le_bytes());
                for &column in &held.wanted {
                    push_bytes(bytes_of(chunk.value(column, row, &mut buffer)?), &mut records);
                }
            }
            held.chunks.push(records.clone());
        }
        Ok((held, entries))
    }

    /// Chains the places that have one hash, in this order.
    fn linked(mut self, entries: &[(u64, Place)], most_chains: usize) -> Self {
        self.firsts.reserve(most_chains);
        for &(hash, place) in entries.iter().rev() {
            if let Some(next) = self.firsts.insert(hash, place) {
                let (chunk, offset) = place.parts();
                self.chunks[chunk][offset..offset + WORD].copy_from_slice(&next.0.to_le_bytes());
            }
        }
        self
    }

    /// The first row that may have these keys. SQLite checks their values itself.
    pub fn first<'a>(&self, keys: impl Iterator<Item = ValueRef<'a>>) -> Option<Place> {
        self.firsts.get(&keys.fold(NO_KEYS, hash)).copied()
    }

    /// Moves `row` to `place`, and gives the place after it in its chain.
    pub fn go_to(&self, place: Place, row: &mut HeldRow) -> Option<Place> {
        let (chunk, offset) = place.parts();
        let bytes = &self.chunks[chunk];
        let (next, rest) = bytes[offset..].split_first_chunk::<WORD>()?;
        let (rowid, rest) = rest.split_first_chunk::<WORD>()?;
        row.rowid = i64::from_le_bytes(*rowid);
        row.chunk = chunk;
        row.cells.resize(self.wanted.last().map_or(0, |last| last + 1), 0..0);

        let mut rest = Values(rest);
        for &column in &self.wanted {
            let length = rest.bytes().len();
            let end = bytes.len() - rest.0.len();
            row.cells[column] = end - length..end;
        }
        Some(u64::from_le_bytes(*next)).filter(|&next| next != END_OF_CHAIN).map(Place)
    }

    pub fn value(&self, row: &HeldRow, column: usize, kind: Kind) -> ValueRef<'_> {
        match row.cells.get(column).map_or(&[][..], |cell| &self.chunks[row.chunk][cell.clone()]) {
            [] => ValueRef::Null,
            bytes if kind.is_number() => ValueRef::Blob(bytes),
            bytes if kind == Kind::Boolean => ValueRef::Integer(bytes[0].into()),
            bytes => ValueRef::Text(bytes),
        }
    }
}

#[test]
fn sortable_bytes_sort_as_their_values_do() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..20_000 {
        let mut value = || Vec::from_iter((0..rng.u8(..3)).filter_map(|_| rng.choice([0, 1, 2, 255])));
        let rows = [[value(), value()], [value(), value()]];
        let is_descending = rng.bool();
        let [a, b] = rows.each_ref().map(|[first, second]| {
            let mut key = Vec::new();
            write_sortable(first, is_descending, &mut key);
            write_sortable(second, false, &mut key);
            key
        });
        let first = rows[0][0].cmp(&rows[1][0]);
        assert_eq!(a.cmp(&b), if is_descending { first.reverse() } else { first }.then(rows[0][1].cmp(&rows[1][1])));
    }
}
