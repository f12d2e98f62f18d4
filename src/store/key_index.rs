//! The index of keys across batches, for the `unique` gate and for `previous()`.
//!
//! An entry only says where to look: a match is confirmed on the real values. So entries are never removed, and
//! those of an older batch can be added whenever a new contract first needs them.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use super::key_tree::{Entry, KeyScope};
use crate::support::{HashFilter, Result};
use crate::validate::BLOCK_MASK;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// How many entries are written in one transaction: few enough that other writers hardly wait.
const ENTRIES_AT_ONCE: usize = 200_000;

/// In place of a block's number, in the row of `unique_key` that says that all entries on a subject are there.
/// Its other rows are the entries of format 1.
const DONE: u32 = u32::MAX;

/// All of a delivery's entries on one subject.
pub struct KeyEntries {
    pub scope: KeyScope,
    pub delivery: DeliveryId,
    /// Any text that tells these entries from the delivery's others.
    pub subject: String,
    /// Sorted. Each is a key's hash with a block's number in its low bits.
    pub entries: Vec<u64>,
}

/// A block that may hold a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyPlace {
    /// As it was asked for, with its low bits.
    pub wanted: u64,
    pub delivery: DeliveryId,
    pub block: u32,
}

/// Those of `sorted` that have this hash, whatever the low bits.
fn with_hash(sorted: &[u64], hash: u64) -> impl Iterator<Item = u64> {
    let from = sorted.partition_point(|&it| it < hash & !BLOCK_MASK);
    sorted[from..].iter().copied().take_while(move |&it| it <= hash | BLOCK_MASK)
}

fn subject_hash(subject: &str) -> i64 {
    xxh3_64(subject.as_bytes()) as i64
}

impl Store {
    /// Hands on the places of the sorted hashes `wanted`, whose low bits are the caller's own. Some may come twice.
    ///
    /// `unstored` are further entries, which a command that only reads has worked out.
    pub fn each_key_place(
        &self,
        scope: KeyScope,
        wanted: &[u64],
        unstored: &[KeyEntries],
        each: &mut dyn FnMut(KeyPlace),
    ) -> Result<()> {
        if let Some(real) = &self.real {
            real.each_key_place(scope, wanted, &[], each)?;
        }
        let mut found = |(entry, delivery): Entry, among: &[u64]| {
            let block = (entry & BLOCK_MASK) as u32;
            with_hash(among, entry).for_each(|wanted| each(KeyPlace { wanted, delivery, block }));
        };
        for more in unstored {
            for &hash in wanted {
                with_hash(&more.entries, hash).for_each(|entry| found((entry, more.delivery), &[hash]));
            }
        }

        // Workers share the connection, and one must not end another's view.
        let _turn = self.connection.lock();
        self.read(|| {
            for &hash in if self.has_format1_entries()? { wanted } else { &[] } {
                let sql = "SELECT block, delivery FROM unique_key WHERE hash BETWEEN ?1 AND ?2 AND block <> ?3";
                let params = ((hash & !BLOCK_MASK) as i64, (hash | BLOCK_MASK) as i64, DONE);
                let entry = |row: &rusqlite::Row<'_>| Ok((format1_entry(hash, row.get(0)?), DeliveryId(row.get(1)?)));
                self.all(sql, params, entry)?.into_iter().for_each(|entry| found(entry, &[hash]));
            }
            if self.has_table("key_page")? { self.search_tree(scope, wanted, &mut found) } else { Ok(()) }
        })
    }

    /// About how many entries a scope has.
    pub fn key_count(&self, scope: KeyScope) -> Result<usize> {
        self.with_key_pages()?.into_iter().map(|store| store.tree_size(scope)).sum()
    }

    /// All the hashes of a scope that format 1 did not have.
    pub fn key_filter(&self, scope: KeyScope, unstored: &[KeyEntries]) -> Result<HashFilter> {
        let more = || unstored.iter().flat_map(|it| &it.entries);
        let mut filter = HashFilter::with_room(self.key_count(scope)? + more().count());
        more().for_each(|&entry| _ = filter.add(entry));
        for store in self.with_key_pages()? {
            let _turn = store.connection.lock();
            store.read(|| store.add_tree_to(scope, &mut filter))?;
        }
        Ok(filter)
    }

    /// This store and the one that it stands in for, unless they are of format 1.
    fn with_key_pages(&self) -> Result<Vec<&Self>> {
        let mut stores = Vec::new();
        for store in [Some(self), self.real.as_deref()].into_iter().flatten() {
            stores.extend(store.has_table("key_page")?.then_some(store));
        }
        Ok(stores)
    }

    /// Whether the index has each of a delivery's sorted and distinct entries.
    pub fn has_keys(&self, scope: KeyScope, delivery: DeliveryId, entries: &[u64]) -> Result<bool> {
        let mut found = Vec::new();
        self.each_key_place(scope, entries, &[], &mut |place| {
            let is_own = place.delivery == delivery && u64::from(place.block) == place.wanted & BLOCK_MASK;
            found.extend(is_own.then_some(place.wanted));
        })?;
        found.sort_unstable();
        found.dedup();
        Ok(found == entries)
    }

