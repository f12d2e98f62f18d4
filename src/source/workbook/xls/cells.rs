//! A cell's record as the cell that an xlsx file would have.

use super::fonts::Fonts;
use super::records::{Record, Version, id, unsound};
use crate::source::stream::StreamResult;
use crate::source::workbook::address::{Address, Area};
use crate::source::workbook::cell::{Cells, SheetCell, ValueType};
use std::fmt::Write;

/// A style and a packed number. The record's row and its first and last column take as much again.
pub(super) const MUL_RK_CELL_BYTES: usize = 6;

/// Places sort in reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellPlace {
    pub row: u16,
    pub column: u16,
    /// Where its record starts in the stream.
    pub record_at: u32,
}

impl CellPlace {
    pub fn address(self) -> Address {
        Address { row: self.row.into(), column: self.column.into() }
    }
}

/// The value that was saved with a formula.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FormulaResult {
    Number(f64),
    /// It follows in a record of its own.
    Text,
    Boolean(u8),
    Error(u8),
    EmptyText,
}

impl FormulaResult {
    pub fn of(bytes: [u8; 8]) -> StreamResult<Self> {
        Ok(match bytes {
            [0, .., 0xff, 0xff] => Self::Text,
            [1, _, value, .., 0xff, 0xff] => Self::Boolean(value),
            [2, _, code, .., 0xff, 0xff] => Self::Error(code),
            [3, .., 0xff, 0xff] => Self::EmptyText,
            [.., 0xff, 0xff] => return Err(unsound()),
            _ => Self::Number(f64::from_le_bytes(bytes)),
        })
    }

    pub fn may_be_stand_in(self) -> bool {
        self == Self::Number(0.0) || self == Self::EmptyText
    }
}

pub(super) struct SheetCells<'a> {
    pub stream: &'a [u8],
    pub version: Version,
    pub fonts: &'a Fonts,
    pub places: &'a [CellPlace],
    pub cell: SheetCell,
}

impl Cells for SheetCells<'_> {
    fn next_filled(&mut self) -> StreamResult<Option<&SheetCell>> {
        while let Some(&place) = self.places.split_off_first() {
            self.read(place)?;
            if self.cell.has_formula || !self.cell.value.is_empty() {
                return Ok(Some(&self.cell));
            }
        }
        Ok(None)
    }
}

impl SheetCells<'_> {
    fn read(&mut self, place: CellPlace) -> StreamResult {
        let mut record = Record::first(&self.stream[place.record_at as usize..])?;
        let _row = record.u16()?;
        let cells_before = usize::from(place.column - record.u16()?);
        record.body = record.body.get(cells_before * MUL_RK_CELL_BYTES..).ok_or_else(unsound)?;

        self.cell.reset(place.address());
        self.cell.style = record.u16()?.into();
        self.cell.has_value = true;
        match record.id {
            id::NUMBER => self.set_number(f64::from_le_bytes(record.bytes()?)),
            id::RK | id::MUL_RK => self.set_number(unpacked(record.u32()?)),
            id::LABEL_SST => self.set(ValueType::SharedText, itoa::Buffer::new().format(record.u32()?)),
            id::BOOL_ERR => match record.bytes()? {
                [value, 0] => self.set_boolean(value),
                [code, _] => self.set(ValueType::Error, error_name(code)),
            },
            id::FORMULA => self.read_formula(record)?,
            _ => {
                self.cell.value_type = ValueType::InlineText;
                let mut changes = record.push_text(self.version, &mut self.cell.value)?;
                if record.id == id::RSTRING && !record.body.is_empty() {
                    changes = record.listed_font_changes(self.version)?;
                }
                self.cell.runs = self.fonts.runs(&changes);
            }
        }
        Ok(())
    }

    fn read_formula(&mut self, mut record: Record<'_>) -> StreamResult {
        self.cell.has_formula = true;
        let result = FormulaResult::of(record.bytes()?)?;
        let mut next = record.next()?;
        if matches!(next.id, id::ARRAY | id::TABLE) {
            let [top, bottom] = [next.u16()?, next.u16()?].map(u32::from);
            let [left, right] = next.bytes()?.map(u32::from);
            self.cell.fills = Area::between(Address { row: top, column: left }, Address { row: bottom, column: right });
        }
        if matches!(next.id, id::ARRAY | id::TABLE | id::SHR_FMLA) {
            next = next.next()?;
        }

        match result {
            FormulaResult::Number(number) => self.set_number(number),
            FormulaResult::Boolean(value) => self.set_boolean(value),
            FormulaResult::Error(code) => self.set(ValueType::Error, error_name(code)),
            FormulaResult::EmptyText => self.cell.value_type = ValueType::FormulaText,
            FormulaResult::Text if next.id == id::STRING => {
                self.cell.value_type = ValueType::FormulaText;
                next.push_text(self.version, &mut self.cell.value)?;
            }
            FormulaResult::Text => self.cell.has_value = false,
        }
        Ok(())
    }

    fn set(&mut self, value_type: ValueType, value: &str) {
        self.cell.value_type = value_type;
        self.cell.value.push_str(value);
    }

    fn set_boolean(&mut self, value: u8) {
        self.set(ValueType::Boolean, itoa::Buffer::new().format(value));
    }

    /// The file has a float. Its shortest digits are those that were typed, if any were.
    fn set_number(&mut self, number: f64) {
        self.cell.value_type = ValueType::Number;
        _ = write!(self.cell.value, "{number:E}");
    }
}

/// A number in 30 bits: a whole one or the top of a float, which may count hundredths.
fn unpacked(bits: u32) -> f64 {
    let is_hundredths = bits & 1 != 0;
    let is_whole = bits & 2 != 0;
    let number = if is_whole { f64::from(bits.cast_signed() >> 2) } else { f64::from_bits(u64::from(bits & !3) << 32) };
    if is_hundredths { number / 100.0 } else { number }
}

fn error_name(code: u8) -> &'static str {
    match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0f => "#VALUE!",
        0x17 => "#REF!",
        0x1d => "#NAME?",
        0x24 => "#NUM!",
        0x2a => "#N/A",
        _ => "#ERROR",
    }
}
