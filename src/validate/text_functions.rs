//! What the functions on text give for one row.

use crate::contract::expr::{Ends, TextFunction};
use std::borrow::Cow;

/// By how many bytes one call may lengthen a text, so that nested calls cannot fill the memory.
const MAX_GROWTH: usize = 1_000;

/// `texts` and `numbers` are the arguments of each sort, in their order. `None` if the result is too long.
pub(super) fn text_of<'a>(function: &TextFunction, texts: &[&'a str], numbers: &[i128]) -> Option<Cow<'a, str>> {
    let result = match (function, texts) {
        (TextFunction::Replace, [text, from, to]) if !from.is_empty() => text.replace(from, to).into(),
        (TextFunction::ReplaceMatches { pattern, replacement }, [text]) => pattern.replace_all(text, replacement),
        (TextFunction::Substring, [text]) => substring(text, *numbers.first()?, numbers.get(1).copied()).into(),
        (TextFunction::Trim(ends), [text]) => trim(text, *ends, char::is_whitespace).into(),
        (TextFunction::Trim(ends), [text, characters]) => trim(text, *ends, |c| characters.contains(c)).into(),
        _ => Cow::Borrowed(*texts.first()?),
    };
    (result.len() <= texts.first()?.len() + MAX_GROWTH).then_some(result)
}

/// The first character is at 1, and the last at -1.
fn substring(text: &str, start: i128, length: Option<i128>) -> String {
    let characters = text.chars().count() as i128;
    let first = if start < 0 { characters + start } else { start - 1 };
    let end = length.map_or(characters, |length| first.saturating_add(length));
    let [first, end] = [first, end].map(|at| at.clamp(0, characters) as usize);
    text.chars().take(end).skip(first).collect()
}

fn trim(text: &str, ends: Ends, is_cut: impl Fn(char) -> bool) -> &str {
    match ends {
        Ends::Start => text.trim_start_matches(is_cut),
        Ends::End => text.trim_end_matches(is_cut),
        Ends::Both => text.trim_matches(is_cut),
    }
}
