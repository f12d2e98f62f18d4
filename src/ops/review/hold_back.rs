//! What is left of a proposal when its reviewer holds some rows back.

use super::preview::{Preview, preview_as};
use crate::fix::{first_unseen_row, in_a_line, split_fixes};
use crate::model::Fix;
use crate::ops::desk::Desk;
use crate::ops::read::Snapshot;
use crate::store::ApprovedPart;
use crate::support::{Error, ErrorKind, Result};
use foldhash::HashSet;

/// The fixes that an approval applies, and what they make of the batch.
pub(super) struct Approved {
    pub fixes: Vec<Fix>,
    pub after: Preview,
    /// `None` if they are all of the proposal's.
    pub part: Option<ApprovedPart>,
}

/// `whole` without the rows of `held`, which is in order. It fails unless the rest does only what `whole` showed.
pub(super) fn hold_back(
    desk: &Desk,
    before: &Snapshot,
    number: u64,
    whole: Approved,
    held: &[u64],
) -> Result<Approved> {
    if held.is_empty() {
        return Ok(whole);
    }
    check_named(before, number, &whole, held)?;

    let cannot = |why: String| {
        let hint = "hold back the rows that depend on each other together, or decline the proposal";
        Error::unfit(format!("proposal {number} cannot be approved in part: {why}"), hint)
    };
    let nothing_left = || Error::unfit(format!("nothing is left of proposal {number}"), "decline it instead");

    let (fixes, _) = split_fixes(&whole.fixes, held);
    if fixes.is_empty() {
        return Err(nothing_left());
    }
    let after = match preview_as(desk, before, &fixes, number) {
        Err(error) if error.kind == ErrorKind::Unfit => return Err(cannot(error.message)),
        result => result?,
    };

    match first_unseen_row(&before.reader, &whole.after.reader, &after.reader, held)? {
        Some(row) if held.contains(&row) => {
            return Err(cannot(format!("row {row} would change all the same, through another row")));
        }
        Some(row) => return Err(cannot(format!("row {row} would not end as it was shown"))),
        None => {}
    }
    let shown = &whole.after.effect.waived_gates;
    if let Some(gate) = after.effect.waived_gates.iter().find(|gate| !shown.iter().any(|it| it.has_figures_of(gate))) {
        return Err(cannot(format!("it would waive a figure that was not shown: {}", gate.failure())));
    }
    if after.changes_nothing(&before.status) {
        return Err(nothing_left());
    }

    let changes = &after.effect.changes;
    let still_changed: HashSet<u64> = changes.largest.iter().map(|it| it.row).collect();
    let described = whole.after.effect.changes.largest.iter().map(|it| it.row);
    let part = ApprovedPart {
        summary: in_a_line(&fixes, after.effect.repins),
        rows: changes.named,
        other_rows: changes.others,
        impact: after.effect.impact.clone(),
        unchanged: described.filter(|row| !still_changed.contains(row)).collect(),
    };
    Ok(Approved { fixes, after, part: Some(part) })
}

/// Only a row that a fix names can be held back.
fn check_named(before: &Snapshot, number: u64, whole: &Approved, held: &[u64]) -> Result<()> {
    let (_, their_fixes) = split_fixes(&whole.fixes, held);
    let named: HashSet<u64> = their_fixes.into_iter().flat_map(|fix| fix.rows).collect();
    let Some(&row) = held.iter().find(|row| !named.contains(row)) else { return Ok(()) };

    Err(match whole.after.effect.changes.largest.iter().find(|it| it.row == row) {
        Some(_) if row >= before.reader.next_row() => Error::usage(
            format!("proposal {number} adds row {row}, and an added row cannot be held back"),
            "decline the proposal, and have it made again without that row",
        ),
        Some(_) => Error::usage(
            format!("row {row} changes only through another row of proposal {number}"),
            "hold back that other row",
        ),
        None => Error::usage(
            format!("proposal {number} has no fix for row {row}"),
            format!("`lazaret proposals {number}` lists its rows"),
        )
        .for_scripts(),
    })
}
