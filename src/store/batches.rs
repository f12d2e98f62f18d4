//! Batches and their revisions.

use super::batch_head::{BatchHead, Brief, ReleaseNumber};
use super::batch_order::preceding;
use super::handle::{Store, Tx, json, to_json};
use super::ids::{BatchId, DeliveryId};
use crate::gates::GateWaiver;
use crate::model::{BatchName, Status};
use crate::stored;
use crate::support::{Error, Result};
use foldhash::HashSet;
use jiff::Timestamp;
use rusqlite::Row;

/// An immutable state of a batch.
#[derive(Debug, Clone)]
pub struct Revision {
    pub delivery: DeliveryId,
    pub at: Timestamp,
    /// The approved proposal that made it; `None` if a delivery did.
    pub proposal: Option<u64>,
    /// The gate waivers in force.
    pub waivers: Vec<GateWaiver>,
    /// As its rows and gates leave it: held or ready.
    pub status: Status,
}
stored_as!(struct Revision => stored::Revision { delivery, at, proposal, waivers, status });

const HEADS: &str = "
    SELECT b.id, b.dataset, b.name, r.number, r.delivery, r.brief,
           (SELECT max(revision) FROM retraction WHERE batch = b.id), s.number, s.revision,
           (SELECT count(*) FROM proposal p WHERE p.batch = b.id AND p.id NOT IN (SELECT id FROM answer)),
           (SELECT count(*) FROM proposal p WHERE p.batch = b.id AND p.returned AND p.id NOT IN (SELECT id FROM answer))
    FROM batch b
    JOIN revision r ON r.batch = b.id AND r.number = (SELECT max(number) FROM revision WHERE batch = b.id)
    LEFT JOIN signoff s ON s.id = (SELECT max(id) FROM signoff JOIN release USING (id) WHERE batch = b.id)";

pub(super) fn name(row: &Row<'_>, column: usize) -> rusqlite::Result<BatchName> {
    BatchName::new(row.get_ref(column)?.as_str()?, row.get_ref(column + 1)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into()))
}

fn head(row: &Row<'_>) -> rusqlite::Result<BatchHead> {
    Ok(BatchHead {
        id: BatchId(row.get(0)?),
        name: name(row, 1)?,
        revision: row.get(3)?,
        delivery: DeliveryId(row.get(4)?),
        brief: json(row, 5)?,
        retracted_at: row.get(6)?,
        release: row
            .get::<_, Option<u32>>(7)?
            .zip(row.get(8)?)
            .map(|(number, revision)| ReleaseNumber { number, revision }),
        open_proposals: row.get(9)?,
        returned_proposals: row.get(10)?,
    })
}

impl Store {
    /// Names are matched ignoring case; the result has the stored spelling.
    pub fn find_batch(&self, name: &BatchName) -> Result<Option<BatchHead>> {
        self.first(&format!("{HEADS} WHERE b.dataset = ?1 AND b.name = ?2"), [name.dataset(), name.name()], head)
    }

    pub fn batch_of(&self, delivery: DeliveryId) -> Result<Option<BatchHead>> {
        self.first(&format!("{HEADS} WHERE b.id = (SELECT batch FROM delivery WHERE id = ?1)"), [delivery.0], head)
    }

    /// In the order of their names.
    pub fn batches(&self, dataset: Option<&str>) -> Result<Vec<BatchHead>> {
        match dataset {
            Some(dataset) => self.all(&format!("{HEADS} WHERE b.dataset = ?1 ORDER BY b.name"), [dataset], head),
            None => self.all(&format!("{HEADS} ORDER BY b.dataset, b.name"), [], head),
        }
    }

    /// Up to `most` batches that come before `name` and that pass `test`, nearest first.
    pub fn batches_before(
        &self,
        name: &BatchName,
        most: usize,
        test: fn(&BatchHead) -> bool,
    ) -> Result<Vec<BatchHead>> {
        self.each_batch_before(name, test)?.take(most).collect()
    }

    /// All of those, each fetched as it is asked for.
    pub fn each_batch_before(
        &self,
        name: &BatchName,
        test: fn(&BatchHead) -> bool,
    ) -> Result<impl Iterator<Item = Result<BatchHead>>> {
        let sql = "SELECT dataset, name FROM batch WHERE dataset = ?1 AND name <> ?2 ORDER BY name";
        let others = self.all(sql, [name.dataset(), name.name()], |row| self::name(row, 0))?;
        let passing = move |other| self.find_batch(&other).map(|batch| batch.filter(test)).transpose();
        Ok(preceding(name, others, |it| it).items.into_iter().filter_map(passing))
    }

