//! One cell as a field of text, in the [notation](super::notation) that keeps its type.

use super::book::Workbook;
use super::cell::{SheetCell, ValueType, boolean};
use super::digits::SheetNumber;
use super::notation::{Unreadable, push_text};
use super::number_format::{Meaning, Section};
use super::runs::as_shown;
use super::serial::time_text;
use crate::source::stream::{StreamError, StreamResult};
use crate::support::clip;

/// The text of a cell that holds one.
pub(super) fn text_of<'a>(cell: &'a SheetCell, workbook: &'a Workbook) -> StreamResult<Option<&'a str>> {
    match cell.value_type {
        ValueType::InlineText | ValueType::FormulaText | ValueType::IsoDate => Ok(Some(&cell.value)),
        ValueType::SharedText if !cell.value.is_empty() => {
            let text = cell.value.trim().parse().ok().and_then(|index| workbook.shared_text(index));
            text.map(Some).ok_or_else(|| unsound(cell))
        }
        _ => Ok(None),
    }
}

/// `is_stale` says that the cell's value comes from a formula that is yet to be computed.
pub(super) fn push_field(cell: &SheetCell, is_stale: bool, workbook: &Workbook, out: &mut String) -> StreamResult {
    let value = cell.value.trim();
    match text_of(cell, workbook)?.filter(|_| cell.has_value) {
        None if value.is_empty() && cell.has_formula => out.push_str(Unreadable::NoValue.marker()),
        _ if is_stale => out.push_str(Unreadable::NotComputed.marker()),
        Some(text) if cell.value_type == ValueType::IsoDate => {
            let section = workbook.format(cell.style).section(SheetNumber::default());
            push_text(&in_zone(text.into(), section.and_then(|it| it.zone.as_deref())), out);
        }
        Some(text) => {
            let shown = as_shown(text, workbook.runs_of(cell), workbook.look(cell.style));
            push_text(shown.as_deref().unwrap_or(text), out);
        }
        None if value.is_empty() => {}
        None if cell.value_type == ValueType::Error => {
            out.push('#');
            out.extend(value.trim_start_matches('#').chars().filter(|c| !c.is_control() && !matches!(c, ',' | '"')));
        }
        None if cell.value_type == ValueType::Boolean => {
            out.push_str(if boolean(value).ok_or_else(|| unsound(cell))? { "TRUE" } else { "FALSE" });
        }
        None => match SheetNumber::parse(value) {
            Some(number) => push_number(number, cell.style, workbook, out),
            // Such as 1E+300 or NaN, which the column judges as it would in a CSV file.
            None => push_text(value, out),
        },
    }
    Ok(())
}

fn unsound(cell: &SheetCell) -> StreamError {
    let row = u64::from(cell.at.row) + 1;
    StreamError::damaged(format!("a cell of row {row} has the value {:?}, against its type", clip(&cell.value, 40)))
}

fn push_number(number: SheetNumber, style: usize, workbook: &Workbook, out: &mut String) {
    let general = Section::default();
    let section = workbook.format(style).section(number).unwrap_or(&general);
    let in_days = || format!("{} days", number.as_shown());
    match section.meaning {
        Meaning::Time => {
            let time = time_text(number, workbook.dates).map(|time| in_zone(time, section.zone.as_deref()));
            out.push_str(&time.unwrap_or_else(in_days));
        }
        Meaning::Duration => out.push_str(&in_days()),
        Meaning::Number if section.shows_minus && !number.is_negative() && number != SheetNumber::default() => {
            out.push_str(Unreadable::TwoSigns.marker());
        }
        Meaning::Number => push_formatted(number.as_typed(), section, out),
    }
}

/// An ISO date or time, with the zone that its format shows, unless it has one of its own.
fn in_zone(time: String, zone: Option<&str>) -> String {
    let Some(zone) = zone else { return time };
    match time.split_once(':') {
        None => format!("{time} 00:00:00 {zone}"),
        Some((_, rest)) if !rest.contains(['Z', '+', '-']) => format!("{time} {zone}"),
        _ => time,
    }
}

fn push_formatted(number: SheetNumber, section: &Section, out: &mut String) {
    let push_words = |words: &str, out: &mut String| {
        if !words.is_empty() {
            out.extend(["[", words, "]"]);
        }
    };
    if number.is_negative() {
        out.push('-');
    }
    push_words(&section.before, out);

    let start = out.len();
    let shown = if section.is_percent { number.as_percent() } else { number };
    shown.push_digits(section.least_whole, section.least_places, out);
    if !section.among.is_empty() {
        let whole = out[start..].find('.').unwrap_or(out.len() - start);
        // From right to left, so that each leaves the places of the others as they are.
        for (on_right, words) in &section.among {
            out.insert_str(start + whole.saturating_sub(*on_right), &format!("[{words}]"));
        }
    }

    if section.is_percent {
        out.push('%');
    }
    push_words(&section.after, out);
}
