//! The dialects that a delivery may be written in.

use crate::contract::Contract;
use crate::source::layout::Dialect;
use crate::source::lines::newline_of;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// The dialects to try on `text`, the likeliest first. There is at least one.
pub fn possible_dialects(text: &[u8], contract: &Contract, is_sheet: bool) -> Vec<Dialect> {
    if is_sheet {
        return vec![Dialect { delimiter: b',', newline: b'\n', is_sheet }];
    }
    let newline = newline_of(text);
    let delimiters = contract.source.delimiter.map_or(DELIMITERS.into(), |declared| vec![declared]);
    delimiters.into_iter().map(|delimiter| Dialect { delimiter, newline, is_sheet }).collect()
}
