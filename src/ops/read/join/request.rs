//! What a join is asked.

use std::path::PathBuf;

/// What to join.
#[derive(Debug, Clone)]
pub struct Join {
    /// The dataset whose values are attached.
    pub dataset: String,
    /// A table with a header, a column of times, and the columns of the contract's `join.keys`.
    pub file: PathBuf,
    /// The header of its times.
    pub time: String,
    /// Their format, as in a contract, unless they are ISO 8601.
    pub time_format: Option<String>,
    /// The zone of times that carry no offset.
    pub timezone: Option<String>,
    /// A purpose that every release must be fit for.
    pub purpose: Option<String>,
    /// Goes on despite batches that are missing, unpublished or not complete.
    pub allow_partial: bool,
}
