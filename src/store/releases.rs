//! Sign-offs, releases and retractions.

use super::handle::{Store, Tx, json, to_json};
use super::ids::BatchId;
use super::release_history::{Publication, Release, ReleaseHistory, Retraction, Signoff};
use crate::support::Result;

impl Store {
    pub fn release_history(&self, batch: BatchId) -> Result<ReleaseHistory> {
        let releases = "SELECT s.body, r.body FROM signoff s LEFT JOIN release r USING (id) WHERE s.batch = ?1 ORDER BY s.revision";
        let retractions = "SELECT body FROM retraction WHERE batch = ?1 ORDER BY revision";
        Ok(ReleaseHistory {
            releases: self
                .all(releases, [batch.0], |row| Ok(Release { signoff: json(row, 0)?, publication: json(row, 1)? }))?,
            retractions: self.all(retractions, [batch.0], |row| json(row, 0))?,
        })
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
