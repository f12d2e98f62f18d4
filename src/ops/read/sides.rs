//! From a row of a reconciliation to the rows of both sides that went into it.

use super::snapshot::Snapshot;
use crate::ops::desk::Desk;
use crate::reconcile::{SideRows, rows_behind};
use crate::revision::{DecodedBlock, Selection};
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
            snapshot.rows(&Selection { rows: numbers, ..Selection::default() }, |row| {
                rows.push(row);
                Ok(())
            })?;
        }
        let release = sides.releases()[at].clone();
        found.push(SideRows { side, release, revision: snapshot.status.revision, count, rows });
    }
    Ok(found)
}
