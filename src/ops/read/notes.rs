//! Reading the notes on batches and rows.

use super::read_again::rows_in_reading;
use super::snapshot::Snapshot;
use crate::model::{BatchName, Pin, Remark};
use crate::ops::desk::Desk;
use crate::store::DeliveryId;
use crate::support::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};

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

/// The notes that were made on one revision.
struct NotesOfRevision {
    batch: BatchName,
    /// With its delivery. `None` if the notes do not say.
    revision: Option<(u32, DeliveryId)>,
    notes: Vec<Remark>,
}

impl NotesOfRevision {
    /// Gives each note the number that its row has in a reading of the same bytes. One whose row is gone has none.
    fn follow_rows(&mut self, desk: &Desk, to: &Snapshot) -> Result<()> {
        let Some((revision, delivery)) = self.revision else { return Ok(()) };
        if delivery != to.revision.delivery {
            let from = desk.snapshot(&self.batch.at(Pin::Revision(revision)))?;
            let rows = rows_in_reading(desk, &from, to, &self.notes.iter().filter_map(|it| it.row).collect())?;
            self.notes.iter_mut().for_each(|note| note.row = note.row.and_then(|row| rows.get(&row).copied()));
        }
        Ok(())
    }

    fn has_rows(&self) -> bool {
        self.notes.iter().any(|it| it.row.is_some())
    }
}

impl Desk {
    /// The notes on a batch and on the rows of any of its deliveries, or else all notes; oldest first.
    ///
    /// Where a delivery was read again under another contract, each has its batch's name and its row's number of now.
    pub fn notes(&self, batch: Option<&BatchName>) -> Result<Vec<Remark>> {
        let batch = batch.map(|name| self.find(name)).transpose()?.map(|it| it.name);
        let store = self.store()?;
        let mut of_dataset = self.logged_notes(None)?;
        of_dataset.retain(|note| batch.as_ref().is_none_or(|it| it.dataset() == note.batch.dataset()));

        let mut notes = Vec::new();
        for mut group in self.by_revision(of_dataset)? {
            let mut name = group.batch.clone();
            if let Some((_, delivery)) = group.revision {
                let newest = store.newest_reading(delivery)?;
                if let Some(head) = store.batch_of(newest)?.filter(|_| newest != delivery) {
                    name = head.name;
                    if head.delivery == newest && group.has_rows() && batch.as_ref().is_none_or(|it| *it == name) {
                        group.follow_rows(self, &self.snapshot(&name.latest())?)?;
                    }
                }
            }
            if batch.as_ref().is_none_or(|it| *it == name) {
                notes.extend(group.notes.into_iter().map(|note| Remark { batch: name.clone(), ..note }));
            }
        }
        notes.sort_by_key(|note| note.seq);
        Ok(notes)
    }

    /// As the log has them.
    pub(crate) fn logged_notes(&self, batch: Option<&BatchName>) -> Result<Vec<Remark>> {
        let mut notes = Vec::new();
        for logged in self.store()?.notes(batch)? {
            let unreadable = || Error::damaged(format!("the note of event {} cannot be read", logged.seq));
            notes.push(Remark::of(logged.read()?.0).ok_or_else(unreadable)?);
        }
        Ok(notes)
    }

    fn by_revision(&self, notes: Vec<Remark>) -> Result<Vec<NotesOfRevision>> {
        let mut groups = BTreeMap::<(BatchName, Option<u32>), Vec<Remark>>::new();
        for note in notes {
            groups.entry((note.batch.clone(), note.revision)).or_default().push(note);
        }
        let mut all = Vec::new();
        for ((batch, revision), notes) in groups {
            let stored = revision.map(|it| self.store()?.revision(self.find(&batch)?.id, it)).transpose()?;
            all.push(NotesOfRevision { revision: revision.zip(stored.map(|it| it.delivery)), batch, notes });
        }
        Ok(all)
    }

    pub(crate) fn row_notes(&self, snapshot: &Snapshot) -> Result<RowNotes> {
        let name = &snapshot.status.batch;
        let readings = self.store()?.readings(snapshot.revision.delivery)?;
        // Another reading of the same bytes may have had another name.
        let mut names = BTreeSet::from([name.clone()]);
        for &reading in &readings {
            names.extend(self.store()?.batch_of(reading)?.map(|batch| batch.name));
        }
        let logged = names.iter().map(|name| self.logged_notes(Some(name))).collect::<Result<Vec<_>>>()?;

        let mut notes = Vec::new();
        for mut group in self.by_revision(logged.concat())? {
            let is_own = group.revision.map_or(group.batch == *name, |(_, delivery)| readings.contains(&delivery));
            if is_own && group.has_rows() {
                group.follow_rows(self, snapshot)?;
                notes.append(&mut group.notes);
            }
        }
        notes.sort_by_key(|note| note.seq);

        let mut by_row = BTreeMap::<u64, Vec<Remark>>::new();
        for note in notes {
            if let Some(row) = note.row.filter(|&row| note.is_on(snapshot.reader.delivery.number, row)) {
                by_row.entry(row).or_default().push(note);
            }
        }
        Ok(RowNotes(by_row))
    }
}
