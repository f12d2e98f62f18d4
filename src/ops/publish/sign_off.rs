//! Signing off and releasing a revision, and taking a batch out of use.
//!
//! The sign-off is recorded first, then carried out on the disk, then recorded as done. A retry finishes a
//! pending sign-off before anything else, so a revision never gets a second release.

use super::version::{check_types, write_version};
use crate::gates::Blocker;
use crate::model::{BatchName, BatchRef, EventKind, Pin, ProposalState, Role, Status};
use crate::ops::desk::{Desk, required_reason};
use crate::ops::read::check_in_use;
use crate::ops::review::close_proposal;
use crate::release::{Folder, Manifest, inspect};
use crate::store::{BatchHead, Publication, Retraction, Signoff};
use crate::support::{Error, Result, plural};
use serde_json::json;

impl Desk {
    /// Signs off and releases the latest revision; with a pinned one, only if that is still the latest.
    ///
    /// `past_unknown` numbers the release after versions on the disk that this store does not know.
    pub fn publish(&self, batch: &BatchRef, allow_self: bool, past_unknown: bool) -> Result<Status> {
        self.require_second_person(None, allow_self, "")?;
        let head = self.find(&batch.batch)?;
        let store = self.store()?;
        let folder = self.folder(&head.name)?;
        store.check_writable()?;
        if !folder.versions().exists() {
            // A refusal leaves no folder behind.
            publishable(self, batch, allow_self)?;
        }

        let _lock = folder.lock()?;
        finish_pending(self, &head, &folder, past_unknown)?;
        let (status, _) = publishable(self, batch, allow_self)?;
        let known: Vec<u32> = store.releases(head.id)?.iter().map(|release| release.signoff.number).collect();
        let newest_known = known.iter().copied().max().unwrap_or(0);
        let newest = folder.numbers().into_iter().max().unwrap_or(0);
        if newest > newest_known && (!past_unknown || status.release.is_some()) {
            return Err(unknown_release(&folder, newest));
        }

        if let Some(release) = &status.release {
            mend_current(self, &head, &folder, release.number)?;
            return Ok(status);
        }

        store.write(|tx| {
            let (status, is_self) = publishable(self, &head.name.at(Pin::Revision(status.revision)), allow_self)?;
            let by = self.actor.name().into();
let account = self.actor.account.clone();
let identity = self.require(Role::Reviewer)?;
            let signoff = Signoff { number: newest.max(newest_known) + 1, revision: status.revision, by, account, identity, is_self, at: self.now() };
            tx.add_signoff(head.id, &signoff)?;
            let summary = format!("revision {} as v{}{}", signoff.revision, signoff.number, if is_self { ", with --self" } else { "" });
            let detail = json!({ "revision": signoff.revision, "release": signoff.number, "self": is_self, "past_unknown": newest > newest_known });
            self.log(tx, EventKind::SignedOff, Some(&head.name), summary, detail)
        })?;
        finish_pending(self, &head, &folder, false)?;
        self.status(&head.name.at(Pin::Revision(status.revision)))
    }

