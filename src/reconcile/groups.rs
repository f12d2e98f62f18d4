//! One partition of both sides, added up by key.

use super::figures::{Figures, Group};
use crate::support::{Partitions, Result, Values};
use xxhash_rust::xxh3::xxh3_64;

/// The keys in the order in which they first came, the left side's before the right's.
pub struct Groups {
    keys: Vec<u8>,
    /// Where each key starts, and then where the last one ends.
    starts: Vec<usize>,
    rows: Vec<[u64; 2]>,
    /// `comparisons` for each key.
    figures: Vec<Figures>,
    comparisons: usize,
    /// An open table, at most half full.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The half of the key's hash that did not choose its partition.
    hash: u32,
    /// The key's position plus one; 0 in a free slot.
    number: u32,
}

impl Groups {
    /// Room is made for `expected` keys.
    pub fn of(sides: &[Partitions; 2], partition: u32, comparisons: usize, expected: usize) -> Result<Self> {
        let mut groups = Self {
            keys: Vec::with_capacity(expected * 32),
            starts: vec![0],
            rows: Vec::with_capacity(expected),
            figures: Vec::with_capacity(expected * comparisons),
            comparisons,
            slots: vec![Slot::default(); (2 * expected + 2).next_power_of_two()],
        };
        for (side, records) in sides.iter().enumerate() {
            records.read(partition, |chunk| groups.add(side, Values(chunk)))?;
        }
        Ok(groups)
    }

    fn add(&mut self, side: usize, mut records: Values<'_>) {
        while let Some(key) = records.next() {
            let at = self.position(key);
            self.rows[at][side] += 1;
            for figures in &mut self.figures[at * self.comparisons..][..self.comparisons] {
                figures.add(side, records.number());
            }
        }
    }

    /// The key's position, which it is given if it is new.
    #[inline]
    fn position(&mut self, key: &[u8]) -> usize {
        let hash = xxh3_64(key) as u32;
        let mask = self.slots.len() - 1;
        let mut place = hash as usize & mask;
        while let Some(at) = (self.slots[place].number as usize).checked_sub(1) {
            if self.slots[place].hash == hash && self.key(at) == key {
                return at;
            }
            place = (place + 1) & mask;
        }

        self.keys.extend_from_slice(key);
        self.starts.push(self.keys.len());
        self.rows.push([0; 2]);
        self.figures.extend(std::iter::repeat_n(Figures::NONE, self.comparisons));
        self.slots[place] = Slot { hash, number: self.len() as u32 };
        if 2 * self.len() > self.slots.len() {
            self.grow();
        }
        self.len() - 1
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); 2 * self.slots.len()];
        let mask = slots.len() - 1;
        for slot in self.slots.iter().filter(|slot| slot.number != 0) {
            let mut place = slot.hash as usize & mask;
            while slots[place].number != 0 {
                place = (place + 1) & mask;
            }
            slots[place] = *slot;
        }
        self.slots = slots;
    }

    #[inline]
    fn key(&self, at: usize) -> &[u8] {
        &self.keys[self.starts[at]..self.starts[at + 1]]
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn get(&self, at: usize) -> Group<'_> {
        let figures = &self.figures[at * self.comparisons..][..self.comparisons];
        Group { key: self.key(at), rows: self.rows[at], figures }
    }
}
