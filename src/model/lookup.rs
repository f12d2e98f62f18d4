//! What a revision's lookups read, and why a row found nothing there.

use super::pinned::{PinnedRelease, Staleness};
use crate::value::Code;
use serde::Serialize;
use std::fmt;

/// The release that one lookup of a revision reads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LookupPin {
    /// The lookup's name in the contract.
    pub lookup: String,
    /// The dataset that it looks in.
    pub dataset: String,
    /// `None` if there was none to read.
    pub release: Option<PinnedRelease>,
    /// Whether that release is complete, so that a key which it lacks was never delivered.
    pub complete: bool,
    /// Whether it is a side of a reconciliation, for which no other batch would do.
    #[serde(skip)]
    pub is_side: bool,
}

impl fmt::Display for LookupPin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.release {
            Some(release) if self.complete => write!(f, "{} in {release}", self.lookup),
            Some(release) => write!(f, "{} in {release}, which is not complete", self.lookup),
            None => write!(f, "{} in no release of {}", self.lookup, self.dataset),
        }
    }
}

/// A lookup that would read another release today.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StaleLookup {
    /// The lookup's name in the contract.
    pub lookup: String,
    /// What has happened since it was pinned.
    #[serde(flatten)]
    pub why: Staleness,
    /// Whether it is a side of a reconciliation.
    #[serde(skip)]
    pub is_side: bool,
}

impl fmt::Display for StaleLookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.lookup, self.why)
    }
}

/// Why a lookup holds a row. `with` gives the other columns of a key that has several.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Miss {
    NotIn {
        release: PinnedRelease,
        with: String,
        is_complete: bool,
    },
    /// Several rows match, and differ in a column that is read.
    Several {
        release: PinnedRelease,
        with: String,
    },
    /// A column of the key is empty.
    NoKey {
        dataset: String,
    },
    /// There is no release, or none with the right columns.
    NoRelease {
        dataset: String,
    },
}

impl Miss {
    pub fn code(&self) -> Code {
        if matches!(self, Self::Several { .. }) { Code::Ambiguous } else { Code::NotFound }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::NotIn { with, .. } | Self::Several { with, .. } = self
            && !with.is_empty()
        {
            write!(f, "with {with} ")?;
        }
        match self {
            Self::NotIn { release, is_complete: true, .. } => write!(f, "is not in {release}"),
            Self::NotIn { release, .. } => write!(f, "is not in {release}, which is not complete"),
            Self::Several { release, .. } => write!(f, "is in {release} several times, with different values"),
            Self::NoKey { dataset } => write!(f, "has no value to look up in {dataset}"),
            Self::NoRelease { dataset } => write!(f, "cannot be looked up in {dataset}: see the gate lookups"),
        }
    }
}
