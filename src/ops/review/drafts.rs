//! Drafts: the fixes that stewards have staged, and not yet proposed.

use super::preview::{Effect, Preview, UNNUMBERED};
use super::stale_steps::check_steps;
use crate::fix::{Changes, in_a_line, net_steps, review_up_to};
use crate::model::{Author, BatchName, Fix, Impact, Role, Total};
use crate::ops::desk::Desk;
use crate::ops::read::Snapshot;
use crate::store::{BatchHead, Draft, Tx};
use crate::support::{Error, Result};
use jiff::Timestamp;
use serde::Serialize;

/// Someone's draft, in brief.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DraftLine {
    /// Its batch.
    pub batch: BatchName,
    /// Who has it now.
    pub owner: String,
    /// Everyone who had a hand in it. None of them may approve it.
    pub authors: Vec<String>,
    /// When its first step was staged. For a draft from before times were kept, when the batch last changed.
    pub since: Timestamp,
    /// When it was last changed, if that is known.
    pub saved_at: Option<Timestamp>,
    /// In how many steps it can be undone.
    pub steps: usize,
    /// What it does, in a line.
    pub summary: String,
    /// How many rows its fixes name or add.
    pub rows: u64,
    /// What it added to the first total when it was saved, for each unit that moves.
    pub money: Vec<Total>,
    /// How it then moved every total.
    pub impact: Vec<Impact>,
}

impl DraftLine {
    pub(super) fn of(batch: &BatchHead, owner: &str, draft: Draft) -> Self {
        let authors = Author::names(&draft.authors);
        let as_typed = authors.iter().find(|name| name.to_lowercase() == owner.to_lowercase());
        let first_column = draft.impact.first().map(|it| &it.column);
        let moved = draft.impact.iter().filter(|it| Some(&it.column) == first_column && !it.change.is_zero());

        Self {
            batch: batch.name.clone(),
            owner: as_typed.map_or(owner, String::as_str).into(),
            since: draft.started_at.unwrap_or(batch.brief.at),
            saved_at: draft.saved_at,
            steps: draft.steps.len(),
            summary: in_a_line(&net_steps(None, &draft.steps).concat()),
            rows: draft.rows,
            money: moved.map(|it| Total { column: it.column.clone(), unit: it.unit.clone(), sum: it.change }).collect(),
            impact: draft.impact,
            authors,
        }
    }
}

impl Snapshot {
    /// What a draft's steps come to here: a fix to a row replaces the earlier ones that it contradicts.
    pub fn net_fixes(&self, steps: &[Vec<Fix>]) -> Vec<Fix> {
        net_steps(Some(&self.reader), steps).concat()
    }
}

impl Preview {
    /// What it does to each row of `before`, with up to `most` of them described.
    pub(crate) fn changes_up_to(&self, before: &Snapshot, most: usize) -> Result<Changes> {
        let changes = &self.effect.changes;
        if changes.named + changes.others <= changes.largest.len() as u64 {
            return Ok(changes.clone());
        }
        let largest = review_up_to(&before.reader, &self.reader, UNNUMBERED, most)?.largest;
        Ok(Changes { largest, ..*changes })
    }
}

/// The actor's draft as it is to be.
pub struct DraftEdit<'a> {
    /// The steps that the actor saw. It is a conflict if the draft has others by now.
    pub seen: &'a [Vec<Fix>],
    /// With none, the draft is removed.
    pub steps: &'a [Vec<Fix>],
    /// What they do; `None` if they no longer apply.
    pub effect: Option<&'a Effect>,
    /// Those whose work this edit brings into the draft.
    pub authors: &'a [Author],
}

impl Desk {
    /// Everyone's drafts on current deliveries, by batch. It reads no rows.
    pub fn drafts(&self, dataset: Option<&str>) -> Result<Vec<DraftLine>> {
        let store = self.store()?;
        let mut lines = Vec::new();
        for delivery in store.drafted_deliveries()? {
            let Some(batch) = store.batch_of(delivery)?.filter(|it| it.delivery == delivery) else { continue };
            if dataset.is_none_or(|name| name.eq_ignore_ascii_case(batch.name.dataset())) {
                lines.extend(drafts_on(self, &batch)?);
            }
        }
        lines.sort_by(|a, b| a.batch.cmp(&b.batch));
        Ok(lines)
    }

