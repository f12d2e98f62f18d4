//! Sign-offs, releases and retractions.

use super::batches::BatchId;
use super::deliveries::DeliveryId;
use super::{Store, Tx, json, to_json};
use crate::model::Identity;
use crate::support::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The intent to publish a revision under a number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signoff {
    pub number: u32,
    pub revision: u32,
    pub by: String,
    pub account: String,
    pub identity: Identity,
    /// Whether the signer also brought in the redelivery, and passed `--self`.
    pub is_self: bool,
    pub at: Timestamp,
}

/// That a release is in place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Publication {
    pub at: Timestamp,
    pub manifest_hash: String,
    pub content_hash: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Release {
    pub signoff: Signoff,
    /// `None` while the sign-off is still to be carried out.
    pub publication: Option<Publication>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retraction {
    /// The batch's latest revision at the time.
    pub revision: u32,
    pub by: String,
    pub at: Timestamp,
    pub reason: String,
}

impl Store {
    /// Oldest first.
    pub fn releases(&self, batch: BatchId) -> Result<Vec<Release>> {
        let sql = "SELECT s.body, r.body FROM signoff s LEFT JOIN release r USING (id) WHERE s.batch = ?1 ORDER BY s.revision";
        self.all(sql, [batch.0], |row| Ok(Release { signoff: json(row, 0)?, publication: json(row, 1)? }))
    }

    /// The delivery behind the dataset's newest release, of any batch in use but `except`.
    pub fn last_released(&self, dataset: &str, except: BatchId) -> Result<Option<DeliveryId>> {
        let sql = "SELECT r.delivery FROM signoff s CROSS JOIN batch b ON b.id = s.batch
                   JOIN revision r ON r.batch = s.batch AND r.number = s.revision
                   WHERE b.dataset = ?1 AND b.id <> ?2
                   AND NOT EXISTS (SELECT 1 FROM retraction x WHERE x.batch = b.id AND x.revision >= s.revision)
                   ORDER BY s.id DESC";
        self.first(sql, (dataset, except.0), |row| row.get(0).map(DeliveryId))
    }

    /// Oldest first.
    pub fn retractions(&self, batch: BatchId) -> Result<Vec<Retraction>> {
        self.all("SELECT body FROM retraction WHERE batch = ?1 ORDER BY revision", [batch.0], |row| json(row, 0))
    }
}

impl Tx<'_> {
    pub fn add_signoff(&self, batch: BatchId, signoff: &Signoff) -> Result<()> {
        let sql = "INSERT INTO signoff (batch, number, revision, body) VALUES (?1, ?2, ?3, ?4)";
        self.insert("signoff", sql, (batch.0, signoff.number, signoff.revision, to_json(signoff)?)).map(drop)
    }

    pub fn add_publication(&self, batch: BatchId, revision: u32, publication: &Publication) -> Result<()> {
        let sql = "INSERT INTO release VALUES ((SELECT id FROM signoff WHERE batch = ?1 AND revision = ?2), ?3)";
        self.insert("release", sql, (batch.0, revision, to_json(publication)?)).map(drop)
    }

    pub fn add_retraction(&self, batch: BatchId, retraction: &Retraction) -> Result<()> {
        let sql = "INSERT INTO retraction (batch, revision, body) VALUES (?1, ?2, ?3)";
        self.insert("retraction", sql, (batch.0, retraction.revision, to_json(retraction)?)).map(drop)
    }
}
