//! The cells in a sheet's XML, one at a time.

use super::xml::{Xml, attribute, broken, decode_escapes};
use crate::source::stream::{StreamError, StreamResult};
use crate::source::workbook::address::{Address, Area};
use crate::source::workbook::cell::{Cells, SheetCell, ValueType, out_of_place};
use quick_xml::events::{BytesStart, Event};

pub(super) struct SheetCells<'a> {
    xml: Xml<'a>,
    /// Where a cell stands if it does not say.
    next: Address,
    last: Option<Address>,
    has_started: bool,
    cell: SheetCell,
}

impl<'a> SheetCells<'a> {
    pub fn new(xml: Xml<'a>) -> Self {
        Self { xml, next: Address::default(), last: None, has_started: false, cell: SheetCell::default() }
    }

    fn check_place(&mut self) -> StreamResult {
        let at = self.cell.at;
        if self.last.replace(at) >= Some(at) || !at.is_on_sheet() {
            return Err(out_of_place(at));
        }
        Ok(())
    }

    /// False after the last cell.
    fn read_cell(&mut self) -> StreamResult<bool> {
        loop {
            match self.xml.event()? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "sheetData" => self.has_started = true,
                    "row" if self.has_started => self.next.row = row_of(&tag)?.unwrap_or(self.next.row),
                    "c" if self.has_started => {
                        self.cell.open(&tag, self.next)?;
                        return self.read_contents().map(|()| true);
                    }
                    _ => {}
                },
                Event::End(tag) => match tag.local_name().as_ref() {
                    "row" => self.next = Address { row: self.next.row.saturating_add(1), column: 0 },
                    "sheetData" | "worksheet" => return Ok(false),
                    _ => {}
                },
                Event::Eof => return Err(broken()),
                _ => {}
            }
        }
    }

    fn read_contents(&mut self) -> StreamResult {
        let cell = &mut self.cell;
        loop {
            match self.xml.event()? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "f" => {
                        cell.has_formula = true;
                        if matches!(attribute(&tag, "t")?.as_deref(), Some("array" | "dataTable")) {
                            cell.fills = attribute(&tag, "ref")?.and_then(|area| Area::parse(&area));
                        }
                    }
                    "v" if !cell.has_value => {
                        cell.has_value = true;
                        self.xml.push_text(&mut cell.value)?;
                        decode_escapes(&mut cell.value, 0);
                    }
                    "is" => {
                        cell.has_value = true;
                        cell.value_type = ValueType::InlineText;
                        cell.value.clear();
                        cell.runs = self.xml.push_rich_text(&mut cell.value)?;
                    }
                    _ => {}
                },
                Event::End(tag) if tag.local_name().as_ref() == "c" => return Ok(()),
                Event::Eof => return Err(broken()),
                _ => {}
            }
        }
    }
}

impl Cells for SheetCells<'_> {
    fn next_filled(&mut self) -> StreamResult<Option<&SheetCell>> {
        while self.read_cell()? {
            self.next.column = self.cell.at.column.saturating_add(1);
            if self.cell.has_formula || !self.cell.value.is_empty() {
                self.check_place()?;
                return Ok(Some(&self.cell));
            }
        }
        Ok(None)
    }
}

impl SheetCell {
    /// Starts afresh from a cell's opening tag.
    fn open(&mut self, tag: &BytesStart<'_>, unstated: Address) -> StreamResult {
        self.reset(unstated);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(StreamError::damaged)?;
            let text = attribute.value.trim();
            let unknown = |what: &str| StreamError::damaged(format!("a cell has the {what} {text:?}"));
            match attribute.key.as_ref() {
                "r" => self.at = Address::parse(text).ok_or_else(|| unknown("address"))?,
                "s" if !text.is_empty() => self.style = text.parse().map_err(|_| unknown("style"))?,
                "t" => self.value_type = value_type(text).ok_or_else(|| unknown("type"))?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn value_type(name: &str) -> Option<ValueType> {
    Some(match name {
        "n" => ValueType::Number,
        "s" => ValueType::SharedText,
        "inlineStr" | "is" => ValueType::InlineText,
        "str" => ValueType::FormulaText,
        "d" => ValueType::IsoDate,
        "b" => ValueType::Boolean,
        "e" => ValueType::Error,
        _ => return None,
    })
}

fn row_of(tag: &BytesStart<'_>) -> StreamResult<Option<u32>> {
    let Some(number) = tag.try_get_attribute("r").map_err(StreamError::damaged)? else { return Ok(None) };
    let row = number.value.trim().parse::<u32>().ok().and_then(|number| number.checked_sub(1));
    row.map(Some).ok_or_else(|| StreamError::damaged(format!("a row has the number {:?}", number.value)))
}
