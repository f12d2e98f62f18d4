//! Noticing that a steward is making the same fix again.

use crate::fix::{Answers, Binding, Changes, rows_that_can_stand};
use crate::model::{Fix, Pin};
use crate::ops::desk::Desk;
use crate::ops::read::Snapshot;
use crate::store::Proposal;
use crate::support::Result;
use foldhash::HashSet;

/// How far back to look, and the size past which a fix is not worth loading for a hint.
const MAX_PROPOSALS: usize = 100;
const MAX_ROWS: u64 = 10_000;

/// Fixes that could stand, and were approved for another batch before.
pub struct Repeat {
    /// The newest proposal that made one of them.
    pub earlier: Proposal,
    pub rows: HashSet<u64>,
}

impl Desk {
    /// The earlier proposal that a waiting one repeats, if all of that could stand and does not.
    pub fn offer_to_stand(&self, proposal: &Proposal) -> Result<Option<Proposal>> {
        if proposal.standing.is_some() || proposal.answer.is_some() || proposal.rows > MAX_ROWS {
            return Ok(None);
        }
        let (fixes, changes) = self.proposal_fixes(proposal.number)?;
        let batch = self.snapshot(&proposal.batch.at(Pin::Revision(proposal.revision)))?;
        let can_stand =
            |_: &Repeat| Binding::new(&batch.reader, self.today(batch.contract())).of_rows(&fixes, None).is_ok();
        Ok(self.approved_before(&batch, &fixes, &changes)?.filter(can_stand).map(|it| it.earlier))
    }

    pub(crate) fn approved_before(&self, batch: &Snapshot, fixes: &[Fix], changes: &Changes) -> Result<Option<Repeat>> {
        // An explanation stands unasked.
        if changes.named > MAX_ROWS || batch.status.reconciliation.is_some() {
            return Ok(None);
        }
        let store = self.store()?;
        let answers = Answers::of(batch.contract(), fixes, changes);
        let can_stand: HashSet<u64> = rows_that_can_stand(fixes).into_values().flatten().collect();
        let mut found: Option<Repeat> = None;
        for earlier in store.recently_approved(batch.status.batch.dataset(), MAX_PROPOSALS, MAX_ROWS)? {
            let (earlier_fixes, earlier_changes) = store.proposal_fixes(earlier.number)?;
            let mut rows = answers.rows_repeating(&Answers::of(batch.contract(), &earlier_fixes, &earlier_changes));
            rows.retain(|row| can_stand.contains(row));
            if !rows.is_empty() && earlier.batch != batch.status.batch {
                found.get_or_insert(Repeat { earlier, rows: HashSet::default() }).rows.extend(rows);
            }
        }
        Ok(found)
    }
}
