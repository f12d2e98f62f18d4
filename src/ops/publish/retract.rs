//! Taking a batch out of use.

use super::owner::check_owner;
use super::pending::{finish_pending, unknown_release};
use super::replacement::own_stand_in;
use crate::model::{BatchName, EventKind, ProposalState, Role, Status};
use crate::ops::desk::{Desk, required_reason};
use crate::ops::review::close_proposal;
use crate::store::Retraction;
use crate::support::Result;
use serde_json::json;

/// Fails unless the actor may retract a batch. Returns their own stand-in for it, if that is published.
pub fn retractable(desk: &Desk, batch: &BatchName, allow_self: bool) -> Result<Option<BatchName>> {
    let head = desk.find(batch)?;
    let Some((stand_in, importer)) = own_stand_in(desk, &head)? else {
        return desk.require_reviewer(allow_self).map(|_| None);
    };
    desk.require_none_of(&[importer], allow_self, &format!("{stand_in}, which would stand in for {},", head.name))?;
    Ok(Some(stand_in))
}

impl Desk {
    /// Takes a batch out of use, and its file out of `current/`. Its history and versions stay.
    pub fn retract(&self, batch: &BatchName, reason: &str) -> Result<Status> {
        self.retract_with(batch, reason, false)
    }

    /// As [`Desk::retract`]. With `allow_self` it is on record if the actor's own stand-in is left in the batch's place.
    pub fn retract_with(&self, batch: &BatchName, reason: &str, allow_self: bool) -> Result<Status> {
        self.require(Role::Reviewer)?;
        let reason = required_reason(reason)?;
        let head = self.find(batch)?;
        let store = self.store()?;
        let folder = self.folder(&head.name)?;
        store.check_writable()?;

        let _batch_lock = folder.lock()?;
        let _dataset_lock = folder.lock_dataset()?;
        finish_pending(self, &head, &folder, false)?;
        let newest_known = store.release_history(head.id)?.newest_number();
        if let Some(unknown) = folder.numbers().into_iter().max().filter(|&newest| Some(newest) > newest_known) {
            return Err(unknown_release(&folder, unknown));
        }
        if newest_known.is_some() {
            check_owner(self, &head.name, &folder)?;
        }

        let stand_in = retractable(self, batch, allow_self)?;
        let alone = stand_in.as_ref().map(|it| format!(", with --self, in favour of {it}")).unwrap_or_default();
        store.write(|tx| {
            let now = self.find(batch)?;
            if now.is_retracted() {
                return Ok(());
            }
            tx.add_retraction(
                now.id,
                &Retraction {
                    revision: now.revision,
                    by: self.actor.name().into(),
                    at: self.now(),
                    reason: reason.clone(),
                },
            )?;
            self.log(
                tx,
                EventKind::Retracted,
                Some(&now.name),
                format!("at revision {}{alone}", now.revision),
                json!({ "revision": now.revision, "reason": reason, "self": stand_in.is_some() }),
            )?;
            let mut open = tx.proposals(Some(now.id), true)?.into_iter();
            open.try_for_each(|it| {
                close_proposal(self, tx, it, ProposalState::Superseded, Some("the batch was retracted".into()))
                    .map(drop)
            })
        })?;
        folder.withdraw_current()?;
        self.status(&batch.latest())
    }
}
