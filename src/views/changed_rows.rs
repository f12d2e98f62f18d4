//! What some fixes do to each row.

use super::reading::by_block;
use crate::fix::{Change, Changes};
use crate::model::RowState;
use crate::ops::Snapshot;
use crate::support::Result;
use std::collections::BTreeMap;

/// The rows that change, with the records of those that are left out.
#[derive(Debug, Clone)]
pub struct ChangedRows {
    pub changes: Changes,
    /// By row number. No cell of an excluded or dismissed row changes, yet a reviewer must see it.
    left_out: BTreeMap<u64, String>,
}

impl ChangedRows {
    /// `before` is the revision that the fixes were made on.
    pub(super) fn read(before: &Snapshot, changes: Changes) -> Result<Self> {
        let reader = &before.reader;
        let gone = changes.largest.iter().filter(|it| matches!(it.after, RowState::Excluded | RowState::Dismissed));
        let rows = gone.map(|it| it.row).filter(|&row| row < reader.next_row());

        let mut left_out = BTreeMap::new();
        for (block, indexes) in by_block(reader, rows)? {
            let decoded = reader.open(block)?;
            for index in indexes {
                let row = decoded.view(reader, index)?;
                let values = || row.values.keys().map(|name| row.shown(name)).collect::<Vec<_>>().join(", ");
                left_out.insert(row.row, row.replacement.clone().or(row.raw.clone()).unwrap_or_else(values));
            }
        }
        Ok(Self { changes, left_out })
    }

    /// How many rows change, whether a fix names them or not.
    pub fn count(&self) -> u64 {
        self.changes.named + self.changes.others
    }

    /// The changes that move the most money, largest first.
    pub fn listed(&self) -> &[Change] {
        &self.changes.largest
    }

    /// How many more there are than those.
    pub fn unlisted(&self) -> u64 {
        self.count().saturating_sub(self.listed().len() as u64)
    }

    /// The record that a change excludes or dismisses.
    pub fn left_out(&self, change: &Change) -> Option<&str> {
        self.left_out.get(&change.row).map(String::as_str)
    }
}
