//! A header among the rows that has the columns in other places, as where two exports were joined.
//!
//! That line is held like any faulty row. But the rows after it may all be valid, with debit read as credit.

use super::scanner::Scanner;
use crate::source::heading::fold;
use crate::source::layout::{Layout, Slot};
use crate::source::lines::without_bom;

impl Layout {
    /// Whether a cell's text is in the header. It is a quick first test for [`Layout::is_reordered_by`].
    pub fn has_header_cell(&self, text: &str) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = u8> {
            text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
        }
        !text.is_empty() && self.header.iter().any(|header| letters(header).eq(letters(text)))
    }

    /// Whether a line names most of the columns that are read, and some of them in another place.
    pub fn is_reordered_by(&self, line: &[u8]) -> bool {
        let cells = self.dialect().and_then(|dialect| Scanner::new(without_bom(line), dialect).texts(0));
        let Some((cells, _)) = cells else { return false };
        let cells: Vec<String> = cells.iter().map(|cell| fold(cell)).collect();

        let mut read = 0;
        let mut named = 0;
        let mut has_moved = false;
        for slot in &self.slots {
            let Slot::At(position) = *slot else { continue };
            read += 1;
            let name = self.header.get(position).map(|header| fold(header));
            if let Some(name) = name.filter(|name| !name.is_empty() && cells.contains(name)) {
                named += 1;
                has_moved |= cells.get(position) != Some(&name);
            }
        }
        has_moved && named >= 2 && named * 2 > read
    }
}
