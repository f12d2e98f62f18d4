//! Who is to deal with what, and the days that are not waited for.

use super::batch::Total;
use crate::model;
use crate::model::BatchName;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Stake {
    pub rows: u64,
    pub money: Vec<Total>,
    pub unknown: u64,
}
stored_as!(struct model::Stake => Stake { rows, money, unknown });

impl Stake {
    pub(super) fn is_empty(&self) -> bool {
        self.rows == 0
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Late,
    Gate,
    Rejects,
    Draft,
    Proposal,
    Publish,
    Parked,
}
stored_as!(enum model::ItemKind => ItemKind { Late, Gate, Rejects, Draft, Proposal, Publish, Parked });

/// `assignment.body`.
#[derive(Serialize, Deserialize)]
pub struct ItemAssignment {
    pub batch: BatchName,
    pub kind: Option<ItemKind>,
    pub owner: Option<String>,
    pub due: Option<Date>,
    pub by: String,
    pub at: Timestamp,
}

/// `excuse.body`.
#[derive(Serialize, Deserialize)]
pub struct Excuse {
    pub dataset: String,
    pub first: Date,
    pub last: Date,
    pub is_undone: bool,
    pub reason: String,
    pub by: String,
    pub at: Timestamp,
}
