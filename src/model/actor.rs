//! Who acts, and what they may do.

use serde::Serialize;
use std::fmt;

/// Who is acting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Actor {
    /// The process's OS account.
    pub account: String,
    /// A name given with `--as`, which a store with members refuses.
    pub declared: Option<String>,
}

impl Actor {
    /// The name that the log shows.
    pub fn name(&self) -> &str {
        self.declared.as_deref().unwrap_or(&self.account)
    }

    /// Whether `name` is this actor. Letter case does not make a second person.
    pub fn is(&self, name: &str) -> bool {
        self.name().trim().to_lowercase() == name.trim().to_lowercase()
    }
}

/// How far a store knows who its actors are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    /// Names are taken on trust, like a git author's.
    Declared,
    /// Each actor is a registered OS account.
    Account,
}

/// What a member may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Imports deliveries.
    Importer,
    /// Proposes fixes.
    Steward,
    /// Approves, declines, publishes and retracts.
    Reviewer,
    /// Manages members, contracts, retention and backups.
    Admin,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Importer => "importer",
            Self::Steward => "steward",
            Self::Reviewer => "reviewer",
            Self::Admin => "admin",
        })
    }
}
