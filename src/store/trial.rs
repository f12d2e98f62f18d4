//! A scratch store that stands in for one dataset of a real one, so that work can be tried with nothing written.
//!
//! It copies the few rows that say what the dataset's batches are. Their parts and keys are read from the real store.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use crate::support::Result;
use rusqlite::params_from_iter;
use rusqlite::types::Value;
use std::sync::Arc;

/// Far above any id that the real store gives out while a trial lasts.
const FIRST_DELIVERY: i64 = 1 << 48;

const OF_DATASET: &str = "batch IN (SELECT id FROM batch WHERE dataset = ?1)";

/// Each table with its columns, and which of its rows belong to the dataset.
const COPIED: [(&str, &str, &str); 6] = [
    ("batch", "id, dataset, name", "dataset = ?1"),
    ("delivery", "id, batch, body", OF_DATASET),
    ("revision", "id, batch, number, delivery, brief, body", OF_DATASET),
    ("signoff", "id, batch, number, revision, body", OF_DATASET),
    ("release", "id, body", "id IN (SELECT s.id FROM signoff s JOIN batch b ON b.id = s.batch WHERE b.dataset = ?1)"),
    ("retraction", "id, batch, revision, body", OF_DATASET),
];

impl Store {
    pub fn trial(&self, dataset: &str) -> Result<Self> {
        let trial = Self { real: Some(Arc::new(self.clone())), ..Self::scratch()? };
        trial.transact("OFF", |tx| {
            self.read(|| COPIED.iter().try_for_each(|table| self.copy_rows(tx, *table, dataset)))?;
            tx.reserve_delivery(DeliveryId(FIRST_DELIVERY))
        })?;
        Ok(trial)
    }

    fn copy_rows(&self, to: &Tx<'_>, (table, columns, which): (&str, &str, &str), dataset: &str) -> Result<()> {
        let width = columns.split(',').count();
        let values = |row: &rusqlite::Row<'_>| (0..width).map(|at| row.get(at)).collect::<Result<Vec<Value>, _>>();
        let rows = self.all(&format!("SELECT {columns} FROM {table} WHERE {which}"), [dataset], values)?;
        let insert = format!("INSERT INTO {table} ({columns}) VALUES ({})", vec!["?"; width].join(", "));
        rows.iter().try_for_each(|row| to.execute(&insert, params_from_iter(row)).map(drop))
    }

    /// The store that has a delivery's parts: this one, unless it is a trial that has none of them.
    pub(super) fn with_parts_of(&self, delivery: DeliveryId) -> Result<&Self> {
        let Some(real) = &self.real else { return Ok(self) };
        let is_own = self.first("SELECT 1 FROM part WHERE delivery = ?1", [delivery.0], |_| Ok(()))?.is_some();
        Ok(if is_own { self } else { real })
    }
}

impl Tx<'_> {
    /// Lets a trial take in a delivery that is staged in the real store.
    pub fn reserve_delivery(&self, id: DeliveryId) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO delivery (id) VALUES (?1)", [id.0]).map(drop)
    }
}
