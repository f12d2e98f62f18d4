//! Says in `[source]` how a file is written.

use super::column::DraftedColumn;
use super::columns::{decimal_mark, mark_proofs, shared_markers};
use super::draft::{Section, quoted};
use super::request::Init;
use super::table::{STAND_IN, ScannedTable};
use super::zones;
use crate::support::{clip, count, list, plural};

const MAX_TITLE_LINES_SHOWN: usize = 5;

impl ScannedTable {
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
        if let Some(shift) = self.shift {
            section.note(format!(
                "Some rows seem shifted, with a word in field {} and a number in field {}. The types are those of the others.",
                shift.number_column + 1,
                shift.word_column + 1
            ));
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
        match (decimal_mark(self, columns), mark_proofs(columns), doubtful) {
            (Some(mark), ..) => _ = section.set("decimal", mark.char().to_string()),
            // Beside a decimal comma, the gate `decimal_mark` holds any number that is in doubt.
            (None, [points, commas], _) if points > 0 && commas > 0 => {
                let question = format!(
                    "{} with a decimal point and {} with a comma; each is read as it is written, unless you allow only one",
                    plural(points, "number"),
                    count(commas)
                );
                section.may_choose("decimal", question, [".", ","]);
            }
            (None, _, Some(text)) => {
                let question = format!("no number shows whether {} has a decimal mark or thousands", quoted(text));
                section.choose("decimal", question, [".", ","]);
            }
            _ => {}
        }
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

    table.months.declare(&mut section);
    let timed = columns.iter().filter(|column| column.kind.is_time());
    zones::declare(&timed.flat_map(|column| column.profile.times.abbreviations.texts()).collect(), &mut section);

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
