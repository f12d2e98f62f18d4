//! What an export is asked, and what it answers.

use crate::model::Target;
use jiff::Timestamp;
use jiff::civil::Date;

/// What to export.
#[derive(Debug, Clone)]
pub struct Export {
    /// A dataset, or one batch or release.
    pub target: Target,
    /// The first day, for batches named by date.
    pub from: Option<Date>,
    /// The last.
    pub to: Option<Date>,
    /// Only what had been published by this time.
    pub as_of: Option<Timestamp>,
    /// Only rows that were available by this time.
    pub available_by: Option<Timestamp>,
    /// A purpose that every release must be fit for.
    pub purpose: Option<String>,
    /// Goes on despite batches that are missing, unpublished or not complete.
    pub allow_partial: bool,
}

impl Export {
    /// An export with no options.
    pub fn new(target: Target) -> Self {
        Self { target, from: None, to: None, as_of: None, available_by: None, purpose: None, allow_partial: false }
    }
}

/// How exported rows are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum ExportFormat {
    #[default]
    Csv,
    Jsonl,
    Parquet,
}

/// What an export or join wrote.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Exported {
    /// How many rows.
    pub rows: u64,
    /// The releases that they come from.
    pub releases: Vec<String>,
    /// What is missing from them.
    pub holes: Vec<String>,
    /// How many CSV cells were guarded against being run as formulas.
    pub guarded: u64,
}
