//! The day or month in a batch's name, however it is spelled.

use crate::value::day_readings;
use std::ops::Range;

/// A year, month and day. The day of a whole month is 0.
pub(super) type Day = [u32; 3];

/// Where the year, the month and the day stand among three numbers: year first, day first, and month first.
pub(super) const LAYOUTS: [[usize; 3]; 3] = [[0, 1, 2], [2, 1, 0], [2, 0, 1]];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum NameDay {
    /// In digits from the full year down, as in `2026-12-31`, so that names sort by it. With its place in the name.
    YearFirst(Day, Range<usize>),
    /// `31Dec2026` or `12-2026`.
    Certain(Day),
    /// `04.01.2027`: what it is in each of [`LAYOUTS`], and in at least one.
    ByLayout([Option<Day>; 3]),
}

/// A run of digits or of letters.
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub place: Range<usize>,
}

impl NameDay {
    pub fn of(name: &str) -> Option<Self> {
        let words = words(name);
        let triples = || words.windows(3).map(|it| [it[0].text, it[1].text, it[2].text]);
        let has_full_year = |parts: &[&str; 3]| parts.iter().any(|part| full_year(part).is_some());
        year_first(&words)
            .or_else(|| triples().filter(has_full_year).find_map(of_three))
            .or_else(|| words.iter().find_map(|word| of_three(cut(word.text, 8)?)))
            .or_else(|| words.windows(2).find_map(|pair| of_month(&pair[0], &pair[1])))
            .or_else(|| triples().find_map(of_three))
            .or_else(|| words.iter().find_map(|word| of_six_digits(word.text)))
    }

    /// The day in one of [`LAYOUTS`], or else in another.
    pub fn read(&self, layout: usize) -> Day {
        match self {
            Self::YearFirst(day, _) | Self::Certain(day) => *day,
            Self::ByLayout(days) => days[layout].or(days.iter().find_map(|day| *day)).unwrap_or_default(),
        }
    }

    pub fn fits(&self, layout: usize) -> bool {
        !matches!(self, Self::ByLayout(days) if days[layout].is_none())
    }
}

pub(super) fn words(name: &str) -> Vec<Word<'_>> {
    let sort = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let mut start = 0;
    let mut words = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| sort(a) == sort(b)) {
        let place = start..start + run.len();
        start = place.end;
        if run[0].is_ascii_alphanumeric() {
            words.push(Word { text: &name[place.clone()], place });
        }
    }
    words
}

pub(super) fn full_year(text: &str) -> Option<u32> {
    text.parse().ok().filter(|year| text.len() == 4 && (1900..2200).contains(year))
}

fn year(text: &str) -> Option<u32> {
    let short = text.parse::<u32>().ok().filter(|_| text.len() == 2);
    full_year(text).or(short.map(|year| year + if year < 70 { 2000 } else { 1900 }))
}

pub(super) fn up_to(most: u32, text: &str) -> Option<u32> {
    text.parse().ok().filter(|number| text.len() <= 2 && (1..=most).contains(number))
}

fn named_month(text: &str) -> Option<u32> {
    let word = Some(text).filter(|text| text.starts_with(char::is_alphabetic))?;
    day_readings(&format!("13 {word} 2000")).first().map(|(day, _)| day.month() as u32)
}

fn day_in([y, m, d]: [usize; 3], parts: [&str; 3]) -> Option<Day> {
    Some([year(parts[y])?, up_to(12, parts[m]).or_else(|| named_month(parts[m]))?, up_to(31, parts[d])?])
}

/// Digits of this length as two pairs and the rest.
fn cut(text: &str, length: usize) -> Option<[&str; 3]> {
    (text.len() == length).then(|| [&text[..2], &text[2..4], &text[4..]])
}

fn year_first(words: &[Word<'_>]) -> Option<NameDay> {
    let read =
        |[y, m, d]: [&str; 3], place| Some(NameDay::YearFirst([full_year(y)?, up_to(12, m)?, up_to(31, d)?], place));
    // A time of day may follow the eight digits.
    let compact = |Word { text, place }: &Word<'_>| {
        read([text.get(..4)?, text.get(4..6)?, text.get(6..8)?], place.start..place.start + 8)
    };
    let apart = |at: usize| {
        let [y, m, d] = words.get(at..at + 3)? else { return None };
        // In `31.12.2026-1-2` the year ends a date.
        let ends_date = at >= 2 && of_three([words[at - 2].text, words[at - 1].text, y.text]).is_some();
        let is_iso = m.text.len() == 2 && d.text.len() == 2;
        read([y.text, m.text, d.text], y.place.start..d.place.end).filter(|_| is_iso || !ends_date)
    };
    (0..words.len()).find_map(|at| compact(&words[at]).or_else(|| apart(at)))
}

fn of_three(parts: [&str; 3]) -> Option<NameDay> {
    let days = LAYOUTS.map(|layout| day_in(layout, parts));
    let first = days.iter().find_map(|day| *day)?;
    let is_certain = parts.iter().any(|it| full_year(it).is_some()) && parts.iter().any(|it| named_month(it).is_some());
    Some(if is_certain { NameDay::Certain(first) } else { NameDay::ByLayout(days) })
}

fn of_month(first: &Word<'_>, second: &Word<'_>) -> Option<NameDay> {
    if let Some((year, month)) = full_year(first.text).zip(up_to(12, second.text)) {
        return Some(NameDay::YearFirst([year, month, 0], first.place.start..second.place.end));
    }
    let month_last = full_year(first.text).and_then(|year| Some((year, named_month(second.text)?)));
    let month_first = || Some((full_year(second.text)?, up_to(12, first.text).or_else(|| named_month(first.text))?));
    month_last.or_else(month_first).map(|(year, month)| NameDay::Certain([year, month, 0]))
}

/// They may be a serial number, which sorts as a date with the year first does. So that layout always fits.
fn of_six_digits(text: &str) -> Option<NameDay> {
    let parts = cut(text, 6)?;
    let mut days = LAYOUTS.map(|layout| day_in(layout, parts));
    days[0] = Some([year(parts[0])?, parts[1].parse().ok()?, parts[2].parse().ok()?]);
    Some(NameDay::ByLayout(days))
}