    /// Takes a batch out of use, and its file out of `current/`. Its history and versions stay.
    pub fn retract(&self, batch: &BatchName, reason: &str) -> Result<Status> {
        self.require(Role::Reviewer)?;
        let reason = required_reason(reason)?;
        let head = self.find(batch)?;
        let store = self.store()?;
        let folder = self.folder(&head.name)?;
        store.check_writable()?;

        let _lock = folder.lock()?;
        finish_pending(self, &head, &folder, false)?;
        let newest_known = store.releases(head.id)?.iter().map(|release| release.signoff.number).max();
        if let Some(unknown) = folder.numbers().into_iter().max().filter(|&newest| Some(newest) > newest_known) {
            return Err(unknown_release(&folder, unknown));
        }

        store.write(|tx| {
            let now = self.find(batch)?;
            if now.is_retracted {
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
                format!("at revision {}", now.revision),
                json!({ "revision": now.revision, "reason": reason }),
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

pub fn unknown_release(folder: &Folder, number: u32) -> Error {
    Error::failure(
        format!(
            "{} is a release that this store does not know: the store is an older backup, or another store made it",
            folder.version(number).display()
        ),
        "use the store that made it; or bring this one up to date, and release its next revision after it with `lazaret publish --past-unknown`",
    )
}

/// The latest status if the actor may publish it, and whether they would sign their own redelivery.
pub fn publishable(desk: &Desk, batch: &BatchRef, allow_self: bool) -> Result<(Status, bool)> {
    let head = desk.find(&batch.batch)?;
    let status = desk.status(&batch.batch.latest())?;
    let asked = match batch.pin {
        Pin::Revision(number) => number,
        _ => desk.status(batch)?.revision,
    };

    if batch.pin != Pin::Latest && asked != status.revision {
        return Err(Error::conflict(
            format!("the latest revision of {} is {}, not {asked}", status.batch, status.revision),
            format!("look at `lazaret status {}` before you sign it", status.batch),
        )
        .for_scripts());
    }

    check_in_use(&status)?;
    let blockers = Blocker::all(&status);
    if !blockers.is_empty() {
        let mut remedies: Vec<String> = blockers.iter().map(|it| it.remedy(&status.batch)).collect();
        remedies.dedup();
        let causes = blockers.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        let error = Error::unfit(format!("{} is held by {causes}", status.batch), remedies.join("; "));
        return Err(if status.rows.quarantined > 0 { error.for_scripts() } else { error });
    }

    if status.release.is_none() {
        check_types(desk, &head)?;
    }
    let delivery = desk.store()?.delivery(head.delivery)?;
    let reviser = Some(delivery.imported_by.as_str()).filter(|_| delivery.number > 1 && status.release.is_none());
    let is_self = desk.require_second_person(reviser, allow_self, &format!("the redelivery of {}", status.batch))?;
    Ok((status, is_self))
}

/// A backup may hold a sign-off that was carried out and overtaken since. `past_unknown` only records that one.
fn finish_pending(desk: &Desk, batch: &BatchHead, folder: &Folder, past_unknown: bool) -> Result<()> {
    let store = desk.store()?;
    for signoff in store.releases(batch.id)?.into_iter().filter(|it| it.publication.is_none()).map(|it| it.signoff) {
        let later = folder.numbers().into_iter().max().filter(|&newest| newest > signoff.number);
        if let Some(unknown) = later.filter(|_| !past_unknown) {
            return Err(unknown_release(folder, unknown));
        }
        let is_new = !folder.version(signoff.number).exists();
        if is_new {
            write_version(desk, batch, folder, &signoff)?;
        }
        let path = folder.version(signoff.number);
        let (manifest, manifest_hash) = if is_new { Manifest::read(&path) } else { inspect(&path, false) }?;
        let is_ours = manifest.store_id == store.id()?
            && (manifest.status.revision, manifest.signed_off.at) == (signoff.revision, signoff.at);
        if !is_ours {
            return Err(unknown_release(folder, signoff.number));
        }
        if later.is_none() {
            folder.switch_to(signoff.number)?;
        }
        store.write(|tx| {
                let publication = Publication { at: manifest.published_at, manifest_hash, content_hash: manifest.content_hash.clone() };
                tx.add_publication(batch.id, signoff.revision, &publication)?;
                let summary = format!("v{}: revision {}, {}", signoff.number, signoff.revision, plural(manifest.status.rows.accepted, "row"));
                let detail = json!({ "release": signoff.number, "revision": signoff.revision, "content_hash": manifest.content_hash, "totals": manifest.status.totals, "self": signoff.is_self });
                desk.log(tx, EventKind::Published, Some(&batch.name), summary, detail)
            })?;
    }
    Ok(())
}

/// Publishing again puts back a current file that has gone.
fn mend_current(desk: &Desk, batch: &BatchHead, folder: &Folder, number: u32) -> Result<()> {
    if folder.current().exists() || desk.find(&batch.name)?.is_retracted {
        return Ok(());
    }
    inspect(&folder.version(number), false).and_then(|_| folder.switch_to(number))
}
