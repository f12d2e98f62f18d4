//! `[lookups]`.

use super::column::Type;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Finds each row's match in a published release of another dataset. Expressions read it as NAME.column.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookupSpec {
    /// The dataset to look in.
    pub dataset: String,
    /// The columns that must be equal: ours = "theirs".
    pub on: BTreeMap<String, String>,
    /// How much older than this batch the release may be, by the dates in their names, as in "7d".
    pub max_age: Option<String>,
    /// Whether a row with no match is held as not_found. True by default.
    pub required: Option<bool>,
    /// The types that their columns must have. By default, those that they had when they were first read.
    #[serde(default)]
    pub columns: BTreeMap<String, TheirColumnSpec>,
}

/// What a column of the other dataset must be.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TheirColumnSpec {
    pub r#type: Type,
    /// Its decimal places.
    pub scale: Option<u8>,
    /// The unit of every value.
    pub unit: Option<String>,
    /// Their column that holds each row's unit.
    pub unit_from: Option<String>,
}
