//! The terms on which a new proposal is to stand.

use super::remedy::Remedy;
use crate::fix::{Binding, StandingFix};
use crate::model::Fix;
use crate::ops::desk::Desk;
use crate::ops::read::Snapshot;
use crate::revision::RevisionReader;
use crate::support::{Error, Result};
use jiff::ToSpan;
use jiff::civil::Date;
use std::collections::BTreeSet;

/// For how many days a fix stands, unless its author says otherwise.
const DEFAULT_DAYS: i32 = 90;

/// The day from which a standing fix counts: today, or its batch's day if that is still to come.
pub fn first_day(desk: &Desk, reader: &RevisionReader) -> Date {
    let today = desk.today(&reader.contract);
    reader.delivery.batch.date().map_or(today, |day| day.max(today))
}

pub fn default_end(desk: &Desk, reader: &RevisionReader) -> Date {
    first_day(desk, reader).saturating_add(DEFAULT_DAYS.days())
}

impl Desk {
    /// `None` unless the remedy asks to stand. `fixes` are what it has come to in `batch`.
    pub(crate) fn standing_terms(
        &self,
        batch: &Snapshot,
        remedy: &Remedy,
        fixes: &[Fix],
    ) -> Result<Option<StandingFix>> {
        // An explanation stands unasked.
        let explanation = |until| Ok(StandingFix::of_explanation(batch.contract(), fixes, until));
        let is_reconciliation = batch.contract().reconcile.is_some();
        let Remedy::Standing { remedy, until, only_rows, condition } = remedy else {
            return if is_reconciliation { explanation(default_end(self, &batch.reader)) } else { Ok(None) };
        };
        let until = until.unwrap_or_else(|| default_end(self, &batch.reader));
        if until < self.today(batch.contract()) {
            return Err(Error::usage(format!("{until} has passed, so the fix would never apply"), "give a later day"));
        }
        if is_reconciliation {
            return explanation(until);
        }
        let chosen = only_rows.as_ref().map(|rows| on_rows(fixes, rows));
        let fixes = chosen.as_deref().unwrap_or(fixes);
        if fixes.is_empty() {
            return Err(Error::usage("no fix is chosen to stand", "choose at least one"));
        }

        let binding = Binding::new(&batch.reader, until);
        match &**remedy {
            Remedy::Actions(selection, _) => binding.of_selection(selection, fixes),
            Remedy::Suggested(selection) if !selection.is_empty() => binding.of_selection(selection, fixes),
            _ => binding.of_rows(fixes, condition.as_deref()),
        }
        .map(Some)
    }
}

fn on_rows(fixes: &[Fix], rows: &BTreeSet<u64>) -> Vec<Fix> {
    let part = |fix: &Fix| Fix {
        rows: fix.rows.iter().copied().filter(|row| rows.contains(row)).collect(),
        action: fix.action.clone(),
    };
    fixes.iter().map(part).filter(|fix| !fix.rows.is_empty()).collect()
}
