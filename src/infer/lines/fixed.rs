//! Fixed-width text whose columns are set apart by spaces.

use super::sample::{Class, Line, Sample, Separator, grouped};
use crate::value::Mark;
use std::ops::Range;

/// No record of several fields is shorter.
const SHORTEST_RECORD: usize = 16;
const LONGEST_LINE: usize = 2_000;

fn slice(line: &[char], range: Range<usize>) -> String {
    line[range.start.min(line.len())..range.end.min(line.len())].iter().collect::<String>().trim().into()
}

/// The stretches of `is_used` that have no gap of `gap` or more within them.
fn stretches(is_used: impl Iterator<Item = bool>, gap: usize) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, _) in is_used.enumerate().filter(|(_, is_used)| *is_used) {
        match found.last_mut() {
            Some(last) if at - last.end < gap => last.end = at + 1,
            _ => found.push(at..at + 1),
        }
    }
    found
}

fn phrases(line: &[char]) -> Vec<Range<usize>> {
    stretches(line.iter().map(|c| *c != ' '), 2)
}

/// Whether a delimiter, and not the commas within numbers, splits most lines.
fn is_delimited(sample: &Sample) -> bool {
    let Some(delimiter) = sample.dialect().map(|it| it.delimiter) else { return true };
    let is_split = |line: &&Line| {
        let text = line.text.as_bytes();
        let is_in_number = |at: usize| {
            delimiter == b','
                && at > 0
                && text[at - 1].is_ascii_digit()
                && text.get(at + 1).is_some_and(u8::is_ascii_digit)
        };
        (0..text.len()).any(|at| text[at] == delimiter && !is_in_number(at))
    };
    let filled = || sample.lines.iter().filter(|line| !line.is_blank());
    sample.dialect().is_some_and(|it| it.is_sheet) || filled().filter(is_split).count() * 2 > filled().count()
}

/// Whether the lines are records of one length, with nothing to show where their fields end.
pub fn is_packed(sample: &Sample) -> bool {
    let filled: Vec<&Line> = sample.lines.iter().filter(|line| !line.is_blank()).collect();
    let has_digits = |line: &&&Line| line.text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 14);
    let records =
        filled.iter().filter(has_digits).filter(|line| line.cells.len() == 1 && line.text.len() >= SHORTEST_RECORD);
    let most = grouped(records.map(|line| (line.text.chars().count(), ())))
        .iter()
        .map(|(_, lines)| lines.len())
        .max()
        .unwrap_or(0);
    let has_header = filled.first().is_some_and(|line| !line.text.contains(|c: char| c.is_ascii_digit()));
    most >= 2 && most * 2 >= filled.len() && !has_header && !is_delimited(sample)
}

/// The same lines, split where all the rows have spaces.
pub fn split_by_spaces(sample: &Sample, mark: Option<Mark>) -> Option<Sample> {
    if is_delimited(sample) || sample.lines.iter().any(|line| line.text.len() > LONGEST_LINE) {
        return None;
    }

    let texts: Vec<Vec<char>> = sample.lines.iter().map(|line| line.text.chars().collect()).collect();
    let by_phrase =
        |text: &[char]| Line::new(String::new(), phrases(text).into_iter().map(|it| slice(text, it)).collect());
    let starts = texts.iter().filter_map(|text| {
        let line = by_phrase(text);
        let first = Class::of(line.cell(0)).max(Class::of(line.cell(0).split(' ').next()?));
        let has_number = line.cells.iter().any(|cell| cell.split(' ').any(|word| Class::of(word) == Class::Number));
        (line.cells.len() > 1 && has_number && line.labelled.is_none_or(|it| !it.label.is_pure))
            .then_some((first, text))
    });
    let (_, rows) = grouped(starts)
        .into_iter()
        .max_by_key(|(first, rows)| (*first == Class::Time && rows.len() > 1, rows.len()))?;
    let columns = columns_of(&rows);
    let filled = texts.iter().filter(|text| text.iter().any(|c| *c != ' ')).count();
    if rows.len() < 2 || columns.len() < 2 || (rows.len() * 2 < filled && columns.len() < 3) {
        return None;
    }

    let spans = widened(&columns, &rows, texts.iter().map(Vec::len).max()?);
    let split = |(text, line): (&Vec<char>, &Line)| {
        let cuts_word = |span: &Range<usize>| {
            span.start > 0 && text.get(span.start - 1..=span.start).is_some_and(|it| !it.contains(&' '))
        };
        let is_row = text.iter().any(char::is_ascii_digit)
            && !spans.iter().any(cuts_word)
            && Class::of(&slice(text, spans[0].clone())) > Class::Words;
        let cells = if is_row {
            spans.iter().map(|span| slice(text, span.clone())).collect()
        } else {
            nearest_cells(text, &columns)
        };
        Line::new(line.text.clone(), cells)
    };
    let mut fixed =
        Sample::new(texts.iter().zip(&sample.lines).map(split).collect(), Separator::Spaces, sample.is_whole, mark);
    fixed.spans = spans.iter().map(|span| [span.start + 1, span.end]).collect();
    Some(fixed)
}

