//! Whether the rows that a revision leaves to other batches are published there.
//!
//! That changes with those batches, so it is never stored. While the revision that had the rows is the one that
//! readers get, it takes reading no rows.

use super::key_search::{KeySearch, Searched};
use super::revision::open_revision;
use crate::block::{Note, OtherRevision};
use crate::gates::{Comparison, Likeness, mark_incomplete};
use crate::model::{BatchName, RowsElsewhere, State, Status};
use crate::ops::desk::Desk;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::{BatchHead, DeliveryId, Revision};
use crate::support::{Progress, Result};
use foldhash::HashMap;
use jiff::Timestamp;
use std::sync::Arc;

/// What readers get of a store: now, or at some time.
pub struct Published<'a> {
    desk: &'a Desk,
    as_of: Option<Timestamp>,
    revisions: HashMap<BatchName, Option<u32>>,
}

impl<'a> Published<'a> {
    pub fn now(desk: &'a Desk) -> Self {
        Self::as_of(desk, None)
    }

    pub fn as_of(desk: &'a Desk, as_of: Option<Timestamp>) -> Self {
        Self { desk, as_of, revisions: HashMap::default() }
    }

    /// A stored revision's status, less what it can no longer claim.
    pub fn status_of(&mut self, revision: &Revision) -> Result<Status> {
        let desk = self.desk;
        let mut status = revision.status.clone();
        let doubtful = self.doubtful(&status)?;
        if doubtful.is_empty() {
            return Ok(status);
        }

        // One command asks several times, and a screen whenever the store changes.
        let id = (revision.delivery, status.revision, self.as_of);
        let mark = desk.store()?.history_mark()?;
        if let Some((_, known)) = desk.checked_overlaps.lock().get(&id).filter(|(then, _)| *then == mark) {
            return Ok(known.clone());
        }
        let reader = open_revision(desk, revision.delivery, status.revision)?;
        self.count_missing(reader, revision.delivery, &doubtful, &mut status)?;
        desk.checked_overlaps.lock().insert(id, (mark, status.clone()));
        Ok(status)
    }

    /// Likewise for the verdict on rows of the delivery `own` that are not stored yet.
    pub fn status_of_rows(&mut self, reader: &RevisionReader, own: DeliveryId, verdict: &Status) -> Result<Status> {
        let mut status = verdict.clone();
        let doubtful = self.doubtful(&status)?;
        if !doubtful.is_empty() {
            self.count_missing(reader.clone(), own, &doubtful, &mut status)?;
        }
        Ok(status)
    }

    /// The status of one of a batch's revisions, if some of the rows that it leaves to others are missing.
    pub fn hole_in(&mut self, batch: &BatchHead, revision: u32) -> Result<Option<Status>> {
        let Some(revision) = revision_with_overlaps(self.desk, batch, revision)? else { return Ok(None) };
        let status = self.status_of(&revision)?;
        Ok(Some(status).filter(|it| it.missing_rows() > 0))
    }

    fn revision_of(&self, batch: &BatchHead) -> Result<Option<u32>> {
        let Some(time) = self.as_of else { return Ok(batch.release_in_force().map(|it| it.revision)) };
        let history = self.desk.store()?.release_history(batch.id)?.until(time);
        let last = history.published().next_back();
        Ok(last.filter(|it| history.is_in_force(it)).map(|it| it.signoff.revision))
    }

    /// The overlaps whose rows must be looked for, each with its position in the status.
    fn doubtful(&mut self, status: &Status) -> Result<HashMap<OtherRevision, usize>> {
        let mut doubtful = HashMap::default();
        for (at, overlap) in status.overlaps.iter().enumerate() {
            if !self.revisions.contains_key(&overlap.batch) {
                let revision = self.revision_of(&self.desk.find(&overlap.batch)?)?;
                self.revisions.insert(overlap.batch.clone(), revision);
            }
            if overlap.amended > 0 || self.revisions[&overlap.batch] != Some(overlap.revision) {
                doubtful.insert(other_revision(overlap), at);
            }
        }
        Ok(doubtful)
    }

