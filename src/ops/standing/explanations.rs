//! Which approved explanations still hold for the breaks of a new reconciliation.
//!
//! An explanation is a standing fix that is bound to its very breaks. So it is not tried on the new rows, as others
//! are: each break is followed back, for as long as it stays the same, to where it was explained.

use crate::model::{BatchRef, Pin, RowState};
use crate::ops::desk::Desk;
use crate::reconcile::{KnownBreak, breaks_of};
use crate::revision::RevisionReader;
use crate::store::Proposal;
use crate::support::Result;
use crate::value::Code;
use foldhash::HashMap;
use std::collections::BTreeMap;

/// The breaks that one proposal explained, by their rows in the new reconciliation.
pub(super) struct Explained {
    /// The proposal that a person approved.
    pub first: Proposal,
    pub rows: BTreeMap<u64, Code>,
    /// Whether they were explained in this very batch, before a side was restated.
    pub is_of_same_batch: bool,
}

/// By key: the break's row and figures.
type Sought = HashMap<u128, (u64, u128)>;
/// By the proposal that explains them where they were found.
type Found = BTreeMap<u64, Vec<(u64, Code)>>;

/// `in_force` are the explanations that may still carry to a later batch.
pub(super) fn explained_before(desk: &Desk, new: &RevisionReader, in_force: &[&Proposal]) -> Result<Vec<Explained>> {
    if new.counts().of(RowState::Quarantined) == 0 {
        return Ok(Vec::new());
    }
    let own = earlier_deliveries(desk, new)?;
    let earlier = earlier_batches(desk, new, in_force)?;

    let mut all = BTreeMap::<(u64, bool), Explained>::new();
    for (run, is_of_same_batch) in [(own, true), (earlier, false)].into_iter().filter(|(run, _)| !run.is_empty()) {
        let is_open = |row: u64| all.values().all(|it| !it.rows.contains_key(&row));
        let mut sought = Sought::default();
        let of_break = |it: KnownBreak<'_>| is_open(it.row).then_some((it.key, (it.row, it.figures)));
        breaks_of(new, of_break, |(key, own)| _ = sought.insert(key, own))?;

        for (number, rows) in follow_back(desk, sought, &run)? {
            let last = desk.proposal(number)?;
            let first = last.applies.map_or(Ok(last), |it| desk.proposal(it.proposal))?;
            let new = Explained { first, rows: BTreeMap::new(), is_of_same_batch };
            all.entry((new.first.number, is_of_same_batch)).or_insert(new).rows.extend(rows);
        }
    }
    Ok(all.into_values().collect())
}

/// The last revision of each, newest first, as far back as any has an explanation.
fn earlier_deliveries(desk: &Desk, new: &RevisionReader) -> Result<Vec<BatchRef>> {
    let Some(batch) = desk.store()?.find_batch(&new.delivery.batch)? else { return Ok(Vec::new()) };
    let revisions = desk.store()?.revisions(batch.id)?;
    let lasts = revisions.chunk_by(|a, b| a.delivery == b.delivery).filter_map(<[_]>::last);
    let explained = lasts.skip_while(|it| it.status.quality.waived == 0);
    let mut run = Vec::from_iter(explained.map(|it| batch.name.at(Pin::Revision(it.status.revision))));
    run.reverse();
    Ok(run)
}

/// Nearest first, as far back as the oldest explanation in force, and at least one, where one may just have lapsed.
fn earlier_batches(desk: &Desk, new: &RevisionReader, in_force: &[&Proposal]) -> Result<Vec<BatchRef>> {
    let mut batches = desk.store()?.batches_before(&new.delivery.batch, usize::MAX, |it| !it.is_retracted())?;
    let oldest = batches.iter().rposition(|batch| in_force.iter().any(|it| it.batch == batch.name));
    batches.truncate(oldest.unwrap_or(0) + 1);
    Ok(batches.iter().map(|it| it.name.at(Pin::Revision(it.revision))).collect())
}

/// A break that is absent from a revision, or has other figures there, is followed no further.
fn follow_back(desk: &Desk, mut sought: Sought, run: &[BatchRef]) -> Result<Found> {
    let mut found = Found::new();
    for revision in run {
        if sought.is_empty() {
            break;
        }
        let mut still_open = Sought::default();
        let same = |it: KnownBreak<'_>| {
            let &(row, figures) = sought.get(&it.key).filter(|(_, figures)| *figures == it.figures)?;
            Some((it.key, (row, figures), it.code, it.explained_by))
        };
        breaks_of(&desk.snapshot(revision)?.reader, same, |(key, own, code, explained_by)| match explained_by {
            Some(number) => found.entry(number).or_default().push((own.0, code)),
            None => _ = still_open.insert(key, own),
        })?;
        sought = still_open;
    }
    Ok(found)
}
