//! Whether a table goes on in another sheet, without its header.

use super::book::{Sheet, Sheets, Workbook};
use super::field::text_of;
use crate::source::heading::{HeaderNames, fold};
use crate::source::limits::MAX_LOOKAHEAD_LINES;
use crate::source::stream::StreamResult;
use std::collections::BTreeSet;

/// Bounds the memory that the shapes of one sheet take.
const MAX_CELLS: usize = 200_000;

/// What a row's cells are, whatever they say.
#[derive(Default)]
pub(super) struct RowShape {
    /// Each cell's column, and whether it is a number or a date, or starts like one.
    cells: BTreeSet<(u32, bool)>,
    /// The contract's columns that it names.
    named: BTreeSet<usize>,
    is_total: bool,
}

impl RowShape {
    /// Whether it names every required column. Where none is required, any column will do.
    pub fn is_header(&self, headers: &HeaderNames) -> bool {
        !self.named.is_empty() && headers.required.is_subset(&self.named)
    }

    fn has_figure(&self) -> bool {
        self.cells.iter().any(|(_, is_figure)| *is_figure)
    }
}

/// Of the rows at the top of a sheet that have cells.
pub(super) fn first_rows(
    file: &mut dyn Sheets,
    workbook: &Workbook,
    sheet: &Sheet,
    headers: &HeaderNames,
) -> StreamResult<Vec<RowShape>> {
    let mut cells = file.cells(sheet)?;
    let mut rows = Vec::new();
    let mut row = RowShape::default();
    let mut number = None;
    let mut read = 0;
    while let Some(cell) = cells.next_filled()?.filter(|cell| cell.at.row as usize <= MAX_LOOKAHEAD_LINES) {
        if number.replace(cell.at.row).is_some_and(|last| last != cell.at.row) {
            rows.push(std::mem::take(&mut row));
        }
        let text = text_of(cell, workbook)?;
        let starts_with_digit = |text: &str| {
            text.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(|c: char| c.is_ascii_digit())
        };
        read += 1;
        if read <= MAX_CELLS {
            row.cells.insert((cell.at.column, text.is_none_or(starts_with_digit)));
        }
        row.named.extend(headers.columns_under(text.unwrap_or(&cell.value)));
        row.is_total |=
            text.is_some_and(|text| matches!(fold(text).trim_end_matches(':'), "total" | "grand total" | "sum"));
    }
    rows.push(row);
    Ok(rows)
}

/// Whether at least half of the rows of `other` could stand under the header of `table`, and have no header of their own.
pub(super) fn continues(table: &[RowShape], other: &[RowShape], headers: &HeaderNames) -> bool {
    let mut rows = table.iter().skip_while(|row| !row.is_header(headers));
    let Some(header) = rows.next() else { return false };
    let mut seen: BTreeSet<(u32, bool)> = rows.flat_map(|row| &row.cells).copied().collect();
    // A column that has no value yet may come to have either sort.
    for &(column, _) in &header.cells {
        if !seen.contains(&(column, true)) && !seen.contains(&(column, false)) {
            seen.extend([(column, true), (column, false)]);
        }
    }

    let least = header.cells.len().div_ceil(2).max(2).min(header.cells.len());
    let fits =
        |row: &RowShape| row.has_figure() && !row.is_total && row.cells.len() >= least && row.cells.is_subset(&seen);
    let is_other_header = |row: &RowShape| !row.has_figure() && row.cells.len() >= least && row.named.is_empty();
    let Some(first) = other.iter().position(fits) else { return false };
    let rows = &other[first..];
    !other[..first].last().is_some_and(is_other_header) && 2 * rows.iter().filter(|row| fits(row)).count() >= rows.len()
}
