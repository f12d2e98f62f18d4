//! How a file's cells are written: in which quotes, and with which language's months.

use super::sample::{Class, Sample, grouped};
use crate::infer::draft::{Section, quoted};
use crate::infer::times::month_word;
use crate::source::FirstLines;
use crate::value::{Locale, day_readings_in};
use regex::Regex;
use std::collections::BTreeSet;

const MAX_MONTH_NAMES: usize = 40;

/// Whether most lines have a cell in single quotes, and none has one in double quotes.
pub fn has_single_quotes(first: &FirstLines) -> bool {
    let lines_with =
        |pattern: &str| Regex::new(pattern).map_or(0, |it| first.texts().filter(|text| it.is_match(text)).count());
    let quoted = |quote: char| lines_with(&format!(r"(^|[,;|\t]){quote}[^{quote}]*{quote}([,;|\t]|$)"));
    let single = quoted('\'');
    let has_delimiter_within = || lines_with(r"[,;|\t]'[^']*[,;|] [^']*'([,;|\t]|$)") > 0;
    single > 0 && quoted('"') == 0 && (single * 2 >= first.lines.len() || has_delimiter_within())
}

/// Whether most of the lines that split do so only within numbers such as `12,50`.
pub fn splits_at_decimal_commas(first: &FirstLines) -> bool {
    let is_in_number = |pair: &[String]| {
        let places = pair[1].bytes().take_while(u8::is_ascii_digit).count();
        pair[0].ends_with(|c: char| c.is_ascii_digit()) && places == 2 && !pair[1][places..].starts_with('.')
    };
    let split = || first.lines.iter().map(|(_, cells)| cells).filter(|cells| cells.len() > 1);
    let in_numbers = split().filter(|cells| cells.windows(2).all(is_in_number)).count();
    first.dialect.delimiter == b',' && in_numbers * 2 > split().count()
}

/// The languages in which a file's dates can be read, if English will not do.
#[derive(Default)]
pub struct Months {
    /// One for each way to read them.
    locales: Vec<&'static Locale>,
    example: String,
}

impl Months {
    pub fn of(sample: &Sample) -> Self {
        let cells = sample
            .lines
            .iter()
            .flat_map(|line| line.fields_of(Class::Time).map(move |field| (field, line.cell(field))));
        let by_field = grouped(cells.filter_map(|(field, cell)| Some((field, month_word(cell)?))));
        by_field.into_iter().find_map(|(_, words)| Self::reading(words.into_iter().collect())).unwrap_or_default()
    }

    fn reading(names: BTreeSet<&str>) -> Option<Self> {
        let names: Vec<&str> = names.into_iter().take(MAX_MONTH_NAMES).collect();
        let foreign: Vec<&str> = names.iter().copied().filter(|name| !Locale::is_month(name, None)).collect();
        let example = (*foreign.first()?).to_owned();
        let locales = [&names, &foreign].into_iter().map(|names| Locale::reading(names)).find(|it| !it.is_empty())?;

        let days = |locale: &Locale| {
            let readings = names.iter().flat_map(|name| day_readings_in(&format!("1 {name} 2026"), Some(locale)));
            readings.map(|(day, _)| day).collect::<Vec<_>>()
        };
        let alike = grouped(locales.into_iter().map(|locale| (days(locale), locale)));
        Some(Self { locales: alike.into_iter().map(|(_, locales)| locales[0]).collect(), example })
    }

    pub fn likeliest(&self) -> Option<&'static Locale> {
        self.locales.first().copied()
    }

    pub fn declare(&self, source: &mut Section) {
        let example = quoted(&self.example);
        match self.locales.as_slice() {
            [] => {}
            [only] => _ = source.note(format!("A language in which {example} is a month.")).set("locale", only.tag),
            several => source.choose(
                "locale",
                format!("in which language is the month {example}?"),
                several.iter().map(|it| it.tag),
            ),
        }
    }
}
