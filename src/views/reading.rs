//! Small steps that several views take to read a revision.

use crate::ops::{Desk, Snapshot};
use crate::revision::RevisionReader;
use crate::support::Result;
use std::collections::BTreeMap;

/// Row numbers by block, as positions in it.
pub fn by_block(reader: &RevisionReader, rows: impl IntoIterator<Item = u64>) -> Result<BTreeMap<u32, Vec<usize>>> {
    let mut blocks = BTreeMap::<u32, Vec<usize>>::new();
    for row in rows {
        let (block, index) = reader.locate(row)?;
        blocks.entry(block).or_default().push(index);
    }
    Ok(blocks)
}

/// A snapshot whose scans this desk's progress shows and can cancel.
pub fn with_progress(desk: &Desk, snapshot: &Snapshot) -> Snapshot {
    let mut snapshot = snapshot.clone();
    snapshot.reader.progress = desk.progress.clone();
    snapshot
}
