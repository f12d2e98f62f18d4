//! All that one screen shows, gathered in one call.

use super::Records;
use crate::fix::Changes;
use crate::model::{BatchName, BatchRef, Counts, Pin, Role, State, Status};
use crate::ops::{BatchLine, Desk, decisions_behind, missing_days, publishable, restatement_of};
use crate::release::{Decision, Restatement};
use crate::revision::{Difference, RowDifference};
use crate::store::Proposal;
use crate::support::{Error, ErrorKind, Result};
use jiff::civil::Date;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A comparison describes this many rows, and counts the rest.
const MAX_DIFFERENCES: usize = 1_000;

/// The whole store, in brief.
#[derive(Debug, Clone, Default)]
pub struct Overview {
    /// By dataset, the last name first.
    pub batches: Vec<BatchLine>,
    /// Each dataset's due days that have no batch, in order.
    pub missing: BTreeMap<String, Vec<Date>>,
    /// Those that wait, oldest first; then the answered ones, newest first.
    pub proposals: Vec<Proposal>,
}

/// Whether the actor may sign something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signing {
    /// As a second person.
    Allowed,
    /// Only as a recorded self-approval.
    OnlyAsSelf,
    /// No, for this reason.
    Refused(Error),
}

impl Signing {
    /// `attempt` is told whether self-approval is asked for.
    fn of<T>(attempt: impl Fn(bool) -> Result<T>) -> Self {
        match attempt(false) {
            Ok(_) => Self::Allowed,
            Err(_) if attempt(true).is_ok() => Self::OnlyAsSelf,
            Err(error) => Self::Refused(error),
        }
    }
}

/// A proposal as its reviewer needs it.
#[derive(Debug, Clone)]
pub struct Review {
    /// The proposal.
    pub proposal: Proposal,
    /// What it does to each row.
    pub changes: Changes,
    /// The records that it leaves out.
    pub records: Records,
    /// The batch before and after it, if it can be approved or has been.
    pub outcome: Option<(Status, Status)>,
    /// Why it can no longer be approved.
    pub stale: Option<Error>,
    /// Whether the actor may approve it.
    pub signing: Signing,
}

/// A batch's latest revision as whoever signs it needs it.
#[derive(Debug, Clone)]
pub struct SignOff {
    /// The revision.
    pub status: Status,
    /// The approved proposals behind it.
    pub decisions: Vec<Decision>,
    /// The proposals that wait, and so are not in it.
    pub waiting: Vec<u64>,
    /// How it differs from the last release.
    pub restatement: Option<Restatement>,
    /// Whether the actor may publish it.
    pub signing: Signing,
    /// Why the actor may not retract it.
    pub no_retracting: Option<String>,
}

/// How two revisions differ.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// In all.
    pub difference: Difference,
    /// The first rows that do.
    pub rows: Vec<RowDifference>,
}

impl Desk {
    /// Every batch, missing day and proposal.
    pub fn overview(&self) -> Result<Overview> {
        self.store()?.read(|| {
            let mut batches = self.batches(None)?;
            let mut missing = BTreeMap::new();
            for dataset in batches.chunk_by_mut(|a, b| a.batch.dataset() == b.batch.dataset()) {
                let in_use: Vec<_> = dataset.iter().map(|it| (&it.batch, it.state != State::Retracted)).collect();
                let name = dataset[0].batch.dataset();
                missing.insert(name.to_owned(), missing_days(self, name, &in_use, None, None)?);
                dataset.reverse();
            }
            let mut proposals = self.proposals(None, false)?;
            proposals.sort_by_key(|it| it.answer.as_ref().map(|answer| Reverse((answer.at, it.number))));
            Ok(Overview { batches, missing, proposals })
        })
    }

    /// The row counts of batches as they first arrived, before any fix.
    pub fn arrivals(&self, batches: &[BatchName]) -> Result<Vec<Counts>> {
        batches.iter().map(|batch| Ok(self.status(&batch.at(Pin::Revision(1)))?.rows)).collect()
    }

    /// Weighs a waiting proposal against its batch as that stands now, or recalls an answered one.
    pub fn review_of(&self, number: u64) -> Result<Review> {
        let proposal = self.proposal(number)?;
        let at = |revision| self.status(&proposal.batch.at(Pin::Revision(revision)));
        let mut changes = self.proposal_fixes(number)?.1;
        let mut outcome = None;
        let mut stale = None;
        match proposal.answer.as_ref().map(|answer| answer.revision) {
            Some(Some(revision)) => outcome = Some((at(revision - 1)?, at(revision)?)),
            Some(None) => {}
            None => match self.review(&proposal) {
                Ok(after) => {
                    changes = after.effect.changes;
                    outcome = Some((at(after.status.revision - 1)?, after.status));
                }
                Err(error) if error.kind == ErrorKind::Conflict => stale = Some(error),
                Err(error) => return Err(error),
            },
        }

        let what = format!("proposal {number}");
        let signing = Signing::of(|allow_self| self.require_second_person(Some(&proposal.author), allow_self, &what));
        let records = self.snapshot(&proposal.batch.at(Pin::Revision(proposal.revision)))?.left_out(&changes)?;
        Ok(Review { proposal, changes, records, outcome, stale, signing })
    }

    /// Gathers the release checklist of a batch's latest revision.
    pub fn sign_off(&self, batch: &BatchName) -> Result<SignOff> {
        let snapshot = self.snapshot(&batch.latest())?;
        Ok(SignOff {
            decisions: decisions_behind(self, &snapshot)?,
            waiting: self.proposals(Some(batch), true)?.iter().map(|it| it.number).collect(),
            restatement: restatement_of(self, &snapshot)?,
            signing: Signing::of(|allow_self| publishable(self, &snapshot.name(), allow_self)),
            no_retracting: self.require(Role::Reviewer).err().map(|error| error.message),
            status: snapshot.status,
        })
    }

    /// Compares two revisions, of one batch or of two.
    pub fn comparison(&self, a: &BatchRef, b: &BatchRef) -> Result<Comparison> {
        let mut rows = Vec::new();
        let difference = self.diff(a, b, |row| {
            rows.extend((rows.len() < MAX_DIFFERENCES).then_some(row));
            Ok(())
        })?;
        Ok(Comparison { difference, rows })
    }
}
