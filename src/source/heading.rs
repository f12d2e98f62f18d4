//! What the contract makes of the text above the rows: the names of columns, and title lines.

use super::aside::why_skipped;
use super::lines::{is_blank, line_end, line_starts, margin_lines, named_delimiter};
use crate::contract::{Contract, MAX_COLUMNS, Naming, Pattern, Place};
use std::collections::{BTreeSet, HashMap};

/// A header as it is matched: letter case, and the difference between space, `_` and `-`, do not count.
pub fn fold(header: &str) -> String {
    words(header).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether `folded` is what [`fold`] makes of `header`.
pub(super) fn folds_to(header: &str, folded: &str) -> bool {
    if !header.is_ascii() {
        return fold(header) == folded;
    }
    let mut wanted = words(folded);
    words(header).all(|word| wanted.next().is_some_and(|it| it.eq_ignore_ascii_case(word))) && wanted.next().is_none()
}

fn words(header: &str) -> impl Iterator<Item = &str> {
    header.split(|c: char| c.is_whitespace() || matches!(c, '_' | '-' | '\u{feff}')).filter(|word| !word.is_empty())
}

/// The headers that a contract's named columns may have. Each is known by its position in [`Contract::cells`].
pub(super) struct HeaderNames {
    /// The delivered columns under each folded header.
    by_header: HashMap<String, BTreeSet<usize>>,
    /// How many columns are named, and which of them must have a value.
    pub columns: usize,
    pub required: BTreeSet<usize>,
}

impl HeaderNames {
    pub fn of(contract: &Contract) -> Self {
        let mut names = Self { by_header: HashMap::new(), columns: 0, required: BTreeSet::new() };
        for (at, (column, place)) in contract.cells().enumerate() {
            let Place::Named(headers) = place else { continue };
            names.columns += 1;
            names.required.extend(contract.fields[column].input().is_some_and(|it| it.required).then_some(at));
            for header in headers {
                names.by_header.entry(fold(header)).or_default().insert(at);
            }
        }
        names
    }

    pub fn columns_under(&self, header: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_header.get(&fold(header)).into_iter().flatten().copied()
    }

    /// How many of the columns a line's cells name.
    pub fn count_in(&self, cells: &[String]) -> usize {
        cells.iter().take(MAX_COLUMNS).flat_map(|cell| self.columns_under(cell)).collect::<BTreeSet<_>>().len()
    }
}

/// Whether the contract calls a line like this a title, or reads something from it. It is then no row.
pub(super) fn is_declared_title(contract: &Contract, line: &[u8]) -> bool {
    let in_columns = contract.inputs().filter_map(|(_, _, input)| match &input.place {
        Place::Title(pattern) => Some(pattern),
        _ => None,
    });
    let in_name = match &contract.naming {
        Naming::Title(pattern) => Some(pattern),
        _ => None,
    };
    let in_gates = contract.gates.control_patterns();
    if named_delimiter(line).is_some() {
        return true;
    }
    let line = String::from_utf8_lossy(line);
    let line = line.trim_start_matches('\u{feff}').trim_end();
    let is_named = |title: &Pattern| title.is_match(line) || title.is_match(line.trim_start_matches('"'));
    contract.source.title.as_ref().is_some_and(is_named)
        || in_columns.chain(in_name).chain(in_gates).any(|pattern| pattern.is_match(line))
}

/// The title of a file with no header whose rows may start at `start`: skipped lines above the first row belong to it.
pub(super) fn title_and_leading_lines(text: &[u8], start: usize, newline: u8, contract: &Contract) -> Vec<String> {
    let is_row = |&at: &usize| {
        let line = &text[at..line_end(text, at, newline)];
        !is_blank(line) && why_skipped(contract, line).is_none()
    };
    let first_row = line_starts(&text[start..], newline).map(|at| start + at).find(is_row);
    margin_lines(&text[..first_row.unwrap_or(start)], newline)
}
