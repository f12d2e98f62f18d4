//! Which of a workbook's sheets is the delivery.

use super::book::{Sheet, Sheets, Workbook};
use super::continued::{continues, first_rows};
use crate::contract::Contract;
use crate::source::heading::HeaderNames;
use crate::source::stream::{StreamError, StreamResult};
use crate::support::{Error, Result, list, nearest};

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
        _ => sheet_with_header(file, workbook, &filled, &request.headers, label),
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

/// The one sheet with the contract's header, unless its rows go on in another.
fn sheet_with_header<'a>(
    file: &mut dyn Sheets,
    workbook: &Workbook,
    sheets: &[&'a Sheet],
    headers: &HeaderNames,
    label: &str,
) -> StreamResult<&'a Sheet> {
    let mut found = Vec::new();
    let mut table = Vec::new();
    for &sheet in sheets {
        let rows = first_rows(file, workbook, sheet, headers)?;
        if rows.iter().any(|row| row.is_header(headers)) {
            found.push(sheet);
            table = rows;
        }
    }
    let only = match found.as_slice() {
        [] => return Err(unnamed(label, "has several sheets", sheets)),
        [only] => *only,
        several => return Err(unnamed(label, "has several sheets with the contract's header", several)),
    };

    for other in sheets.iter().filter(|sheet| sheet.position != only.position) {
        if continues(&table, &first_rows(file, workbook, other, headers)?, headers) {
            let message =
                format!("{label} seems to go on from the sheet {:?} in the sheet {:?}", only.name, other.name);
            let hint = format!(
                "have all rows sent in one sheet; or, to leave the other out, set source.sheet = {:?}",
                only.name
            );
            return Err(Error::usage(message, hint).into());
        }
    }
    Ok(only)
}
