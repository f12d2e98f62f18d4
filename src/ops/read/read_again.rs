//! What a revision owes to the reading before, where its delivery was read again under another contract.

use super::snapshot::Snapshot;
use crate::block::PartKind;
use crate::fix::KeptFixes;
use crate::model::Pin;
use crate::ops::desk::Desk;
use crate::revision::{RevisionReader, same_rows};
use crate::stored::unpack;
use crate::support::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};

/// The fixes that a reading took over from the one before.
pub fn kept_fixes(reader: &RevisionReader) -> Result<KeptFixes> {
    let part = reader.part(PartKind::KeptFixes, 0)?;
    unpack(&part.ok_or_else(|| Error::damaged(format!("the kept fixes of {} are missing", reader.delivery.batch)))?)
}

/// The last revision of the reading before, if there was one.
pub(super) fn reading_before(desk: &Desk, snapshot: &Snapshot) -> Result<Option<Snapshot>> {
    let reading = snapshot.reader.delivery.read_again.as_ref();
    reading.map(|it| desk.snapshot(&it.was.at(Pin::Revision(it.was_revision)))).transpose()
}

/// The number that a row had in the reading before.
pub(super) fn row_before(snapshot: &Snapshot, before: &Snapshot, row: u64) -> Result<Option<u64>> {
    match kept_fixes(&snapshot.reader)?.old_rows.get(&row) {
        Some(&old) => Ok(Some(old)),
        None => Ok(same_rows(&snapshot.reader, &before.reader, &BTreeSet::from([row]))?.remove(&row)),
    }
}

/// For each of the `rows` of one reading, the same row in another reading of those bytes, if it has it.
pub(super) fn rows_in_reading(
    desk: &Desk,
    from: &Snapshot,
    to: &Snapshot,
    rows: &BTreeSet<u64>,
) -> Result<BTreeMap<u64, u64>> {
    let mut found = same_rows(&from.reader, &to.reader, rows)?;
    if rows.last().is_none_or(|&last| last <= from.status.rows.received) {
        return Ok(found);
    }

    // An added row has no line, so it is traced back through the fixes that each reading kept.
    let mut traced: Vec<(u64, u64)> = (to.status.rows.received + 1..to.reader.next_row()).map(|it| (it, it)).collect();
    let mut reading = to.clone();
    while reading.revision.delivery != from.revision.delivery {
        let Some(before) = reading_before(desk, &reading)? else { return Ok(found) };
        let old_rows = kept_fixes(&reading.reader)?.old_rows;
        traced = traced.into_iter().filter_map(|(then, now)| Some((*old_rows.get(&then)?, now))).collect();
        reading = before;
    }
    found.extend(traced.into_iter().filter(|(then, _)| rows.contains(then)));
    Ok(found)
}
