//! What may be done to a reconciliation: its breaks are explained, and no row is ever changed or left out.

use crate::model::{Action, Fix};
use crate::revision::RevisionReader;
use crate::support::{Error, Result};

/// Else its differences would no longer add up to that of the two sides.
pub fn check_only_explains(reader: &RevisionReader, fixes: &[Fix]) -> Result<()> {
    let Some(sides) = &reader.delivery.sides else { return Ok(()) };
    let batch = &reader.delivery.batch;
    match fixes.iter().find(|fix| !matches!(fix.action, Action::Waive(_) | Action::WaiveGate(_))) {
        None => Ok(()),
        Some(Fix { action: Action::Recheck, .. }) => Err(Error::unfit(
            format!("{batch} is a reconciliation, whose rows follow from its sides"),
            format!("run `lazaret reconcile --contract C --batch {}` again", batch.name()),
        )),
        Some(_) => Err(Error::unfit(
            format!("{batch} is a reconciliation, so its rows are never changed, added or left out"),
            format!(
                "explain a break with --waive CODE; or fix the figure in {} or {}, publish that, and reconcile again",
                sides.left.batch, sides.right.batch
            ),
        )),
    }
}
