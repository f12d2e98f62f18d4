//! Finds rows whose cells have slipped into other columns, so that they do not decide those columns' types.

use super::numbers::Numbers;
use crate::value::is_missing_marker;

/// How far apart the two columns may lie.
const MAX_DISTANCE: usize = 3;

/// A few rows have a word where the others have a number, and in just those rows the reverse holds nearby.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub number_column: usize,
    pub word_column: usize,
}

/// `None` for a cell with no value.
fn is_number(cell: &str) -> Option<bool> {
    let cell = cell.trim();
    (!cell.is_empty() && !is_missing_marker(cell)).then(|| Numbers::default().add(cell, false))
}

/// The rows that differ from most of a column.
struct Strays {
    are_numbers: bool,
    rows: Vec<usize>,
}

fn strays(rows: &[&[String]], column: usize) -> Option<Strays> {
    let cells = rows.iter().enumerate().filter_map(|(row, cells)| Some((row, is_number(cells.get(column)?)?)));
    let (numbers, words): (Vec<_>, Vec<_>) = cells.partition(|(_, is_number)| *is_number);
    let are_numbers = numbers.len() < words.len();
    let (few, most) = if are_numbers { (numbers, words) } else { (words, numbers) };
    (!few.is_empty() && few.len() < most.len())
        .then(|| Strays { are_numbers, rows: few.into_iter().map(|(row, _)| row).collect() })
}

impl Shift {
    pub fn among(rows: &[&[String]], width: usize) -> Option<Self> {
        let strays: Vec<Option<Strays>> = (0..width).map(|column| strays(rows, column)).collect();
        let rows_with = |column: usize, numbers: bool| {
            strays.get(column)?.as_ref().filter(|strays| strays.are_numbers == numbers).map(|strays| &strays.rows)
        };
        (0..width).find_map(|number_column| {
            let shifted = rows_with(number_column, false)?;
            let mut near = number_column.saturating_sub(MAX_DISTANCE)..=number_column + MAX_DISTANCE;
            let word_column = near.find(|&column| rows_with(column, true) == Some(shifted))?;
            Some(Self { number_column, word_column })
        })
    }

    pub fn moves<'a>(self, cell: impl Fn(usize) -> &'a str) -> bool {
        is_number(cell(self.number_column)) == Some(false) && is_number(cell(self.word_column)) == Some(true)
    }
}
