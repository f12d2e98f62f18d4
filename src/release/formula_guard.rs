//! Keeps a spreadsheet from running the text in a CSV file as a formula, with an apostrophe before it.
//!
//! A spreadsheet that splits on semicolons or tabs sees no quote after a comma. To it a new cell starts after each of
//! those, and after each line break, within ours. So each such part of a text is guarded like its start.

use crate::value::Amount;
use std::borrow::Cow;

const BREAKS: [char; 4] = [';', '\t', '\n', '\r'];
const SIGNS: [char; 4] = ['=', '+', '-', '@'];

/// Whether `text` could need a guard at its start, going by the first byte alone.
#[inline]
pub(super) fn may_start_formula(text: &str) -> bool {
    matches!(text.as_bytes().first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r' | b'\''))
}

/// Apostrophes that are there already are passed over, so that guarding can be undone.
fn starts_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    (bare.starts_with(SIGNS) || bare.starts_with(['\t', '\r'])) && text.len() > 1 && text.parse::<Amount>().is_err()
}

/// As [`starts_formula`], for what follows a break. Quotes may open that cell, and a lone sign runs on into the next.
fn continues_as_formula(part: &str) -> bool {
    let part = part.trim_end_matches(BREAKS);
    part.trim_start_matches(['\'', '"']).starts_with(SIGNS) && part.parse::<Amount>().is_err()
}

/// Borrows the text if it needs no guard.
pub(super) fn guard_formula(text: &str) -> Cow<'_, str> {
    let later = || text.split_inclusive(BREAKS).skip(1);
    if !starts_formula(text) && !later().any(continues_as_formula) {
        return text.into();
    }

    let mut guarded = String::new();
    for (at, part) in text.split_inclusive(BREAKS).enumerate() {
        let is_formula = if at == 0 { starts_formula(text) } else { continues_as_formula(part) };
        guarded.extend([if is_formula { "'" } else { "" }, part]);
    }
    guarded.into()
}

/// Takes off the apostrophes that guard a text.
pub fn unguard_formula(text: &str) -> String {
    let text = text.strip_prefix('\'').filter(|rest| starts_formula(rest)).unwrap_or(text);
    let parts = text.split_inclusive(BREAKS).enumerate();
    parts
        .map(|(at, it)| it.strip_prefix('\'').filter(|rest| at > 0 && continues_as_formula(rest)).unwrap_or(it))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_that_could_be_a_cell_is_guarded() {
        for (text, guarded) in [
            ("x;=1+1", "x;'=1+1"),
            ("=a\t@b\r\n+c", "'=a\t'@b\r\n'+c"),
            ("x;\"=1+1\"", "x;'\"=1+1\""),
            ("x;=", "x;'="),
            ("a;-5;b - c", "a;-5;b - c"),
        ] {
            assert_eq!(guard_formula(text), guarded);
        }
    }

    #[test]
    fn guarding_can_be_undone() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String =
                (0..rng.u8(..7)).filter_map(|_| rng.choice("=-';\t\n\"5a".chars().collect::<Vec<_>>())).collect();
            assert_eq!(unguard_formula(&guard_formula(&text)), text);
        }
    }
}
