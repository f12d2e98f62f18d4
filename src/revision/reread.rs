//! The released rows that another reading of the same bytes gives differently.

use super::by_line::{RowCursor, pair_by_line};
use super::cell_change::CellChange;
use super::reader::RevisionReader;
use crate::block::Note;
use crate::contract::Contract;
use crate::model::{RowState, Standing};
use crate::support::{Result, list};
use serde::Serialize;
use std::fmt;

/// One row with both of its readings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RereadRow {
    /// Its number in the release; `None` if the line was not taken for a row then.
    pub row: Option<u64>,
    /// Its line.
    pub line: u64,
    /// What it would be now; `None` if the line is no longer a row.
    pub state: Option<RowState>,
    /// Each cell as it was released, and as it would be read now.
    pub cells: Vec<CellChange>,
    /// Why it would be held now.
    pub findings: Vec<String>,
}

impl fmt::Display for RereadRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match (self.row, self.state) {
            (None, _) => Some("was no row, and is one now".to_owned()),
            (_, None) => Some("is no longer a row".to_owned()),
            _ => None,
        };
        let cells = self.cells.iter().map(ToString::to_string);
        let held = self.findings.iter().map(|message| format!("now held: {message}"));
        let row = self.row.map(|row| format!("row {row}, ")).unwrap_or_default();
        write!(f, "{row}line {}: {}", self.line, list(what.into_iter().chain(cells).chain(held)))
    }
}

/// Hands on each row of `released` that `now` has differently. `now` is the delivery read again, before any fix.
///
/// Rows are matched by line, since a line that was no row may be one now.
pub fn reread_rows(released: &RevisionReader, now: &RevisionReader, each: &mut dyn FnMut(RereadRow)) -> Result<()> {
    let [old, new] =
        [released, now].map(|it| RowCursor::new(it, it.blocks_where(|summary| summary.counts.received > 0)));
    pair_by_line(old, new, &Default::default(), |old, new| {
        let Some(line) = old.or(new).and_then(|(decoded, index)| decoded.block.line(index)) else { return };
        if old.is_some_and(|(decoded, index)| decoded.block.state(index) != RowState::Accepted) {
            return;
        }

        let note = old.and_then(|(decoded, index)| decoded.block.note(index));
        let is_fixed = |column: Option<&str>| note.is_some_and(|note| is_fixed(&released.contract, note, column));
        let before = old.map(|(decoded, index)| decoded.view_values(&released.contract, index));
        let after = new.map(|(decoded, index)| decoded.view_values(&now.contract, index));
        let old_row = before.as_ref();
        let mut cells = CellChange::between(old_row, after.as_ref());
        cells.retain(|cell| !is_fixed(Some(&cell.column)));
        let findings = after.iter().flat_map(|row| &row.findings).filter(|new| {
            let was_there = old_row.is_some_and(|row| row.findings.iter().any(|old| old.cause == new.cause));
            new.standing == Standing::Open && !was_there && !is_fixed(new.column.as_deref())
        });
        let findings: Vec<String> = findings.map(|finding| finding.message.clone()).collect();

        if before.is_none() || after.is_none() || !cells.is_empty() || !findings.is_empty() {
            each(RereadRow { row: old_row.map(|it| it.row), line, state: after.map(|it| it.state), cells, findings });
        }
    })
}

/// Whether a fix, and not the reading, accounts for a cell or, with no column, for a finding on the whole row.
fn is_fixed(contract: &Contract, note: &Note, column: Option<&str>) -> bool {
    let input = column.and_then(|name| contract.column(name).ok()).filter(|&at| at < contract.inputs);
    let is_set = |at: usize| {
        note.edit
            .as_ref()
            .is_some_and(|edit| edit.record.is_some() || edit.sets.iter().any(|(set, _)| usize::from(*set) == at))
    };
    note.changed_by.is_some() && input.is_none_or(is_set)
}
