//! The rows of another dataset by key, in one compact hash table.
//!
//! Each row is packed as its key, its number and its values, so a probe costs two cache misses: its slot and its entry.
//! Keys and values are in the canonical form of [`Column::write_canonical`], in which no sequence starts another.

use super::slots::{RUN, Slots};
use crate::block::{Column, Texts};
use crate::value::{Kind, NULL};
use xxhash_rust::xxh3::xxh3_64;

const ROW_BYTES: usize = size_of::<u64>();

/// Some rows, packed and hashed on any thread.
#[derive(Default)]
pub struct Entries {
    packed: Texts,
    hashes: Vec<u64>,
    key_lengths: Vec<usize>,
}

impl Entries {
    /// Adds the row at `index` under the number `row`, unless a part of its key is null.
    pub fn push(&mut self, key: &[&Column], values: &[&Column], index: usize, row: u64) {
        if key.iter().any(|column| column.is_null(index)) {
            return;
        }
        let bytes = &mut self.packed.bytes;
        let start = bytes.len();
        key.iter().for_each(|column| column.write_canonical(index, bytes));
        self.hashes.push(xxh3_64(&bytes[start..]));
        self.key_lengths.push(bytes.len() - start);

        bytes.extend(row.to_le_bytes());
        values.iter().for_each(|column| column.write_canonical(index, bytes));
        self.packed.ends.push(bytes.len() as u32);
    }
}

/// What a key finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Nothing,
    /// One row, or several that agree. This is where its number starts.
    One(usize),
    Several,
}

pub struct LookupTable {
    /// One is flagged if the rows with its key disagree.
    slots: Slots,
    entries: Vec<u8>,
    /// How many more keys it has room for.
    room: usize,
}

impl LookupTable {
    /// With room for so many rows.
    pub fn new(rows: usize) -> Self {
        // No entry starts at 0, which marks a free slot.
        Self { slots: Slots::with_room(rows), entries: vec![0], room: rows }
    }

    /// False if it has no room for them.
    #[must_use]
    pub fn add(&mut self, new: &Entries) -> bool {
        if new.hashes.len() > self.room {
            return false;
        }
        if self.entries.len() == 1 && !new.hashes.is_empty() {
            self.entries.reserve(new.packed.bytes.len().div_ceil(new.hashes.len()).min(64) * self.room);
        }
        self.room -= new.hashes.len();
        let base = self.entries.len();
        self.entries.extend_from_slice(&new.packed.bytes);

        for (run, hashes) in new.hashes.chunks(RUN).enumerate() {
            self.slots.fetch(hashes, &self.entries);
            for (index, &hash) in (run * RUN..).zip(hashes) {
                let (key, rest) = new.packed.get(index).split_at(new.key_lengths[index]);
                let at = self.slot_of(hash, key);
                match self.slots.offset(at) {
                    None => self.slots.fill(at, hash, base + new.packed.range(index).start),
                    Some(first) if self.entries[first + key.len() + ROW_BYTES..].starts_with(&rest[ROW_BYTES..]) => {}
                    Some(_) => self.slots.flag(at),
                }
            }
        }
        true
    }

    /// The slot that has the key, or the free one where it belongs.
    #[inline]
    fn slot_of(&self, hash: u64, key: &[u8]) -> usize {
        self.slots.find(hash, |offset| self.entries[offset..].starts_with(key))
    }

    /// Hands on what each of the first `rows` keys finds, in order.
    pub fn probe(&self, key: &[&Column], rows: usize, mut each: impl FnMut(Found)) {
        let mut keys = Texts::default();
        let mut hashes = [0; RUN];
        for start in (0..rows).step_by(RUN) {
            keys.bytes.clear();
            keys.ends.clear();
            for index in start..rows.min(start + RUN) {
                key.iter().for_each(|column| column.write_canonical(index, &mut keys.bytes));
                keys.ends.push(keys.bytes.len() as u32);
            }
            hashes.iter_mut().zip(keys.iter()).for_each(|(hash, key)| *hash = xxh3_64(key));
            let hashes = &hashes[..keys.ends.len()];

            self.slots.fetch(hashes, &self.entries);
            for (key, &hash) in keys.iter().zip(hashes) {
                let at = self.slot_of(hash, key);
                each(match self.slots.offset(at) {
                    None => Found::Nothing,
                    Some(_) if self.slots.is_flagged(at) => Found::Several,
                    Some(offset) => Found::One(offset + key.len()),
                });
            }
        }
    }

