//! When a batch's trouble began. A redelivery makes a new revision and new proposals, but no new trouble.

use crate::model::{BatchName, ProposalState, Status};
use crate::ops::desk::Desk;
use crate::ops::read::open_revision;
use crate::store::{BatchHead, Proposal};
use crate::support::Result;
use jiff::Timestamp;

/// When the batch last became held, or ready, whichever it is. A release or a retraction ends a run of revisions.
pub(super) fn in_its_state(desk: &Desk, batch: &BatchHead) -> Result<Timestamp> {
    let ended = batch.release.map(|it| it.revision).max(batch.retracted_at).unwrap_or(0);
    if batch.revision <= ended + 1 {
        return Ok(batch.brief.at);
    }

    let briefs = desk.store()?.briefs(batch.id)?;
    let run = briefs.iter().skip(ended as usize).rev().take_while(|it| it.state == batch.brief.state);
    Ok(run.last().map_or(batch.brief.at, |it| it.at))
}

/// When the oldest open break of a reconciliation was first seen; `None` for any other batch.
pub(super) fn breaking(desk: &Desk, batch: &BatchHead) -> Result<Option<Timestamp>> {
    if !batch.brief.lookups.iter().any(|pin| pin.is_side) {
        return Ok(None);
    }
    let store = desk.store()?;
    let differences = open_revision(desk, batch.delivery, batch.revision)?.summary().differences.unwrap_or_default();
    let mut times = Vec::new();
    for name in &differences.open_since {
        let first = desk.find(&BatchName::new(batch.name.dataset(), name)?)?;
        times.push(store.revision(first.id, 1)?.at);
    }
    Ok(times.into_iter().min())
}

/// When a proposal began to wait, under its own number or under those that redeliveries ended.
pub(super) fn waiting(desk: &Desk, batch: &BatchHead, proposal: &Proposal) -> Result<Timestamp> {
    if proposal.continues.is_none() && proposal.returns.is_empty() {
        return Ok(proposal.at);
    }

    let all = desk.store()?.proposals(Some(batch.id), false)?;
    let mut first = proposal;
    for earlier in all.iter().rev().filter(|it| it.number < proposal.number) {
        let was_unanswered = earlier.state == ProposalState::Superseded;
        let has_its_fixes = first.returns.contains(&earlier.number);
        if first.continues == Some(earlier.number) || (was_unanswered && has_its_fixes) {
            first = earlier;
        }
    }
    Ok(first.at)
}

/// When the rows that a batch left to others went missing: on its arrival, or at a later release or retraction there.
pub(super) fn lacking(desk: &Desk, batch: &BatchHead, status: &Status) -> Result<Timestamp> {
    let store = desk.store()?;
    let briefs = store.briefs(batch.id)?;
    let run = briefs.iter().take(status.revision as usize).rev().take_while(|it| it.rows.elsewhere > 0);
    let left_at = run.last().map_or(batch.brief.at, |it| it.at);

    let mut changes = Vec::new();
    for overlap in status.overlaps.iter().filter(|it| it.missing > 0) {
        changes.push(settlements(desk, &desk.find(&overlap.batch)?)?.into_iter().max().unwrap_or(left_at));
    }
    Ok(changes.into_iter().min().map_or(left_at, |changed_at| changed_at.max(left_at)))
}

/// The times at which a batch was published or retracted.
pub(super) fn settlements(desk: &Desk, batch: &BatchHead) -> Result<Vec<Timestamp>> {
    let history = desk.store()?.release_history(batch.id)?;
    let published = history.releases.iter().filter_map(|it| Some(it.publication.as_ref()?.at));
    Ok(published.chain(history.retractions.iter().map(|it| it.at)).collect())
}
