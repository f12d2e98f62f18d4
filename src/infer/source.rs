//! Finds out how a file is written, and says so in `[source]`.

use super::column::{DraftedColumn, shared_markers};
use super::draft::{Section, quoted};
use super::numbers::MARKS;
use super::request::Init;
use super::scan::{FileReading, FileScan};
use super::shape::Shape;
use super::{footer, shape};
use crate::contract::MAX_COLUMNS;
use crate::source::{Framing, Layout, survey_file};
use crate::support::{Error, Result, clip, count, list, plural};
use crate::validate::text_contract;
use crate::value::Mark;

/// Every byte means something in it, so it can stand in for an encoding that is not known.
const STAND_IN: &str = "windows-1252";
const MAX_TITLE_LINES_SHOWN: usize = 5;

/// A file, read as text.
pub(super) struct ScannedTable {
    pub shape: Shape,
    pub scan: FileScan,
    pub layout: Layout,
    pub framing: Framing,
    /// The settings that it takes to read it.
    settings: Section,
    footer: Option<String>,
    is_encoding_unknown: bool,
    declared_mark: Option<Mark>,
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
    let probe = |settings: &Section, footer: Option<&str>, froms: Vec<String>| {
        let mut settings = settings.clone();
        settings.set_some("encoding", is_encoding_unknown.then_some(STAND_IN)).set_some("footer", footer);
        text_contract(&settings.text, froms)
    };
    let found = survey_file(reading.file, &probe(&settings, None, vec!["1".into()])?)?;

    if found.lines.iter().take(5).flatten().any(|cell| cell.contains('\0')) {
        return Err(Error::unfit(
            format!("{label} is not text, or is UTF-16 with no byte-order mark"),
            "check that this is the right file; for UTF-16 pass --encoding utf-16le or utf-16be",
        ));
    }

    let shape = if found.is_json {
        settings.set_some("records", found.records.filter(|_| init.records.is_none()));
        shape::of_json(reading, &probe(&settings, None, vec!["1".into()])?)?
    } else {
        shape::of_table(&found, init.header, |header| !is_encoding_unknown || header.is_ascii())
    };

    if shape.places.is_empty() || shape.places.len() > MAX_COLUMNS {
        let what = match shape.places.len() {
            0 => "no table, and no JSON records with values".into(),
            columns => format!("{}, and the limit is {}", plural(columns as u64, "column"), count(MAX_COLUMNS as u64)),
        };
        let hint = "check that the file is whole and the right one; --sheet and --records say where its table is";
        return Err(Error::unfit(format!("{label} has {what}"), hint));
    }

    settings.set_some("header", shape.lacks_header.then_some(false));
    let read = |footer: Option<&str>| {
        reading.scan(&probe(&settings, footer, shape.places.iter().map(|place| place.from.to_string()).collect())?)
    };
    let (mut scan, mut layout, mut framing) = read(None)?;
    let mut footer = None;
    if let Some((rows, patterns)) = layout.dialect().and_then(|dialect| footer::find(&scan, dialect.delimiter)) {
        for pattern in patterns {
            // A pattern that also matches a row further up would cut the table short.
            let cut = read(Some(&pattern))?;
            if cut.0.rows == rows {
                (scan, layout, framing) = cut;
                footer = Some(pattern);
                break;
            }
        }
    }
    let declared_mark = MARKS.into_iter().find(|mark| init.decimal == Some(mark.char().into()));
    Ok(ScannedTable { shape, scan, layout, framing, settings, footer, is_encoding_unknown, declared_mark })
}

