//! Why a record does not split into the header's fields.

use crate::support::plural;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Malformed {
    TextAfterQuote,
    UnclosedQuote,
    FieldCount {
        found: usize,
        wanted: usize,
    },
    /// Fields count from 1.
    ValueUnderNoHeader {
        field: usize,
    },
    NoHeader,
    RepeatsHeader,
    AboveHeader,
    /// A fix gave several records, or none.
    NotOneRecord,
    KeyTwice {
        key: String,
    },
    TooDeep {
        most: usize,
    },
    JsonCutShort,
    /// In the parser's words, with the text at which it stopped.
    NotJson {
        why: String,
        at: Option<String>,
    },
    /// Above the header, in a table with other columns.
    OtherTableAboveHeader,
    /// A quoted field starts within this one.
    LostDelimiter {
        field: usize,
    },
    /// Of a fixed-width line, in characters.
    LineLength {
        found: usize,
        wanted: usize,
    },
    /// A number goes on beside its column.
    SpillsOver {
        character: usize,
    },
    /// A part of a bank statement's entry, and the text in its place.
    EntryLacks {
        wanted: String,
        found: String,
    },
    /// In the parser's words.
    NotXml {
        why: String,
    },
    ElementTwice {
        path: String,
    },
    /// Than its statement's.
    OtherCurrency {
        found: String,
        wanted: String,
    },
    /// A fix gave an entry that is pending, or only for information.
    NotBooked,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TextAfterQuote => f.write_str("has text after a closing quote"),
            Self::UnclosedQuote => f.write_str("has a quote that is never closed, or would swallow the rows after it"),
            Self::FieldCount { found, wanted } => write!(f, "has {}, not {wanted}", plural(*found as u64, "field")),
            Self::ValueUnderNoHeader { field } => write!(f, "has a value in field {field}, which has no header"),
            Self::NoHeader => f.write_str("stands under no header"),
            Self::RepeatsHeader => f.write_str("repeats the header"),
            Self::AboveHeader => f.write_str("reads as a row, but stands above the header"),
            Self::OtherTableAboveHeader => f.write_str(
                "reads as a row with other columns, above the header; if it is a title, match it with source.title = '^…'",
            ),
            Self::LostDelimiter { field } => {
                write!(f, "has a quote that opens within field {field} and closes in a later one: a delimiter may be lost")
            }
            Self::LineLength { found, wanted } => {
                write!(f, "has {}, not {wanted}: its columns may have slipped", plural(*found as u64, "character"))
            }
            Self::SpillsOver { character } => write!(f, "has a number that runs over into character {character}"),
            Self::EntryLacks { wanted, found } if found.is_empty() => write!(f, "lacks {wanted}"),
            Self::EntryLacks { wanted, found } => write!(f, "has `{found}` in the place of {wanted}"),
            Self::NotXml { why } => write!(f, "is not XML: {why}"),
            Self::ElementTwice { path } => write!(f, "has the element {path} twice"),
            Self::OtherCurrency { found, wanted } => {
                write!(f, "is in {found}, and its statement in {wanted}; to take it, give the amount unit_from = \"currency\"")
            }
            Self::NotBooked => f.write_str("is an entry that is not booked"),
            Self::NotOneRecord => f.write_str("is not exactly one record"),
            Self::KeyTwice { key } => write!(f, "has the key {key:?} twice"),
            Self::TooDeep { most } => write!(f, "is nested more than {most} deep"),
            Self::JsonCutShort => f.write_str("is a JSON record that is cut short"),
            Self::NotJson { why, at: None } => write!(f, "is not a JSON record: {why}"),
            Self::NotJson { why, at: Some(at) } => write!(f, "is not a JSON record: {why}, at `{at}`"),
        }
    }
}
