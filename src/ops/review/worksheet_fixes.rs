//! The fixes in a filled-in worksheet.
//!
//! A spreadsheet rewrites numbers and dates in cells that nobody touched, so only `fix` and `action` are read back.

use super::worksheet_cells::{row_number, text_for_column};
use crate::fix::{Suggester, grouped};
use crate::model::{Action, Fix, Reason, Suggestion};
use crate::ops::read::Snapshot;
use crate::release::unguard_formula;
use crate::revision::{DecodedBlock, rows_by_id};
use crate::source::{CellKind, Delivered, Unreadable};
use crate::support::{Error, Result};
use crate::validate::{TableCell, read_typed_table, waiver_name};
use crate::value::Code;
use foldhash::HashMap;
use std::collections::BTreeMap;

const ACTIONS: &str = "set, clear, replace, add, exclude, dismiss, waive or suggested";

/// One filled-in line.
struct WorksheetLine {
    line: u64,
    row: Option<u64>,
    id: String,
    /// Why `id` is not that of `row`.
    wrong_id: Option<Box<Error>>,
    column: String,
    code: String,
    fix: TableCell,
    action: String,
    check: String,
}

/// What two lines may not decide differently for one row.
#[derive(PartialEq, Eq, Hash)]
enum Subject<'a> {
    Cell(&'a str),
    Record,
    AddedOn(u64),
    Other(&'a Action),
}

fn at_line(file: &Delivered, line: u64) -> impl Fn(Error) -> Error {
    move |error| Error { message: format!("{}, line {line}: {}", file.label(), error.message), ..error }
}

impl Snapshot {
    /// The fixes in a worksheet, or in any table with its columns `row` or `id`, `column`, `fix` and `action`.
    pub(crate) fn read_worksheet(&self, file: &Delivered) -> Result<Vec<Fix>> {
        let mut lines = Vec::new();
        let read = read_typed_table(file, &["row", "id", "column", "code", "fix", "action", "check"], |line, cells| {
            lines.extend(self.read_line(line, cells).map_err(at_line(file, line))?);
            Ok(())
        });
        // An unknown id above the line that could not be read is the first mistake.
        self.look_up_ids(file, &mut lines)?;
        read?;

        if lines.is_empty() {
            let hint = format!(
                "write a new value under `fix`, or under `action` one of {ACTIONS}; changes to other columns are not read"
            );
            return Err(Error::usage(format!("{} has no fixes", file.label()), hint));
        }

        let actions = self.actions_of(&lines)?;
        let mut decided = HashMap::with_capacity_and_hasher(lines.len(), Default::default());
        let mut is_new = Vec::new();
        for (line, action) in lines.iter().zip(&actions) {
            let action = action.as_ref().map_err(|error| at_line(file, line.line)((**error).clone()))?;
            let earlier = decided.insert((line.row, self.subject(line, action)), action);
            if earlier.is_some_and(|earlier| earlier != action) {
                let error =
                    Error::usage("an earlier line has another fix for the same cell or row", "keep one of them");
                return Err(at_line(file, line.line)(error));
            }
            is_new.push(earlier.is_none());
        }

        let actions = lines.into_iter().map(|line| line.row).zip(actions.into_iter().flatten());
        Ok(grouped(actions.zip(is_new).filter_map(|(action, is_new)| is_new.then_some(action))))
    }

    fn subject<'a>(&'a self, line: &WorksheetLine, action: &'a Action) -> Subject<'a> {
        match action {
            Action::Set { column, .. } => {
                Subject::Cell(self.contract().column(column).map_or(column, |at| &self.contract().fields[at].name))
            }
            Action::Exclude | Action::Dismiss | Action::Replace(_) => Subject::Record,
            Action::Add(_) => Subject::AddedOn(line.line),
            other => Subject::Other(other),
        }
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

        let row = (!row.text.is_empty()).then(|| row_number(row, !check.text.is_empty())).transpose()?;
        row.map(|row| self.reader.locate(row)).transpose()?;
        Ok(Some(WorksheetLine {
            line,
            row,
            id: unguard_formula(&id.text),
            wrong_id: None,
            column: column.text.clone(),
            code: code.text.clone(),
            fix: TableCell { text: unguard_formula(&fix.text), kind: fix.kind },
            action: action.text.to_lowercase(),
            check: check.text.clone(),
        }))
    }

    /// Gives its row to each line that has only an id, and holds the id of any other against its row.
    fn look_up_ids(&self, file: &Delivered, lines: &mut [WorksheetLine]) -> Result<()> {
        // Beside a row and its check, the id is only what a spreadsheet made of it.
        let needs_id = |it: &&mut WorksheetLine| {
            !it.id.is_empty() && (it.row.is_none() || (it.check.is_empty() && it.action != "add"))
        };
        let lines = Vec::from_iter(lines.iter_mut().filter(needs_id));
        let Some(first) = lines.first() else { return Ok(()) };
        let ids = Vec::from_iter(lines.iter().map(|line| line.id.as_str()));
        let found = rows_by_id(&self.reader, &ids).map_err(at_line(file, first.line))?;

        for (at, line) in lines.into_iter().enumerate() {
            let mut rows = found.rows(at);
            let first = rows.next();
            let unknown = || self.no_row_with(&format!("id {}", line.id));
            match (line.row, first) {
                (None, None) => return Err(at_line(file, line.line)(unknown())),
                (None, Some(only)) if rows.next().is_none() => line.row = Some(only),
                (None, Some(_)) => {
                    let message = format!("several rows have the id {}", line.id);
                    return Err(at_line(file, line.line)(Error::usage(message, "name the row by its number")));
                }
                (Some(_), None) => line.wrong_id = Some(unknown().into()),
                (Some(row), Some(first)) if first == row || rows.any(|it| it == row) => {}
                (Some(row), Some(_)) => {
                    let message = format!("row {row} does not have the id {}", line.id);
                    line.wrong_id = Some(Error::usage(message, "mend `row` or `id`, or give only one").into());
                }
            }
        }
        Ok(())
    }

    /// What each line does, or why it cannot be taken. Each block is read once.
    fn actions_of(&self, lines: &[WorksheetLine]) -> Result<Vec<Result<Action, Box<Error>>>> {
        let suggester = self.suggester()?;
        let mut actions = Vec::with_capacity(lines.len());
        let mut by_block = BTreeMap::<u32, Vec<(usize, usize)>>::new();
        for (at, line) in lines.iter().enumerate() {
            match line.row.filter(|_| line.action != "add") {
                Some(row) => {
                    let (block, index) = self.reader.locate(row)?;
                    by_block.entry(block).or_default().push((at, index));
                }
                None => actions.push((at, on_batch(line).map_err(Box::new))),
            }
        }

        let of_block = |decoded: DecodedBlock| {
            let action = |&(at, index): &(usize, usize)| {
                (at, self.on_row(&lines[at], &suggester, &decoded, index).map_err(Box::new))
            };
            Ok(Vec::from_iter(by_block[&decoded.number].iter().map(action)))
        };
        self.reader.scan(by_block.keys().copied(), of_block, |more| {
            actions.extend(more);
            Ok(())
        })?;
        actions.sort_by_cached_key(|(at, _)| *at);
        Ok(actions.into_iter().map(|(_, action)| action).collect())
    }

    fn on_row(
        &self,
        line: &WorksheetLine,
        suggester: &Suggester<'_>,
        decoded: &DecodedBlock,
        index: usize,
    ) -> Result<Action> {
        let contract = self.contract();
        let row = decoded.row(index);
        let note = decoded.block.note(index);
        if !line.check.is_empty() && line.check != self.check_of(row, note.map_or(&[], |note| note.proposals())) {
            let message = format!("this line is not for row {row} of {} as it stands now", self.name());
            return Err(Error::conflict(message, "write a new worksheet with `lazaret rejects --format csv`"));
        }
        if let Some(error) = &line.wrong_id {
            return Err((**error).clone());
        }

        let is_named = |code: Code, column: Option<usize>| {
            (line.code.is_empty() || code.name() == line.code)
                && (line.column.is_empty() || column.is_some_and(|at| contract.fields[at].name == line.column))
        };
        let mut findings = note.into_iter().flat_map(|note| &note.findings).enumerate();
        let finding = findings.find(|(_, it)| it.is_open() && is_named(it.cause.code, it.cause.column()));
        let unclear = |why: &str| Error::usage(format!("row {row}: {why}"), format!("`action` is one of {ACTIONS}"));

        match (line.action.as_str(), line.column.is_empty(), line.fix.text.is_empty()) {
            ("" | "set", false, false) | ("clear", false, true) => {
                let text = text_for_column(&line.fix, contract, &line.column, decoded, index)?;
                Ok(Action::Set { text, column: line.column.clone() })
            }
            ("", true, false) | ("replace", _, false) => Ok(Action::Replace(line.fix.text.clone())),
            ("exclude", _, true) => Ok(Action::Exclude),
            ("dismiss", _, true) => Ok(Action::Dismiss),
            ("waive", _, true) => finding
                .map(|(_, it)| Action::Waive(waiver_name(contract, it.cause)))
                .ok_or_else(|| unclear("it has no such finding")),
            ("suggested", _, true) => {
                let mut chosen = None;
                suggester.suggest(decoded, &[index], &|_| true, &mut |_, at, suggestions| {
                    if finding.is_some_and(|(meant, _)| meant == at) {
                        chosen = Suggestion::choose(&suggestions).map(|it| it.action.clone());
                    }
                })?;
                chosen.ok_or_else(|| unclear("it has no single suggestion"))
            }
            (action, ..) => {
                Err(unclear(&format!("the action {action:?} does not go with this line's `column` and `fix`")))
            }
        }
    }
}

fn on_batch(line: &WorksheetLine) -> Result<Action> {
    let fix = line.fix.text.clone();
    match line.action.as_str() {
        "add" => Ok(Action::Add(fix)),
        "waive" if !fix.is_empty() => Ok(Action::WaiveGate(fix)),
        _ => Err(Error::usage("this fix names no row", "fill in `row` or `id`")),
    }
}
