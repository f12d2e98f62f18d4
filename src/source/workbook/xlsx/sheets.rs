//! The sheets of an xlsx file.

use super::cells::SheetCells;
use super::package::{MERGE_TAG, Package};
use super::xml::{Xml, attribute};
use crate::source::stream::{StreamError, StreamResult};
use crate::source::workbook::address::{Address, Area};
use crate::source::workbook::book::{Sheet, Sheets, check_merged_count};
use crate::source::workbook::cell::{Cells, SheetCell};
use quick_xml::events::Event;

impl Sheets for Package {
    fn cells(&mut self, sheet: &Sheet) -> StreamResult<Box<dyn Cells + '_>> {
        Ok(Box::new(SheetCells::new(Xml::new(self.sheet_bytes(sheet)?))))
    }

    /// A sheet lists them after its cells, so this takes a pass of its own.
    fn merged_areas(&mut self, sheet: &Sheet) -> StreamResult<Vec<Area>> {
        let mut areas = Vec::new();
        if !self.may_merge(sheet)? {
            return Ok(areas);
        }

        let mut xml = Xml::new(self.sheet_bytes(sheet)?);
        let mut cell = SheetCell::default();
        loop {
            while xml.plain_in_row(|plain| plain.cell(Address::default(), &mut cell)).is_some()
                || xml.plain_in_row(|plain| plain.next_row()).is_some()
            {}
            match xml.event()? {
                Event::Start(tag) if tag.local_name().as_ref() == MERGE_TAG => {
                    let text = attribute(&tag, "ref")?.unwrap_or_default();
                    let area = Area::parse(&text);
                    areas.push(area.ok_or_else(|| StreamError::damaged(format!("it merges the cells {text:?}")))?);
                    check_merged_count(&areas, &self.file)?;
                }
                Event::Eof => return Ok(areas),
                _ => {}
            }
        }
    }
}
