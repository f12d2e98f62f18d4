//! Noticing that a steward is making the same fix again.

use crate::fix::{Answers, Binding, Changes};
use crate::model::{Fix, Pin};
use crate::ops::desk::Desk;
use crate::ops::read::Snapshot;
use crate::store::Proposal;
use crate::support::Result;

/// How far back to look, and the size past which a fix is not worth loading for a hint.
const MAX_PROPOSALS: usize = 100;
const MAX_ROWS: u64 = 10_000;

impl Desk {
    /// As [`Desk::approved_before`], for a proposal that waits and does not stand.
    pub fn offer_to_stand(&self, proposal: &Proposal) -> Result<Option<Proposal>> {
        if proposal.standing.is_some() || proposal.answer.is_some() || proposal.rows > MAX_ROWS {
            return Ok(None);
        }
        let (fixes, changes) = self.proposal_fixes(proposal.number)?;
        self.approved_before(&self.snapshot(&proposal.batch.at(Pin::Revision(proposal.revision)))?, &fixes, &changes)
    }

    /// An approved proposal on another batch that made one of these fixes too, if they could stand.
    pub fn approved_before(&self, batch: &Snapshot, fixes: &[Fix], changes: &Changes) -> Result<Option<Proposal>> {
        // An explanation stands unasked.
        if changes.named > MAX_ROWS || batch.status.reconciliation.is_some() {
            return Ok(None);
        }
        let store = self.store()?;
        let answers = Answers::of(fixes, changes);
        for earlier in store.recently_approved(batch.status.batch.dataset(), MAX_PROPOSALS, MAX_ROWS)? {
            if earlier.batch == batch.status.batch {
                continue;
            }
            let (earlier_fixes, earlier_changes) = store.proposal_fixes(earlier.number)?;
            if answers.repeats(&Answers::of(&earlier_fixes, &earlier_changes)) {
                let can_stand = Binding::new(&batch.reader, self.today(batch.contract())).of_rows(fixes, None).is_ok();
                return Ok(can_stand.then_some(earlier));
            }
        }
        Ok(None)
    }
}
