//! An entry's `:86:`: free text, or subfields in the German or the Dutch manner.

use crate::source::bank::columns::Column;
use crate::source::bank::entry::Entry;

/// Where a bank breaks a longer text, even within a word. Some count the tag, and some do not.
const LINE_LENGTH: usize = 65;

/// What starts a part of a German purpose, as in `EREF+`.
const SEPA_KEYWORDS: [&str; 13] =
    ["EREF", "KREF", "MREF", "CRED", "DEBT", "COAM", "OAMT", "SVWZ", "ABWA", "ABWE", "IBAN", "BIC", "PURP"];

/// What stands between slashes before a value, as in `/EREF/`.
const CODE_WORDS: [&str; 27] = [
    "ACCW",
    "ADDR",
    "BBAN",
    "BENM",
    "BIC",
    "CDTRREF",
    "CDTRREFTP",
    "CHGS",
    "CNTP",
    "CSID",
    "EREF",
    "EXCH",
    "IBAN",
    "ID",
    "IREF",
    "ISDT",
    "MARF",
    "NAME",
    "OCMT",
    "ORDP",
    "PREF",
    "PURP",
    "REMI",
    "RTRN",
    "TRTP",
    "ULTC",
    "ULTD",
];

/// Joins the lines of a `:86:`, each given whole and without its tag.
pub(super) fn unwrap(lines: &[(&str, &str)]) -> String {
    let has_subfields =
        lines.first().is_some_and(|(_, first)| separator_of(first).is_some() || starts_with_code(first));
    let mut text = String::new();
    let mut is_broken_off = false;
    for (line, content) in lines {
        let has_tag = line.len() > content.len();
        if is_broken_off && (has_subfields || !has_tag) {
            text.push_str(content);
        } else {
            text.truncate(text.trim_end().len());
            text.extend((!text.is_empty()).then_some(' '));
            text.push_str(content.trim_start());
        }
        is_broken_off = has_subfields || [line, content].iter().any(|it| it.chars().count() == LINE_LENGTH);
    }
    text
}

/// Fills the cells that an unwrapped `:86:` has subfields for.
pub(super) fn read_structure(text: &str, entry: &mut Entry) {
    // Banks that use another separator also give the numbers other meanings.
    if separator_of(text) == Some(b'?') {
        read_numbered(text, entry);
    } else if starts_with_code(text) {
        read_coded(text, entry);
    }
}

/// The `?` of `166?00GUTSCHRIFT`.
fn separator_of(text: &str) -> Option<u8> {
    let &[a, b, c, separator, d, e, ..] = text.trim_start().as_bytes() else { return None };
    ([a, b, c, d, e].iter().all(u8::is_ascii_digit) && b"?~<>^".contains(&separator)).then_some(separator)
}

fn read_numbered(text: &str, entry: &mut Entry) {
    let number_at = |at: usize| text.get(at + 1..at + 3).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
    let mut starts = text.match_indices('?').filter_map(|(at, _)| Some((at, number_at(at)?))).peekable();
    let mut purpose_goes_to = Some(Column::Purpose);

    while let Some((at, number)) = starts.next() {
        let mut value = &text[at + 3..starts.peek().map_or(text.len(), |(next, _)| *next)];
        match number.as_bytes() {
            [b'2', _] | [b'6', b'0'..=b'5'] => {
                if let Some((keyword, rest)) = value.split_once('+').filter(|(it, _)| SEPA_KEYWORDS.contains(it)) {
                    value = rest;
                    purpose_goes_to = match keyword {
                        "SVWZ" => Some(Column::Purpose),
                        "EREF" => Some(Column::EndToEndId),
                        _ => None,
                    };
                }
                purpose_goes_to.into_iter().for_each(|column| entry[column].push_str(value));
            }
            b"31" | b"38" => entry.set(Column::CounterpartyAccount, value),
            b"32" | b"33" => entry[Column::Counterparty].push_str(value),
            _ => {}
        }
    }
}

/// The code word that a text starts with, between its slashes.
fn leading_code(text: &str) -> Option<&'static str> {
    let rest = text.strip_prefix('/')?;
    CODE_WORDS.into_iter().find(|word| rest.strip_prefix(word).is_some_and(|rest| rest.starts_with('/')))
}

fn starts_with_code(text: &str) -> bool {
    leading_code(text.trim_start()).is_some()
}

fn read_coded(text: &str, entry: &mut Entry) {
    let mut starts = text.match_indices('/').filter_map(|(at, _)| Some((at, leading_code(&text[at..])?))).peekable();
    let mut is_other_party = false;

    while let Some((at, word)) = starts.next() {
        let end = starts.peek().map_or(text.len(), |(next, _)| *next);
        let value = text.get(at + word.len() + 2..end).unwrap_or_default().trim_end().trim_end_matches('/');
        match word {
            "EREF" => entry.fall_back(Column::EndToEndId, value),
            "IBAN" | "BBAN" => entry.fall_back(Column::CounterpartyAccount, value),
            "ULTC" | "ULTD" => is_other_party = true,
            "BENM" | "ORDP" => is_other_party = false,
            "NAME" if !is_other_party => entry.fall_back(Column::Counterparty, value),
            "CDTRREF" => entry.fall_back(Column::CreditorReference, value),
            "REMI" => match value.strip_prefix("STRD/").and_then(|rest| rest.split_once('/')) {
                Some((_issuer, reference)) => entry.fall_back(Column::CreditorReference, reference),
                None => entry.fall_back(Column::Purpose, value.strip_prefix("USTD//").unwrap_or(value)),
            },
            // The account, its bank, the name and the town.
            "CNTP" => {
                let mut parts = value.split('/');
                entry.fall_back(Column::CounterpartyAccount, parts.next().unwrap_or_default());
                entry.fall_back(Column::Counterparty, parts.nth(1).unwrap_or_default());
            }
            _ => {}
        }
    }
}
