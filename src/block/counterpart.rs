//! A row's counterpart: the row of another batch that has its `unique` columns.

use crate::model::{BatchName, Reason};
use crate::stored;
use std::sync::Arc;

/// A revision of another batch.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OtherRevision {
    pub batch: BatchName,
    pub revision: u32,
}

/// The other row as it stood when the two were last compared, and what became of ours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counterpart {
    pub other: Arc<OtherRevision>,
    pub row: u64,
    pub line: Option<u64>,
    /// Which of its batch's equal rows ours is, from 1. A second fare repeats only a second fare.
    pub occurrence: u32,
    pub settlement: Settlement,
    /// The other row's text in each of our columns where it differs; `None` if ours repeats it.
    pub amended: Option<Vec<(u16, String)>>,
}

/// What became of a row that has a counterpart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Settlement {
    /// It is quarantined, and fails the gate.
    Held,
    /// A reviewer waived the gate, so it stands in both batches.
    Waived,
    /// It is dismissed under `batch.overlap = "dismiss"`.
    ByContract,
    /// It is dismissed by a fix.
    ByHand,
    /// It stays, since its batch has more of these equal rows than the others have.
    Surplus,
}
stored_as!(enum Settlement => stored::Settlement { Held, Waived, ByContract, ByHand, Surplus });

impl Settlement {
    pub fn is_dismissal(self) -> bool {
        matches!(self, Self::ByContract | Self::ByHand)
    }
}

impl Counterpart {
    /// The reason of the finding that the row has for it. One that stays in its batch has none.
    pub fn reason(&self) -> Option<Reason> {
        let batch = || self.other.batch.clone();
        match (self.settlement, &self.amended) {
            (Settlement::Waived | Settlement::Surplus, _) => None,
            (_, None) => Some(Reason::InOtherBatch(batch())),
            (_, Some(_)) => Some(Reason::DiffersFromOtherBatch(batch())),
        }
    }
}
