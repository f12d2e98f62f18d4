//! The words by which a line of sums is known even beyond the lines that are sampled.

use regex::Regex;
use std::sync::LazyLock;

/// Labels that no record has. A contract quotes this pattern, so it has no backslash.
pub(super) const SURE_SUMS: &str = "(?i)sub[- ]?tota|grand total|zwischensumme|gesamtsumme|sous[- ]total|delsumma|\
                    ^[^a-z0-9]*(totals?|summe|gesamt|totaal|totale)[^a-z0-9]*$";

pub(super) fn is_sure_sum(text: &str) -> bool {
    static SURE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(SURE_SUMS).ok());
    // One of these stands in every label, and they are far quicker to look for.
    let is_stem = |four: &[u8]| [b"tota", b"summ", b"samt"].iter().any(|stem| four.eq_ignore_ascii_case(*stem));
    (5..=60).contains(&text.len())
        && (!text.is_ascii() || text.as_bytes().windows(4).any(is_stem))
        && SURE.as_ref().is_some_and(|label| label.is_match(text))
}
