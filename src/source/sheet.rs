//! A worksheet as comma-separated text, one record for each of its rows.
//!
//! Quotes carry the cell's type: a bare number is one that the sheet holds as a number, a bare `#…` is a
//! formula's error, and text that looks like either is quoted.

use super::delivered::Delivered;
use super::records::CellKind;
use super::unpack::{Capped, damage, pump};
use crate::contract::MAX_COLUMNS;
use crate::contract::expr::number;
use crate::support::{Error, Result, in_quotes, list, nearest, needs_quotes};
use crate::value::Amount;
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use std::io::{self, BufReader, BufWriter, Write};

/// Shared strings and styles are held in memory, unlike the sheets.
const MAX_HELD_BYTES: u64 = 256 << 20;
const MAX_ROWS: u32 = 1 << 20;

type Workbook = Xlsx<BufReader<Delivered>>;

/// What an unquoted cell of a sheet's text is.
pub(super) fn bare_kind(text: &[u8]) -> CellKind {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let digits = digits.strip_suffix(b"%").unwrap_or(digits);
    match digits {
        [b'#', ..] => CellKind::Broken,
        [b'0'..=b'9', ..] if digits.iter().all(|b| b.is_ascii_digit() || *b == b'.') => CellKind::Number,
        _ => CellKind::Text,
    }
}

pub(super) fn write_as_text(
    file: &Delivered,
    name: Option<&str>,
    wants_percent: bool,
    out: &mut impl Write,
) -> Result<()> {
    check_size(file)?;
    let open = || Workbook::new(BufReader::new(file.clone())).map_err(damage);
    let mut workbook = open()?;
    let name = choose_sheet(&mut workbook, name, file)?;
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(damage)?;
    // The library yields a cell's formula or its style, so styles take a second pass beside the first.
    let is_percent = |style: &calamine::Style| {
        style.number_format.as_ref().is_some_and(|format| is_percent_format(&format.format_code))
    };
    let percent_styles: Vec<bool> = cells.styles().iter().map(is_percent).collect();
    let mut twin = (wants_percent && percent_styles.contains(&true)).then(open).transpose()?;
    let mut styles = twin.as_mut().map(|twin| twin.worksheet_cells_reader(&name).map_err(damage)).transpose()?;
    let mut out = BufWriter::with_capacity(64 << 10, out);
    let mut at = (0, 0);
    let mut is_first = true;

    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damage)? {
        let style =
            styles.as_mut().map(|styles| styles.next_cell_with_style_id().map_err(damage)).transpose()?.flatten();
        if cell.value == DataRef::Empty && cell.formula.is_none() {
            continue;
        }
        if (cell.pos <= at && !is_first) || cell.pos.0 >= MAX_ROWS || cell.pos.1 as usize >= MAX_COLUMNS {
            return Err(damage(format!("a cell of row {} is out of place", u64::from(cell.pos.0) + 1)));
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
fn check_size(file: &Delivered) -> Result<()> {
    let mut archive =
        zip::ZipArchive::new(BufReader::new(file.clone())).map_err(|_| damage("it is not a whole xlsx workbook"))?;
    let mut all = Capped::new(io::sink(), file);
    let mut held = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damage)?;
        let is_held = !part.name_raw().starts_with(b"xl/worksheets/") && part.name_raw().ends_with(b".xml");
        pump(&mut part, |chunk| {
            held += if is_held { chunk.len() as u64 } else { 0 };
            if held > MAX_HELD_BYTES {
                let message = format!("{} has more than {} MiB of shared text", file.label(), MAX_HELD_BYTES >> 20);
                return Err(Error::unfit(message, "save the sheet as CSV, and import that"));
            }
            Ok(all.write_all(chunk)?)
        })?;
    }
    Ok(())
}

fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>, file: &Delivered) -> Result<String> {
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = wanted {
        let names = || sheets.iter().map(|sheet| sheet.name.as_str());
        return names()
            .find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase())
            .map(String::from)
            .ok_or_else(|| {
                let hint = nearest(wanted, names())
                    .map_or_else(|| format!("it has {}", list(names())), |near| format!("did you mean {near:?}?"));
                Error::unfit(format!("{} has no sheet {wanted:?}", file.label()), hint)
            });
    }

    let mut filled = Vec::new();
    for sheet in
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
    {
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(damage)?;
        while let Some(cell) = cells.next_cell().map_err(damage)? {
            if *cell.get_value() != DataRef::Empty {
                filled.push(&sheet.name);
                break;
            }
        }
    }

    match filled.as_slice() {
        [] => sheets.first().map(|sheet| sheet.name.clone()).ok_or_else(|| damage("the workbook has no sheet")),
        [only] => Ok((*only).clone()),
        [first, ..] => Err(Error::usage(
            format!("{} has several sheets: {}", file.label(), list(&filled)),
            format!("name one in the contract, as in source.sheet = {first:?}, or to `init` with --sheet"),
        )),
    }
}

fn write_cell(value: &DataRef<'_>, is_percent: bool, out: &mut impl Write) -> io::Result<()> {
    match value {
        DataRef::Empty => out.write_all(b"#NO_VALUE"),
        DataRef::Error(error) => write!(out, "#{}", error.to_string().trim_start_matches('#')),
        DataRef::Bool(truth) => out.write_all(if *truth { b"TRUE" } else { b"FALSE" }),
        DataRef::Int(whole) => write_number(&whole.to_string(), is_percent, out),
        DataRef::Float(float) => write_float(*float, is_percent, out),
        DataRef::DateTime(time) => write_time(time, out),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => write_text(text, out),
        DataRef::SharedString(text) => write_text(text, out),
    }
}

/// The library has parsed the cell's digits to a float; its 15 leading digits are those that were typed.
fn write_float(float: f64, is_percent: bool, out: &mut impl Write) -> io::Result<()> {
    let whole = float as i64;
    if !is_percent && whole as f64 == float && whole.unsigned_abs() < 10u64.pow(15) {
        return out.write_all(itoa::Buffer::new().format(whole).as_bytes());
    }
    // The shortest text that gives the float back is far quicker to make, and the same if it is this short.
    let mut shortest = io::Cursor::new([0; 16]);
    if !is_percent && float.abs() < 1e15 && write!(shortest, "{float}").is_ok() {
        return out.write_all(&shortest.get_ref()[..shortest.position() as usize]);
    }
    write_number(&format!("{float:.14e}"), is_percent, out)
}

fn write_number(text: &str, is_percent: bool, out: &mut impl Write) -> io::Result<()> {
    match number(text).ok().filter(|_| text.len() < 40) {
        Some(Amount { mantissa, scale }) if is_percent => {
            write!(out, "{}%", Amount::new(mantissa * 100, scale).trimmed())
        }
        Some(amount) => write!(out, "{}", amount.trimmed()),
        None => out.write_all(text.as_bytes()),
    }
}

fn write_time(time: &ExcelDateTime, out: &mut impl Write) -> io::Result<()> {
    let serial = time.as_f64();
    if time.is_duration() || !(0.0..2_958_466.0).contains(&serial) {
        return write!(out, "{serial} days");
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    if serial >= 1.0 && (hour, minute, second, milli) == (0, 0, 0, 0) {
        return write!(out, "{year:04}-{month:02}-{day:02}");
    }
    let clock = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    match clock.trim_end_matches(".000") {
        clock if serial < 1.0 => out.write_all(clock.as_bytes()),

        clock => write!(out, "{year:04}-{month:02}-{day:02} {clock}"),
    }
}

fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    if needs_quotes(text, *b",") || bare_kind(text.as_bytes()) != CellKind::Text {
        out.write_all(in_quotes(text).as_bytes())
    } else {
        out.write_all(text.as_bytes())
    }
}
