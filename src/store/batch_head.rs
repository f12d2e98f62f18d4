//! A batch at its latest revision, and the one place that says what state a batch is in.

use super::ids::{BatchId, DeliveryId};
use super::release_history::is_in_force;
use crate::model::{BatchName, Counts, GateKind, LookupPin, Stake, State, Total};
use crate::stored;
use jiff::Timestamp;

/// What a list shows of a revision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Brief {
    pub state: State,
    pub at: Timestamp,
    pub rows: Counts,
    pub totals: Vec<Total>,
    pub failed_gates: Vec<GateKind>,
    /// As the status has it.
    pub rejected: Stake,
    /// `None` if an earlier version stored it.
    pub complete: Option<bool>,
    pub lookups: Vec<LookupPin>,
}
stored_as!(struct Brief => stored::Brief { state, at, rows, totals, failed_gates, complete, rejected, lookups });

/// A release's number, and the revision that it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReleaseNumber {
    pub number: u32,
    pub revision: u32,
}

/// A batch at its latest revision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BatchHead {
    pub id: BatchId,
    pub name: BatchName,
    pub revision: u32,
    pub delivery: DeliveryId,
    pub brief: Brief,
    /// The revision at which it was last retracted.
    pub retracted_at: Option<u32>,
    /// Its newest release, in force or not.
    pub release: Option<ReleaseNumber>,
    pub open_proposals: u64,
    /// How many of those came back with a redelivery.
    pub returned_proposals: u64,
}

impl BatchHead {
    /// A redelivery brings a retracted batch back into use.
    pub fn is_retracted(&self) -> bool {
        self.retracted_at == Some(self.revision)
    }

    /// The release that readers of the batch get.
    pub fn release_in_force(&self) -> Option<ReleaseNumber> {
        self.release.filter(|release| is_in_force(release.revision, self.retracted_at))
    }

    /// Whether earlier fixes that came back with a redelivery hold this revision.
    pub fn awaits_answers(&self, revision: u32) -> bool {
        revision == self.revision && self.returned_proposals > 0
    }

    pub fn state(&self) -> State {
        let is_released = self.release.is_some_and(|release| release.revision == self.revision);
        self.state_of(self.revision, self.brief.state, is_released)
    }

    /// The state of any of its revisions. `verdict` is what that revision's own rows and gates allow.
    pub fn state_of(&self, revision: u32, verdict: State, is_released: bool) -> State {
        if revision == self.revision && self.is_retracted() {
            State::Retracted
        } else if self.awaits_answers(revision) {
            State::Held
        } else if is_released {
            State::Published
        } else {
            verdict
        }
    }
}
