//! A release of another dataset that a revision rests on, and how that goes stale.

use super::name::{BatchName, BatchRef, Pin};
use serde::Serialize;
use std::fmt;

/// A release that was read. In JSON it is `instruments/2026-12-14@v1`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PinnedRelease {
    /// Its batch.
    pub batch: BatchName,
    /// Its number, as in `@v1`.
    pub number: u32,
}

impl PinnedRelease {
    /// The reference that opens it.
    pub fn reference(&self) -> BatchRef {
        self.batch.at(Pin::Release(self.number))
    }

    /// Why it is stale, given the number of its batch's release in force.
    pub fn staleness(&self, in_force: Option<u32>) -> Option<Staleness> {
        match in_force {
            None => Some(Staleness::Retracted(self.clone())),
            Some(number) if number == self.number => None,
            Some(number) => Some(Staleness::Superseded(Self { batch: self.batch.clone(), number })),
        }
    }
}

impl fmt::Display for PinnedRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reference().fmt(f)
    }
}

impl Serialize for PinnedRelease {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Why a pinned release is not the one that would be read today.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "why", content = "release")]
pub enum Staleness {
    /// Its batch has this later release.
    Superseded(PinnedRelease),
    /// This release, the pinned one, has been taken out of use.
    Retracted(PinnedRelease),
    /// This release is nearer, or is there where none was.
    Nearer(PinnedRelease),
    /// This side of a reconciliation is in force, but what it read is not.
    StaleSide(PinnedRelease),
    /// This earlier reconciliation has changed, and with it the age or the explanation of a break.
    RunChanged(BatchName),
}

impl fmt::Display for Staleness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Superseded(now) => write!(f, "{} is now v{}", now.batch, now.number),
            Self::Retracted(pinned) => write!(f, "{pinned} is retracted"),
            Self::Nearer(now) => write!(f, "{now} has been published since"),
            Self::StaleSide(side) => write!(f, "{side} is itself stale"),
            Self::RunChanged(batch) => write!(f, "ages or explanations no longer hold, as {batch} has changed"),
        }
    }
}
