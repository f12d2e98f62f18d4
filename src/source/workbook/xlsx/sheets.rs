//! The sheets of an xlsx file.

use super::cells::SheetCells;
use super::package::{MERGE_TAG, Package};
use super::xml::{Xml, attribute};
use crate::source::stream::{StreamError, StreamResult};
use crate::source::workbook::address::Area;
use crate::source::workbook::book::{Sheet, Sheets, check_merged_count};
use crate::source::workbook::cell::Cells;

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

        Xml::new(self.sheet_bytes(sheet)?).each_tag(|name, tag| {
            if name == MERGE_TAG {
                let text = attribute(tag, "ref")?.unwrap_or_default();
                let area = Area::parse(&text);
                areas.push(area.ok_or_else(|| StreamError::damaged(format!("it merges the cells {text:?}")))?);
            }
            check_merged_count(&areas, &self.file)
        })?;
        Ok(areas)
    }
}