    /// Whether [`Store::add_key_entries`] has been completed for a subject.
    pub fn is_indexed(&self, delivery: DeliveryId, subject: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM unique_key WHERE hash = ?1 AND delivery = ?2 AND block = ?3";
        let is_here = self.first(sql, (subject_hash(subject), delivery.0, DONE), |_| Ok(()))?.is_some();
        Ok(is_here || self.real.as_ref().map_or(Ok(false), |real| real.is_indexed(delivery, subject))?)
    }

    pub fn add_key_entries(&self, new: &KeyEntries) -> Result<()> {
        self.add_in_steps(new.scope, new.delivery, &new.entries)?;
        let done = (subject_hash(&new.subject), new.delivery.0, DONE);
        self.transact("NORMAL", |tx| tx.execute("INSERT OR IGNORE INTO unique_key VALUES (?1, ?2, ?3)", done).map(drop))
    }

    pub(super) fn add_in_steps(&self, scope: KeyScope, delivery: DeliveryId, entries: &[u64]) -> Result<()> {
        let mut steps = entries.chunks(ENTRIES_AT_ONCE);
        steps.try_for_each(|entries| self.transact("NORMAL", |tx| tx.add_keys(scope, delivery, entries)))
    }

    fn has_format1_entries(&self) -> Result<bool> {
        Ok(self.first("SELECT 1 FROM unique_key WHERE block <> ?1", [DONE], |_| Ok(()))?.is_some())
    }

    /// Moves the entries of format 1, which has a row for each, into pages.
    pub fn move_format1_entries(&self) -> Result<()> {
        while self.has_format1_entries()? {
            self.transact("NORMAL", |tx| tx.move_some_format1_entries())?;
        }
        Ok(())
    }
}

fn format1_entry(hash: u64, block: u32) -> u64 {
    hash & !BLOCK_MASK | u64::from(block) & BLOCK_MASK
}

impl Tx<'_> {
    /// The entries must be sorted.
    pub fn add_keys(&self, scope: KeyScope, delivery: DeliveryId, entries: &[u64]) -> Result<()> {
        self.add_to_tree(scope, 0, &Vec::from_iter(entries.iter().map(|&entry| (entry, delivery))))
    }

    fn move_some_format1_entries(&self) -> Result<()> {
        let sql = "DELETE FROM unique_key WHERE block <> ?1
              AND hash <= (SELECT max(hash) FROM (SELECT hash FROM unique_key WHERE block <> ?1 ORDER BY hash LIMIT ?2))
            RETURNING hash, block, delivery";
        let mut by_delivery = BTreeMap::<DeliveryId, Vec<u64>>::new();
        self.all(sql, (DONE, ENTRIES_AT_ONCE / 4), |row| {
            let entry = format1_entry(row.get::<_, i64>(0)? as u64, row.get(1)?);
            by_delivery.entry(DeliveryId(row.get(2)?)).or_default().push(entry);
            Ok(())
        })?;

        // A delivery with no batch is one that a dead import of format 1 had staged.
        let mut by_dataset = BTreeMap::<String, Vec<Entry>>::new();
        for (delivery, entries) in by_delivery {
            let sql = "SELECT b.dataset FROM delivery d JOIN batch b ON b.id = d.batch WHERE d.id = ?1";
            if let Some(dataset) = self.first(sql, [delivery.0], |row| row.get(0))? {
                by_dataset.entry(dataset).or_default().extend(entries.into_iter().map(|entry| (entry, delivery)));
            }
        }
        by_dataset.into_iter().try_for_each(|(dataset, mut entries)| {
            entries.sort_unstable();
            self.add_to_tree(KeyScope::unique(&dataset), 0, &entries)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_entry_is_found_however_the_tree_has_grown() {
        let mut rng = fastrand::Rng::with_seed(8);
        let store = Store::scratch().unwrap();
        let scopes = ["a", "b"].map(KeyScope::named);
        let mut all = Vec::new();
        for delivery in (1..60).map(DeliveryId) {
            // Some hashes are short, and one stands in very many blocks.
            let mask = [u64::MAX, u64::MAX, !0 << 32 | BLOCK_MASK, BLOCK_MASK][rng.usize(..4)];
            let entries = BTreeSet::from_iter((0..[1, 40, 700, 3_000][rng.usize(..4)]).map(|_| rng.u64(..) & mask));
            store.add_in_steps(scopes[0], delivery, &Vec::from_iter(entries.iter().copied())).unwrap();
            all.extend(entries.into_iter().map(|entry| (entry, delivery)));
        }

        let known = all.iter().step_by(17).map(|(entry, _)| entry & !BLOCK_MASK);
        let wanted = BTreeSet::from_iter(known.chain((0..500).map(|_| rng.u64(..) & !BLOCK_MASK)));
        let place = |&(entry, delivery): &Entry| KeyPlace {
            wanted: entry & !BLOCK_MASK,
            delivery,
            block: (entry & BLOCK_MASK) as u32,
        };
        let expected = BTreeSet::from_iter(all.iter().map(place).filter(|it| wanted.contains(&it.wanted)));
        for (scope, expected) in scopes.into_iter().zip([expected, BTreeSet::new()]) {
            let mut found = BTreeSet::new();
            store.each_key_place(scope, &Vec::from_iter(wanted.clone()), &[], &mut |it| _ = found.insert(it)).unwrap();
            assert_eq!(found, expected);
        }
        let filter = store.key_filter(scopes[0], &[]).unwrap();
        assert!(all.iter().all(|(entry, _)| filter.may_have(*entry)));
    }
}
