//! A proposal as its reviewer needs it.

use super::changed_rows::ChangedRows;
use super::signing::Signing;
use super::status::StatusChange;
use crate::fix::Changes;
use crate::model::{Impact, Pin, Status};
use crate::ops::{Desk, Preview, may_approve};
use crate::store::Proposal;
use crate::support::{Error, ErrorKind, Result};

/// A waiting proposal as approving it now would turn out, or an answered one as it did.
#[derive(Debug, Clone)]
pub struct ProposalReview {
    pub proposal: Proposal,
    pub outlook: Outlook,
    /// What it does to each row.
    pub rows: ChangedRows,
    /// Whether the actor may approve it.
    pub signing: Signing,
}

/// What a proposal does to its batch.
#[derive(Debug, Clone)]
pub enum Outlook {
    /// It can be approved, or has been.
    Applies(Box<StatusChange>),
    /// It waits, but can no longer be approved.
    Stale(Error),
    /// It ended without making a revision.
    Dropped,
}

impl ProposalReview {
    /// With every changed row that a proposal describes.
    pub fn read(desk: &Desk, proposal: Proposal) -> Result<Self> {
        let (outlook, changes) = outlook_of(desk, &proposal, None)?;
        Self::gather(desk, proposal, outlook, changes)
    }

    /// With only the first few changed rows. `preview` spares applying the fixes again, if that has just been done.
    pub fn brief(desk: &Desk, proposal: Proposal, preview: Option<Preview>, most_rows: usize) -> Result<Self> {
        let (outlook, mut changes) = outlook_of(desk, &proposal, preview)?;
        changes.largest.truncate(most_rows);
        Self::gather(desk, proposal, outlook, changes)
    }

    fn gather(desk: &Desk, proposal: Proposal, outlook: Outlook, changes: Changes) -> Result<Self> {
        let signing = Signing::of(&|allow_self| may_approve(desk, &proposal, allow_self).map(drop));

        let made_on = desk.snapshot(&proposal.batch.at(Pin::Revision(proposal.revision)))?;
        let rows = ChangedRows::read(&made_on, changes)?;
        Ok(Self { proposal, outlook, rows, signing })
    }

    /// Why it can no longer be approved.
    pub fn stale(&self) -> Option<&Error> {
        if let Outlook::Stale(why) = &self.outlook { Some(why) } else { None }
    }

    /// How it moves each total or, if it does not apply, how it did when it was made.
    pub fn impact(&self) -> Vec<Impact> {
        match &self.outlook {
            Outlook::Applies(status) => status.impact(),
            Outlook::Stale(_) | Outlook::Dropped => self.proposal.impact.clone(),
        }
    }
}

fn outlook_of(desk: &Desk, proposal: &Proposal, known: Option<Preview>) -> Result<(Outlook, Changes)> {
    let status_at = |revision| desk.status(&proposal.batch.at(Pin::Revision(revision)));
    let leading_to = |after: Status| -> Result<Outlook> {
        let before = status_at(after.revision.saturating_sub(1))?;
        Ok(Outlook::Applies(Box::new(StatusChange { before, after })))
    };

    let outlook = match proposal.answer.as_ref().map(|answer| answer.revision) {
        Some(Some(revision)) => leading_to(status_at(revision)?)?,
        Some(None) => Outlook::Dropped,
        None => match known.map_or_else(|| desk.review(proposal), Ok) {
            Ok(preview) => return Ok((leading_to(preview.status)?, preview.effect.changes)),
            Err(error) if error.kind == ErrorKind::Conflict => Outlook::Stale(error),
            Err(error) => return Err(error),
        },
    };
    let (_, stored_changes) = desk.proposal_fixes(proposal.number)?;
    Ok((outlook, stored_changes))
}