    /// Everyone's drafts on one batch's current delivery.
    pub fn drafts_on(&self, batch: &BatchName) -> Result<Vec<DraftLine>> {
        drafts_on(self, &self.find(batch)?)
    }

    /// The actor's staged fixes for a batch's delivery, as the steps in which they can be undone.
    pub fn draft(&self, batch: &Snapshot) -> Result<Vec<Vec<Fix>>> {
        Ok(self.store()?.draft_of(batch.revision.delivery, self.actor.name())?.steps)
    }

    /// What these steps of the actor's draft would do. It fails if a recheck has made one of them stale.
    pub(crate) fn preview_steps(&self, batch: &Snapshot, steps: &[Vec<Fix>]) -> Result<Preview> {
        if !batch.status.lookups.is_empty() {
            check_steps(batch, &self.store()?.draft_of(batch.revision.delivery, self.actor.name())?, steps)?;
        }
        self.preview(batch, &batch.net_fixes(steps))
    }

    /// Replaces the actor's draft; with no steps, removes it. Steps that do not apply are kept all the same.
    pub fn save_draft(&self, batch: &Snapshot, steps: &[Vec<Fix>]) -> Result<()> {
        let effect = self.preview(batch, &batch.net_fixes(steps)).ok().map(|it| it.effect);
        self.edit_draft(batch, &DraftEdit { seen: &self.draft(batch)?, steps, effect: effect.as_ref(), authors: &[] })
    }

    /// As [`Desk::save_draft`], for a caller that has tried the steps.
    pub(crate) fn edit_draft(&self, batch: &Snapshot, edit: &DraftEdit<'_>) -> Result<()> {
        self.require(Role::Steward)?;
        self.store()?.write(|tx| put_own_draft(self, tx, batch, edit, None).map(drop))
    }
}

fn drafts_on(desk: &Desk, batch: &BatchHead) -> Result<Vec<DraftLine>> {
    let drafts = if batch.is_retracted() { Vec::new() } else { desk.store()?.drafts(batch.delivery)? };
    Ok(drafts.into_iter().map(|(owner, draft)| DraftLine::of(batch, &owner, draft)).collect())
}

pub(super) fn changed_elsewhere() -> Error {
    Error::conflict("your draft was changed in another window, or taken over", "look at it, and try again")
}

/// `taken` is the draft that the edit brings in.
pub(super) fn put_own_draft(
    desk: &Desk,
    tx: &Tx<'_>,
    batch: &Snapshot,
    edit: &DraftEdit<'_>,
    taken: Option<&Draft>,
) -> Result<Draft> {
    let delivery = batch.revision.delivery;
    let old = tx.draft_of(delivery, desk.actor.name())?;
    if old.steps != edit.seen {
        return Err(changed_elsewhere());
    }

    let now = desk.now();
    let sources = Vec::from_iter([&old].into_iter().chain(taken));
    let staged_on = match batch.status.lookups.is_empty() {
        true => Vec::new(),
        false => Draft::revisions_of(edit.steps, &sources, batch.status.revision),
    };
    let started_at = taken.and_then(|it| it.started_at);
    let mut authors = old.authors;
    Author::join(&mut authors, edit.authors.iter().cloned().chain([Author::from(&desk.actor)]));
    let draft = Draft {
        steps: edit.steps.to_vec(),
        authors,
        started_at: [old.started_at, started_at, Some(now)].into_iter().flatten().min(),
        saved_at: Some(now),
        rows: Draft::count_rows(edit.steps),
        impact: edit.effect.map(|effect| effect.impact.clone()).unwrap_or_default(),
        staged_on,
    };
    tx.put_draft(delivery, desk.actor.name(), &draft)?;
    Ok(draft)
}
