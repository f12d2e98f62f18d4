//! The words by which a line says that it adds up others. A contract quotes these patterns, so they have no backslash.

use regex::Regex;
use std::sync::LazyLock;

/// Labels that no record has.
pub(super) const SURE: &str = "(?i)sub[- ]?tota|grand total|zwischensumme|gesamtsumme|sous[- ]total|delsumma|\
                    ^[^a-z0-9]*(totals?|summe|gesamt|totaal|totale)[^a-z0-9]*$";
/// These also fit `Total SA` and `Total Return Fund`, so the figures must bear them out.
pub(super) const LIKELY: [&str; 3] = [
    "(?i)^[^a-z0-9]*(totals?|sum|summe|summa|gesamt|totaal|totale)([^a-z]|$)",
    "(?i)[^a-z](totals?|sum|summe|summa|gesamt|totaal|totale)[^a-z]*$",
    "(?i)[^a-z](totals?|sum|summe|summa|gesamt|totaal|totale)[^a-z]",
];

static SURE_LABEL: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(SURE).ok());

pub(super) fn is_sure_label(text: &str) -> bool {
    (5..=60).contains(&text.len()) && SURE_LABEL.as_ref().is_some_and(|label| label.is_match(text))
}
