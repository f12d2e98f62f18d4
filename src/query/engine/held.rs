//! A table's rows in memory, to be looked up by their keys or handed out in order.
//!
//! SQLite builds no index on a virtual table, and would decode every block again for each outer row of a join. Its sort
//! of a million rows spends most of its time waiting for memory, where hashing them into groups hardly does.

use super::chunk::{Chunk, Numbered};
use crate::support::{Result, Values, push_bytes};
use crate::value::Kind;
use foldhash::HashMap;
use rusqlite::types::ValueRef;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A record starts with three words: its label, its rowid and its whole length. Its wanted cells follow.
const WORD: usize = size_of::<u64>();
const HEAD_BYTES: usize = 3 * WORD;
/// Records are sorted a shard at a time, which fits the processor's cache and needs little more memory.
const SHARDS: u64 = 64;
const ROWS_PER_BUCKET: u64 = 2;
/// The hash of no keys at all.
const NO_KEYS: u64 = 0;

/// A column to order by.
#[derive(Clone, Copy)]
pub struct OrderTerm {
    pub column: usize,
    pub is_descending: bool,
}

/// Each record has a label: the hash of its keys, or the number of its group.
pub struct HeldRows {
    shards: Vec<Shard>,
    wanted: Vec<usize>,
    /// The labels of the groups, if the rows are handed out in order.
    order: Vec<u64>,
}

/// Records with one label stand in one bucket, so that reading them waits for memory only once.
struct Shard {
    records: Vec<u8>,
    /// Where each bucket starts, and then where the last one ends.
    starts: Vec<usize>,
}

/// The row that a cursor stands on, and those still to come.
#[derive(Default)]
pub struct HeldRow {
    pub rowid: i64,
    /// By column of the table.
    cells: Vec<Range<usize>>,
    label: u64,
    rest_of_bucket: Range<usize>,
    /// Places in the order of the groups.
    later_groups: Range<usize>,
}

