//! Assignments, excused days, and the few facts of every batch that the inbox and its summary need.

use super::batch_head::Brief;
use super::batches::name;
use super::handle::{Store, Tx, json, to_json};
use super::ids::{BatchId, DeliveryId};
use crate::model::{BatchName, ItemKind};
use crate::revision::HistoryMark;
use crate::stored;
use crate::support::{Error, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

/// An owner or a due date for what is open in a batch. With neither, it clears the earlier ones.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ItemAssignment {
    /// The batch, or the day that is late.
    pub batch: BatchName,
    /// `None` for every kind.
    pub kind: Option<ItemKind>,
    /// Who is to deal with it.
    pub owner: Option<String>,
    /// By the end of which day.
    pub due: Option<Date>,
    /// Who said so.
    pub by: String,
    /// When.
    pub at: Timestamp,
}
stored_as!(struct ItemAssignment => stored::ItemAssignment { batch, kind, owner, due, by, at });

/// A decision to stop waiting for a dataset's deliveries of some days.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Excuse {
    /// The dataset.
    pub dataset: String,
    /// The first of the days.
    pub first: Date,
    /// And the last.
    pub last: Date,
    /// Whether it takes back earlier excuses for those days instead.
    #[serde(rename = "undo")]
    pub is_undone: bool,
    /// Why.
    pub reason: String,
    /// Who decided.
    pub by: String,
    /// When.
    pub at: Timestamp,
}
stored_as!(struct Excuse => stored::Excuse { dataset, first, last, is_undone, reason, by, at });

impl Excuse {
    /// The one of `all`, oldest first, that holds for a day. The newest decision that covers the day counts.
    pub(crate) fn in_force<'a>(all: &'a [Self], dataset: &str, day: Date) -> Option<&'a Self> {
        let covers = |it: &&Self| (it.first..=it.last).contains(&day) && it.dataset.eq_ignore_ascii_case(dataset);
        all.iter().rfind(covers).filter(|it| !it.is_undone)
    }
}

/// How a batch first came.
pub struct FirstDelivery {
    pub batch: BatchName,
    pub brief: Brief,
    pub received_at: Timestamp,
    /// The hash of its contract.
    pub contract: String,
}

impl Store {
    /// Oldest first.
    pub fn assignments(&self) -> Result<Vec<ItemAssignment>> {
        if !self.has_table("assignment")? {
            return Ok(Vec::new());
        }
        self.all("SELECT body FROM assignment ORDER BY id", [], |row| json(row, 0))
    }

    /// Oldest first.
    pub fn excuses(&self) -> Result<Vec<Excuse>> {
        if !self.has_table("excuse")? {
            return Ok(Vec::new());
        }
        self.all("SELECT body FROM excuse ORDER BY id", [], |row| json(row, 0))
    }

    /// Of each revision, oldest first.
    pub fn briefs(&self, batch: BatchId) -> Result<Vec<Brief>> {
        self.all("SELECT brief FROM revision WHERE batch = ?1 ORDER BY number", [batch.0], |row| json(row, 0))
    }

    /// The hash of a delivery's contract.
    pub fn contract_of(&self, delivery: DeliveryId) -> Result<String> {
        self.first("SELECT body ->> 'contract' FROM delivery WHERE id = ?1", [delivery.0], |row| row.get(0))?
            .ok_or_else(|| Error::damaged("a delivery is missing"))
    }

    /// The other batches of a dataset that have been signed off or retracted since `mark`.
    pub fn settled_since(&self, batch: &BatchName, mark: &HistoryMark) -> Result<Vec<BatchName>> {
        let sql = "SELECT b.dataset, b.name
            FROM (SELECT batch FROM signoff WHERE id > ?3 UNION ALL SELECT batch FROM retraction WHERE id > ?4) s
            CROSS JOIN batch b ON b.id = s.batch
            WHERE b.dataset = ?1 AND b.name <> ?2 GROUP BY b.name";
        let signoff = mark.unfinished.iter().fold(mark.signoff, |least, id| least.min(id - 1));
        self.all(sql, (batch.dataset(), batch.name(), signoff, mark.retraction), |row| name(row, 0))
    }

    /// Of each batch of a dataset, in the order of their names.
    pub fn first_deliveries(&self, dataset: &str) -> Result<Vec<FirstDelivery>> {
        let sql = "SELECT b.dataset, b.name, r.brief, d.body -> 'received_at', d.body ->> 'contract'
            FROM batch b CROSS JOIN revision r ON r.batch = b.id AND r.number = 1
            CROSS JOIN delivery d ON d.id = r.delivery
            WHERE b.dataset = ?1 ORDER BY b.name";
        self.all(sql, [dataset], |row| {
            Ok(FirstDelivery {
                batch: name(row, 0)?,
                brief: json(row, 2)?,
                received_at: json(row, 3)?,
                contract: row.get(4)?,
            })
        })
    }
}

impl Tx<'_> {
    pub fn add_assignment(&self, assignment: &ItemAssignment) -> Result<()> {
        self.insert("assignment", "INSERT INTO assignment (body) VALUES (?1)", [to_json(assignment)?]).map(drop)
    }

    pub fn add_excuse(&self, excuse: &Excuse) -> Result<()> {
        self.insert("excuse", "INSERT INTO excuse (body) VALUES (?1)", [to_json(excuse)?]).map(drop)
    }
}
