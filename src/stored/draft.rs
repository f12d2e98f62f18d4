//! A steward's staged fixes.

use super::fix::{Author, Fix, Impact};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// `draft.steps`. An older draft has nothing but its steps.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub steps: Vec<Vec<Fix>>,
    pub authors: Vec<Author>,
    pub started_at: Option<Timestamp>,
    pub saved_at: Option<Timestamp>,
    pub rows: u64,
    pub impact: Vec<Impact>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub staged_on: Vec<u32>,
}