/// Whether each row has a date, a number or nothing there.
fn holds_values(rows: &[&Vec<char>], range: &Range<usize>) -> bool {
    rows.iter().all(|row| Class::of(&slice(row, range.clone())) != Class::Words)
}

/// Two spaces in every row set columns apart. One does so only beside a date or a number that it is not part of.
fn columns_of(rows: &[&Vec<char>]) -> Vec<Range<usize>> {
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let is_used: Vec<bool> =
        (0..width).map(|at| rows.iter().any(|row| row.get(at).is_some_and(|c| *c != ' '))).collect();
    let words = stretches(is_used.iter().copied(), 1);

    let mut columns: Vec<Range<usize>> = Vec::new();
    for wide in stretches(is_used.iter().copied(), 2) {
        let own: Vec<&Range<usize>> = words.iter().filter(|word| wide.contains(&word.start)).collect();
        let mut is_in_text = false;
        let mut at = 0;
        while at < own.len() {
            let is_value = |last: usize| {
                let range = own[at].start..own[last].end;
                let is_full = rows.iter().all(|row| !slice(row, range.clone()).is_empty());
                (is_full || (at == 0 && last + 1 == own.len())) && holds_values(rows, &range)
            };
            let value_end = (at..own.len().min(at + 4)).rfind(|&last| is_value(last));
            match columns.last_mut().filter(|_| is_in_text && value_end.is_none()) {
                Some(text) => text.end = own[at].end,
                None => columns.push(own[at].start..own[value_end.unwrap_or(at)].end),
            }
            is_in_text = value_end.is_none();
            at = value_end.unwrap_or(at) + 1;
        }
    }
    columns
}

/// Gives each gap to a neighbour, so that a longer value still fits. Numbers grow to the left, and all else to the right.
fn widened(columns: &[Range<usize>], rows: &[&Vec<char>], longest: usize) -> Vec<Range<usize>> {
    let grows_left = |column: &Range<usize>| {
        let is_flush = |row: &&Vec<char>| {
            row.get(column.start).is_some_and(|c| *c != ' ') || slice(row, column.clone()).is_empty()
        };
        let has_number = rows.iter().any(|row| Class::of(&slice(row, column.clone())) == Class::Number);
        let is_ragged_right = rows
            .iter()
            .any(|row| row.get(column.end - 1).is_none_or(|c| *c == ' ') && !slice(row, column.clone()).is_empty());
        has_number && holds_values(rows, column) && !(rows.iter().all(is_flush) && is_ragged_right)
    };
    let start = |at: usize| match at {
        0 => 0,
        _ if at == columns.len() => longest,
        _ if grows_left(&columns[at]) => (columns[at - 1].end + 1).max(columns[at].start.saturating_sub(8)),
        _ => columns[at].start,
    };
    (0..columns.len()).map(|at| start(at)..start(at + 1)).collect()
}

/// Puts each phrase of a header or another odd line under the column that it is nearest to.
fn nearest_cells(text: &[char], columns: &[Range<usize>]) -> Vec<String> {
    let mut cells = vec![String::new(); columns.len()];
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.end.min(b.end) as isize - a.start.max(b.start) as isize;
    let all = phrases(text);
    for phrase in &all {
        let is_number = Class::of(&slice(text, phrase.clone())) == Class::Number;
        let first = (0..columns.len()).find(|&at| overlap(phrase, &columns[at]) > 0).filter(|_| !is_number);
        let nearest = first.or_else(|| (0..columns.len()).max_by_key(|&at| overlap(phrase, &columns[at]))).unwrap_or(0);
        let cell = &mut cells[if all.len() == 1 { 0 } else { nearest }];
        *cell = format!("{cell} {}", slice(text, phrase.clone())).trim().into();
    }
    cells
}
