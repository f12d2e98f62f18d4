//! A steward's staged fixes.

use super::fix::{Author, Fix, Impact};
use super::packed::Packed;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// `draft.steps`. An older draft has nothing but its steps.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// Each step as its pages, which are packed [`DraftPage`]s.
    pub pages: Vec<Vec<ByteBuf>>,
    /// In their place, in an older draft.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Vec<Fix>>,
    pub summary: String,
    pub authors: Vec<Author>,
    pub started_at: Option<Timestamp>,
    pub saved_at: Option<Timestamp>,
    pub rows: u64,
    pub impact: Vec<Impact>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub staged_on: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct DraftPage {
    pub fixes: Vec<Fix>,
}

/// Format 1 had no pages.
impl Packed for DraftPage {
    type Format1 = Self;
}