    /// Every batch that comes before `name`, nearest first, in one query.
    pub fn all_batches_before(&self, name: &BatchName) -> Result<Vec<BatchHead>> {
        let mut others = self.batches(Some(name.dataset()))?;
        others.retain(|it| it.name != *name);
        Ok(preceding(name, others, |it| &it.name).items)
    }

    /// The nearest batch after `name` that has a release in force.
    pub fn next_published_batch(&self, name: &BatchName) -> Result<Option<BatchHead>> {
        let sql =
            "SELECT dataset, name FROM batch WHERE dataset = ?1 AND name <> ?2 AND id IN (SELECT batch FROM signoff)";
        let mut later = self.all(sql, [name.dataset(), name.name()], |row| self::name(row, 0))?;
        let earlier: HashSet<BatchName> = preceding(name, later.clone(), |it| it).items.into_iter().collect();
        later.retain(|it| !earlier.contains(it));

        while let Some((any, others)) = later.split_last() {
            let first = preceding(any, others.to_vec(), |it| it).items.pop().unwrap_or_else(|| any.clone());
            if let Some(batch) = self.find_batch(&first)?.filter(|it| it.release_in_force().is_some()) {
                return Ok(Some(batch));
            }
            later.retain(|it| *it != first);
        }
        Ok(None)
    }

    /// The batches that have been retracted at some time.
    pub fn batches_once_retracted(&self, dataset: &str) -> Result<Vec<BatchHead>> {
        self.all(&format!("{HEADS} WHERE +b.dataset = ?1 AND b.id IN (SELECT batch FROM retraction)"), [dataset], head)
    }

    /// The other batches of a dataset that were signed off after this one first was.
    pub fn batches_published_since(&self, batch: &BatchHead) -> Result<Vec<BatchHead>> {
        let later = "SELECT batch FROM signoff WHERE id > (SELECT min(id) FROM signoff WHERE batch = ?2)";
        let sql = format!("{HEADS} WHERE b.dataset = ?1 AND b.id <> ?2 AND b.id IN ({later}) ORDER BY b.name");
        self.all(&sql, (batch.name.dataset(), batch.id.0), head)
    }

    /// A dataset's name as the store spells it.
    pub fn dataset_spelling(&self, dataset: &str) -> Result<Option<String>> {
        self.first("SELECT dataset FROM batch WHERE dataset = ?1", [dataset], |row| row.get(0))
    }

    pub fn revision(&self, batch: BatchId, number: u32) -> Result<Revision> {
        self.first("SELECT body FROM revision WHERE batch = ?1 AND number = ?2", (batch.0, number), |row| json(row, 0))?
            .ok_or_else(|| Error::damaged(format!("revision {number} is missing")))
    }

    /// Oldest first.
    pub fn revisions(&self, batch: BatchId) -> Result<Vec<Revision>> {
        self.all("SELECT body FROM revision WHERE batch = ?1 ORDER BY number", [batch.0], |row| json(row, 0))
    }
}

impl Tx<'_> {
    pub fn add_batch(&self, name: &BatchName) -> Result<BatchId> {
        self.insert("batch", "INSERT INTO batch (dataset, name) VALUES (?1, ?2)", [name.dataset(), name.name()])
            .map(BatchId)
    }

    pub fn add_revision(&self, batch: BatchId, revision: &Revision) -> Result<()> {
        let status = &revision.status;
        let failed_gates = status.gates.iter().filter(|gate| gate.blocks()).map(|gate| gate.kind).collect();
        let brief = Brief {
            state: status.state,
            at: revision.at,
            rows: status.rows,
            totals: status.totals.clone(),
            failed_gates,
            rejected: status.rejected.clone(),
            complete: Some(status.complete),
            lookups: status.pins(),
        };

        let sql = "INSERT INTO revision (batch, number, delivery, brief, body) VALUES (?1, ?2, ?3, ?4, ?5)";
        self.insert(
            "revision",
            sql,
            (batch.0, status.revision, revision.delivery.0, to_json(&brief)?, to_json(revision)?),
        )
        .map(drop)
    }
}