    /// Any published batch will do that has a row with the same values.
    fn count_missing(
        &self,
        mut reader: RevisionReader,
        own: DeliveryId,
        doubtful: &HashMap<OtherRevision, usize>,
        status: &mut Status,
    ) -> Result<()> {
        reader.progress = Progress::default();
        let overlap_of = |decoded: &DecodedBlock, index: usize| {
            let counterpart = decoded.block.note(index).and_then(Note::elsewhere)?;
            Some((*doubtful.get(&*counterpart.other)?, counterpart.occurrence))
        };
        let blocks = reader.blocks_where(|it| it.elsewhere.iter().any(|it| doubtful.contains_key(&other_revision(it))));
        let mut search = KeySearch::default();
        search.look_up(
            self.desk,
            &reader,
            blocks,
            |decoded, index| overlap_of(decoded, index).is_some(),
            |it| it != own,
        )?;
        let others = search.read(self.desk, &reader.contract, &self.releases_among(&search, &status.batch)?)?;

        for &at in doubtful.values() {
            status.overlaps[at].missing = status.overlaps[at].rows;
        }
        let comparison = Comparison::own(&reader.contract);
        let published = |decoded: DecodedBlock| {
            let rows = comparison.rows(&reader, &decoded, &search.hashes, |_| false);
            let found = rows.iter().filter_map(|row| {
                let (at, occurrence) = overlap_of(&decoded, row.index)?;
                (others.find(row, occurrence)?.0 == Likeness::Repeat).then_some(at)
            });
            Ok(found.collect::<Vec<_>>())
        };
        reader.scan(search.own_blocks.iter().copied(), published, |found| {
            for at in found {
                status.overlaps[at].missing = status.overlaps[at].missing.saturating_sub(1);
            }
            Ok(())
        })?;

        if status.missing_rows() > 0 {
            mark_incomplete(&reader.contract, status);
        }
        Ok(())
    }

    /// The published revisions among the deliveries that a search has come upon.
    fn releases_among(&self, search: &KeySearch, own: &BatchName) -> Result<Vec<Searched>> {
        let store = self.desk.store()?;
        let mut releases = Vec::new();
        for delivery in search.deliveries() {
            let is_other = |it: &BatchHead| it.name != *own && it.name.dataset() == own.dataset();
            let Some(batch) = store.batch_of(delivery)?.filter(is_other) else { continue };
            let Some(revision) = self.revision_of(&batch)? else { continue };
            if store.revision(batch.id, revision)?.delivery == delivery {
                releases.push(Searched { delivery, name: Arc::new(OtherRevision { batch: batch.name, revision }) });
            }
        }
        Ok(releases)
    }
}

fn revision_in_use(batch: &BatchHead) -> u32 {
    batch.release_in_force().map_or(batch.revision, |it| it.revision)
}

/// `None` if the list of batches already shows that it leaves no row to another.
fn revision_with_overlaps(desk: &Desk, batch: &BatchHead, number: u32) -> Result<Option<Revision>> {
    let may_have = number != batch.revision || batch.brief.rows.elsewhere > 0;
    may_have.then(|| desk.store()?.revision(batch.id, number)).transpose()
}

fn other_revision(overlap: &RowsElsewhere) -> OtherRevision {
    OtherRevision { batch: overlap.batch.clone(), revision: overlap.revision }
}

impl Desk {
    /// The batches of a dataset that lack rows which they left to others: as published or, if they are not, as they stand.
    pub fn holes(&self, dataset: &str) -> Result<Vec<Status>> {
        let mut published = Published::now(self);
        let mut holes = Vec::new();
        for batch in self.dataset(dataset)?.iter().filter(|it| !it.is_retracted()) {
            holes.extend(published.hole_in(batch, revision_in_use(batch))?);
        }
        Ok(holes)
    }

    /// As [`Desk::holes`], just after a batch was published or retracted. A first release can have made only its own.
    pub fn holes_after(&self, changed: &Status) -> Result<Vec<Status>> {
        if changed.state != State::Retracted && changed.release.as_ref().is_none_or(|it| it.number == 1) {
            return Ok(Vec::from_iter((changed.missing_rows() > 0).then(|| changed.clone())));
        }
        self.holes(changed.batch.dataset())
    }

    /// The batches that have left rows to one: as published or, if they are not, as they stand.
    pub fn batches_relying_on(&self, batch: &BatchName) -> Result<Vec<BatchName>> {
        let mut relying = Vec::new();
        for other in self.dataset(batch.dataset())?.into_iter().filter(|it| !it.is_retracted()) {
            if revision_with_overlaps(self, &other, revision_in_use(&other))?
                .is_some_and(|it| it.status.overlaps.iter().any(|it| it.batch == *batch))
            {
                relying.push(other.name);
            }
        }
        Ok(relying)
    }
}
