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
        let mut rest = text.as_bytes();
        Self::parse_start(&mut rest).filter(|_| rest.is_empty())
    }

    /// Takes an address off the start of `rest`.
    #[inline(always)]
    pub fn parse_start(rest: &mut &[u8]) -> Option<Self> {
        let mut column = 0_u32;
        while let [letter @ (b'A'..=b'Z' | b'a'..=b'z'), after @ ..] = *rest {
            column = column.checked_mul(26)?.checked_add(u32::from(letter & 0x1f))?;
            *rest = after;
        }
        *rest = rest.strip_prefix(b"+").unwrap_or(rest);
        let mut row = 0_u32;
        while let [digit @ b'0'..=b'9', after @ ..] = *rest {
            row = row.checked_mul(10)?.checked_add(u32::from(digit - b'0'))?;
            *rest = after;
        }
        Some(Self { row: row.checked_sub(1)?, column: column.checked_sub(1)? })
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
