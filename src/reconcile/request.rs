//! What a reconciliation is asked, and what it tells of one key.

use crate::contract::ReconcileContract;
use crate::model::PinnedRelease;
use crate::revision::Row;
use crate::support::{list, plural};
use serde::Serialize;

/// One reconciliation to make.
#[derive(Debug, Clone)]
pub struct Reconcile {
    /// What is compared with what.
    pub contract: ReconcileContract,
    /// The name of both sides' batches, and so of the result.
    pub batch: String,
    /// The reason for which it may replace one that was made under another contract, or was retracted.
    pub revise: Option<String>,
}

/// What one side has under a key.
#[derive(Debug, Clone, Serialize)]
pub struct SideRows {
    /// `left` or `right`.
    pub side: &'static str,
    /// The release that was compared.
    pub release: PinnedRelease,
    /// Its revision.
    pub revision: u32,
    /// How many rows it has under the key.
    pub count: u64,
    /// The first of them.
    pub rows: Vec<Row>,
    /// The first rows with the key that the release leaves out: parked, excluded or dismissed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<Row>,
}

impl SideRows {
    /// `book/2026-12-31@v1 has 2 rows`, and which it leaves out.
    pub fn heading(&self) -> String {
        let left_out = |row: &Row| match row.parked {
            Some(_) => format!("parked row {}", row.row),
            None => format!("{} row {}", row.state, row.row),
        };
        match self.left_out.as_slice() {
            [] => self.count_in_words(),
            rows => format!("{}, and leaves out its {}", self.count_in_words(), list(rows.iter().map(left_out))),
        }
    }

    fn count_in_words(&self) -> String {
        match self.count {
            0 => format!("{} has no row with this key", self.release),
            count if count > self.rows.len() as u64 => {
                format!("{} has {}, of which these come first", self.release, plural(count, "row"))
            }
            count => format!("{} has {}", self.release, plural(count, "row")),
        }
    }
}
