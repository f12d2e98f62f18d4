//! A worksheet as comma-separated text, one record for each of its rows.

use super::cell::write_cell;
use crate::contract::MAX_COLUMNS;
use crate::source::archive::Capped;
use crate::source::delivered::Delivered;
use crate::source::stream::{StreamError, StreamResult, pump};
use crate::support::{Error, Result, list, nearest};
use calamine::{DataRef, Reader, Sheet, SheetType, SheetVisible, Xlsx};
use std::io::{self, BufReader, BufWriter, Write};

/// Shared strings and styles are held in memory, unlike the sheets.
const MAX_HELD_BYTES: u64 = 256 << 20;
const MAX_ROWS: u32 = 1 << 20;

type Workbook = Xlsx<BufReader<Delivered>>;

pub fn write_sheet(file: &Delivered, name: Option<&str>, wants_percent: bool, out: &mut impl Write) -> StreamResult {
    check_size(file)?;
    let open = || Workbook::new(BufReader::new(file.clone())).map_err(StreamError::damaged);
    let mut workbook = open()?;
    let name = choose_sheet(&mut workbook, name, file)?;
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(StreamError::damaged)?;

    // The library yields a cell's formula or its style, so styles take a second pass beside the first.
    let is_percent = |style: &calamine::Style| {
        style.number_format.as_ref().is_some_and(|format| is_percent_format(&format.format_code))
    };
    let percent_styles: Vec<bool> = cells.styles().iter().map(is_percent).collect();
    let mut twin = (wants_percent && percent_styles.contains(&true)).then(open).transpose()?;
    let mut styles =
        twin.as_mut().map(|twin| twin.worksheet_cells_reader(&name).map_err(StreamError::damaged)).transpose()?;

    let mut out = BufWriter::with_capacity(64 << 10, out);
    let mut at = (0, 0);
    let mut is_first = true;

    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(StreamError::damaged)? {
        let style = styles
            .as_mut()
            .map(|styles| styles.next_cell_with_style_id().map_err(StreamError::damaged))
            .transpose()?
            .flatten();
        if cell.value == DataRef::Empty && cell.formula.is_none() {
            continue;
        }
        if (cell.pos <= at && !is_first) || cell.pos.0 >= MAX_ROWS || cell.pos.1 as usize >= MAX_COLUMNS {
            return Err(StreamError::damaged(format!("a cell of row {} is out of place", u64::from(cell.pos.0) + 1)));
        }
        while at < cell.pos {
            let ends_row = at.0 < cell.pos.0;
            out.write_all(if ends_row { b"\n" } else { b"," })?;
            at = if ends_row { (at.0 + 1, 0) } else { (at.0, at.1 + 1) };
        }
        is_first = false;
        write_cell(&cell.value, style.is_some_and(|(_, id)| percent_styles.get(id) == Some(&true)), &mut out)?;
    }
    Ok(out.flush()?)
}

fn is_percent_format(code: &str) -> bool {
    code.split('"').step_by(2).any(|bare| bare.replace("\\%", "").contains('%'))
}

/// Inflates every part once, since the sizes that an archive states can lie.
fn check_size(file: &Delivered) -> StreamResult {
    let mut archive = zip::ZipArchive::new(BufReader::new(file.clone()))
        .map_err(|_| StreamError::damaged("it is not a whole xlsx workbook"))?;
    let mut all = Capped::new(io::sink(), file);
    let mut held = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(StreamError::damaged)?;
        let is_held = !part.name_raw().starts_with(b"xl/worksheets/") && part.name_raw().ends_with(b".xml");
        pump(&mut part, |chunk| {
            held += if is_held { chunk.len() as u64 } else { 0 };
            if held > MAX_HELD_BYTES {
                let message = format!("{} has more than {} MiB of shared text", file.label(), MAX_HELD_BYTES >> 20);
                return Err(Error::unfit(message, "save the sheet as CSV, and import that").into());
            }
            Ok(all.write_all(chunk)?)
        })?;
    }
    Ok(())
}

fn named_sheet(sheets: &[Sheet], wanted: &str, file: &Delivered) -> Result<String> {
    let names = || sheets.iter().map(|sheet| sheet.name.as_str());
    if let Some(name) = names().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase()) {
        return Ok(name.into());
    }

    let hint = match nearest(wanted, names()) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("it has {}", list(names())),
    };
    Err(Error::unfit(format!("{} has no sheet {wanted:?}", file.label()), hint))
}

/// The sheet that is named, or else the only visible one that has cells.
fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>, file: &Delivered) -> StreamResult<String> {
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = wanted {
        return Ok(named_sheet(&sheets, wanted, file)?);
    }

    let mut filled = Vec::new();
    for sheet in
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
    {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(StreamError::damaged)?;
        while let Some(cell) = cells.next_cell().map_err(StreamError::damaged)? {
            if *cell.get_value() != DataRef::Empty {
                filled.push(&sheet.name);
                break;
            }
        }
    }

    match filled.as_slice() {
        [] => sheets
            .first()
            .map(|sheet| sheet.name.clone())
            .ok_or_else(|| StreamError::damaged("the workbook has no sheet")),
        [only] => Ok((*only).clone()),
        [first, ..] => Err(Error::usage(
            format!("{} has several sheets: {}", file.label(), list(&filled)),
            format!("name one in the contract, as in source.sheet = {first:?}, or to `init` with --sheet"),
        )
        .into()),
    }
}
