//! A header among the rows, as where two exports were joined.
//!
//! If it has other columns than the first, the rows after it may all be valid, with debit read as credit.

use super::scanner::Scanner;
use crate::contract::Contract;
use crate::model::Skip;
use crate::source::aside::LaterHeader;
use crate::source::heading::fold;
use crate::source::layout::Layout;
use crate::source::lines::without_bom;
use crate::value::Kind;

/// What a line has of the columns that are read.
struct Likeness {
    read: usize,
    named: usize,
    in_place: usize,
}

impl Likeness {
    fn names_most(&self) -> bool {
        self.named >= 2 && self.named * 2 > self.read
    }
}

impl Layout {
    /// Tells whether a cell's text is in the header. It is a quick first test for [`Layout::is_other_header`].
    pub fn header_cell_test(&self) -> impl Fn(&str) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = u8> {
            text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
        }
        // Every cell of a file may be at fault, and the first letter rules out most.
        let initial = |text: &str| letters(text).next().map_or(0, usize::from);
        let mut is_initial = [false; 128];
        self.header.iter().for_each(|header| is_initial[initial(header)] = true);
        move |text| {
            !text.is_empty() && is_initial[initial(text)] && self.header.iter().any(|it| letters(it).eq(letters(text)))
        }
    }

    /// Likewise whether a line's first field is the header's first.
    pub fn starts_as_header(&self, line: &[u8]) -> bool {
        self.header.first().is_some_and(|name| self.starts_with(line, name))
    }

    /// Or any of the header's.
    pub fn starts_with_header_cell(&self, line: &[u8]) -> bool {
        self.header.iter().any(|name| self.starts_with(line, name))
    }

    fn starts_with(&self, line: &[u8], name: &str) -> bool {
        let line = without_bom(line);
        let Some((first, rest)) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(name.len()) else {
            return false;
        };
        !name.is_empty()
            && first.eq_ignore_ascii_case(name.as_bytes())
            && !rest.first().is_some_and(u8::is_ascii_alphanumeric)
    }

    /// Whether a line that was taken for a row is a header, and has other columns than the first.
    pub fn is_other_header(&self, contract: &Contract, line: &[u8]) -> bool {
        // Among rows of nothing but text, one name proves little.
        let has_figures = contract.cells().any(|(column, _)| contract.fields[column].kind != Kind::Text);
        self.differs_as_header(contract, line, has_figures) == Some(true)
    }

    /// What a skipped line is to the first header, if it is a header at all.
    pub fn later_header(&self, contract: &Contract, text: &[u8], why: Skip, line: u64) -> Option<LaterHeader> {
        // The lines that `only` leaves out often start with a record type, as the header does.
        let differs = self.differs_as_header(contract, text, why == Skip::Pattern)?;
        Some(if differs { LaterHeader::Other { line } } else { LaterHeader::Same })
    }

    /// `None` if the line is no header. With `first_name_will_do`, it is one if it starts as the first header does.
    fn differs_as_header(&self, contract: &Contract, text: &[u8], first_name_will_do: bool) -> Option<bool> {
        // Most other lines have an amount, which is far quicker to see than their names.
        if self.header.is_empty() || (self.has_amount(text) && !self.has_amount(self.header_text.as_bytes())) {
            return None;
        }

        let cells = self.folded_cells(text)?;
        let first = without_empty_end(self.header.iter().map(|header| fold(header)).collect());
        let likeness = self.likeness(&cells);
        let shared = first.iter().filter(|name| !name.is_empty() && cells.contains(name)).count();
        let starts_alike = first_name_will_do && cells.len() > 1 && cells.first() == first.first() && shared > 0;
        if !(likeness.names_most() || shared * 2 > first.len() || starts_alike) {
            return None;
        }

        let reads_alike = contract.source.ignores_other_columns && likeness.in_place == likeness.read;
        Some(cells != first && !reads_alike)
    }

    fn has_amount(&self, line: &[u8]) -> bool {
        let is_amount = |field: &[u8]| {
            field.iter().all(|byte| byte.is_ascii_digit() || b"-+.,\"$ ".contains(byte))
                && field.iter().any(u8::is_ascii_digit)
        };
        self.dialect().is_some_and(|dialect| line.split(|&byte| byte == dialect.delimiter).any(is_amount))
    }

    fn folded_cells(&self, line: &[u8]) -> Option<Vec<String>> {
        let (cells, _) = Scanner::new(without_bom(line), self.dialect()?).texts(0)?;
        Some(without_empty_end(cells.iter().map(|cell| fold(cell)).collect()))
    }

    fn likeness(&self, cells: &[String]) -> Likeness {
        let mut likeness = Likeness { read: 0, named: 0, in_place: 0 };
        for &position in self.slots.iter().flat_map(|slot| slot.positions()) {
            likeness.read += 1;
            let name = self.header.get(position).map(|header| fold(header));
            if let Some(name) = name.filter(|name| !name.is_empty() && cells.contains(name)) {
                likeness.named += 1;
                likeness.in_place += usize::from(cells.get(position) == Some(&name));
            }
        }
        likeness
    }
}

fn without_empty_end(mut cells: Vec<String>) -> Vec<String> {
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}
