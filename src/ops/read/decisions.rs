//! The approved proposals behind a revision, and how its totals differ from the release before.

use super::read_again::{kept_fixes, reading_before};
use super::snapshot::Snapshot;
use crate::model::{Author, Impact, ProposalState, Total};
use crate::ops::desk::Desk;
use crate::release::{Decision, Released, Restatement};
use crate::store::{DeliveryId, Proposal, Revision, Store};
use crate::support::Result;

/// The approved proposals behind a revision, oldest first.
pub fn decisions_behind(desk: &Desk, snapshot: &Snapshot) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    if let Some(before) = reading_before(desk, snapshot)? {
        let kept = kept_fixes(&snapshot.reader)?.proposals;
        decisions.extend(decisions_behind(desk, &before)?.into_iter().filter(|it| kept.contains(&it.proposal)));
        decisions.extend(reapplied(desk, snapshot, &before)?);
    }
    decisions.extend(own_decisions(desk, snapshot)?);
    Ok(decisions)
}

/// The approval that had a revision's delivery read again, with what it did to this batch.
pub(super) fn reapplied(desk: &Desk, snapshot: &Snapshot, before: &Snapshot) -> Result<Option<Decision>> {
    let Some(reading) = &snapshot.reader.delivery.read_again else { return Ok(None) };
    let revisions = desk.store()?.revisions(snapshot.batch.id)?;
    let Some(first) = revisions.into_iter().find(|it| it.delivery == snapshot.revision.delivery) else {
        return Ok(None);
    };
    let impact = Impact::between(&before.status.totals, &first.status.totals);
    let proposal = Proposal { rows: reading.changed_rows, impact, ..desk.proposal(reading.proposal)? };
    Ok(as_decision(proposal, first.status.revision))
}

/// Those that were made on the revision's own reading of its delivery.
pub(super) fn own_decisions(desk: &Desk, snapshot: &Snapshot) -> Result<Vec<Decision>> {
    let proposals = desk.store()?.proposals(Some(snapshot.batch.id), false)?.into_iter();
    let decision = |it: Proposal| {
        let revision = it.answer.as_ref()?.revision.filter(|&revision| revision <= snapshot.status.revision)?;
        as_decision(Some(it).filter(|it| it.delivery == snapshot.revision.delivery)?, revision)
    };

    let mut decisions: Vec<Decision> = proposals.filter_map(decision).collect();
    decisions.sort_by_key(|it| it.revision);
    Ok(decisions)
}

/// `None` unless it was approved.
fn as_decision(it: Proposal, revision: u32) -> Option<Decision> {
    let answer = it.answer.filter(|answer| answer.state == ProposalState::Approved)?;
    Some(Decision {
        proposal: it.number,
        revision,
        summary: it.summary,
        rows: it.rows,
        reason: it.reason,
        proposed_by: it.author,
        co_authors: Author::names(&it.co_authors),
        proposed_at: it.at,
        approved_by: answer.by,
        approved_at: answer.at,
        is_self: answer.is_self,
        impact: it.impact,
        standing_fix: it.applies.filter(|it| !it.needs_review).map(|it| it.proposal),
        held_back: answer.held_back,
        approval_reason: answer.reason,
    })
}

pub fn released_rows(desk: &Desk, snapshot: &Snapshot) -> Result<Released> {
    let approvals = decisions_behind(desk, snapshot)?.iter().map(|it| (it.proposal, it.approved_at)).collect();
    Ok(Released { reader: snapshot.reader.clone(), revision: snapshot.status.revision, approvals })
}

/// How a revision's totals differ from the release before it; `None` if there is none.
pub fn restatement_of(desk: &Desk, snapshot: &Snapshot) -> Result<Option<Restatement>> {
    let store = desk.store()?;
    let id = snapshot.batch.id;
    let history = store.release_history(id)?;
    let Some(earlier) = history.before(snapshot.status.revision).next().map(|it| &it.signoff) else { return Ok(None) };
    let old = store.revision(id, earlier.revision)?;
    let new = &snapshot.revision;

    let delivered = [as_delivered(store, old.delivery)?, as_delivered(store, new.delivery)?];
    let fixes = |delivered: &[Total], it: &Revision| -> Vec<Total> {
        Impact::between(delivered, &it.status.totals)
            .into_iter()
            .map(|it| Total { column: it.column, unit: it.unit, sum: it.change })
            .collect()
    };

    Ok(Some(Restatement {
        since: earlier.number,
        total: Impact::between(&old.status.totals, &new.status.totals),
        vendor: Impact::between(&delivered[0], &delivered[1]),
        ours: Impact::between(&fixes(&delivered[0], &old), &fixes(&delivered[1], new)),
    }))
}

/// A delivery's totals as it was first read, so that what a new contract moves counts as ours.
fn as_delivered(store: &Store, id: DeliveryId) -> Result<Vec<Total>> {
    let id = id.with_bytes(&store.delivery(id)?);
    let revisions = store.batch_of(id)?.map(|batch| store.revisions(batch.id)).transpose()?.unwrap_or_default();
    Ok(revisions.into_iter().find(|it| it.delivery == id).map(|it| it.status.totals).unwrap_or_default())
}
