//! Which of a workbook's sheets is the delivery.

use super::book::{Sheet, Sheets, Workbook};
use super::field::text_of;
use crate::contract::Contract;
use crate::source::heading::HeaderNames;
use crate::source::limits::MAX_LOOKAHEAD_LINES;
use crate::source::stream::{StreamError, StreamResult};
use crate::support::{Error, Result, list, nearest};
use std::collections::BTreeSet;

/// What the contract says about the sheet to read.
pub struct SheetRequest {
    name: Option<String>,
    headers: HeaderNames,
    pub(super) trusts_formulas: bool,
}

impl SheetRequest {
    pub fn of(contract: &Contract) -> Self {
        Self {
            name: contract.source.sheet.clone(),
            headers: HeaderNames::of(contract),
            trusts_formulas: contract.source.trusts_formulas,
        }
    }
}

/// The sheet that is named; or else the only visible one that has cells, or that has the contract's header.
pub(super) fn choose_sheet<'a>(
    file: &mut dyn Sheets,
    workbook: &'a Workbook,
    request: &SheetRequest,
    label: &str,
) -> StreamResult<&'a Sheet> {
    if let Some(wanted) = &request.name {
        return Ok(named_sheet(&workbook.sheets, wanted, label)?);
    }

    let filled = filled_sheets(file, workbook.sheets.iter().filter(|sheet| !sheet.is_hidden))?;
    match filled.as_slice() {
        [] => {
            let hidden = filled_sheets(file, workbook.sheets.iter().filter(|sheet| sheet.is_hidden))?;
            if !hidden.is_empty() {
                return Err(unnamed(label, "has cells only in hidden sheets", &hidden));
            }
            workbook.sheets.first().ok_or_else(|| StreamError::damaged("the workbook has no sheet"))
        }
        [only] => Ok(only),
        _ => match sheets_with_header(file, workbook, &filled, &request.headers)?.as_slice() {
            [] => Err(unnamed(label, "has several sheets", &filled)),
            [only] => Ok(only),
            several => Err(unnamed(label, "has several sheets with the contract's header", several)),
        },
    }
}

fn named_sheet<'a>(sheets: &'a [Sheet], wanted: &str, label: &str) -> Result<&'a Sheet> {
    let is_alike = |sheet: &&Sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase();
    if let Some(sheet) = sheets.iter().find(|sheet| sheet.name == wanted).or_else(|| sheets.iter().find(is_alike)) {
        return Ok(sheet);
    }

    let names = || sheets.iter().map(|sheet| sheet.name.as_str());
    let hint = match nearest(wanted, names()) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("it has {}", list(names())),
    };
    Err(Error::unfit(format!("{label} has no sheet {wanted:?}"), hint))
}

fn unnamed(label: &str, why: &str, sheets: &[&Sheet]) -> StreamError {
    let first = sheets.first().map_or("", |sheet| &sheet.name);
    let message = format!("{label} {why}: {}", list(sheets.iter().map(|sheet| &sheet.name)));
    let hint = format!("name one in the contract, as in source.sheet = {first:?}, or to `init` with --sheet");
    Error::usage(message, hint).into()
}

fn filled_sheets<'a>(file: &mut dyn Sheets, sheets: impl Iterator<Item = &'a Sheet>) -> StreamResult<Vec<&'a Sheet>> {
    let mut filled = Vec::new();
    for sheet in sheets {
        if file.cells(sheet)?.next_filled()?.is_some() {
            filled.push(sheet);
        }
    }
    Ok(filled)
}

/// The sheets with a row that names every required column. Where none is required, any column will do.
fn sheets_with_header<'a>(
    file: &mut dyn Sheets,
    workbook: &Workbook,
    sheets: &[&'a Sheet],
    headers: &HeaderNames,
) -> StreamResult<Vec<&'a Sheet>> {
    let mut found = Vec::new();
    for &sheet in sheets {
        let mut cells = file.cells(sheet)?;
        let mut row = 0;
        let mut named = BTreeSet::new();
        while let Some(cell) = cells.next_filled()?.filter(|cell| cell.at.row as usize <= MAX_LOOKAHEAD_LINES) {
            if std::mem::replace(&mut row, cell.at.row) != cell.at.row {
                named.clear();
            }
            named.extend(headers.columns_under(text_of(cell, workbook)?.unwrap_or(&cell.value)));
            if !named.is_empty() && headers.required.is_subset(&named) {
                found.push(sheet);
                break;
            }
        }
    }
    Ok(found)
}
