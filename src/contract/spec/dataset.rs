//! The top of a contract, and its small tables.

use super::column::{ColumnSpec, DerivedSpec};
use super::gates::GatesSpec;
use super::literal::Literal;
use super::lookup::LookupSpec;
use super::reconcile::ReconcileSpec;
use super::source::SourceSpec;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One dataset's columns, rules, gates and terms of release.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "lazaret contract")]
pub struct Spec {
    /// The dataset's name.
    pub name: String,
    /// The column that holds the source's own row id, shown in messages.
    pub id: Option<String>,
    /// The business key. With none, equal rows are separate facts.
    #[serde(default)]
    pub key: Vec<String>,
    /// The columns to add up, per unit.
    #[serde(default)]
    pub totals: Vec<String>,
    #[serde(default)]
    pub batch: BatchSpec,
    #[serde(default)]
    pub source: SourceSpec,
    /// The delivered columns. Every contract has some, unless it has `reconcile`.
    #[serde(default)]
    pub columns: IndexMap<String, ColumnSpec>,
    /// Other datasets in which each row is looked up.
    #[serde(default)]
    pub lookups: BTreeMap<String, LookupSpec>,
    /// Columns worked out from those before them.
    #[serde(default)]
    pub derived: IndexMap<String, DerivedSpec>,
    /// Checks on each row.
    #[serde(default)]
    pub rules: BTreeMap<String, RuleSpec>,
    #[serde(default)]
    pub gates: GatesSpec,
    #[serde(default)]
    pub time: TimeSpec,
    pub previous: Option<PreviousSpec>,
    pub join: Option<JoinSpec>,
    pub reconcile: Option<ReconcileSpec>,
    pub retention: Option<RetentionSpec>,
    /// What a release must be for each use.
    #[serde(default)]
    pub purposes: BTreeMap<String, Purpose>,
}

/// How batches are named. The default is the file's stem.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BatchSpec {
    /// A column that has one value, or one day, throughout a delivery.
    pub from_column: Option<String>,
    /// A regex with one group, matched against the file's name.
    pub from_file: Option<String>,
    /// A regex with one group, matched against the title lines.
    pub from_title: Option<String>,
    /// The days on which a batch named by date is due.
    pub calendar: Option<Days>,
    /// Days on which none is due.
    pub holidays: Vec<Literal>,
    /// When a day without a delivery becomes late: "07:30" or "+1d 07:30", in source.timezone or else in UTC.
    pub due: Option<String>,
    /// What becomes of a row that another batch has with the same values, under gates.unique.
    pub overlap: Option<Overlap>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overlap {
    /// It holds the batch. This is the default.
    Hold,
    /// It is dismissed on arrival.
    Dismiss,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Days {
    Weekdays,
    Daily,
}

/// A check on each row.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSpec {
    /// The rows that it applies to; by default all.
    pub when: Option<String>,
    /// A SQL-style condition. A row breaks the rule if this is false.
    pub check: String,
    #[serde(default)]
    pub severity: Severity,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The row is quarantined.
    #[default]
    Error,
    /// The finding is shown and counted, and blocks nothing.
    Warn,
}

/// When values were observed, and when they became available.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct TimeSpec {
    /// The date or timestamp column that says when a value held.
    pub observed: Option<String>,
    /// The timestamp column that says when it could first be known.
    pub available: Option<String>,
    /// Or how long after `observed` that is, as in "15m". A date counts from its end.
    pub lag: Option<String>,
}

/// How previous() and unchanged() find a row in the previous release.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreviousSpec {
    /// By default the key, less the columns of time.observed and batch.from_column.
    pub by: Vec<String>,
}

/// How `lazaret join` attaches this dataset to a file.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JoinSpec {
    /// The columns that must be equal.
    #[serde(default)]
    pub keys: Vec<String>,
    /// The oldest observation that may be used, as in "3d".
    pub max_age: String,
}

/// What `lazaret prune` may remove.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RetentionSpec {
    /// How long raw bytes are kept after a verified release: "forever", a time such as "90d", or "none".
    pub raw: String,
}

/// What a release must be for one use.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Purpose {
    pub complete: bool,
    pub reconciled: bool,
    /// The most rows with a warning.
    pub max_warnings: Option<u64>,
    /// The most waived rows and gates.
    pub max_waivers: Option<u64>,
    /// The most rounded cells.
    pub max_rounded: Option<u64>,
}
