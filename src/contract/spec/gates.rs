//! `[gates]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Checks on the batch as a whole.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct GatesSpec {
    pub rows: Option<RowsSpec>,
    pub volume: Option<VolumeSpec>,
    /// The highest share of rows that may go unaccepted, as in "2%".
    pub reject_rate: Option<String>,
    /// The most that the accepted values may weigh before compression, as in "500MB".
    pub release_size: Option<String>,
    pub max_gap: Option<GapSpec>,
    pub ordered: Option<OrderSpec>,
    /// A date or timestamp column that must lie on the day for which the batch is named.
    pub within_batch: Option<String>,
    /// A date or timestamp column that must not lie after the delivery's receipt.
    pub not_after_receipt: Option<String>,
    /// A regex whose group is the record count in the title or footer lines.
    pub trailer_rows: Option<String>,
    /// By column, or "column:UNIT": a regex whose group is its total in the title or footer lines.
    pub trailer_totals: BTreeMap<String, String>,
    pub balance: Option<BalanceSpec>,
    pub subtotals: Option<SubtotalsSpec>,
    pub statement: Option<StatementSpec>,
    /// Columns whose values must not stand in another batch of the dataset. Within a batch, `key` sees to that.
    pub unique: Vec<String>,
}

/// A fixed band for the number of rows.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RowsSpec {
    pub min: Option<u64>,
    pub max: Option<u64>,
}

/// A band around the median row count of earlier batches.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VolumeSpec {
    /// How far the count may lie from the median, as in "25%".
    pub tolerance: String,
    /// How many earlier batches to look at; 20 by default.
    pub last: Option<usize>,
    /// How many it takes for the gate to apply; 3 by default.
    pub at_least: Option<usize>,
}

/// The longest time allowed between one row and the next.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GapSpec {
    pub column: String,
    /// As in "1h" or "1d".
    pub gap: String,
}

/// Rows must come in the order of a column.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderSpec {
    pub column: String,
    /// Forbids equal neighbours.
    #[serde(default)]
    pub strict: bool,
    /// The greatest comes first.
    #[serde(default)]
    pub descending: bool,
}

/// A column must add up to another, or to zero, in each unit.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BalanceSpec {
    pub column: String,
    /// The column that it must equal; zero if there is none.
    pub against: Option<String>,
    /// Columns within each value of which it must balance.
    #[serde(default)]
    pub by: Vec<String>,
}

/// Lines among the rows that each add up those since the last.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubtotalsSpec {
    /// A regex that matches those lines.
    pub line: String,
    /// The column that they add up. Their figure stands in its place.
    pub column: String,
}

/// The amounts must lead from one balance to the next.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatementSpec {
    /// The column of signed amounts. MT940 and camt need none.
    pub amount: Option<String>,
    /// The column of the running balance, oldest or newest first.
    pub balance: Option<String>,
    /// A regex whose group is the opening balance, in a line of its own.
    pub opening: Option<String>,
    /// Likewise the closing balance.
    pub closing: Option<String>,
    /// The columns that tell accounts apart.
    #[serde(default)]
    pub by: Vec<String>,
    /// Each account must go on from where the nearest earlier batch left it.
    #[serde(default)]
    pub continues: bool,
}
