//! What a revision owes to the reading before, where its delivery was read again under another contract.

use super::snapshot::Snapshot;
use crate::block::PartKind;
use crate::fix::KeptFixes;
use crate::model::Pin;
use crate::ops::desk::Desk;
use crate::revision::{RevisionReader, same_rows};
use crate::stored::unpack;
use crate::support::{Error, Result};
use std::collections::BTreeSet;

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
