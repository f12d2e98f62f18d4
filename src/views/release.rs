//! A batch's latest revision as whoever publishes it needs it.

use super::checklist::{ChecklistItem, checklist};
use super::signing::Signing;
use crate::model::{BatchName, Role, Status};
use crate::ops::{Desk, PublishOptions, decisions_behind, publishable, restatement_of};
use crate::support::Result;

#[derive(Debug, Clone)]
pub struct ReleaseReview {
    pub status: Status,
    pub checklist: Vec<ChecklistItem>,
    /// Whether the actor may publish it.
    pub signing: Signing,
    /// Why the actor may not retract it.
    pub cannot_retract: Option<String>,
}

impl ReleaseReview {
    pub fn read(desk: &Desk, batch: &BatchName) -> Result<Self> {
        let snapshot = desk.snapshot(&batch.latest())?;
        let decisions = decisions_behind(desk, &snapshot)?;
        let waiting: Vec<u64> = desk.proposals(Some(batch), true)?.iter().map(|it| it.number).collect();
        let restatement = restatement_of(desk, &snapshot)?;

        Ok(Self {
            checklist: checklist(&snapshot.status, &waiting, &decisions, restatement.as_ref()),
            signing: Signing::of(&|allow_self| {
                publishable(desk, &snapshot.name(), PublishOptions { allow_self, ..PublishOptions::default() })
                    .map(drop)
            }),
            cannot_retract: desk.require(Role::Reviewer).err().map(|error| error.message),
            status: snapshot.status,
        })
    }
}
