//! A contract as it is written. The comments here are the descriptions in its JSON Schema.

use crate::value::{Identifier, Mark, Round};
use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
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
    /// The delivered columns.
    pub columns: IndexMap<String, ColumnSpec>,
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Days {
    Weekdays,
    Daily,
}

/// How deliveries are written.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SourceSpec {
    /// By default the file's extension decides, also inside .gz, .zst and .zip.
    pub format: Option<Format>,
    /// By default whichever of comma, semicolon, tab and bar yields the contract's header.
    pub delimiter: Option<String>,
    /// With false, columns are taken in the contract's order.
    pub header: Option<bool>,
    /// UTF-8 by default. A byte-order mark wins.
    pub encoding: Option<String>,
    /// The decimal mark.
    pub decimal: Option<Mark>,
    /// The IANA zone of timestamps that carry no offset.
    pub timezone: Option<String>,
    /// Texts that mean no value, besides the empty cell.
    pub missing: Vec<Literal>,
    /// A regex. Lines above the header that match are titles, however much they look like rows.
    pub title: Option<String>,
    /// A regex. The first line that matches, and all after it, are not data.
    pub footer: Option<String>,
    /// What an undeclared column does. By default it holds the batch.
    pub other_columns: Option<OtherColumns>,
    /// The worksheet of an xlsx file.
    pub sheet: Option<String>,
    /// A JSON pointer to the array of records.
    pub records: Option<String>,
    /// Trusts a quoted line break even where it spans a line that is a valid row in itself.
    pub multiline: bool,
    /// Takes the values saved with formulas even where the workbook says that they are yet to be computed.
    pub trust_formulas: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Csv,
    Json,
    Jsonl,
    Xlsx,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OtherColumns {
    Hold,
    Ignore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Text,
    Integer,
    Decimal,
    Date,
    Timestamp,
    Boolean,
}

/// A delivered column.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ColumnSpec {
    pub r#type: Type,
    /// Its header, a list of headers that it may have, or its position from 1. In JSON also a pointer: "/a/b".
    pub from: Option<HeaderOrPosition>,
    /// Takes the value from the file's name: a regex with one group.
    pub from_file: Option<String>,
    /// Takes the value from a title line: a regex with one group.
    pub from_title: Option<String>,
    /// The most decimal places allowed. For a timestamp 6 (the default) or 9.
    pub scale: Option<u8>,
    /// Rounds to the scale instead of rejecting. Rounded cells are counted in the manifest.
    pub round: Option<Round>,
    /// The currency or other unit of every value.
    pub unit: Option<String>,
    /// The text column that holds each row's unit. Totals then stand per unit.
    pub unit_from: Option<String>,
    /// Whether an empty cell is a finding. True by default.
    pub required: Option<bool>,
    /// The least value allowed.
    pub min: Option<Literal>,
    /// The greatest value allowed.
    pub max: Option<Literal>,
    /// Values must be greater than this.
    pub gt: Option<Literal>,
    /// Values must be less than this.
    pub lt: Option<Literal>,
    /// The only values allowed.
    pub one_of: Option<Vec<Literal>>,
    pub one_of_file: Option<ListSpec>,
    /// A regex that the whole cell must match.
    pub pattern: Option<String>,
    /// The most characters allowed.
    pub max_length: Option<usize>,
    /// Checks an identifier's form and check digits.
    pub identifier: Option<Identifier>,
    /// Exceptions to the identifier check.
    #[serde(default)]
    pub allow: Vec<String>,
    /// A strftime pattern, or epoch_s, epoch_ms, epoch_us or epoch_ns; or a list of them.
    pub format: Option<Many<String>>,
    /// The first of the hundred years in which a two-digit year lies.
    pub first_year: Option<i16>,
    /// The decimal mark, where it is not that of the source.
    pub decimal: Option<Mark>,
    /// A regex whose group is the value.
    pub extract: Option<String>,
    /// Texts that mean no value in this column, besides those of the source.
    #[serde(default)]
    pub missing: Vec<Literal>,
}

/// A file of the only values allowed. They are stored with the contract.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSpec {
    /// Relative to the contract's folder.
    pub path: String,
    /// The header of the column that holds the values.
    pub column: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a header, a list of headers, or a position from 1")]
#[schemars(rename = "From")]
pub enum HeaderOrPosition {
    Position(usize),
    Headers(Many<String>),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Many<T> {
    One(T),
    List(Vec<T>),
}

impl<T> Many<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::List(list) => list,
        }
    }
}

/// A column worked out from those before it: by `expr`, or as a `trailing` statistic.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DerivedSpec {
    /// An exact SQL-style expression. It carries the unit; division needs scale and round.
    pub expr: Option<String>,
    pub trailing: Option<TrailingSpec>,
    /// The places to keep.
    pub scale: Option<u8>,
    /// How to drop the others.
    pub round: Option<Round>,
    /// The result's unit, where it is not the one carried.
    pub unit: Option<String>,
    /// The text column that holds the result's unit.
    pub unit_from: Option<String>,
}

impl DerivedSpec {
    /// Its expression, or its statistic in words.
    pub fn describe(&self) -> String {
        let Some(window) = &self.trailing else { return self.expr.clone().unwrap_or_default() };
        let by = if window.by.is_empty() { String::new() } else { format!(" by {}", window.by.join(", ")) };
        format!("{:?} of {} over {} rows{by}", window.stat, window.of, window.rows.unwrap_or(1)).to_lowercase()
    }
}

/// A statistic over earlier rows of the batch.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrailingSpec {
    pub stat: Stat,
    /// The number column to look at.
    pub of: String,
    /// The window's length. For "previous", how many rows back: 1 by default.
    pub rows: Option<usize>,
    /// Columns that keep their own window for each value.
    #[serde(default)]
    pub by: Vec<String>,
    /// The column that says which row is earlier. By default time.observed.
    pub order: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stat {
    /// The value so many rows earlier.
    Previous,
    /// The mean of this row and those before it.
    Mean,
    /// This row's distance from the mean of the rows before it, in their sample standard deviations.
    Zscore,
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
    /// Columns whose values must not stand in another batch of the dataset.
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

/// A number, date or string, by its text: a TOML float never passes through a binary one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "WrittenLiteral")]
pub struct Literal(pub String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, a date or a string")]
enum WrittenLiteral {
    Integer(i64),
    Text(String),
}

impl From<WrittenLiteral> for Literal {
    fn from(written: WrittenLiteral) -> Self {
        match written {
            WrittenLiteral::Integer(number) => Self(number.to_string()),
            WrittenLiteral::Text(text) => Self(text),
        }
    }
}

impl JsonSchema for Literal {
    fn schema_name() -> Cow<'static, str> {
        "Literal".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string"] })
    }
}