#[inline]
fn word(record: &[u8], number: usize) -> u64 {
    record[number * WORD..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

#[inline]
fn bucket_of(label: u64, buckets: usize) -> usize {
    (label / SHARDS) as usize & (buckets - 1)
}

impl Shard {
    /// Within a bucket, records keep their order. `buckets` is a power of two.
    fn sorted(unsorted: &[u8], buckets: usize) -> Self {
        let all = || {
            let mut rest = unsorted;
            std::iter::from_fn(move || if rest.is_empty() { None } else { rest.split_off(..word(rest, 2) as usize) })
        };
        let mut starts = vec![0; buckets + 1];
        all().for_each(|record| starts[bucket_of(word(record, 0), buckets) + 1] += record.len());
        (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);

        let mut records = vec![0; unsorted.len()];
        let mut ends = starts.clone();
        for record in all() {
            let end = &mut ends[bucket_of(word(record, 0), buckets)];
            records[*end..*end + record.len()].copy_from_slice(record);
            *end += record.len();
        }
        Self { records, starts }
    }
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
    /// To be looked up by `keys`.
    pub fn by_keys(chunks: Chunks<'_>, wanted: &[bool], keys: &[usize]) -> Result<Self> {
        let mut buffer = Vec::new();
        let mut rows = 0;
        let records = records_of(chunks, wanted, |chunk, row| {
            rows += 1;
            keys.iter().try_fold(NO_KEYS, |seed, &key| Ok(hash(seed, chunk.value(key, row, &mut buffer)?)))
        })?;
        Ok(Self::new(records, wanted, rows / ROWS_PER_BUCKET, Vec::new()))
    }

    /// To be handed out in this order. Rows that tie keep the table's.
    pub fn in_order(chunks: Chunks<'_>, wanted: &[bool], order: &[OrderTerm]) -> Result<Self> {
        let mut groups = HashMap::<Box<[u8]>, u64>::default();
        let mut buffer = Vec::new();
        let mut key = Vec::new();
        let records = records_of(chunks, wanted, |chunk, row| {
            key.clear();
            for term in order {
                write_sortable(bytes_of(chunk.value(term.column, row, &mut buffer)?), term.is_descending, &mut key);
            }
            let next = groups.len() as u64;
            Ok(groups.get(&key[..]).copied().unwrap_or_else(|| *groups.entry(key[..].into()).or_insert(next)))
        })?;

        let mut groups = Vec::from_iter(groups);
        groups.sort_unstable();
        let order = Vec::from_iter(groups.into_iter().map(|(_, label)| label));
        Ok(Self::new(records, wanted, order.len() as u64, order))
    }

    fn new(by_shard: Vec<Vec<u8>>, wanted: &[bool], buckets: u64, order: Vec<u64>) -> Self {
        let buckets = buckets.div_ceil(SHARDS).next_power_of_two() as usize;
        let shards = by_shard.into_iter().map(|records| Shard::sorted(&records, buckets)).collect();
        Self { shards, wanted: positions(wanted), order }
    }

    /// Puts `row` before the first that may have these keys. SQLite checks their values itself.
    pub fn start<'a>(&self, keys: impl Iterator<Item = ValueRef<'a>>, row: &mut HeldRow) {
        row.cells.resize(self.wanted.last().map_or(0, |last| last + 1), 0..0);
        row.later_groups = self.order.len().min(1)..self.order.len();
        self.go_to(self.order.first().copied().unwrap_or_else(|| keys.fold(NO_KEYS, hash)), row);
    }

    fn shard(&self, label: u64) -> &Shard {
        &self.shards[(label % SHARDS) as usize]
    }

    fn go_to(&self, label: u64, row: &mut HeldRow) {
        let starts = &self.shard(label).starts;
        let bucket = bucket_of(label, starts.len() - 1);
        row.label = label;
        row.rest_of_bucket = starts[bucket]..starts[bucket + 1];
    }

    /// Moves `row` on, and says whether there was another.
    pub fn advance(&self, row: &mut HeldRow) -> bool {
        loop {
            while row.rest_of_bucket.is_empty() {
                let Some(group) = row.later_groups.next() else { return false };
                self.go_to(self.order[group], row);
            }
            let records = &self.shard(row.label).records;
            let record = &records[row.rest_of_bucket.start..];
            row.rest_of_bucket.start += word(record, 2) as usize;
            if word(record, 0) != row.label {
                continue;
            }

            row.rowid = word(record, 1) as i64;
            let mut rest = Values(&record[HEAD_BYTES..]);
            for &column in &self.wanted {
                let length = rest.bytes().len();
                let end = records.len() - rest.0.len();
                row.cells[column] = end - length..end;
            }
            return true;
        }
    }

    pub fn value(&self, row: &HeldRow, column: usize, kind: Kind) -> ValueRef<'_> {
        match row.cells.get(column).map_or(&[][..], |cell| &self.shard(row.label).records[cell.clone()]) {
            [] => ValueRef::Null,
            bytes if kind.is_number() => ValueRef::Blob(bytes),
            bytes if kind == Kind::Boolean => ValueRef::Integer(bytes[0].into()),
            bytes => ValueRef::Text(bytes),
        }
    }
}

fn positions(wanted: &[bool]) -> Vec<usize> {
    (0..wanted.len()).filter(|&at| wanted[at]).collect()
}

/// Every row's record, by shard.
fn records_of(
    chunks: Chunks<'_>,
    wanted: &[bool],
    mut label_of: impl FnMut(&Chunk, usize) -> Result<u64>,
) -> Result<Vec<Vec<u8>>> {
    let wanted = positions(wanted);
    let mut shards = vec![Vec::new(); SHARDS as usize];
    let mut buffer = Vec::new();
    for numbered in chunks {
        let Numbered { first_rowid, chunk } = numbered?;
        // A loop of its own lets the look-ups of several rows wait for memory together.
        let labels = (0..chunk.rows).map(|row| label_of(&chunk, row)).collect::<Result<Vec<_>>>()?;
        for (row, label) in labels.into_iter().enumerate() {
            let records = &mut shards[(label % SHARDS) as usize];
            let start = records.len();
            records.extend_from_slice([label, first_rowid as u64 + row as u64, 0].map(u64::to_le_bytes).as_flattened());
            for &column in &wanted {
                push_bytes(bytes_of(chunk.value(column, row, &mut buffer)?), records);
            }
            let length = (records.len() - start) as u64;
            records[start + 2 * WORD..start + HEAD_BYTES].copy_from_slice(&length.to_le_bytes());
        }
    }
    Ok(shards)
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
