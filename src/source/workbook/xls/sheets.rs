//! The sheets of an xls file.

use super::cells::SheetCells;
use super::container::workbook_stream;
use super::fonts::Fonts;
use super::globals::Globals;
use super::records::Version;
use super::scan::ScannedSheet;
use crate::source::delivered::Delivered;
use crate::source::stream::{StreamError, StreamResult};
use crate::source::workbook::address::Area;
use crate::source::workbook::book::{Sheet, Sheets, Workbook, check_merged_count};
use crate::source::workbook::cell::{Cells, SheetCell};

pub(in crate::source::workbook) struct XlsSheets {
    stream: Vec<u8>,
    version: Version,
    fonts: Fonts,
    sheets: Vec<ScannedSheet>,
}

pub(in crate::source::workbook) fn open(file: &Delivered) -> StreamResult<(XlsSheets, Workbook)> {
    let stream = workbook_stream(file)?;
    let Globals { mut workbook, version, fonts, sheet_starts, was_calculated } = Globals::read(&stream, file)?;

    // Each sheet ends before the next starts, so that no byte is scanned twice.
    let mut in_order = sheet_starts.clone();
    in_order.sort_unstable();
    if in_order.first() == Some(&0) || in_order.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(StreamError::damaged("it has lost one of its sheets"));
    }

    let mut sheets = Vec::new();
    for start in sheet_starts {
        let next = in_order.get(in_order.partition_point(|&other| other <= start));
        let sheet = ScannedSheet::read(next.and_then(|&end| stream.get(..end)).unwrap_or(&stream), start)?;
        check_merged_count(&sheet.merged, file)?;
        workbook.awaits_calculation |= sheet.awaits_calculation() || (sheet.has_stand_in_result && !was_calculated);
        sheets.push(sheet);
    }
    Ok((XlsSheets { stream, version, fonts, sheets }, workbook))
}

impl Sheets for XlsSheets {
    fn cells(&mut self, sheet: &Sheet) -> StreamResult<Box<dyn Cells + '_>> {
        let places = &self.sheets[sheet.position].cells;
        Ok(Box::new(SheetCells {
            stream: &self.stream,
            version: self.version,
            fonts: &self.fonts,
            places,
            cell: SheetCell::default(),
        }))
    }

    fn merged_areas(&mut self, sheet: &Sheet) -> StreamResult<Vec<Area>> {
        Ok(self.sheets[sheet.position].merged.clone())
    }
}
