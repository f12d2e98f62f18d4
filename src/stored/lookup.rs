//! Lookups: the releases that a revision read, and what a row missed.

use super::packed::Packed;
use crate::model;
use crate::model::BatchName;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct PinnedRelease {
    pub batch: BatchName,
    pub number: u32,
}
stored_as!(struct model::PinnedRelease => PinnedRelease { batch, number });

#[derive(Serialize, Deserialize)]
pub struct LookupPin {
    pub lookup: String,
    pub dataset: String,
    pub release: Option<PinnedRelease>,
    pub complete: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_side: bool,
}
stored_as!(struct model::LookupPin => LookupPin { lookup, dataset, release, complete, is_side });

/// The part that a recheck stores.
#[derive(Serialize, Deserialize)]
pub struct Repinned {
    pub lookups: Vec<LookupPin>,
}

impl Packed for Repinned {
    type Format1 = Self;
}

#[derive(Serialize, Deserialize)]
pub struct StaleLookup {
    pub lookup: String,
    pub why: Staleness,
    #[serde(default)]
    pub is_side: bool,
}
stored_as!(struct model::StaleLookup => StaleLookup { lookup, why, is_side });

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Staleness {
    Superseded(PinnedRelease),
    Retracted(PinnedRelease),
    Nearer(PinnedRelease),
    StaleSide(PinnedRelease),
    RunChanged(BatchName),
}
stored_as!(enum model::Staleness => Staleness { Superseded(it), Retracted(it), Nearer(it), StaleSide(it), RunChanged(it) });

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Miss {
    NotIn { release: PinnedRelease, with: String, is_complete: bool },
    Several { release: PinnedRelease, with: String },
    NoKey { dataset: String },
    NoRelease { dataset: String },
}
stored_as!(enum model::Miss => Miss {
    NotIn { release, with, is_complete }, Several { release, with }, NoKey { dataset }, NoRelease { dataset },
});
