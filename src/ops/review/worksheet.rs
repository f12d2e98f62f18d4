//! The spreadsheet round trip: one line for each open finding, with columns to fill in.
//!
//! A spreadsheet rewrites numbers and dates in cells that nobody touched, so only `fix` and `action` are read back.

use super::worksheet_cells::{row_number, text_for_column};
use crate::fix::grouped;
use crate::model::{Action, Fix, Reason, RowState, Standing, Suggestion};
use crate::ops::read::{RowRef, Snapshot};
use crate::release::{CsvWriter, unguard_formula};
use crate::revision::{Row, Selection};
use crate::source::{CellKind, Delivered, Unreadable};
use crate::support::{Error, Result, sha256_hex};
use crate::validate::{TableCell, read_typed_table, waiver_name};
use foldhash::HashMap;
use std::io::Write;

const HEADER: [&str; 12] =
    ["row", "line", "id", "column", "code", "value", "fix", "action", "suggestion", "message", "raw", "check"];
const ACTIONS: &str = "set, clear, replace, add, exclude, dismiss, waive or suggested";

/// One filled-in line.
struct WorksheetLine {
    line: u64,
    row: Option<u64>,
    id: String,
    column: String,
    code: String,
    fix: TableCell,
    action: String,
    check: String,
}

impl Snapshot {
    /// Ties a line to its row as it stood, so that a worksheet cannot land on another delivery or a changed row.
    fn check_of(&self, row: &Row) -> String {
        let hash = sha256_hex(format!(
            "{} {} {} {:?}",
            self.status.batch,
            self.reader.delivery.sha256,
            row.row,
            row.proposals.last()
        ));
        format!("k{}", &hash[..10])
    }

    /// Writes the selected rejects as CSV, and returns how many cells were guarded against being run as formulas.
    pub fn write_worksheet(&self, selection: &Selection, is_verbatim: bool, out: &mut dyn Write) -> Result<u64> {
        // Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        writeln!(out, "\u{feff}{}", HEADER.join(","))?;
        let lines = |rows: Vec<Row>| {
            let mut csv = CsvWriter::new(is_verbatim);
            for (row, finding) in rows
                .iter()
                .flat_map(|row| row.findings.iter().filter(|it| it.standing == Standing::Open).map(move |it| (row, it)))
            {
                let number = row.row.to_string();
                let line = row.line.map(|line| line.to_string()).unwrap_or_default();
                let suggestions =
                    finding.suggestions.iter().map(|it| it.value.as_str()).collect::<Vec<_>>().join(" or ");
                let [id, column, raw] =
                    [&row.id, &finding.column, &row.raw].map(|it| it.as_deref().unwrap_or_default());
                csv.record([
                    &number,
                    &line,
                    id,
                    column,
                    finding.code.name(),
                    &finding.value,
                    "",
                    "",
                    &suggestions,
                    &finding.message,
                    raw,
                    &self.check_of(row),
                ]);
            }
            Ok(csv)
        };

        let mut guarded = 0;
        self.map_rows(&Selection { state: Some(RowState::Quarantined), ..selection.clone() }, lines, |csv| {
            guarded += csv.guarded;
            Ok(out.write_all(csv.text.as_bytes())?)
        })?;
        Ok(guarded)
    }

    /// The fixes in a worksheet, or in any table with its columns `row` or `id`, `column`, `fix` and `action`.
    pub(crate) fn read_worksheet(&self, file: &Delivered) -> Result<Vec<Fix>> {
        let mut entries = Vec::new();
        let at_line = |line: u64| {
            move |error: Error| Error { message: format!("{}, line {line}: {}", file.label(), error.message), ..error }
        };
        read_typed_table(file, &["row", "id", "column", "code", "fix", "action", "check"], |line, cells| {
            entries.extend(self.read_line(line, cells).map_err(at_line(line))?);
            Ok(())
        })?;

        if entries.is_empty() {
            let hint = format!(
                "write a new value under `fix`, or under `action` one of {ACTIONS}; changes to other columns are not read"
            );
            return Err(Error::usage(format!("{} has no fixes", file.label()), hint));
        }

        let mut rows = HashMap::default();
        let mut actions = indexmap::IndexMap::new();
        let selection =
            Selection { rows: entries.iter().filter_map(|entry| entry.row).collect(), ..Selection::default() };
        if !selection.rows.is_empty() {
            self.rows(&selection, |row| {
                rows.insert(row.row, row);
                Ok(())
            })?;
        }

        for entry in &entries {
            let action = self.action(entry, entry.row.and_then(|row| rows.get(&row))).map_err(at_line(entry.line))?;
            let subject = match &action {
                Action::Set { column, .. } => {
                    let name = self.contract().column(column).map_or(column, |at| &self.contract().fields[at].name);
                    format!("set {name}")
                }
                Action::Exclude | Action::Dismiss | Action::Replace(_) => "record".into(),
                Action::Add(_) => entry.line.to_string(),
                other => other.to_string(),
            };
            if actions.insert((entry.row, subject), action.clone()).is_some_and(|earlier| earlier != action) {
                return Err(at_line(entry.line)(Error::usage(
                    "an earlier line has another fix for the same cell or row",
                    "keep one of them",
                )));
            }
        }
        Ok(grouped(actions.into_iter().map(|((row, _), action)| (row, action))))
    }

