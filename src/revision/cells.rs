//! Reading a row again with its fixes, exactly as its delivery was read.

use super::reader::{DecodedBlock, RevisionReader};
use crate::block::{Block, Edit, NumberFlags};
use crate::source::{CellKind, Layout, Records, Slot};
use crate::support::Result;
use crate::validate::{Amendment, Validator};
use crate::value::{Code, Kind, Mark, NULL, NumberStyle, Round, is_currency};
use std::ops::Range;

/// One cell of a record as it stands.
#[derive(Debug, Clone)]
pub struct CellText {
    pub text: String,
    pub kind: CellKind,
    /// Where it stands in the record, unless it stands elsewhere or escaped.
    pub place: Option<Range<usize>>,
}

impl CellText {
    pub fn typed(text: &str) -> Self {
        Self { text: text.into(), kind: CellKind::Text, place: None }
    }
}

impl DecodedBlock {
    /// The row's approved fixes, or a blank edit that holds its delivered text.
    pub fn edit(&self, reader: &RevisionReader, index: usize) -> Result<Edit> {
        match self.block.note(index).and_then(|note| note.edit.as_deref()) {
            Some(edit) => Ok(edit.clone()),
            None => Ok(Edit { original: self.raw(reader, index)?.map(Vec::from), ..Edit::default() }),
        }
    }

    /// The row's cells by delivered column, with `edit` applied; `None` if its record does not split.
    pub fn cells(
        &self,
        reader: &RevisionReader,
        validator: Validator<'_>,
        index: usize,
        edit: &Edit,
    ) -> Option<Vec<CellText>> {
        let was_broken = edit.record.is_none() && self.block.note(index).is_some_and(|note| note.is_broken());
        let mut cells = match edit.text() {
            Some(text) => split_record(reader, validator, text).ok().filter(|_| !was_broken)?,
            // The raw text has been pruned, so the values stand in for it.
            None => reader.contract.inputs().map(|(at, ..)| self.value_as_cell(reader, index, at)).collect(),
        };
        self.fill_headings(reader, index, &mut cells);
        apply_sets(&mut cells, edit);
        Some(cells)
    }

    /// Gives a record's cells what the headings above a row said, since that is no part of a record.
    pub fn fill_headings(&self, reader: &RevisionReader, index: usize, cells: &mut [CellText]) {
        for (column, _) in reader.delivery.layout.slots.iter().enumerate().filter(|(_, it)| **it == Slot::Heading) {
            cells[column] = self.value_as_cell(reader, index, column);
        }
    }

    fn value_as_cell(&self, reader: &RevisionReader, index: usize, column: usize) -> CellText {
        let values = &self.block.columns[column];
        CellText::typed(&match values.numbers().get(index) {
            Some(&NULL) => String::new(),
            Some(&value) => reader.contract.fields[column].spell(value),
            None => values.text(index, Kind::Text).unwrap_or_default(),
        })
    }
}

fn apply_sets(cells: &mut [CellText], edit: &Edit) {
    for (column, text) in &edit.sets {
        cells[usize::from(*column)] = CellText::typed(text);
    }
}

/// A record's cells, or why it has none.
pub fn split_record(reader: &RevisionReader, validator: Validator<'_>, text: &[u8]) -> Result<Vec<CellText>, String> {
    let cells = |records: &Records<'_>| {
        let cell = |column| {
            let (text, kind) = records.cell(0, column);
            CellText { text: String::from_utf8_lossy(text).into(), kind, place: records.place(0, column) }
        };
        records.faults.first().map_or_else(
            || Ok((0..reader.contract.inputs).map(cell).collect()),
            |(_, fault)| Err(fault.reason.to_string()),
        )
    };
    validator.splitting(&reader.delivery.layout, |splitting| splitting.record(text, cells))
}

/// Validates rows given as cells. What a person typed is no proof that the delivery writes a decimal point.
pub fn read_cells<'a>(validator: Validator<'_>, rows: impl IntoIterator<Item = &'a [CellText]>) -> Block {
    read_amended_cells(validator, rows, &|_, _| {})
}

/// As [`read_cells`], with the amendment of [`Validator::amended`].
pub fn read_amended_cells<'a>(
    validator: Validator<'_>,
    rows: impl IntoIterator<Item = &'a [CellText]>,
    amend: Amendment<'_>,
) -> Block {
    let mut records = Records::typed(validator.contract.inputs);
    rows.into_iter().for_each(|cells| records.push(cells.iter().map(|cell| (cell.text.as_bytes(), cell.kind))));
    let mut block = validator.amended(&records, amend);
    block.flags.iter_mut().for_each(|flags| flags.0 &= !NumberFlags::PROVES_POINT);
    block
}

/// Whether any field of a record is a number, whatever its mark or currency.
pub fn has_number(record: &[u8], layout: &Layout) -> bool {
    if !layout.has_fields() {
        return record.iter().any(u8::is_ascii_digit);
    }
    let is_number = |field: &str| {
        let digits = field.trim().trim_matches(|c: char| !c.is_alphanumeric());
        let unlabelled = digits.split_whitespace().filter(|word| !is_currency(word)).collect::<Vec<_>>().join(" ");
        let read = |mark| NumberStyle { scale: 0, mark: Some(mark), round: Some(Round::Down) }.read(&unlabelled, None);
        [Mark::Point, Mark::Comma]
            .into_iter()
            .any(|mark| read(mark).err().is_none_or(|fault| fault.code() != Code::Type))
    };
    // The record may be one that does not split: its quotes may be stray, and its delimiter another.
    let own = layout.dialect().map_or(':', |dialect| char::from(dialect.delimiter));
    String::from_utf8_lossy(record).split([own, ',', ';', '\t', '|']).any(is_number)
}
