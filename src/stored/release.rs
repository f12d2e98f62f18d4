//! Sign-offs, releases and retractions, and what is read back from a manifest.

use super::batch::{Counts, ReleaseRef, Total};
use super::log::Identity;
use crate::model::BatchName;
use crate::value;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// `signoff.body`.
#[derive(Serialize, Deserialize)]
pub struct Signoff {
    pub number: u32,
    pub revision: u32,
    pub by: String,
    pub account: String,
    pub identity: Identity,
    pub is_self: bool,
    pub at: Timestamp,
}

/// `release.body`.
#[derive(Serialize, Deserialize)]
pub struct Publication {
    pub at: Timestamp,
    pub manifest_hash: String,
    pub content_hash: String,
}

/// `retraction.body`.
#[derive(Serialize, Deserialize)]
pub struct Retraction {
    pub revision: u32,
    pub by: String,
    pub at: Timestamp,
    pub reason: String,
}

/// The fields of `manifest.json` that lazaret reads again. The manifest's own hash covers the rest.
#[derive(Deserialize)]
pub struct Claims {
    pub batch: BatchName,
    pub revision: u32,
    pub release: ReleaseRef,
    pub rows: Counts,
    pub totals: Vec<Total>,
    pub complete: bool,
    pub reconciled: bool,
    pub published_at: Timestamp,
    pub signed_off: Signature,
    pub store_id: String,
    #[serde(default)]
    pub store_file: Option<String>,
    pub log_head: LogHead,
    pub content_hash: String,
    pub files: Vec<FileInfo>,
    pub columns: Vec<ColumnInfo>,
}

#[derive(Deserialize)]
pub struct Signature {
    pub by: String,
    pub account: String,
    pub at: Timestamp,
    #[serde(rename = "self")]
    pub is_self: bool,
}

#[derive(Deserialize)]
pub struct LogHead {
    pub seq: u64,
    pub hash: String,
}

#[derive(Deserialize)]
pub struct FileInfo {
    pub name: String,
    pub sha256: String,
    pub bytes: u64,
}

#[derive(Deserialize)]
pub struct ColumnInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub unit: Option<String>,
    pub unit_from: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Integer,
    Decimal(u8),
    Date,
    Timestamp(u8),
    Boolean,
}
stored_as!(enum value::Kind => Kind { Text, Integer, Decimal(it), Date, Timestamp(it), Boolean });
