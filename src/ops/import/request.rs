//! What an import is asked, and what it answers.

use crate::contract::{Contract, Unit};
use crate::fix::Carried;
use crate::model::{Controls, Status};
use crate::ops::standing::StandingReport;
use crate::source::BLOCK_BYTES;
use crate::support::{Error, Result};
use jiff::Timestamp;
use serde::Serialize;
use std::path::PathBuf;
use std::sync::Arc;

/// One file to import or check.
#[derive(Debug, Clone)]
pub struct Import {
    /// `-` is standard input.
    pub file: PathBuf,
    /// What it must be.
    pub contract: Arc<Contract>,
    /// The batch's name, instead of the one that the contract gives it.
    pub batch: Option<String>,
    /// Where it came from; by default its path.
    pub origin: Option<String>,
    /// The reason for which it may replace the batch's earlier delivery.
    pub revise: Option<String>,
    /// The source's control figures.
    pub controls: Controls,
    /// When its rows could first be known; by default now.
    pub available_at: Option<Timestamp>,
    /// Stops at the first block with a reject, for a check.
    pub(crate) fail_fast: bool,
    /// How much text goes into one block. No verdict depends on it.
    pub(crate) block_bytes: usize,
}

/// What an import did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportOutcome {
    /// It made the batch.
    Imported,
    /// The same had been imported before, and nothing changed.
    Replayed,
    /// It replaced an earlier delivery.
    Revised,
}

/// The result of an import.
#[derive(Debug, Clone, Serialize)]
pub struct Imported {
    /// The batch as it stands now.
    #[serde(flatten)]
    pub status: Status,
    /// What the import did.
    pub outcome: ImportOutcome,
    /// For a redelivery, what became of each earlier fix.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_fixes: Vec<Carried>,
    /// And of each open proposal and draft.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub open_work: Vec<OpenWork>,
    /// What each standing fix that had rows here did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standing: Vec<StandingReport>,
}

/// A proposal or draft that was open when its batch was delivered again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OpenWork {
    /// Which it is.
    #[serde(flatten)]
    pub kind: WorkKind,
    /// Whose it is.
    pub author: String,
    /// Whether it goes on in the new delivery.
    pub kept: bool,
}

/// What sort of work is open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum WorkKind {
    /// A proposal.
    Proposal {
        /// Its number.
        proposal: u64,
        /// The number of the proposal that continues it.
        now: Option<u64>,
    },
    /// Fixes that are staged, and not yet proposed.
    Draft,
}

impl std::fmt::Display for OpenWork {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let author = &self.author;
        match self.kind {
            WorkKind::Proposal { proposal, now: Some(now) } => {
                write!(f, "{author}'s proposal {proposal} goes on as proposal {now}")
            }
            WorkKind::Proposal { proposal, now: None } => write!(f, "{author}'s proposal {proposal} is superseded"),
            WorkKind::Draft if self.kept => write!(f, "{author}'s draft is kept"),
            WorkKind::Draft => write!(f, "{author}'s draft is dropped"),
        }
    }
}

impl Import {
    /// An import with no options.
    pub fn new(file: impl Into<PathBuf>, contract: Arc<Contract>) -> Self {
        let controls = Controls::default();
        Self {
            file: file.into(),
            contract,
            batch: None,
            origin: None,
            revise: None,
            controls,
            available_at: None,
            fail_fast: false,
            block_bytes: BLOCK_BYTES,
        }
    }

    /// The control figures in one spelling, so that a retry compares equal.
    pub(crate) fn checked_controls(&self) -> Result<Controls> {
        let mut controls = self.controls.clone();
        for total in &mut controls.totals {
            let field = &self.contract.fields[self.contract.column(&total.column)?];
            let mistake = |why: String| {
                Err(Error::usage(why, "write --expect-total COLUMN=AMOUNT, or COLUMN:UNIT=AMOUNT for each currency"))
            };
            match (&field.unit, &total.unit) {
                _ if !field.kind.is_number() || field.is_windowed() => {
                    return mistake(format!("{} cannot be added up", field.name));
                }
                (Unit::None, Some(unit)) => {
                    return mistake(format!("{} has no unit, so no total in {unit}", field.name));
                }
                (Unit::Fixed(own), Some(unit)) if own != unit => {
                    return mistake(format!("{} is in {own}, not in {unit}", field.name));
                }
                (Unit::Fixed(own), _) => total.unit = Some(own.clone()),
                _ => {}
            }
            total.column.clone_from(&field.name);
        }

        controls.totals.sort();
        controls.totals.dedup();
        controls.sha256 = controls.sha256.map(|hash| hash.trim().to_ascii_lowercase());
        match &controls.sha256 {
            Some(hash) if hash.len() != 64 || hex::decode(hash).is_err() => {
                Err(Error::usage(format!("{hash:?} is not a SHA-256"), "give its 64 hexadecimal digits"))
            }
            _ => Ok(controls),
        }
    }
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Import,
    /// Only for its verdict.
    Check,
}
