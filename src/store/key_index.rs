//! The index of keys across batches, for the `unique` gate and for `previous()`.
//!
//! An entry only says where to look: a match is confirmed on the real values. So entries are never removed, and
//! those of an older batch can be added whenever a new contract first needs them.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use crate::support::Result;
use xxhash_rust::xxh3::xxh3_64;

/// How many entries are written in one transaction: few enough that other writers hardly wait.
const ENTRIES_AT_ONCE: usize = 20_000;

/// In place of a block's number, in the entry that says that all entries on a subject are there.
const DONE: u32 = u32::MAX;

/// All of a delivery's entries on one subject.
pub struct KeyEntries {
    pub delivery: DeliveryId,
    /// Any text that tells these entries from the delivery's others.
    pub subject: String,
    /// Each is a key's hash and a block's number.
    pub entries: Vec<(i64, u32)>,
}

fn done(subject: &str) -> (i64, u32) {
    (xxh3_64(subject.as_bytes()) as i64, DONE)
}

impl Store {
    /// The blocks that may hold a key.
    pub fn key_places(&self, hash: i64) -> Result<Vec<(DeliveryId, u32)>> {
        let sql = "SELECT delivery, block FROM unique_key WHERE hash = ?1";
        let mut places = self.real.as_ref().map_or(Ok(Vec::new()), |real| real.key_places(hash))?;
        places.extend(self.all(sql, [hash], |row| Ok((DeliveryId(row.get(0)?), row.get(1)?)))?);
        Ok(places)
    }

    pub fn has_unique_keys(&self, delivery: DeliveryId, entries: &[(i64, u32)]) -> Result<bool> {
        let sql = "SELECT 1 FROM unique_key WHERE hash = ?1 AND delivery = ?2 AND block = ?3";
        self.read(|| {
            entries.iter().try_fold(true, |all, (hash, block)| {
                Ok(all && self.first(sql, (hash, delivery.0, block), |_| Ok(()))?.is_some())
            })
        })
    }

    /// Whether [`Store::add_key_entries`] has been completed for a subject.
    pub fn is_indexed(&self, delivery: DeliveryId, subject: &str) -> Result<bool> {
        let in_real = || self.real.as_ref().map_or(Ok(false), |real| real.is_indexed(delivery, subject));
        Ok(self.has_unique_keys(delivery, &[done(subject)])? || in_real()?)
    }

    pub fn add_key_entries(&self, new: &KeyEntries) -> Result<()> {
        self.add_in_steps(new.delivery, &[&new.entries[..], &[done(&new.subject)]].concat())
    }

    pub(super) fn add_in_steps(&self, delivery: DeliveryId, entries: &[(i64, u32)]) -> Result<()> {
        let mut steps = entries.chunks(ENTRIES_AT_ONCE);
        steps.try_for_each(|entries| self.transact("NORMAL", |tx| tx.add_unique_keys(delivery, entries)))
    }
}

impl Tx<'_> {
    pub fn add_unique_keys(&self, delivery: DeliveryId, entries: &[(i64, u32)]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO unique_key VALUES (?1, ?2, ?3)";
        entries.iter().try_for_each(|(hash, block)| self.execute(sql, (hash, delivery.0, block)).map(drop))
    }
}