    /// What each key finds, and the values that go with it, in columns of these types.
    pub fn look_up(&self, key: &[&Column], rows: usize, kinds: &[Kind]) -> (Vec<Found>, Vec<Column>) {
        let mut found = Vec::with_capacity(rows);
        let mut columns: Vec<Column> = kinds.iter().map(|&kind| with_room(kind, rows)).collect();
        self.probe(key, rows, |one| {
            let mut values = if let Found::One(at) = one { &self.entries[at + ROW_BYTES..] } else { &[] };
            columns.iter_mut().for_each(|column| read_canonical(&mut values, column));
            found.push(one);
        });
        (found, columns)
    }

    /// The number of the row that a key found; of several that agree, the first.
    pub fn row(&self, found: Found) -> Option<u64> {
        let Found::One(at) = found else { return None };
        self.entries[at..].first_chunk().copied().map(u64::from_le_bytes)
    }
}

fn with_room(kind: Kind, rows: usize) -> Column {
    match kind {
        Kind::Text => Column::Text(Texts { bytes: Vec::new(), ends: Vec::with_capacity(rows) }),
        _ => Column::Numbers(Vec::with_capacity(rows)),
    }
}

/// Moves the first value of `bytes` to the end of `column`; null if there is none.
#[inline]
fn read_canonical(bytes: &mut &[u8], column: &mut Column) {
    let mut length = bytes.split_off_first().map_or(0, |&length| usize::from(length));
    match column {
        Column::Text(texts) => {
            if length == usize::from(u8::MAX) {
                length = bytes.split_off(..4).and_then(|it| it.try_into().ok()).map_or(0, u32::from_le_bytes) as usize;
            }
            texts.push(bytes.split_off(..length).unwrap_or_default());
        }
        Column::Numbers(numbers) => numbers.push(match bytes.split_off(..length).and_then(<[u8]>::split_last) {
            Some((&top, rest)) => rest.iter().rev().fold(i128::from(top as i8), |n, &byte| n << 8 | i128::from(byte)),
            None => NULL,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn it_finds_what_a_plain_map_does() {
        let mut rng = fastrand::Rng::with_seed(17);
        for rows in [0, 1, 2, 63, 64, 65, 700] {
            let mut text = |most: usize| "x".repeat([0, 1, 2, 254, 255, 300][rng.usize(..most)]);
            let texts: Vec<[String; 2]> = (0..rows * 2).map(|_| [text(6), text(2)]).collect();
            let numbers = [NULL, 0, -1, 127, 128, -129, 1 << 90, -(1 << 70)];
            let mut number = |most| Column::Numbers((0..rows * 2).map(|_| numbers[rng.usize(..most)]).collect());
            let column = |at: usize| Column::Text(texts.iter().map(|pair| &pair[at]).collect());
            let [a, b, c, d, e] = [column(0), number(8), number(8), column(1), number(8)];
            let cell = |column: &Column, at: usize| (column.bytes(at).to_vec(), column.numbers().get(at).copied());
            let key = |at| [&a, &b, &c].map(|column| cell(column, at));

            let mut table = LookupTable::new(rows);
            let mut model: HashMap<_, Vec<usize>> = HashMap::new();
            for part in [0..rows / 3, rows / 3..rows] {
                let mut entries = Entries::default();
                part.clone().for_each(|at| entries.push(&[&a, &b, &c], &[&d, &e], at, at as u64));
                assert!(table.add(&entries));
                let keyed = part.filter(|&at| [&a, &b, &c].iter().all(|column| !column.is_null(at)));
                keyed.for_each(|at| model.entry(key(at)).or_default().push(at));
            }

            let (found, values) = table.look_up(&[&a, &b, &c], rows * 2, &[Kind::Text, Kind::Integer]);
            let stored = |at: usize| [cell(&d, at), cell(&e, at)];
            for (at, &found) in found.iter().enumerate() {
                match model.get(&key(at)) {
                    None => assert_eq!(found, Found::Nothing),
                    Some(all) if all.iter().any(|&it| stored(it) != stored(all[0])) => {
                        assert_eq!(found, Found::Several)
                    }
                    Some(all) => {
                        assert_eq!(table.row(found), Some(all[0] as u64));
                        assert_eq!([cell(&values[0], at), cell(&values[1], at)], stored(all[0]));
                    }
                }
                assert!(table.row(found).is_some() || values.iter().all(|column| column.is_null(at)));
            }
        }
    }
}
