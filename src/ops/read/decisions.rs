//! The approved proposals behind a revision, and how its totals differ from the release before.

use super::snapshot::Snapshot;
use crate::model::{Author, Impact, ProposalState, Total};
use crate::ops::desk::Desk;
use crate::release::{Decision, Released, Restatement};
use crate::store::{Proposal, Revision};
use crate::support::Result;

/// The approved proposals behind a revision, oldest first.
pub fn decisions_behind(desk: &Desk, snapshot: &Snapshot) -> Result<Vec<Decision>> {
    let proposals = desk.store()?.proposals(Some(snapshot.batch.id), false)?.into_iter();
    let decision = |it: Proposal| {
        let answer = it
            .answer
            .filter(|answer| answer.state == ProposalState::Approved && it.delivery == snapshot.revision.delivery)?;
        Some(Decision {
            proposal: it.number,
            revision: answer.revision.filter(|&revision| revision <= snapshot.status.revision)?,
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
    };

    let mut decisions: Vec<Decision> = proposals.filter_map(decision).collect();
    decisions.sort_by_key(|it| it.revision);
    Ok(decisions)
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
    let revisions = store.revisions(id)?;
    let as_delivered =
        |delivery| revisions.iter().find(|it| it.delivery == delivery).map_or(&[][..], |it| &it.status.totals);
    let old = store.revision(id, earlier.revision)?;
    let new = &snapshot.revision;

    let fixes = |it: &Revision| -> Vec<Total> {
        Impact::between(as_delivered(it.delivery), &it.status.totals)
            .into_iter()
            .map(|it| Total { column: it.column, unit: it.unit, sum: it.change })
            .collect()
    };

    Ok(Some(Restatement {
        since: earlier.number,
        total: Impact::between(&old.status.totals, &new.status.totals),
        vendor: Impact::between(as_delivered(old.delivery), as_delivered(new.delivery)),
        ours: Impact::between(&fixes(&old), &fixes(new)),
    }))
}
