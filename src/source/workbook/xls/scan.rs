//! One pass over a sheet's records, which finds its cells and checks that none is lost.

use super::cells::{CellPlace, FormulaResult, MUL_RK_CELL_BYTES};
use super::records::{Record, id, unsound};
use crate::source::stream::StreamResult;
use crate::source::workbook::address::{Address, Area};
use crate::source::workbook::cell::out_of_place;

const MAX_COLUMNS: u16 = 256;
/// With its record's id and length.
const SHORTEST_CELL_BYTES: usize = 12;
const MANUAL_CALCULATION: u16 = 0;

#[derive(Default)]
pub(super) struct ScannedSheet {
    /// In reading order.
    pub cells: Vec<CellPlace>,
    pub merged: Vec<Area>,
    /// Whether a formula was saved with 0 or an empty text, which is what libraries save with all of theirs.
    pub has_stand_in_result: bool,
    is_uncalculated: bool,
    is_manual: bool,
    skips_calculation_on_save: bool,
}

impl ScannedSheet {
    /// The sheet starts at `start`, and must end within `stream`.
    pub fn read(stream: &[u8], start: usize) -> StreamResult<Self> {
        let mut sheet = Self::default();
        let mut record = Record::first(stream.get(start..).unwrap_or_default())?;
        if record.id != id::BOF {
            return Err(unsound());
        }

        // A chart in the sheet has a start and an end of its own, and cells that are not the sheet's.
        let mut depth = 1_u32;
        while depth > 0 {
            let record_at = (stream.len() - record.rest.len()) as u32;
            record = record.next()?;
            match record.id {
                _ if !is_plausible(&record) => return Err(unsound()),
                id::BOF => depth += 1,
                id::EOF => depth -= 1,
                _ if depth == 1 => sheet.note(&mut record, record_at)?,
                _ => {}
            }
        }

        sheet.cells.sort_unstable();
        match sheet.cells.windows(2).find(|pair| pair[0].address() == pair[1].address()) {
            Some(twice) => Err(out_of_place(twice[0].address())),
            None => Ok(sheet),
        }
    }

    /// Whether the sheet itself says that its formulas are yet to be computed.
    pub fn awaits_calculation(&self) -> bool {
        self.is_uncalculated || (self.is_manual && self.skips_calculation_on_save)
    }

    fn note(&mut self, record: &mut Record<'_>, record_at: u32) -> StreamResult {
        match record.id {
            id::NUMBER | id::RK | id::LABEL_SST | id::LABEL | id::RSTRING | id::BOOL_ERR => {
                self.add_cells(record, record_at, 1)?;
            }
            id::FORMULA => {
                self.add_cells(record, record_at, 1)?;
                let _style = record.u16()?;
                self.has_stand_in_result |= FormulaResult::of(record.bytes()?)?.may_be_stand_in();
            }
            id::MUL_RK => {
                let count = (record.body.len() / MUL_RK_CELL_BYTES).saturating_sub(1);
                let end = self.add_cells(record, record_at, count as u16)?;
                if record.body.get(count * MUL_RK_CELL_BYTES..) != Some(&end.wrapping_sub(1).to_le_bytes()) {
                    return Err(unsound());
                }
            }
            id::MERGE_CELLS => {
                for _ in 0..record.u16()? {
                    let [top, bottom, left, right] = [record.u16()?, record.u16()?, record.u16()?, record.u16()?];
                    let corner = |row: u16, column: u16| Address { row: row.into(), column: column.into() };
                    self.merged.push(Area::between(corner(top, left), corner(bottom, right)).ok_or_else(unsound)?);
                }
            }
            id::UNCALCED => self.is_uncalculated = true,
            id::CALC_MODE => self.is_manual = record.u16()? == MANUAL_CALCULATION,
            id::CALC_SAVE_RECALC => self.skips_calculation_on_save = record.u16()? == 0,
            _ => {}
        }
        Ok(())
    }

    /// Adds so many cells side by side, and gives the column after them.
    fn add_cells(&mut self, record: &mut Record<'_>, record_at: u32, count: u16) -> StreamResult<u16> {
        let row = record.u16()?;
        let first = record.u16()?;
        let end = first.checked_add(count).filter(|&end| end <= MAX_COLUMNS).ok_or_else(unsound)?;
        self.cells.extend((first..end).map(|column| CellPlace { row, column, record_at }));
        Ok(end)
    }
}

/// The format has no checksum. But a record that is too long would swallow cells, and zeros are where cells were.
fn is_plausible(record: &Record<'_>) -> bool {
    let length = record.body.len();
    let half = |at: usize| {
        record.body.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&it| usize::from(u16::from_le_bytes(it)))
    };
    let has_only_text = |at: usize| {
        let is_wide = half(at + 2) & 1 != 0;
        length < at + 2 + (half(at) << usize::from(is_wide)) + SHORTEST_CELL_BYTES
    };

    match record.id {
        0 => false,
        id::LABEL => has_only_text(6),
        id::STRING => has_only_text(0),
        // Its first column, a style for each cell, and its last column.
        id::MUL_BLANK => length >= 8 && half(2) + (length - 8) / 2 == half(length - 2),
        // A place for each of up to 32 rows.
        id::DB_CELL => length < 4 + 2 * 32 + SHORTEST_CELL_BYTES,
        id::EOF => length == 0,
        id::BLANK => length == 6,
        id::BOOL_ERR => matches!(length, 8 | 9),
        id::RK | id::LABEL_SST => length == 10,
        id::NUMBER => length == 14,
        id::ROW => length == 16,
        other => other <= id::LAST,
    }
}
