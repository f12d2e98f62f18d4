//! Approving the uses that need no review.

use crate::model::{BatchName, ProposalState};
use crate::ops::desk::Desk;
use crate::ops::review::{Signature, approve_as};
use crate::support::{ErrorKind, Result};

/// Approves a batch's waiting uses that need no review, each in the name of whoever approved what it applies.
///
/// Returns the last revision that this made. One that has gone stale stays open, and holds the batch.
pub fn approve_uses(desk: &Desk, batch: &BatchName) -> Result<Option<u32>> {
    let mut revision = None;
    for waiting in desk.proposals(Some(batch), true)? {
        let Some(applies) = waiting.applies.filter(|it| !it.needs_review) else { continue };
        let standing = desk.proposal(applies.proposal)?;
        let end = desk.store()?.end_of(standing.number)?;
        let Some(answer) = standing.answer.filter(|it| it.state == ProposalState::Approved && end.is_none()) else {
            continue;
        };
        let signature = Signature { by: answer.by, is_self: answer.is_self, is_standing: true };
        match approve_as(desk, waiting.number, &Default::default(), &|_| Ok(signature.clone())) {
            Err(error) if error.kind == ErrorKind::Conflict => {}
            status => revision = Some(status?.revision),
        }
    }
    Ok(revision)
}
