//! The batch in which each break of an earlier batch was first seen.

use super::earlier::breaks_of;
use crate::revision::RevisionReader;
use crate::support::Result;
use indexmap::IndexSet;

/// About so many keys share their first bits.
const KEYS_PER_BUCKET: usize = 8;

/// A key's hash with the highest bits first, and the position of a name. It has no padding, as a `u128` would bring.
type Age = ([u32; 4], u32);

#[derive(Default)]
pub struct Ages {
    /// Sorted, since a table would take twice the memory.
    ages: Vec<Age>,
    /// Where each bucket starts, and then where the last one ends.
    starts: Vec<usize>,
    names: IndexSet<Vec<u8>, foldhash::fast::RandomState>,
}

fn words(key: u128) -> [u32; 4] {
    [96, 64, 32, 0].map(|shift| (key >> shift) as u32)
}

fn bucket(key: [u32; 4], buckets: usize) -> usize {
    ((u64::from(key[0]) * buckets as u64) >> 32) as usize
}

fn room_for(reader: &RevisionReader) -> Vec<Age> {
    Vec::with_capacity(reader.counts().quarantined as usize)
}

impl Ages {
    pub fn of(before: &RevisionReader) -> Result<Self> {
        let mut own = Self::default();
        let mut ages = room_for(before);
        let add = |(key, name)| ages.push((words(key), own.names.insert_full(name).0 as u32));
        breaks_of(before, |it| Some((it.key, it.first_seen.to_vec())), add)?;
        Ok(own.with(ages))
    }

    /// The ages of the next batch's breaks.
    pub fn through(mut self, next: &RevisionReader) -> Result<Self> {
        let own = self.names.insert_full(next.delivery.batch.name().into()).0 as u32;
        let mut ages = room_for(next);
        breaks_of(next, |it| Some((words(it.key), self.name_of(it.key).unwrap_or(own))), |age| ages.push(age))?;
        Ok(self.with(ages))
    }

    pub fn first_seen(&self, key: impl FnOnce() -> u128) -> Option<&[u8]> {
        let name = if self.ages.is_empty() { None } else { self.name_of(key()) }?;
        Some(&self.names[name as usize])
    }

    fn with(self, mut ages: Vec<Age>) -> Self {
        ages.sort_unstable_by_key(|(key, _)| (u64::from(key[0]) << 32) | u64::from(key[1]));
        let buckets = ages.len() / KEYS_PER_BUCKET + 1;
        let mut starts = Vec::with_capacity(buckets + 1);
        for (at, (key, _)) in ages.iter().enumerate() {
            starts.resize(bucket(*key, buckets) + 1, at);
        }
        starts.resize(buckets + 1, ages.len());
        Self { ages, starts, names: self.names }
    }

    fn name_of(&self, key: u128) -> Option<u32> {
        let key = words(key);
        let at = bucket(key, self.starts.len().checked_sub(1)?);
        self.ages[self.starts[at]..self.starts[at + 1]].iter().find(|(it, _)| *it == key).map(|(_, name)| *name)
    }
}

#[test]
fn each_key_is_found_in_its_bucket_and_no_other_key_is() {
    let mut rng = fastrand::Rng::with_seed(2);
    let keys = Vec::from_iter((0..1_000).map(|_| rng.u128(..)).chain([0, u128::MAX]));
    let ages = Ages::default().with(keys.iter().zip(0..).map(|(&key, name)| (words(key), name)).collect());
    for (&key, name) in keys.iter().zip(0..) {
        assert_eq!(ages.name_of(key), Some(name));
        assert_eq!(ages.name_of(key ^ 1), None);
    }
}
