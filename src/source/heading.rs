//! What the contract makes of the text above the rows: the names of columns, and title lines.

use crate::contract::{Contract, Naming, Place};

/// A header as it is matched: letter case, and the difference between space, `_` and `-`, do not count.
pub fn fold(header: &str) -> String {
    let words = header
        .split(|c: char| c.is_whitespace() || matches!(c, '_' | '-' | '\u{feff}'))
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether the contract reads something from a line like this, which is therefore no row.
pub(super) fn is_declared_title(contract: &Contract, line: &[u8]) -> bool {
    let in_columns = contract.inputs().filter_map(|(_, _, input)| match &input.place {
        Place::Title(pattern) => Some(pattern),
        _ => None,
    });
    let in_name = match &contract.naming {
        Naming::Title(pattern) => Some(pattern),
        _ => None,
    };
    let in_gates =
        contract.gates.trailer_rows.iter().chain(contract.gates.trailer_totals.iter().map(|total| &total.pattern));
    let line = String::from_utf8_lossy(line);
    in_columns.chain(in_name).chain(in_gates).any(|pattern| pattern.is_match(line.trim_end()))
}
