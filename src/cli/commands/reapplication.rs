//! What a contract does to past batches, for `reapply`, `proposals` and `approve`.

use crate::cli::out::{BOLD, Out, PLAIN, WARN};
use crate::cli::show;
use crate::model::State;
use crate::ops::Desk;
use crate::store::Proposal;
use crate::support::Result;
use crate::views::{ReapplicationReview, ReviewLine, Weight};

pub(super) fn show_reapplication(out: &mut Out, review: &ReapplicationReview) {
    let most = review.most_per_batch();
    for ReviewLine { weight, label, text } in review.batch_lines(most).into_iter().chain(review.overview()) {
        match weight {
            Weight::Heading => out.styled(&[(BOLD, &label), (PLAIN, &format!("  {text}"))]),
            Weight::Plain => out.field(&label, &text),
            Weight::Warning => out.styled(&[(WARN, &format!("  {label:<11} ")), (PLAIN, &text)]),
        }
    }
}

/// Tells of each revision that a proposal's approval has made, if it reapplied a contract. Returns whether it did.
pub(super) fn show_reapplied(proposal: &Proposal, desk: &Desk, out: &mut Out) -> Result<bool> {
    if proposal.reapplies.is_none() {
        return Ok(false);
    }
    let mut is_any_ready = false;
    for revision in desk.revisions_made_by(proposal)? {
        let status = desk.status(&revision)?;
        is_any_ready |= status.state == State::Ready;
        out.either(&status, |out, status| {
            show::headline(out, status, &format!("proposal {} approved  {}", proposal.number, show::counts(status)));
        });
    }
    if !out.is_json {
        for it in desk.reapplication(proposal)?.iter().flat_map(|tried| &tried.batches) {
            it.lost_work.iter().for_each(|work| out.field("open work", &format!("{}: {work}", it.was)));
        }
    }
    if is_any_ready && !out.is_json {
        out.field("next", &format!("lazaret publish {} --ready", proposal.batch.dataset()));
    }
    Ok(true)
}
