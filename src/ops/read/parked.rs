//! The rows that are parked: by batch, and those of a batch that its latest delivery lacks.

use super::snapshot::Snapshot;
use crate::model::{BatchName, ParkedRows, Pin, RowState};
use crate::ops::desk::Desk;
use crate::revision::{
    CarriedPark, DecodedBlock, ParkedScope, RevisionReader, Row, Selection, key_by_id, matching_key, names,
    naming_columns, positions, stake_of,
};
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
    /// What is parked in a batch, on the terms that it was parked with. One that has none costs no query.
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

    /// Among parked rows, one that waits to be parked again shows its question.
    pub(crate) fn as_selected(&self, selection: &Selection, mut row: Row) -> Row {
        if selection.parked.is_some() && row.parked.is_none() {
            row.parked = self.reader.awaited_parking(row.row).cloned();
        }
        row
    }

    /// Parked rows of this batch with the keys that `new` knows rows by, and with their money as it last stood.
    pub(crate) fn parks_as_in(&self, new: &RevisionReader, mut parks: Vec<CarriedPark>) -> Result<Vec<CarriedPark>> {
        let key = names(new, naming_columns(&new.contract));
        let origin_if_absent = |it: &CarriedPark| it.row.is_none().then_some(it.origin.revision);
        parks.sort_by_key(|it| (it.row, it.origin.revision, it.origin.row));

        for same in parks.chunk_by_mut(|a, b| origin_if_absent(a) == origin_if_absent(b)) {
            let origin = origin_if_absent(&same[0]).map(|revision| self.at_revision(revision)).transpose()?;
            let reader = origin.as_ref().map_or(new, |it| &it.reader);
            let contract = &*reader.contract;
            let columns = positions(reader, &key);

            let mut open: Option<DecodedBlock> = None;
            for park in same {
                let (number, index) = reader.locate(park.row.unwrap_or(park.origin.row))?;
                let decoded = open.take().filter(|it| it.number == number).map_or_else(|| reader.open(number), Ok)?;
                park.stake = stake_of(contract, &decoded.block, [index]);
                park.key = match &columns {
                    Some(columns) => matching_key(contract, columns, &decoded.block, index),
                    None => key_by_id(contract, &decoded.block, index),
                };
                open = Some(decoded);
            }
        }
        Ok(parks)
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
