//! The zone that a date's format shows, as in `hh:mm "UTC"`. The cell's own number says nothing of it.

use crate::value::{is_utc, read_offset};

/// Stands for a year, an hour or the like among a format's words.
pub(super) const FIELD: char = '\u{1}';

/// The zone as a timestamp would end in it. Whether an abbreviation is known is for the column to say.
pub(super) fn zone_in(words: &str, has_clock: bool) -> Option<String> {
    let last = words.rsplit(FIELD).next().unwrap_or_default();
    let is_part = |c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '_');
    let is_abbreviation = |word: &str| {
        (2..=5).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_uppercase())
            && (word.ends_with(['T', 'Z']) || word == "MSK")
    };
    let is_place = |word: &str| word.split_once('/').is_some_and(|(area, city)| area.len() > 1 && city.len() > 1);

    let named = last.split(|c| !is_part(c)).find(|word| has_clock && (is_abbreviation(word) || is_place(word)));
    let utc = words.split(|c| !is_part(c)).find(|word| is_utc(word));
    let offset = offset_in(last).filter(|_| has_clock || last.contains(':'));
    offset.or(named.or(utc).map(String::from))
}

/// Reads `+09:00`, `-0500` or the `+9` of `UTC+9`.
fn offset_in(words: &str) -> Option<String> {
    let words = words.replace('\u{2212}', "-");
    let (sign, rest) = words[words.rfind(['+', '-'])?..].split_at(1);
    let digits = rest.trim_start().split(|c: char| !c.is_ascii_digit() && c != ':').next()?;
    let zero = if digits.split(':').next()?.len() % 2 == 1 { "0" } else { "" };
    let offset = format!("{sign}{zero}{digits}");
    read_offset(&offset).map(|_| offset)
}
