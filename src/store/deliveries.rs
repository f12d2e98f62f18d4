//! Deliveries, and which contracts they came under.

use super::handle::{Store, Tx, json, to_json};
use super::ids::{BatchId, DeliveryId};
use crate::contract::Contract;
use crate::revision::Delivery;
use crate::support::{Error, Result};

impl Store {
    /// The hash of the contract of a dataset's newest delivery.
    pub fn newest_contract(&self, dataset: &str) -> Result<Option<String>> {
        let sql = "SELECT d.body ->> 'contract' FROM delivery d CROSS JOIN batch b ON b.id = d.batch WHERE b.dataset = ?1 ORDER BY d.id DESC";
        self.first(sql, [dataset], |row| row.get(0))
    }

    /// The hashes of all the contracts that a dataset has had.
    pub fn contracts_of(&self, dataset: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT d.body ->> 'contract' FROM batch b CROSS JOIN delivery d ON d.batch = b.id WHERE b.dataset = ?1";
        self.all(sql, [dataset], |row| row.get(0))
    }

    pub fn delivery(&self, id: DeliveryId) -> Result<Delivery> {
        self.first("SELECT body FROM delivery WHERE id = ?1", [id.0], |row| json(row, 0))?
            .ok_or_else(|| Error::damaged("a delivery is missing"))
    }

    /// Oldest first.
    pub fn deliveries(&self, batch: BatchId) -> Result<Vec<(DeliveryId, Delivery)>> {
        let sql = "SELECT id, body FROM delivery d WHERE batch = ?1
            ORDER BY (SELECT min(number) FROM revision r WHERE r.batch = d.batch AND r.delivery = d.id)";
        self.all(sql, [batch.0], |row| Ok((DeliveryId(row.get(0)?), json(row, 1)?)))
    }

    /// The deliveries with this one's bytes or text, in the order in which they were stored. Only first readings count.
    pub fn deliveries_like(&self, delivery: &Delivery) -> Result<Vec<DeliveryId>> {
        let sql = "SELECT id FROM delivery d WHERE (sha256 = ?1 OR body ->> 'text_hash' = ?2) AND body -> 'read_again' IS NULL
            ORDER BY (SELECT min(id) FROM revision r WHERE r.batch = d.batch AND r.delivery = d.id)";
        self.all(sql, (&delivery.sha256, &delivery.text_hash), |row| row.get(0).map(DeliveryId))
    }

    /// The newest revision of any batch of a dataset, as a number that only grows.
    pub fn dataset_version(&self, dataset: &str) -> Result<i64> {
        let sql =
            "SELECT r.id FROM revision r CROSS JOIN batch b ON b.id = r.batch WHERE b.dataset = ?1 ORDER BY r.id DESC";
        Ok(self.first(sql, [dataset], |row| row.get(0))?.unwrap_or(0))
    }
}

impl Tx<'_> {
    /// Makes a staged delivery part of its batch.
    pub fn add_delivery(&self, batch: BatchId, id: DeliveryId, delivery: &Delivery, contract: &Contract) -> Result<()> {
        self.add_contract(contract)?;
        if self
            .execute("UPDATE delivery SET batch = ?1, body = ?2 WHERE id = ?3", (batch.0, to_json(delivery)?, id.0))?
            != 1
        {
            return Err(Error::failure("the staged delivery was removed by another process", "run the import again"));
        }

        self.will_seal("delivery", [id.0, 0]);
        self.will_seal("part", [id.0, 0]);
        Ok(())
    }
}
