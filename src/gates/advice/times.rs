//! Advice on dates and times with a language, a zone or a second cell that the contract does not name.

use crate::contract::{Field, Input, Place};
use crate::value::{Code, Fault, Kind, Locale, TimeFormat, TimeReader, day_readings_in};
use jiff::tz::Offset;

const MOST_LOCALES: usize = 4;
/// What the header of each half has in it, in small letters.
const DATE_WORDS: [&str; 7] = ["date", "datum", "data", "fecha", "dato", "day", "tag"];
const TIME_WORDS: [&str; 7] = ["time", "zeit", "heure", "hora", "ora", "tijd", "tid"];

/// `column` is the column's key in the contract, and `header` the delivery's.
pub(super) fn for_time(column: &str, field: &Field, fault: &Fault, text: &str, header: &[String]) -> Option<String> {
    let input = field.input()?;
    let reader = &input.time_reader;
    match fault {
        Fault::NotADate { .. } | Fault::NotATimestamp { .. } => for_language(reader, text)
            .or_else(|| for_zone(column, reader, text))
            .or_else(|| for_half(column, input, text, header).filter(|_| field.kind != Kind::Date)),
        Fault::NoOffset => {
            let name = last_capitals(text)?;
            Some(format!("a source.timezone that goes by {name}, or {}", declared_zone(name)))
        }
        Fault::OtherZone { name } => {
            Some(format!("a source.timezone that keeps {name} then, or {}", declared_zone(name)))
        }
        _ => None,
    }
}

/// Whether the text has the form that the reader wants, even if something else is still in doubt.
fn fits(reader: &TimeReader, text: &str) -> bool {
    reader.read_timestamp(text, 6).err().is_none_or(|fault| fault.code() != Code::Type)
}

fn for_language(reader: &TimeReader, text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic() || c.is_whitespace());
    let is_foreign = |word: &&str| word.chars().count() >= 3 && !Locale::is_month(word, reader.vocabulary.locale);
    let candidates: Vec<_> = words.filter(is_foreign).take(4).flat_map(|word| Locale::reading(&[word])).collect();
    let fits_in = |locale: &&'static Locale| {
        let mut reader = reader.clone();
        reader.vocabulary.locale = Some(locale);
        fits(&reader, text)
    };
    let quoted = |locales: &[&Locale]| {
        let tags: Vec<_> = locales.iter().take(MOST_LOCALES).map(|locale| format!("{:?}", locale.tag)).collect();
        format!("source.locale = {}", tags.join(" or "))
    };

    let fitting: Vec<_> = candidates.iter().copied().filter(fits_in).collect();
    if !fitting.is_empty() {
        return Some(quoted(&fitting));
    }
    let has_day_and_year = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count() >= 2;
    (has_day_and_year && !candidates.is_empty()).then(|| format!("{}, and a format with %B", quoted(&candidates)))
}

fn declared_zone(name: &str) -> String {
    format!("source.zones = {{ {name} = \"+HH:MM\" }} with its offset")
}

/// The last word that has the look of a zone's abbreviation, in a text with a time of day.
fn last_capitals(text: &str) -> Option<&str> {
    let (_, after_hour) = text.split_once(':')?;
    let is_abbreviation = |word: &&str| {
        (2..=5).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_uppercase()) && !matches!(*word, "AM" | "PM")
    };
    after_hour.rsplit(|c: char| !c.is_alphabetic()).find(is_abbreviation)
}

fn for_zone(column: &str, reader: &TimeReader, text: &str) -> Option<String> {
    let name = last_capitals(text)?;
    let mut with_zone = reader.clone();
    with_zone.vocabulary.zones.push((name.into(), Offset::UTC));
    if fits(&with_zone, text) {
        return Some(declared_zone(name));
    }

    let without = text.strip_suffix(name)?.trim_end();
    let format = reader.formats.iter().find_map(|format| match format {
        TimeFormat::Pattern(pattern)
            if fits(&TimeReader { formats: vec![format.clone()], ..reader.clone() }, without) =>
        {
            Some(&pattern.text)
        }
        _ => None,
    })?;
    Some(format!("{column}.format = \"{format} %Z\""))
}

/// A timestamp's cell that has only the day, or only the time, where another header seems to name the rest.
fn for_half(column: &str, input: &Input, text: &str, header: &[String]) -> Option<String> {
    let Place::Named(names) = &input.place else { return None };
    let is_own = |cell: &&String| names.iter().any(|name| name.trim().eq_ignore_ascii_case(cell.trim()));
    let own = header.iter().find(is_own)?;
    let other = |words: [&str; 7]| {
        let names_half = |cell: &&String| {
            let cell = cell.to_lowercase();
            cell.split(|c: char| !c.is_alphabetic()).any(|part| words.iter().any(|word| part.ends_with(word)))
        };
        header.iter().filter(|cell| !is_own(cell)).find(names_half)
    };

    let is_clock =
        text.contains(':') && text.trim_end_matches(['A', 'P', 'M', ' ']).chars().all(|c| "0123456789:.".contains(c));
    let halves = if is_clock {
        [other(DATE_WORDS)?, own]
    } else {
        day_readings_in(text, input.time_reader.vocabulary.locale).first()?;
        [own, other(TIME_WORDS)?]
    };
    Some(format!("{column}.join = {halves:?}"))
}
