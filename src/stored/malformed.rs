//! Why a record does not split.

use crate::model;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Malformed {
    TextAfterQuote,
    UnclosedQuote,
    FieldCount { found: usize, wanted: usize },
    ValueUnderNoHeader { field: usize },
    NoHeader,
    RepeatsHeader,
    AboveHeader,
    NotOneRecord,
    KeyTwice { key: String },
    TooDeep { most: usize },
    JsonCutShort,
    NotJson { why: String, at: Option<String> },
    OtherTableAboveHeader,
    LostDelimiter { field: usize },
    LineLength { found: usize, wanted: usize },
    SpillsOver { character: usize },
    EntryLacks { wanted: String, found: String },
    NotXml { why: String },
    ElementTwice { path: String },
    OtherCurrency { found: String, wanted: String },
    NotBooked,
}
stored_as!(enum model::Malformed => Malformed {
    TextAfterQuote, UnclosedQuote, FieldCount { found, wanted }, ValueUnderNoHeader { field }, NoHeader,
    RepeatsHeader, AboveHeader, NotOneRecord, KeyTwice { key }, TooDeep { most }, JsonCutShort, NotJson { why, at },
    OtherTableAboveHeader, LostDelimiter { field }, LineLength { found, wanted }, SpillsOver { character },
    EntryLacks { wanted, found }, NotXml { why }, ElementTwice { path }, OtherCurrency { found, wanted }, NotBooked,
});
