//! What a cell seems to hold, before there is a contract to say so.

use super::numbers::Numbers;
use super::times::{Times, month_word};
use crate::value::is_missing_marker;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ApparentType {
    Words,
    Year,
    Number,
    Time,
}

/// `None` for a cell with no value.
pub(super) fn apparent_type(cell: &str) -> Option<ApparentType> {
    Some(match cell {
        _ if cell.is_empty() || is_missing_marker(cell) => return None,
        _ if cell.len() > 60 || !cell.contains(|c: char| c.is_ascii_digit()) => ApparentType::Words,
        _ if cell.len() == 4 && cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year)) => ApparentType::Year,
        _ if Numbers::default().add(cell, false) => ApparentType::Number,
        _ if Times::default().add(cell, None) || month_word(cell).is_some() => ApparentType::Time,
        _ => ApparentType::Words,
    })
}
