//! Small helpers for messages.

use crate::value::Amount;
use std::borrow::Cow;
use std::fmt::Display;

/// `1,234`.
pub fn count(n: u64) -> String {
    Amount::new(n.into(), 0).grouped()
}

/// `1 row`, `1,234 rows`.
pub fn plural(n: u64, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ if noun.ends_with("ry") => return format!("{} {}ies", count(n), &noun[..noun.len() - 1]),
        _ => "s",
    };
    format!("{} {noun}{ending}", count(n))
}

/// How many items a [`list`] shows.
pub const MAX_LISTED: usize = 8;

/// The first few items, and how many more there are.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first: Vec<String> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    list_of(&first, items.count() as u64)
}

/// A [`list`] whose items have been counted.
pub fn list_of(first: &[String], more: u64) -> String {
    match more {
        0 => first.join(", "),
        more => format!("{} and {} more", first.join(", "), count(more)),
    }
}

/// `row 2`, `rows 2, 5`.
pub fn rows_in_words(rows: &[u64]) -> String {
    format!("{} {}", if rows.len() == 1 { "row" } else { "rows" }, list(rows))
}

/// At most `chars` characters of `text`, with an ellipsis where it is cut.
pub fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = clip(name, 200).to_lowercase();
    let scored =
        candidates.into_iter().map(|it| (strsim::damerau_levenshtein(&name, &clip(it, 200).to_lowercase()), it));
    let is_close =
        |(distance, it): &(usize, &str)| *distance <= 1 + it.len().max(name.len()) / 3 || it.starts_with(&name);
    scored.filter(is_close).min_by_key(|(distance, _)| *distance).map(|(_, it)| it)
}

/// Users' text made safe for a terminal: whatever would move the cursor, or hide, becomes a visible sign.
pub fn visible(text: &str) -> Cow<'_, str> {
    let hides = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    // Looking at bytes is many times faster, and passes nearly every text.
    let may_be_of_one = |byte: u8| byte < b' ' || matches!(byte, 0x7f | 0xc2 | 0x80 | 0x81 | 0xef);
    if !text.bytes().fold(false, |found, byte| found | may_be_of_one(byte)) || !text.contains(hides) {
        return text.into();
    }

    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\0'..='\x1f' => out.extend(char::from_u32(0x2400 + u32::from(c))),
            _ if hides(c) => out.push_str(&format!("<U+{:04X}>", u32::from(c))),
            _ => out.push(c),
        }
    }
    out.into()
}
