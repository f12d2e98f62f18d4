//! A worksheet as comma-separated text, one record for each of its rows.

use super::address::Area;
use super::book::{Sheets, Workbook};
use super::cell::SheetCell;
use super::choice::{SheetRequest, choose_sheet};
use super::field::push_field;
use super::merged::{Fields, MergedCells};
use super::xls;
use super::xlsx::Package;
use crate::source::delivered::Delivered;
use crate::source::limits::MAX_RECORD_BYTES;
use crate::source::stream::StreamResult;
use crate::support::Error;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

/// The room of a longer field is not kept, or every column could come to hold its longest.
const MAX_SPARE_BYTES: usize = 1 << 10;

pub fn write_xlsx(file: &Delivered, request: &SheetRequest, out: &mut dyn Write) -> StreamResult {
    let mut package = Package::open(file)?;
    let workbook = package.workbook()?;
    write_sheet(&mut package, &workbook, request, file.label(), out)
}

pub fn write_xls(file: &Delivered, request: &SheetRequest, out: &mut dyn Write) -> StreamResult {
    let (mut sheets, workbook) = xls::open(file)?;
    write_sheet(&mut sheets, &workbook, request, file.label(), out)
}

fn write_sheet(
    sheets: &mut dyn Sheets,
    workbook: &Workbook,
    request: &SheetRequest,
    label: &str,
    out: &mut dyn Write,
) -> StreamResult {
    let sheet = choose_sheet(sheets, workbook, request, label)?;
    let merged = MergedCells::new(sheets.merged_areas(sheet)?);
    let mut cells = sheets.cells(sheet)?;

    let doubts_formulas = workbook.awaits_calculation && !request.trusts_formulas;
    let mut formulas = FormulaAreas::default();
    let out = BufWriter::with_capacity(64 << 10, out);
    let mut rows = RowWriter { out, merged, row: 0, fields: Fields::new(), bytes: 0, spare: Vec::new() };

    while let Some(cell) = cells.next_filled()? {
        let mut field = rows.spare.pop().unwrap_or_default();
        push_field(cell, doubts_formulas && formulas.gives_value_of(cell), workbook, &mut field)?;
        rows.move_to(cell.at.row)?;
        rows.push(cell.at.column, field)?;
    }
    rows.write_fields()?;
    Ok(rows.out.flush()?)
}

/// The latest area that one formula fills, by its first column.
#[derive(Default)]
struct FormulaAreas(BTreeMap<u32, Area>);

impl FormulaAreas {
    /// Whether a formula gives the cell's value: its own, or one that fills several cells. Cells come in order.
    fn gives_value_of(&mut self, cell: &SheetCell) -> bool {
        if let Some(area) = cell.fills {
            self.0.retain(|_, earlier| earlier.last.row >= cell.at.row);
            self.0.insert(area.first.column, area);
        }
        let nearest = self.0.range(..=cell.at.column).next_back();
        cell.has_formula || nearest.is_some_and(|(_, area)| area.contains(cell.at))
    }
}

/// Holds one row at a time.
struct RowWriter<W> {
    out: W,
    merged: MergedCells,
    row: u32,
    fields: Fields,
    /// The length of `fields`.
    bytes: usize,
    /// The room that the fields of the last row took.
    spare: Vec<String>,
}

impl<W: Write> RowWriter<W> {
    fn push(&mut self, column: u32, field: String) -> StreamResult {
        self.bytes += field.len();
        if self.bytes > MAX_RECORD_BYTES {
            let message = format!("row {} is longer than {} MiB", self.row + 1, MAX_RECORD_BYTES >> 20);
            return Err(Error::unfit(message, "check that this is the right file").into());
        }
        if !field.is_empty() {
            self.fields.push((column, field));
        }
        Ok(())
    }

    fn move_to(&mut self, row: u32) -> io::Result<()> {
        while self.row < row {
            self.write_fields()?;
            self.out.write_all(b"\n")?;
            self.row += 1;
        }
        Ok(())
    }

    fn write_fields(&mut self) -> io::Result<()> {
        if !self.fields.is_empty() {
            self.merged.fill(self.row, &mut self.fields);
        }
        let mut at = 0;
        self.spare.clear();
        for (column, mut field) in self.fields.drain(..) {
            (at..column).try_for_each(|_| self.out.write_all(b","))?;
            self.out.write_all(field.as_bytes())?;
            at = column;
            field.clear();
            self.spare.extend(Some(field).filter(|field| field.capacity() <= MAX_SPARE_BYTES));
        }
        self.bytes = 0;
        Ok(())
    }
}
