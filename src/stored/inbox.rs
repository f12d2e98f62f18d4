//! Who is to deal with what, and the days that are not waited for.

use crate::model;
use crate::model::BatchName;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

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
    Stale,
}
stored_as!(enum model::ItemKind => ItemKind { Late, Gate, Rejects, Draft, Proposal, Publish, Parked, Stale });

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
