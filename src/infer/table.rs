//! Reads a file that has no contract, with every column as text.

use super::draft::Section;
use super::numbers::MARKS;
use super::request::Init;
use super::scan::{FileReading, FileScan};
use super::shape::{ColumnPlace, Shape};
use super::shifted::Shift;
use super::{footer, shape};
use crate::contract::{Contract, MAX_COLUMNS};
use crate::source::{Framing, Layout, Unreadable, survey_file};
use crate::support::{Error, Result, count, plural};
use crate::validate::text_contract;
use crate::value::Mark;

/// Every byte means something in it, so it can stand in for an encoding that is not known.
pub(super) const STAND_IN: &str = "windows-1252";

/// A file, read as text.
pub(super) struct ScannedTable {
    pub shape: Shape,
    pub scan: FileScan,
    /// The cells of the first rows of delimited text.
    pub first_rows: Vec<Vec<String>>,
    pub shift: Option<Shift>,
    pub layout: Layout,
    pub framing: Framing,
    /// The settings that it takes to read it.
    pub settings: Section,
    pub footer: Option<String>,
    pub is_encoding_unknown: bool,
    pub declared_mark: Option<Mark>,
}

/// The settings that the user gave.
pub(super) fn given(init: &Init) -> Section {
    let mut settings = Section::default();
    for (key, value) in [
        ("sheet", &init.sheet),
        ("records", &init.records),
        ("encoding", &init.encoding),
        ("delimiter", &init.delimiter),
        ("decimal", &init.decimal),
        ("timezone", &init.timezone),
    ] {
        settings.set_some(key, value.as_deref());
    }
    settings
}

/// Refuses a setting that no contract could have, in the terms of the option that gave it.
pub(super) fn check_given(init: &Init) -> Result<()> {
    text_contract(&given(init).text, ["1".into()]).map(drop).map_err(|error| {
        let message = error.message.lines().next().unwrap_or_default().replacen("source.", "--", 1);
        Error::usage(message, error.hint)
    })
}

pub(super) fn read(reading: FileReading<'_>, init: &Init) -> Result<ScannedTable> {
    let table = read_as(reading, init, false)?;
    // Text that has sound UTF-8 beyond ASCII is UTF-8 with some bad bytes.
    let is_accented = |text: &str| text.contains(|c: char| !c.is_ascii() && c != '\u{fffd}');
    let margins = || table.layout.header.iter().chain(&table.layout.title).chain(&table.framing.footer);
    let is_utf8 = table.scan.profiles.iter().any(|it| it.accented.is_some()) || margins().any(|it| is_accented(it));
    let has_bad_bytes = table.scan.has_bad_bytes || margins().any(|text| text.contains('\u{fffd}'));
    if has_bad_bytes && !is_utf8 && init.encoding.is_none() { read_as(reading, init, true) } else { Ok(table) }
}

fn read_as(reading: FileReading<'_>, init: &Init, is_encoding_unknown: bool) -> Result<ScannedTable> {
    let mut settings = given(init);
    let label = reading.file.label();
    // A contract that reads the columns at `froms` as text.
    let probe = |settings: &Section, footer: Option<&str>, froms: Vec<String>| -> Result<Contract> {
        let mut settings = settings.clone();
        settings.set_some("encoding", is_encoding_unknown.then_some(STAND_IN)).set_some("footer", footer);
        text_contract(&settings.text, froms)
    };

    let survey = survey_file(reading.file, &probe(&settings, None, vec!["1".into()])?)?;
    if survey.lines.iter().take(5).flatten().any(|cell| cell.contains('\0')) {
        return Err(Error::unfit(
            format!("{label} is not text, or is UTF-16 with no byte-order mark"),
            "check that this is the right file; for UTF-16 pass --encoding utf-16le or utf-16be",
        ));
    }

    let mut shape = if survey.is_json {
        settings.set_some("records", survey.records.filter(|_| init.records.is_none()));
        shape::of_json(reading, &probe(&settings, None, vec!["1".into()])?)?
    } else {
        shape::of_table(&survey, init.header, |header| !is_encoding_unknown || header.is_ascii())
    };
    check_width(shape.places.len(), label)?;
    settings.set_some("header", shape.lacks_header.then_some(false));

    let below_header = survey.lines.into_iter().skip(shape.lines_above);
    let mut first_rows: Vec<_> = below_header.filter(|cells| cells.iter().any(|cell| !cell.is_empty())).collect();
    if survey.dialect.is_some_and(|dialect| dialect.is_sheet) {
        set_aside_nested(&mut shape, &mut first_rows);
    }

    let froms: Vec<String> = shape.places.iter().map(|place| place.from.to_string()).collect();
    let shift = Shift::among(&first_rows, shape.places.len());
    let scan_with = |footer: Option<&str>| reading.scan(&probe(&settings, footer, froms.clone())?, shift);
    let (footer, (scan, layout, framing)) = scan_up_to_footer(scan_with)?;
    first_rows.truncate(scan.rows as usize);

    let declared_mark = MARKS.into_iter().find(|mark| init.decimal == Some(mark.char().into()));
    Ok(ScannedTable {
        shape,
        scan,
        first_rows,
        shift,
        layout,
        framing,
        settings,
        footer,
        is_encoding_unknown,
        declared_mark,
    })
}

/// Leaves out a Parquet file's nested columns, unless it has no others.
fn set_aside_nested(shape: &mut Shape, first_rows: &mut [Vec<String>]) {
    let Some(last) = first_rows.last() else { return };
    let is_nested: Vec<bool> = last.iter().map(|cell| cell == Unreadable::Nested.marker()).collect();
    if !is_nested.contains(&false) {
        return;
    }

    let mut flags = is_nested.iter();
    let nested = shape.places.extract_if(.., |_| flags.next() == Some(&true));
    let name =
        |place: ColumnPlace| if place.header.is_empty() { format!("column {}", place.from) } else { place.header };
    shape.lists.extend(nested.map(name));
    for cells in first_rows {
        let mut flags = is_nested.iter();
        cells.retain(|_| flags.next() != Some(&true));
    }
}

fn check_width(columns: usize, label: &str) -> Result<()> {
    let what = match columns {
        0 => "no table, and no JSON records with values".into(),
        1..=MAX_COLUMNS => return Ok(()),
        _ => format!("{}, and the limit is {}", plural(columns as u64, "column"), count(MAX_COLUMNS as u64)),
    };
    let hint = "check that the file is whole and the right one; --sheet and --records say where its table is";
    Err(Error::unfit(format!("{label} has {what}"), hint))
}

type Scanned = (FileScan, Layout, Framing);

/// Scans the whole file and, if it ends in a footer, again without that. Gives the footer's pattern too.
fn scan_up_to_footer(scan_with: impl Fn(Option<&str>) -> Result<Scanned>) -> Result<(Option<String>, Scanned)> {
    let (scan, layout, framing) = scan_with(None)?;
    if let Some((rows, patterns)) = layout.dialect().and_then(|dialect| footer::find(&scan, dialect.delimiter)) {
        for pattern in patterns {
            // A pattern that also matches a row further up would cut the table short.
            let cut = scan_with(Some(&pattern))?;
            if cut.0.rows == rows {
                return Ok((Some(pattern), cut));
            }
        }
    }
    Ok((None, (scan, layout, framing)))
}
