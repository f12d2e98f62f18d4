//! Whether a batch's first delivery needed a person, and when it no longer did.

use crate::model::{ProposalState, State};
use crate::ops::desk::Desk;
use crate::store::{BatchHead, Proposal};
use crate::support::Result;
use jiff::Timestamp;

pub(super) enum Resolution {
    /// It was ready as it came, or through standing fixes that applied by themselves.
    NeverHeld,
    Open,
    At(Timestamp),
}

pub(super) fn resolution(desk: &Desk, batch: &BatchHead) -> Result<Resolution> {
    let briefs = desk.store()?.briefs(batch.id)?;
    let mut holders = desk.store()?.proposals(Some(batch.id), false)?;
    holders.retain(Proposal::holds_batch);

    let made_unattended = |it: &Proposal| {
        it.applies.filter(|applies| it.revision == 1 && !applies.needs_review).and(it.answer.as_ref()?.revision)
    };
    let arrival = holders.iter().filter_map(made_unattended).max().unwrap_or(1);
    holders.retain(|it| made_unattended(it).is_none());

    // A retraction ends a proposal too, and resolves nothing.
    let answered_at = |it: &Proposal| match &it.answer {
        Some(answer) if answer.state != ProposalState::Superseded || it.delivery != batch.delivery => answer.at,
        _ => Timestamp::MAX,
    };
    for (revision, brief) in (1..).zip(&briefs).filter(|(number, it)| *number >= arrival && it.state != State::Held) {
        let next_at = briefs.get(revision as usize).map_or(Timestamp::MAX, |it| it.at);
        match holders.iter().filter(|it| it.revision <= revision).map(answered_at).max() {
            None if revision == arrival => return Ok(Resolution::NeverHeld),
            Some(at) if at > brief.at && at >= next_at => {}
            at => return Ok(Resolution::At(at.map_or(brief.at, |at| at.max(brief.at)))),
        }
    }
    Ok(Resolution::Open)
}
