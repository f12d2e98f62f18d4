//! Finds where fixed-width rows start, and what shape their lines have.
//!
//! Nothing in such a line shows that it has slipped by a character, except that it is unlike the others.

use crate::contract::{Contract, Place};
use crate::source::aside::{line_text, why_skipped};
use crate::source::heading::{is_declared_title, title_and_leading_lines};
use crate::source::layout::{Layout, LineShape, Syntax, TableStart};
use crate::source::lines::{line_end, line_starts, newline_of};
use crate::value::Kind;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub fn fixed_table_start(text: &[u8], contract: &Contract, file_name: &str) -> TableStart {
    let newline = newline_of(text);
    let line_at = |start: usize| &text[start..line_end(text, start, newline)];
    let is_title = |line: &[u8]| {
        line.trim_ascii().is_empty() || (is_declared_title(contract, line) && why_skipped(contract, line).is_none())
    };
    let start = line_starts(text, newline).find(|&start| !is_title(line_at(start))).unwrap_or(text.len());

    let rest = &text[start..];
    let lines = line_starts(rest, newline).map(|at| line_at(start + at));
    let rows: Vec<Vec<char>> = lines
        .take_while(|line| !contract.source.starts_footer(line))
        .filter(|line| !line.trim_ascii().is_empty() && why_skipped(contract, line).is_none())
        .map(|line| line_text(line).chars().collect())
        .collect();

    let mut layout = Layout::new(Syntax::Fixed(shape_of(&rows, newline, contract)));
    layout.place_in_order(contract);
    layout.spare = blanks_beside_numbers(&rows, contract);
    layout.title = title_and_leading_lines(text, start, newline, contract);
    layout.fix_constants(contract, file_name);
    TableStart::without_header(layout, start)
}

/// The characters of each cell, in the order of [`Contract::cells`], and whether it holds text.
pub(super) fn columns_of(contract: &Contract) -> impl Iterator<Item = (Range<usize>, bool)> + '_ {
    contract.cells().map(|(column, place)| {
        let range = if let Place::Characters(range) = place { range.clone() } else { 0..0 };
        (range, contract.fields[column].kind == Kind::Text)
    })
}

fn shape_of(rows: &[Vec<char>], newline: u8, contract: &Contract) -> LineShape {
    let declared = columns_of(contract).map(|(range, _)| range.end).max().unwrap_or(0);
    let mut lengths = BTreeMap::<usize, usize>::new();
    rows.iter().for_each(|row| *lengths.entry(row.len()).or_default() += 1);
    let usual = lengths.iter().find(|&(_, &lines)| lines > 1 && lines * 2 > rows.len()).map(|(&length, _)| length);

    let longest = match (usual, lengths.keys().next()) {
        (Some(usual), _) => Some(usual.max(declared)),
        _ if contract.source.ignores_other_columns => None,
        // Records with no line ends between them would be one long line.
        (None, Some(&only)) if rows.len() == 1 && only >= 2 * declared => Some(declared),
        (None, Some(&shortest)) => (shortest <= declared).then_some(declared),
        (None, None) => None,
    };
    let is_padded = rows.iter().any(|row| Some(row.len()) == usual && row.last() == Some(&' '));
    LineShape { newline, usual, longest, is_padded }
}

/// The undeclared characters next to a number or date that most lines leave blank.
fn blanks_beside_numbers(rows: &[Vec<char>], contract: &Contract) -> Vec<usize> {
    let columns: Vec<(Range<usize>, bool)> = columns_of(contract).collect();
    let beside =
        columns.iter().filter(|(_, is_text)| !is_text).flat_map(|(it, _)| [it.start.checked_sub(1), Some(it.end)]);
    let is_free = |at: &usize| !columns.iter().any(|(range, _)| range.contains(at));
    let is_mostly_blank =
        |at: &usize| rows.iter().filter(|row| row.get(*at).is_none_or(|c| *c == ' ')).count() * 2 >= rows.len();
    beside.flatten().filter(is_free).filter(is_mostly_blank).collect::<BTreeSet<_>>().into_iter().collect()
}
