//! The rows that are parked: by batch, and those of a batch that its latest delivery lacks.

use super::snapshot::Snapshot;
use crate::model::{BatchName, ParkedRows, Pin, RowState};
use crate::ops::desk::Desk;
use crate::revision::{CarriedPark, ParkedScope, Row, Selection};
use crate::store::BatchHead;
use crate::support::Result;
use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;

/// Rows of one batch that were parked together, and still are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Parked {
    /// Their batch.
    pub batch: BatchName,
    /// Their proposal, age, owner, due date, number and money.
    #[serde(flatten)]
    pub rows: ParkedRows,
    /// Why they were parked.
    pub reason: String,
    /// When they were given their owner and due date.
    pub proposed_at: Timestamp,
}

impl Desk {
    /// What is parked in the batches that are in use, of one dataset or of all. It reads no rows.
    pub fn parked(&self, dataset: Option<&str>) -> Result<Vec<Parked>> {
        let batches = self.heads(dataset)?;
        Ok(batches.iter().map(|batch| self.parked_in(batch)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// As [`Desk::parked`], for one batch. One that has none costs no query.
    pub(crate) fn parked_in(&self, batch: &BatchHead) -> Result<Vec<Parked>> {
        let may_have = batch.brief.rows.parked + batch.brief.rows.absent + batch.returned_proposals > 0;
        if !may_have || batch.is_retracted() {
            return Ok(Vec::new());
        }
        let with_reason = |rows: ParkedRows| {
            let proposal = self.proposal(rows.parking.proposal)?;
            Ok(Parked { batch: batch.name.clone(), rows, reason: proposal.reason, proposed_at: proposal.at })
        };
        self.status(&batch.name.at(Pin::Revision(batch.revision)))?.parked.into_iter().map(with_reason).collect()
    }
}

/// Parked rows that the latest delivery lacks, in the last revision that had them.
pub struct AbsentRows {
    pub origin: Snapshot,
    pub rows: Vec<u64>,
}

impl AbsentRows {
    pub fn selection(&self) -> Selection {
        Selection { rows: self.rows.clone(), ..Selection::default() }
    }
}

impl Snapshot {
    /// The selected rows among those that are parked and that this delivery lacks, as an earlier one had them.
    pub fn absent_rows(&self, selection: &Selection) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for absent in self.select_absent(selection)? {
            let revision = absent.origin.status.revision;
            absent.origin.rows(&absent.selection(), |row| {
                let parked = self.carried_park(revision, row.row).map(|it| it.parking.clone());
                rows.push(Row { parked, of_revision: Some(revision), ..row });
                Ok(())
            })?;
        }
        Ok(rows)
    }

    pub(crate) fn carried_park(&self, revision: u32, row: u64) -> Option<&CarriedPark> {
        let carried = self.reader.carried_parks();
        carried.position(revision, row).map(|at| &carried.all()[at])
    }

    /// A row's number means one of this delivery, unless only absent rows are asked for.
    pub(crate) fn select_absent(&self, selection: &Selection) -> Result<Vec<AbsentRows>> {
        let is_asked = match selection.parked {
            Some(ParkedScope::Absent) => true,
            Some(ParkedScope::All) => selection.rows.is_empty(),
            None => selection.rows.is_empty() && selection.state.is_none() && !selection.ids.is_empty(),
        };
        let absent = if is_asked { self.reader.carried_parks().absent() } else { &[] };
        let numbers: HashSet<u64> = selection.rows.iter().copied().collect();

        let mut found = Vec::new();
        for same in absent.chunk_by(|a, b| a.origin.revision == b.origin.revision) {
            let rows = same.iter().map(|it| it.origin.row).filter(|row| numbers.is_empty() || numbers.contains(row));
            let there = Selection {
                rows: rows.collect(),
                state: Some(RowState::Excluded),
                parked: Some(ParkedScope::All),
                ..selection.clone()
            };
            if !there.rows.is_empty() {
                let origin = self.at_revision(same[0].origin.revision)?;
                found.push(AbsentRows { rows: origin.select(&there)?, origin });
            }
        }
        found.retain(|it| !it.rows.is_empty());
        Ok(found)
    }
}
