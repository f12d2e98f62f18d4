//! The kinds of thing that can be open.

use serde::Serialize;
use std::fmt;

/// What an item of the inbox is. They sort in the order in which a batch meets them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// A day whose delivery has not come.
    Late,
    /// A batch's failed gates, or the rows that it left to a batch which lacks them.
    Gate,
    /// A batch's quarantined rows.
    Rejects,
    /// Someone's staged fixes.
    Draft,
    /// Fixes that wait for a reviewer.
    Proposal,
    /// A batch that is ready.
    Publish,
    /// Rows that are left out until the source answers.
    Parked,
    /// A batch that rests on a release which is no longer the one to read.
    Stale,
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Late => "late",
            Self::Gate => "gate",
            Self::Rejects => "rejects",
            Self::Draft => "draft",
            Self::Proposal => "proposal",
            Self::Publish => "publish",
            Self::Parked => "parked",
            Self::Stale => "stale",
        })
    }
}