/// How many numbers prove each of [`MARKS`].
fn proofs(columns: &[DraftedColumn<'_>]) -> [u64; 2] {
    let numbers = || columns.iter().filter(|column| column.kind.is_number()).map(|column| &column.profile.numbers);
    [0, 1].map(|mark| numbers().map(|numbers| numbers.proofs[mark]).sum())
}

impl ScannedTable {
    /// The decimal mark, if the user gave it or all but a few numbers agree on it.
    pub fn mark(&self, columns: &[DraftedColumn<'_>]) -> Option<Mark> {
        let proofs = proofs(columns);
        let agrees = |at: usize, column: &DraftedColumn<'_>| {
            let numbers = &column.profile.numbers;
            !column.kind.is_number() || numbers.proofs[1 - at] * 10 <= numbers.count
        };
        let is_proven = |&at: &usize| proofs[at] > proofs[1 - at] * 5 && columns.iter().all(|it| agrees(at, it));
        self.declared_mark.or((0..2).find(is_proven).map(|at| MARKS[at]))
    }

    fn describe_layout(&self, section: &mut Section) {
        if let Some(dialect) = self.layout.dialect().filter(|dialect| !dialect.is_sheet && self.layout.width > 1) {
            let delimiter = char::from(dialect.delimiter).escape_default();
            section.note(format!("The delimiter is found for each delivery; here it is \"{delimiter}\"."));
        }

        if self.layout.dialect().is_some() && !self.layout.title.is_empty() {
            section.note("Title lines need no declaring. A column can take its value from one, with from_title:");
            for line in self.layout.title.iter().take(MAX_TITLE_LINES_SHOWN) {
                section.note(format!("  {}", clip(line.trim_end_matches([',', ';', '|']), 100)));
            }
        }

        if self.shape.is_header_assumed {
            section.note("The first line is taken for a header. If it is a row, draft again with --header false.");
        }
        if let Some(damage) = &self.framing.damage {
            section.note(format!("This file is not whole: {damage}."));
        }
    }

    fn describe_encoding(&self, section: &mut Section) {
        let cells = self.scan.profiles.iter().filter_map(|profile| profile.accented.as_ref());
        let margins = self.layout.header.iter().chain(&self.layout.title).chain(&self.framing.footer);
        let words = cells.chain(margins).flat_map(|text| text.split(' '));
        let example = words.into_iter().find(|word| !word.is_ascii()).unwrap_or_default();
        let question = format!(
            "the file is not UTF-8; as {STAND_IN} it has {}. With --encoding, init reads all headers",
            quoted(example)
        );
        section.choose("encoding", question, [STAND_IN, "windows-1250", "macintosh"]);
    }

    fn describe_mark(&self, columns: &[DraftedColumn<'_>], section: &mut Section) {
        let numbers = columns.iter().filter(|column| column.kind.is_number());
        let doubtful = numbers.filter_map(|column| column.profile.numbers.doubtful.as_ref()).next();
        let question = match (self.mark(columns), proofs(columns), doubtful) {
            (Some(mark), ..) => {
                section.set("decimal", mark.char().to_string());
                return;
            }
            (None, [points, commas], _) if points > 0 && commas > 0 => format!(
                "{} with a decimal point and {} with a comma; each is read as it is written, unless you allow only one",
                plural(points, "number"),
                count(commas)
            ),
            (None, _, Some(text)) => {
                format!("no number shows whether {} has a decimal mark or thousands", quoted(text))
            }
            _ => return,
        };
        section.choose("decimal", question, [".", ","]);
    }
}

pub(super) fn describe(table: &ScannedTable, columns: &[DraftedColumn<'_>], init: &Init) -> Section {
    let mut section = Section::default();
    table.describe_layout(&mut section);
    section.text += &table.settings.text;
    section.set_some("footer", table.footer.as_deref());
    section.set_some("missing", Some(shared_markers(columns)).filter(|markers| !markers.is_empty()));
    if !table.shape.lists.is_empty() {
        section.note(format!("No column can hold the lists in {}.", list(&table.shape.lists)));
        section.set("other_columns", "ignore");
    }

    if init.decimal.is_none() {
        table.describe_mark(columns, &mut section);
    }
    if table.is_encoding_unknown {
        table.describe_encoding(&mut section);
    }

    let local: Vec<&str> = columns.iter().filter(|column| column.is_local_time()).map(DraftedColumn::name).collect();
    if !local.is_empty() && init.timezone.is_none() {
        choose_zone(&local, &mut section);
    }
    section
}

pub(super) fn choose_zone(columns: &[&str], section: &mut Section) {
    let question = format!("in which zone are the times in {} that have no offset?", list(columns));
    section.choose("timezone", question, ["UTC", "Europe/London", "America/New_York"]);
}