    /// `None` for a line that nobody filled in.
    fn read_line(&self, line: u64, cells: &[TableCell]) -> Result<Option<WorksheetLine>> {
        let [row, id, column, code, fix, action, check] = cells else { return Ok(None) };
        if fix.text.is_empty() && action.text.is_empty() {
            return Ok(None);
        }
        if let Some(broken) = [row, column, fix, action].into_iter().find(|cell| cell.kind == CellKind::Broken) {
            let reason =
                if broken.text.starts_with('#') { Unreadable::reason_of(&broken.text) } else { Reason::Nested };
            return Err(Error::usage(format!("{:?} {reason}", broken.text), "type the value itself into that cell"));
        }
        if row.text.is_empty() && id.kind == CellKind::LongNumber {
            let message = format!("the id {} is a number of which a spreadsheet keeps only 15 digits", id.text);
            return Err(Error::usage(message, "name the row by its number, or format the ids as text"));
        }

        let id = unguard_formula(&id.text);
        Ok(Some(WorksheetLine {
            line,
            row: self.row_named(row, &id, !check.text.is_empty())?,
            id,
            column: column.text.clone(),
            code: code.text.clone(),
            fix: TableCell { text: unguard_formula(&fix.text), kind: fix.kind },
            action: action.text.to_lowercase(),
            check: check.text.clone(),
        }))
    }

    fn row_named(&self, row: &TableCell, id: &str, has_check: bool) -> Result<Option<u64>> {
        if !row.text.is_empty() {
            let number = row_number(row, has_check)?;
            return self.reader.locate(number).map(|_| Some(number));
        }
        match (!id.is_empty()).then(|| self.find(&RowRef::Id(id.into()))).transpose()?.as_deref() {
            None => Ok(None),
            Some([only]) => Ok(Some(*only)),
            Some(_) => Err(Error::usage(format!("several rows have the id {id}"), "name the row by its number")),
        }
    }

    fn action(&self, entry: &WorksheetLine, row: Option<&Row>) -> Result<Action> {
        let fix = entry.fix.text.clone();
        let column = entry.column.clone();
        let row = match (entry.action.as_str(), row) {
            ("add", _) => return Ok(Action::Add(fix)),
            ("waive", None) if !fix.is_empty() => return Ok(Action::WaiveGate(fix)),
            (_, None) => return Err(Error::usage("this fix names no row", "fill in `row` or `id`")),
            (_, Some(row)) => row,
        };

        if !entry.check.is_empty() && entry.check != self.check_of(row) {
            let message = format!("this line is not for row {} of {} as it stands now", row.row, self.name());
            return Err(Error::conflict(message, "write a new worksheet with `lazaret rejects --format csv`"));
        }

        // Beside a check, the id is only what a spreadsheet made of it.
        if entry.check.is_empty()
            && !entry.id.is_empty()
            && row.id.as_ref() != Some(&entry.id)
            && !self.find(&RowRef::Id(entry.id.clone()))?.contains(&row.row)
        {
            return Err(Error::usage(
                format!("row {} does not have the id {}", row.row, entry.id),
                "mend `row` or `id`, or give only one",
            ));
        }

        let mut open = row.findings.iter().filter(|it| it.standing == Standing::Open);
        let finding = open.find(|it| {
            (entry.code.is_empty() || it.code.name() == entry.code)
                && (column.is_empty() || it.column.as_ref() == Some(&column))
        });
        let unclear =
            |why: &str| Error::usage(format!("row {}: {why}", row.row), format!("`action` is one of {ACTIONS}"));

        match (entry.action.as_str(), column.is_empty(), fix.is_empty()) {
            ("" | "set", false, false) | ("clear", false, true) => {
                Ok(Action::Set { text: text_for_column(&entry.fix, self.contract(), &column, row)?, column })
            }
            ("", true, false) | ("replace", _, false) => Ok(Action::Replace(fix)),
            ("exclude", _, true) => Ok(Action::Exclude),
            ("dismiss", _, true) => Ok(Action::Dismiss),
            ("waive", _, true) => finding
                .map(|it| Action::Waive(waiver_name(self.contract(), it.cause)))
                .ok_or_else(|| unclear("it has no such finding")),
            ("suggested", _, true) => finding
                .and_then(|it| Suggestion::choose(&it.suggestions))
                .map(|it| it.action.clone())
                .ok_or_else(|| unclear("it has no single suggestion")),
            (action, ..) => {
                Err(unclear(&format!("the action {action:?} does not go with this line's `column` and `fix`")))
            }
        }
    }
}
