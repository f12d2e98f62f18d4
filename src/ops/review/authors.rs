//! Everyone who had a hand in a proposal. None of them is its second person.

use crate::fix::{DraftStep, unpack_steps};
use crate::model::{Author, EventKind, Fix, ProposalState};
use crate::ops::desk::Desk;
use crate::store::{DeliveryId, Proposal, Store};
use crate::support::{Error, Result};
use foldhash::HashSet;
use std::collections::BTreeSet;

/// Fails unless the actor may approve a proposal. Returns whether they would approve their own work.
pub fn may_approve(desk: &Desk, proposal: &Proposal, allow_self: bool) -> Result<bool> {
    let is_own =
        desk.require_none_of(&authors_of(desk, proposal)?, allow_self, &format!("proposal {}", proposal.number))?;
    desk.check_admin_signs(proposal).map(|()| is_own)
}

/// A proposal that came with a redelivery has the authors of those behind it, and not whoever imported the file.
pub(super) fn authors_of(desk: &Desk, proposal: &Proposal) -> Result<Vec<Author>> {
    let mut authors = Vec::new();
    let mut waiting = BTreeSet::from([proposal.number]);
    while let Some(number) = waiting.pop_last() {
        let proposal = desk.proposal(number)?;
        let earlier = proposals_behind(desk, &proposal)?;
        if earlier.is_empty() {
            let account = desk.store()?.account_of(&proposal.batch, EventKind::Proposed, "proposal", number)?;
            authors.push(Author { name: proposal.author, account });
        }
        Author::join(&mut authors, proposal.co_authors);
        waiting.extend(earlier.into_iter().filter(|&earlier| earlier < number));
    }
    Ok(authors)
}

/// Who else had a hand in a new proposal: in the `earlier` ones that it repeats, or in the draft that it draws on.
pub(super) fn co_authors_of(
    store: &Store,
    delivery: DeliveryId,
    author: &str,
    fixes: &[Fix],
    earlier: &[u64],
) -> Result<Vec<Author>> {
    let mut found = Vec::new();
    for &number in earlier {
        Author::join(&mut found, store.proposal(number)?.into_iter().flat_map(|it| it.co_authors));
    }
    let draft = store.draft_of(delivery, author)?;
    if draft.authors.len() > 1 && overlap(&unpack_steps(&draft.steps)?, fixes) {
        Author::join(&mut found, draft.authors);
    }
    found.retain(|it| it.name.to_lowercase() != author.to_lowercase());
    Ok(found)
}

/// Whether both fix some row, or both do something to the batch.
fn overlap(staged: &[DraftStep], proposed: &[Fix]) -> bool {
    let rows: HashSet<u64> = staged.iter().flat_map(DraftStep::rows).collect();
    let is_on_batch = |fix: &Fix| !fix.action.needs_rows();
    proposed.iter().flat_map(|fix| &fix.rows).any(|row| rows.contains(row))
        || (staged.iter().flat_map(DraftStep::fixes).any(is_on_batch) && proposed.iter().any(is_on_batch))
}

fn proposals_behind(desk: &Desk, proposal: &Proposal) -> Result<Vec<u64>> {
    let mut numbers: Vec<u64> = proposal.returns.iter().copied().chain(proposal.continues).collect();
    numbers.extend(proposal.applies.map(|it| it.proposal));
    if proposal.is_of_format_1() {
        for &last in &proposal.returns {
            numbers.extend(approved_on_same_rows(desk, &desk.proposal(last)?)?);
        }
    }
    Ok(numbers)
}

/// Format 1 named only the last proposal that fixed each row.
fn approved_on_same_rows(desk: &Desk, last: &Proposal) -> Result<Vec<u64>> {
    let rows_of = |number| Ok::<_, Error>(desk.proposal_fixes(number)?.0.into_iter().flat_map(|fix| fix.rows));
    let rows: HashSet<u64> = rows_of(last.number)?.collect();
    let mut found = Vec::new();
    for other in desk.proposals(Some(&last.batch), false)? {
        let is_beside = other.delivery == last.delivery && other.state == ProposalState::Approved;
        if is_beside && rows_of(other.number)?.any(|row| rows.contains(&row)) {
            found.push(other.number);
        }
    }
    Ok(found)
}

impl Desk {
    /// The names of everyone who had a hand in a proposal.
    pub fn author_names(&self, proposal: &Proposal) -> Result<Vec<String>> {
        Ok(Author::names(&authors_of(self, proposal)?))
    }
}
