//! From a row of a reconciliation to the rows of both sides that went into it.

use super::snapshot::Snapshot;
use crate::ops::desk::Desk;
use crate::reconcile::{SideRows, rows_behind, rows_left_out};
use crate::revision::{DecodedBlock, Row, Selection};
use crate::support::Result;

/// Of a side's rows under one key, this many are shown.
const MAX_ROWS: usize = 50;

/// The left and the right; nothing unless `result` is a reconciliation.
pub(super) fn sides_of_row(
    desk: &Desk,
    result: &Snapshot,
    decoded: &DecodedBlock,
    index: usize,
) -> Result<Vec<SideRows>> {
    let contract = result.contract();
    let Some((terms, sides)) = contract.reconcile.as_ref().zip(result.reader.delivery.sides.as_ref()) else {
        return Ok(Vec::new());
    };
    let snapshots = [desk.snapshot(&sides.left.reference())?, desk.snapshot(&sides.right.reference())?];
    let pairing = contract.pairing(snapshots.each_ref().map(Snapshot::contract))?;

    let mut found = Vec::new();
    for (at, (side, snapshot)) in ["left", "right"].into_iter().zip(&snapshots).enumerate() {
        let count = decoded.block.columns[terms.row_counts[at]].numbers()[index] as u64;
        let mut rows = Vec::new();
        if count > 0 {
            let most = MAX_ROWS.min(count as usize);
            let numbers = rows_behind(&snapshot.reader, &pairing.sides[at], &decoded.block, index, most)?;
            rows = numbered(snapshot, numbers)?;
        }
        let numbers = rows_left_out(&snapshot.reader, &pairing.sides[at], &decoded.block, index, terms.on, MAX_ROWS)?;
        let left_out = numbered(snapshot, numbers)?;
        let release = sides.releases()[at].clone();
        found.push(SideRows { side, release, revision: snapshot.status.revision, count, rows, left_out });
    }
    Ok(found)
}

fn numbered(snapshot: &Snapshot, numbers: Vec<u64>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    // A selection of no numbers is one of all rows.
    if !numbers.is_empty() {
        snapshot.rows(&Selection { rows: numbers, ..Selection::default() }, |row| {
            rows.push(row);
            Ok(())
        })?;
    }
    Ok(rows)
}
