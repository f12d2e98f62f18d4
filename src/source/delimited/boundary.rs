//! Where delimited text can be cut without dividing a record.

use super::scanner::{Scan, Scanner};
use super::splitter::Splitter;
use crate::source::buffer::Cut;
use crate::source::layout::Dialect;
use crate::source::limits::MAX_LOOKAHEAD_LINES;

/// Whether a record may reach past the end of `text`, or span lines that must be counted as one.
pub fn must_walk(text: &[u8], dialect: Dialect) -> bool {
    // Elsewhere only a line near the end can reach past it.
    let near_end = || memchr::memrchr_iter(dialect.newline, text).nth(MAX_LOOKAHEAD_LINES + 1).map_or(0, |end| end + 1);
    leaves_quote_open(if dialect.is_sheet { text } else { &text[near_end()..] }, dialect)
}

/// Walks the records until `enough` bytes are passed, or a line starts the footer. `is_last` says that no text follows.
pub fn walk_records(
    mut splitter: Splitter<'_>,
    enough: usize,
    is_last: bool,
    is_footer: impl Fn(&[u8]) -> bool,
) -> Cut {
    let so_far = |splitter: &Splitter<'_>| Cut {
        length: splitter.at.min(splitter.records.text.len()),
        lines: splitter.line.into(),
        ends_rows: false,
    };

    while splitter.at < enough {
        let before = so_far(&splitter);
        if is_footer(splitter.next_line()) {
            return Cut { ends_rows: true, ..before };
        }
        splitter.records.clear();
        splitter.step();
        if splitter.wanted_more && !is_last {
            return before;
        }
    }
    so_far(&splitter)
}

/// Whether any line leaves a quote open.
fn leaves_quote_open(text: &[u8], dialect: Dialect) -> bool {
    let mut scanner = Scanner::new(text, dialect);
    let mut cells = Vec::new();
    let mut at = if memchr::memchr(dialect.quote, text).is_some() { 0 } else { text.len() };
    while at < text.len() {
        cells.clear();
        let Scan::Closed { end, .. } = scanner.record(at, false, &mut cells) else { return true };
        at = end + 1;
    }
    false
}

/// How many rows of a worksheet `text` holds. A line break within a cell starts no new one.
pub fn sheet_rows(text: &[u8], dialect: Dialect) -> u64 {
    let ends = std::iter::successors(Some(0), |&at| {
        Some(Scanner::new(text, dialect).texts(at)?.1 + 1).filter(|&next| next < text.len())
    });
    if text.is_empty() { 0 } else { ends.count() as u64 }
}
