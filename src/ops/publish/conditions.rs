//! What must hold before a revision is published.

use crate::gates::Blocker;
use crate::model::{BatchRef, Pin, Status};
use crate::ops::desk::Desk;
use crate::ops::read::check_in_use;
use crate::release::ColumnInfo;
use crate::store::BatchHead;
use crate::support::{Error, Result};

/// What a publisher allows beyond the usual.
#[derive(Debug, Clone, Copy, Default)]
pub struct PublishOptions {
    /// Signs off the actor's own redelivery, on record.
    pub allow_self: bool,
    /// Numbers the release after versions on the disk that this store does not know.
    pub past_unknown: bool,
    /// Publishes a column under another type than the dataset's last release gave it.
    pub mixed_types: bool,
}

/// The latest status if the actor may publish it, and whether they would sign their own redelivery.
pub fn publishable(desk: &Desk, batch: &BatchRef, options: PublishOptions) -> Result<(Status, bool)> {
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

    if status.release.is_none() && !options.mixed_types {
        check_types(desk, &head)?;
    }
    let delivery = desk.store()?.delivery(head.delivery)?;
    let reviser = Some(delivery.imported_by.as_str()).filter(|_| delivery.number > 1 && status.release.is_none());
    let is_self =
        desk.require_second_person(reviser, options.allow_self, &format!("the redelivery of {}", status.batch))?;
    Ok((status, is_self))
}

/// Readers take `current/` as one table, and some round to the first file's types without a word.
pub(super) fn check_types(desk: &Desk, batch: &BatchHead) -> Result<()> {
    let store = desk.store()?;
    let Some(last) = store.last_released(batch.name.dataset(), batch.id)? else {
        return Ok(());
    };
    let last = store.delivery(last)?;
    let own = store.delivery(batch.delivery)?;
    let theirs = ColumnInfo::of(&*desk.contract(&last.contract)?);
    let ours = ColumnInfo::of(&*desk.contract(&own.contract)?);

    let describe = |it: &ColumnInfo| {
        format!(
            "{} with {} places in {}",
            it.kind.name(),
            it.kind.scale(),
            it.unit.as_deref().unwrap_or("no fixed unit")
        )
    };

    let differs = |a: &ColumnInfo, b: &ColumnInfo| {
        a.kind != b.kind || a.unit.as_ref().zip(b.unit.as_ref()).is_some_and(|(a, b)| a != b)
    };
    match ours
        .iter()
        .find_map(|new| Some((new, theirs.iter().find(|old| old.is_named(&new.name) && differs(old, new))?)))
    {
        None => Ok(()),
        Some((new, old)) => Err(Error::unfit(
            format!(
                "{} is {} here, and {} in {}, so a reader of current/ could round or mix it",
                new.name,
                describe(new),
                describe(old),
                last.batch
            ),
            "keep the type, or give the column a new name; if your readers unite types, publish once with --mixed-types",
        )),
    }
}
