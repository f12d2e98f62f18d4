//! The open question about a parked row.

use crate::model;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct ParkTerms {
    pub owner: Option<String>,
    pub due: Option<Date>,
}
stored_as!(struct model::ParkTerms => ParkTerms { owner, due });

#[derive(Serialize, Deserialize)]
pub struct Parking {
    pub proposal: u64,
    pub since: Timestamp,
    pub terms: ParkTerms,
}
stored_as!(struct model::Parking => Parking { proposal, since, terms });

#[derive(Serialize, Deserialize)]
pub struct EarlierRow {
    pub revision: u32,
    pub row: u64,
    pub label: String,
}
stored_as!(struct model::EarlierRow => EarlierRow { revision, row, label });

#[derive(Serialize, Deserialize)]
pub enum ParkedScope {
    All,
    Absent,
}
