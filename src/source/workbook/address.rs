//! Where cells stand in a sheet.

use crate::contract::MAX_COLUMNS;

const MAX_ROWS: u32 = 1 << 20;

/// Both count from 0. Addresses sort in reading order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub row: u32,
    pub column: u32,
}

impl Address {
    /// Reads `B7`.
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic())?);
        let add = |column: u32, letter: u8| column.checked_mul(26)?.checked_add(u32::from(letter & 0x1f));
        let column = letters.bytes().try_fold(0, add)?.checked_sub(1)?;
        let row = digits.parse::<u32>().ok()?.checked_sub(1)?;
        Some(Self { row, column })
    }

    pub fn is_on_sheet(self) -> bool {
        self.row < MAX_ROWS && (self.column as usize) < MAX_COLUMNS
    }
}

/// A rectangle of cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Area {
    pub first: Address,
    pub last: Address,
}

impl Area {
    /// Reads `B7:C9` or `B7`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace('$', "");
        let (one, other) = text.split_once(':').unwrap_or((&text, &text));
        Self::between(Address::parse(one)?, Address::parse(other)?)
    }

    /// From any two opposite corners.
    pub fn between(one: Address, other: Address) -> Option<Self> {
        let first = Address { row: one.row.min(other.row), column: one.column.min(other.column) };
        let last = Address { row: one.row.max(other.row), column: one.column.max(other.column) };
        last.is_on_sheet().then_some(Self { first, last })
    }

    pub fn contains(self, at: Address) -> bool {
        (self.first.row..=self.last.row).contains(&at.row)
            && (self.first.column..=self.last.column).contains(&at.column)
    }
}
