//! Tells a footer from a file's last rows. A row that is merely cut short must stay a row, to be held.

use super::draft::Section;
use super::names::Words;
use super::scan::{FileScan, LastRecord};

const SUMS: Words = Words("total totals subtotal sum summe gesamt gesamtsumme totaal totale");
const OPENERS: Words =
    Words("trailer trl eof end count record records rows disclaimer source note notes generated copyright");
/// So many words on a line of their own are small print.
const PROSE_WORDS: usize = 8;

/// The line's first cell that is filled, and whether it is the only one.
fn opening(record: &LastRecord, delimiter: char) -> (&str, bool) {
    let text = record.raw.trim_start_matches([delimiter, ' ']);
    let (cell, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => text.split_once(delimiter).unwrap_or((text, "")),
    };
    (cell.trim(), !rest.contains(char::is_alphanumeric))
}

fn words(cell: &str) -> Vec<String> {
    cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// How many rows stand before the footer, and patterns for its first line, the plainest first.
pub(super) fn find(scan: &FileScan, delimiter: u8) -> Option<(u64, Vec<String>)> {
    let delimiter = char::from(delimiter);
    let loose =
        scan.tail.iter().rev().take_while(|record| lacks_cells(record, scan) || is_sum(record, delimiter)).count();
    let start = (scan.tail.len() - loose..scan.tail.len()).find(|&at| opens_footer(scan, at, delimiter))?;

    // Rows with a gap may follow a row whose text merely looks like a footer's.
    let is_rowlike = |record: &LastRecord| {
        record.filled.as_ref().is_some_and(|filled| filled.iter().filter(|&&it| it).count() > 2)
            && !is_sum(record, delimiter)
    };
    let rows = scan.rows - (scan.tail.len() - start) as u64;
    if rows == 0 || scan.tail[start + 1..].iter().any(is_rowlike) {
        return None;
    }

    Some((rows, patterns(&scan.tail[start], delimiter)?))
}

/// Whether a cell is empty that most rows fill.
fn lacks_cells(record: &LastRecord, scan: &FileScan) -> bool {
    let is_usual = |at: usize| scan.profiles[at].filled > scan.profiles[at].empty;
    record.filled.as_ref().is_none_or(|filled| (0..filled.len()).any(|at| !filled[at] && is_usual(at)))
}

/// Whether it starts with `Total`, `Grand total` or the like.
fn is_sum(record: &LastRecord, delimiter: char) -> bool {
    let words = words(opening(record, delimiter).0);
    words.iter().any(|word| SUMS.has(word)) && words.iter().all(|word| SUMS.has(word) || word == "grand")
}

/// Whether the words of `scan.tail[at]` are those of a footer.
fn opens_footer(scan: &FileScan, at: usize, delimiter: char) -> bool {
    let record = &scan.tail[at];
    let (cell, is_alone) = opening(record, delimiter);
    let words = words(cell);

    let rows_start_with_values =
        scan.profiles.first().is_some_and(|it| (it.times.count + it.numbers.count) * 2 > it.filled);
    let follows_blank_line = at > 0 && scan.tail[at - 1].line + 1 < record.line;
    let is_set_apart = rows_start_with_values || follows_blank_line;

    let has_cue = words.iter().take(3).any(|word| SUMS.has(word) || OPENERS.has(word));
    let is_prose = is_alone && (words.len() >= PROSE_WORDS || (is_set_apart && !cell.contains(char::is_numeric)));
    let is_cue_first = words.first().is_some_and(|word| OPENERS.has(word) && (is_alone || words.len() == 1));
    !words.is_empty() && (is_cue_first || is_sum(record, delimiter) || is_prose || (has_cue && is_set_apart))
}

/// Patterns for a footer's first line: the words that later deliveries should share, and its whole first cell.
fn patterns(record: &LastRecord, delimiter: char) -> Option<Vec<String>> {
    let (cell, _) = opening(record, delimiter);
    let fixed = cell.split(|c: char| c.is_numeric() || !c.is_ascii()).next().unwrap_or_default();
    let fixed = fixed.split(' ').take(3).collect::<Vec<_>>().join(" ");
    if !fixed.contains(char::is_alphabetic) {
        return None;
    }

    let lead = if record.raw.trim_start_matches('"').starts_with(cell) { "^" } else { r"^\W*" };
    let plain = format!("{lead}{}", regex::escape(fixed.trim_end()));
    let whole_cell = format!("{lead}{}\"?({}|$)", regex::escape(cell), regex::escape(&delimiter.to_string()));
    let is_word = cell[fixed.trim_end().len()..].chars().next().is_none_or(|next| !next.is_alphanumeric());
    let ending = if is_word && plain.ends_with(char::is_alphabetic) { r"\b" } else { "" };
    Some(vec![plain + ending, whole_cell])
}

/// Holds later deliveries to the count of records, where this one's footer gives it.
pub(super) fn add_gate(footer: &[String], rows: u64, gates: &mut Section) {
    const COUNTS: Words = Words("count records rows lines trailer trl anzahl");
    let pattern = |line: &String| {
        let start = line.find(|c: char| c.is_ascii_digit())?;
        let (before, rest) = line.split_at(start);
        let digits = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let is_count = digits.parse() == Ok(rows) && words(before).iter().any(|word| COUNTS.has(word));
        is_count.then(|| format!(r"{}(\d+)", regex::escape(before)))
    };
    if let Some(pattern) = footer.iter().find_map(pattern) {
        gates.note("The footer gives the number of rows.").set("trailer_rows", pattern);
    }
}
