//! A note that someone left on a batch or on one of its rows.

use super::event::Event;
use super::name::BatchName;
use jiff::Timestamp;
use serde::Serialize;

/// A note on a batch or a row. It is an event of the log, and changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// Its place in the log.
    pub seq: u64,
    /// Its batch.
    pub batch: BatchName,
    /// The number of the delivery that it was made on. Its row's number means nothing in another.
    pub delivery: u32,
    /// The revision that it was made on, by which it follows its row when the delivery is read again.
    #[serde(skip)]
    pub(crate) revision: Option<u32>,
    /// Its row, unless it is on the batch.
    pub row: Option<u64>,
    /// That row's id at the time.
    pub id: Option<String>,
    /// And its key, unless that is the id.
    pub key: Option<String>,
    /// Who wrote it.
    pub by: String,
    /// When.
    pub at: Timestamp,
    /// What it says.
    pub text: String,
}

impl Remark {
    pub(crate) fn of(event: Event) -> Option<Self> {
        let number = |name: &str| event.detail.get(name)?.as_u64();
        let text = |name: &str| event.detail.get(name)?.as_str().map(String::from);
        Some(Self {
            seq: event.seq,
            delivery: number("delivery")?.try_into().ok()?,
            revision: number("revision").and_then(|it| it.try_into().ok()),
            row: number("row"),
            id: text("id"),
            key: text("key"),
            text: text("text")?,
            batch: event.batch?,
            by: event.actor,
            at: event.at,
        })
    }

    /// Whether it belongs beside this row of this delivery.
    pub fn is_on(&self, delivery: u32, row: u64) -> bool {
        self.delivery == delivery && self.row == Some(row)
    }

    /// `asked the desk (sam, 2026-12-31)`, for beside its row.
    pub fn signed(&self) -> String {
        format!("{} ({}, {})", self.text, self.by, self.at.strftime("%Y-%m-%d"))
    }

    /// The same for beside the batch, whose rows are now those of `delivery`: it also names its row.
    pub fn in_full(&self, delivery: u32) -> String {
        let mut about = Vec::from_iter(self.row.map(|row| format!("row {row}")));
        let names = Vec::from_iter(self.id.iter().chain(&self.key).map(String::as_str));
        about.extend((!names.is_empty()).then(|| format!("({})", names.join(", "))));
        if self.delivery != delivery {
            about.push(format!("{} delivery {}", if self.row.is_some() { "of" } else { "on" }, self.delivery));
        }
        if about.is_empty() { self.signed() } else { format!("{}: {}", about.join(" "), self.signed()) }
    }
}
