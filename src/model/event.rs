//! Who acts, and the log of what they did.

use super::name::BatchName;
use crate::support::sha256_hex;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    /// Names are taken on trust, like a git author's.
    Declared,
    /// Each actor is a registered OS account.
    Account,
}

/// What a member may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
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

/// What an event records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum EventKind {
    Imported,
    Revised,
    Proposed,
    Approved,
    Declined,
    Withdrawn,
    Superseded,
    SignedOff,
    Published,
    Retracted,
    Pruned,
    Membership,
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(serde_json::to_value(self).map_err(|_| fmt::Error)?.as_str().unwrap_or_default())
    }
}

/// One act, in a chain in which each hash covers the one before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// Its place in the log, from 1.
    pub seq: u64,
    /// When it happened.
    pub at: Timestamp,
    /// What happened.
    #[serde(rename = "event")]
    pub kind: EventKind,
    /// Who did it.
    pub actor: String,
    /// The OS account that they used.
    pub account: String,
    /// The batch, unless it concerns the whole store.
    pub batch: Option<BatchName>,
    /// What happened, in a sentence.
    pub summary: String,
    /// Numbers, reasons, and the hashes of what the act stored.
    #[serde(flatten)]
    pub detail: serde_json::Map<String, serde_json::Value>,
}

impl Event {
    /// Its summary, with its reason if it has one.
    pub fn story(&self) -> String {
        match self.detail.get("reason").and_then(serde_json::Value::as_str) {
            Some(reason) => format!("{}; reason: {reason}", self.summary),
            None => self.summary.clone(),
        }
    }

    /// The hash of an event's stored text, after the event with the hash `previous`.
    pub fn chain(previous: &str, body: &str) -> String {
        sha256_hex([previous, body].join("\n"))
    }
}
