//! Why a row of a patch cannot be taken.

use crate::support::list;
use serde::Serialize;
use std::fmt;

/// What is wrong with one row of a patch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "problem", content = "detail")]
pub enum PatchProblem {
    /// Its record or its key cannot be read, for this reason.
    Unreadable(String),
    /// The batch has no row with its key.
    NotInBatch,
    /// Its key also stands on this line of the patch.
    Twice(u64),
    /// These rows of the batch all have its key.
    Ambiguous(Vec<u64>),
    /// Its row of the batch was dismissed as no record.
    Dismissed(u64),
    /// It has this finding.
    StillFails(String),
    /// The contract's `skip_when` says that it is no row.
    Skipped,
    /// No text gives this column of the batch's row the patch's value.
    CannotBeSet(String),
    /// The latest delivery lacks its row, and no record of that delivery has its values.
    CannotBeAdded,
}

/// A row of a patch that is not taken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PatchFault {
    /// Its line in the patch.
    pub line: u64,
    /// Its key or id, as far as that can be read.
    pub key: String,
    /// Why not.
    #[serde(flatten)]
    pub problem: PatchProblem,
}

impl fmt::Display for PatchFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}{}{}: ", self.line, if self.key.is_empty() { "" } else { ", " }, self.key)?;
        match &self.problem {
            PatchProblem::Unreadable(why) => write!(f, "cannot be matched: {why}"),
            PatchProblem::NotInBatch => f.write_str("the batch has no such row"),
            PatchProblem::Twice(line) => write!(f, "line {line} is for the same row"),
            PatchProblem::Ambiguous(rows) => write!(f, "it could be for any of the rows {}", list(rows)),
            PatchProblem::Dismissed(row) => write!(f, "row {row} was dismissed; bring it back with --include first"),
            PatchProblem::StillFails(why) => write!(f, "still fails: {why}"),
            PatchProblem::Skipped => f.write_str("source.skip_when says that it is not a row"),
            PatchProblem::CannotBeSet(column) => write!(f, "its {column} cannot be written as the contract reads it"),
            PatchProblem::CannotBeAdded => f.write_str("the latest delivery lacks it; supply it with --add"),
        }
    }
}
