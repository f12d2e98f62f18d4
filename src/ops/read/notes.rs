//! Reading the notes on batches and rows.

use super::snapshot::Snapshot;
use crate::model::{BatchName, Remark};
use crate::ops::desk::Desk;
use crate::support::{Error, Result};
use std::collections::BTreeMap;

/// The notes on the rows of one delivery.
#[derive(Debug, Clone, Default)]
pub struct RowNotes(BTreeMap<u64, Vec<Remark>>);

impl RowNotes {
    /// Oldest first.
    pub fn on(&self, row: u64) -> &[Remark] {
        self.0.get(&row).map_or(&[], Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Desk {
    /// The notes on a batch and on the rows of any of its deliveries, or else all notes; oldest first.
    pub fn notes(&self, batch: Option<&BatchName>) -> Result<Vec<Remark>> {
        let batch = batch.map(|name| self.find(name)).transpose()?.map(|it| it.name);
        let mut notes = Vec::new();
        for logged in self.store()?.notes(batch.as_ref())? {
            let unreadable = || Error::damaged(format!("the note of event {} cannot be read", logged.seq));
            notes.push(Remark::of(logged.read()?.0).ok_or_else(unreadable)?);
        }
        Ok(notes)
    }

    pub(crate) fn row_notes(&self, snapshot: &Snapshot) -> Result<RowNotes> {
        let mut by_row = BTreeMap::<u64, Vec<Remark>>::new();
        for note in self.notes(Some(&snapshot.status.batch))? {
            if let Some(row) = note.row.filter(|&row| note.is_on(snapshot.reader.delivery.number, row)) {
                by_row.entry(row).or_default().push(note);
            }
        }
        Ok(RowNotes(by_row))
    }
}
