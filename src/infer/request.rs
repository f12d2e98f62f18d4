//! What `init` is asked, and what it answers.

use serde::Serialize;
use std::path::PathBuf;

/// A file to draft a contract from, and what it cannot tell of itself.
#[derive(Debug, Clone, Default)]
pub struct Init {
    /// `-` is standard input.
    pub file: PathBuf,
    /// The dataset's name. It also picks the resource of a Data Package, or the table of an ODCS file.
    pub name: Option<String>,
    /// As `source.sheet`.
    pub sheet: Option<String>,
    /// As `source.encoding`.
    pub encoding: Option<String>,
    /// As `source.delimiter`.
    pub delimiter: Option<String>,
    /// As `source.header`.
    pub header: Option<bool>,
    /// As `source.decimal`.
    pub decimal: Option<String>,
    /// As `source.timezone`.
    pub timezone: Option<String>,
    /// As `source.records`.
    pub records: Option<String>,
    /// Which of several tables in one file, from 1.
    pub table: Option<usize>,
}

/// A drafted contract.
#[derive(Debug, Clone, Serialize)]
pub struct Drafted {
    /// The dataset's name.
    pub name: String,
    /// The names of its columns.
    pub columns: Vec<String>,
    /// The file's rows; `None` for a Table Schema or an ODCS file.
    pub rows: Option<u64>,
    /// How many of them the draft holds for their own values, with its choices still open.
    pub held: Option<u64>,
    /// What the file cannot prove.
    pub choices: Vec<OpenChoice>,
    /// What a Table Schema or an ODCS file says and the contract does not.
    pub not_carried_over: Vec<String>,
    /// The contract's text.
    pub contract: String,
}

/// Something that the file cannot prove, marked `CHOOSE` in the draft.
#[derive(Debug, Clone, Serialize)]
pub struct OpenChoice {
    /// The contract's key that settles it, as in `columns.booked.format`.
    pub key: String,
    /// What is in doubt.
    pub question: String,
    /// Values for that key, in TOML.
    pub options: Vec<String>,
}
