//! What the store's index of keys holds for `previous()`: departures, and the places of the nearest release's keys.

use super::releases::{Portion, Releases, key_names};
use crate::store::{KeyEntries, KeyScope};
use crate::support::{Result, sort_hashes};
use crate::validate::looked_at;
use xxhash_rust::xxh3::xxh3_64;

/// The bits of a hash that the places of one release keep. A false match only costs the reading of a block.
pub(super) const PLACE_BITS: u64 = u64::MAX << 32;
/// A release with fewer blocks is read whole as quickly.
const MIN_INDEXED_BLOCKS: usize = 3;

impl Releases {
    /// Keeps one column's entries apart from those of other columns, keys and datasets.
    fn seed(&self, of: usize) -> u64 {
        let field = &self.contract.fields[of];
        let sort = if field.kind.is_number() { "number" } else { field.kind.name() };
        let names = [&self.contract.name.to_lowercase(), &field.name.to_lowercase(), sort, &key_names(&self.contract)];
        xxh3_64(names.join("\0").as_bytes())
    }

    pub fn departures_scope(&self, of: usize) -> KeyScope {
        KeyScope::named(&format!("departures {}", self.seed(of)))
    }

    fn departures_subject(&self, of: usize, release: usize) -> String {
        let next = &self.all[release - 1];
        let revision = self.all[release].revision;
        format!("departures {} {revision} {} {}", self.seed(of), next.delivery.number(), next.revision)
    }

    /// Works out the departures that the index does not have yet, and hands them on with their column.
    pub fn each_unindexed(&self, mut each: impl FnMut(usize, KeyEntries) -> Result<()>) -> Result<()> {
        let store = self.desk.store()?;
        let columns = looked_at(&self.contract);
        for release in 1..self.all.len() {
            let delivery = self.all[release].delivery;
            let mut lacking = Vec::new();
            for &of in &columns {
                lacking.extend((!store.is_indexed(delivery, &self.departures_subject(of, release))?).then_some(of));
            }
            if lacking.is_empty() {
                continue;
            }

            let next = self.rows(Portion { release: release - 1, block: None })?;
            let departures = self.past_reader(release, &self.open(release)?).departures(&lacking, &next)?;
            for (of, entries) in lacking.into_iter().zip(departures) {
                let subject = self.departures_subject(of, release);
                each(of, KeyEntries { scope: self.departures_scope(of), delivery, subject, entries })?;
            }
        }
        Ok(())
    }

    /// Which row counts for a key depends on the columns that are looked at, and on their scales.
    fn places_subject(&self, release: usize) -> String {
        let column = |of: usize| format!(" {} {}", self.seed(of), self.contract.fields[of].kind.scale());
        let columns: String = looked_at(&self.contract).into_iter().map(column).collect();
        format!("places {} {}{columns}", self.all[release].delivery.number(), self.all[release].revision)
    }

    /// Where the index has the blocks in which each key of a release counts, if it has them.
    pub fn places_scope(&self, release: usize) -> Result<Option<KeyScope>> {
        let subject = self.places_subject(release);
        let is_indexed = !self.is_format1 && self.desk.store()?.is_indexed(self.all[release].delivery, &subject)?;
        Ok(is_indexed.then(|| KeyScope::named(&subject)))
    }

    /// Indexes the nearest release, which is about to be read whole anyway.
    pub fn store_places(&self) -> Result<()> {
        if self.places_scope(0)?.is_some() || self.open(0)?.blocks().len() < MIN_INDEXED_BLOCKS {
            return Ok(());
        }
        let rows = self.rows(Portion { release: 0, block: None })?;
        let columns = Vec::from_iter(rows.columns.values());
        let mut entries = Vec::with_capacity(columns.first().map_or(0, |it| it.cells.len()));
        for (key, hash) in rows.keys.hashes().enumerate() {
            for column in &columns {
                let entry = hash & PLACE_BITS | u64::from(column.cells[key].block);
                entries.extend(Some(entry).filter(|it| entries.last() != Some(it)));
            }
        }
        sort_hashes(&mut entries);

        let subject = self.places_subject(0);
        let scope = KeyScope::named(&subject);
        self.desk.store()?.add_key_entries(&KeyEntries { scope, delivery: self.all[0].delivery, subject, entries })
    }
}
