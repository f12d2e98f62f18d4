//! `[source]`.

use super::literal::{Literal, Many};
use crate::value::Mark;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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
    /// The worksheet of a workbook.
    pub sheet: Option<String>,
    /// A JSON pointer to the array of records.
    pub records: Option<String>,
    /// Trusts a quoted line break even where it spans a line that is a valid row in itself.
    pub multiline: bool,
    /// Takes the values saved with formulas even where the workbook says that they are yet to be computed.
    pub trust_formulas: bool,
    /// A regex. Below the header, only lines that match are rows.
    pub only: Option<String>,
    /// A regex, or a list of them. Lines that match are not rows.
    pub skip: Option<Many<String>>,
    /// A SQL-style condition. Lines for which it is true are not rows, whatever their other cells hold.
    pub skip_when: Option<String>,
    /// The language of the names of months, as in "sv" or "pt-BR".
    pub locale: Option<String>,
    /// The offsets of zone abbreviations besides those of `timezone`, as in { PST = "-08:00" }.
    pub zones: BTreeMap<String, String>,
    /// The character around a quoted field; a double quote by default.
    pub quote: Option<String>,
    /// The character that makes the next one text. By default a quote is written twice.
    pub escape: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Csv,
    Json,
    Jsonl,
    Xlsx,
    Xls,
    Fixed,
    Parquet,
    Mt940,
    Camt,
}

impl Format {
    /// Whether it is turned into delimited text that keeps each cell's type.
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Xlsx | Self::Xls | Self::Parquet)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OtherColumns {
    Hold,
    Ignore,
}
