//! `[reconcile]`.

use super::literal::Literal;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Compares the releases of two datasets, key by key. Such a contract declares no columns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReconcileSpec {
    /// The dataset that differences are measured from.
    pub left: String,
    /// The dataset that is subtracted from it.
    pub right: String,
    /// The key: each column of the left, with its counterpart on the right. Rows with one key are added up.
    pub on: IndexMap<String, String>,
    /// The number columns of the left that must agree with the right.
    pub compare: IndexMap<String, CompareSpec>,
}

/// One pair of columns that must agree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CompareSpec {
    /// The column on the right. By default the one with the same name.
    pub with: Option<String>,
    /// The greatest difference that is no break: an amount, or a share of the left value, as in "0.5%". By default 0.
    pub tolerance: Option<Literal>,
    /// The unit of a side whose own contract states none.
    pub unit: Option<String>,
}
