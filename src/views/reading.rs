//! Small steps that several views take to read a revision.

use crate::ops::{Desk, Snapshot};

/// A snapshot whose scans this desk's progress shows and can cancel.
pub fn with_progress(desk: &Desk, snapshot: &Snapshot) -> Snapshot {
    let mut snapshot = snapshot.clone();
    snapshot.reader.progress = desk.progress.clone();
    snapshot
}
