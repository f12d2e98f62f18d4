//! Reads one column of a run of records. A fast reader may accept a cell; every other cell goes to the full one.

use super::cell::read_cell_reporting;
use super::fast::{FastTexts, is_left_empty, read_values};
use super::unit::unit_of;
use crate::block::{Block, Column, Note, NumberFlags, TextSpan, Texts};
use crate::contract::{Contract, Field, Input};
use crate::model::Finding;
use crate::source::{CellKind, CellsOfColumn, Records};
use crate::value::NULL;
use foldhash::HashMap;
use std::borrow::Cow;

const MAX_KNOWN_TIMES: usize = 2_048;

/// A block being filled.
pub(super) struct BlockInProgress {
    pub block: Block,
    pub findings: Vec<(usize, Finding)>,
    /// By column: dates and times that the full reader has accepted, which tend to come again.
    known_times: Vec<HashMap<Vec<u8>, i128>>,
}

impl BlockInProgress {
    pub fn new(contract: &Contract, first_line: Option<u64>) -> Self {
        Self {
            block: Block { text_spans: vec![Vec::new(); contract.inputs], ..Block::new(contract, first_line) },
            findings: Vec::new(),
            known_times: vec![HashMap::default(); contract.inputs],
        }
    }

    /// Moves the findings into the notes of their rows, which must all come after those that have notes.
    pub fn note_findings(&mut self) {
        self.findings.sort_by_key(|(index, finding)| (*index, finding.cause.column));
        for (index, finding) in self.findings.drain(..) {
            match self.block.notes.last_mut() {
                Some(note) if note.index() == index => note.findings.push(finding),
                _ => self.block.notes.push(Note::with(index, finding)),
            }
        }
    }
}

/// One column's cells in a run of records.
struct ColumnCells<'a> {
    cells: CellsOfColumn<'a>,
    /// The position of the run's first record in the block.
    first: usize,
    column: usize,
    field: &'a Field,
    input: &'a Input,
    filling: &'a mut BlockInProgress,
}

/// The records must be the block's last rows.
pub(super) fn read_column(
    records: &Records<'_>,
    column: usize,
    field: &Field,
    input: &Input,
    filling: &mut BlockInProgress,
) {
    let first = filling.block.len() - records.len();
    let mut cells = ColumnCells { cells: records.column(column), first, column, field, input, filling };
    match std::mem::replace(&mut cells.filling.block.columns[column], Column::new(field.kind)) {
        Column::Text(texts) => cells.texts(texts),
        Column::Numbers(numbers) => cells.values(numbers),
    }
}

impl ColumnCells<'_> {
    fn texts(&mut self, mut texts: Texts) {
        let rows = self.filling.block.len();
        let mut spans = std::mem::take(&mut self.filling.block.text_spans[self.column]);
        spans.resize(rows, TextSpan::default());

        let mut fast = FastTexts::new(self.input);
        loop {
            fast.read(self.cells, texts.ends.len() - self.first, &mut spans[self.first..], &mut texts);
            let Some(record) = Some(texts.ends.len()).filter(|&index| index < rows).map(|it| it - self.first) else {
                break;
            };
            let cell = self.cells.get(record);
            texts.push(self.read_fully(record, cell.bytes(), cell.kind).0.as_bytes());
        }
        self.filling.block.columns[self.column] = Column::Text(texts);
        self.filling.block.text_spans[self.column] = spans;
    }

    fn values(&mut self, mut numbers: Vec<i128>) {
        numbers.resize(self.filling.block.len(), NULL);
        let run = &mut numbers[self.first..];
        let flags = &mut self.filling.block.flags[self.first..];
        if !read_values(self.field.kind, self.input, self.cells, run, flags) {
            for (record, number) in run.iter_mut().enumerate().filter(|(_, number)| **number == NULL) {
                let cell = self.cells.get(record);
                if !is_left_empty(self.input, cell) {
                    *number = self.read_value(record, cell.bytes(), cell.kind);
                }
            }
        }
        self.filling.block.columns[self.column] = Column::Numbers(numbers);
    }

    fn read_value(&mut self, record: usize, cell: &[u8], kind: CellKind) -> i128 {
        if let Some(&known) = self.filling.known_times[self.column].get(cell) {
            return known;
        }
        let findings = self.filling.findings.len();
        let value = self.read_fully(record, cell, kind).1;
        let known = &mut self.filling.known_times[self.column];
        if !self.field.kind.is_number()
            && value != NULL
            && self.filling.findings.len() == findings
            && known.len() < MAX_KNOWN_TIMES
        {
            known.insert(cell.into(), value);
        }
        value
    }

    fn read_fully<'c>(&mut self, record: usize, cell: &'c [u8], kind: CellKind) -> (Cow<'c, str>, i128) {
        let index = self.first + record;
        let raw = std::str::from_utf8(cell).unwrap_or_default();
        let unit = unit_of(self.field, &self.filling.block, index);
        let mut report =
            |reason| self.filling.findings.push((index, Finding::of_column(self.column, raw.trim(), reason)));
        let reading = read_cell_reporting(self.field, self.input, raw, kind, unit, &mut report);
        let flags = &mut self.filling.block.flags[index];
        flags.0 = (flags.0 | (reading.flags.0 % NumberFlags::ROUNDED)) + (reading.flags.0 & NumberFlags::ROUNDED);
        (reading.text, reading.number)
    }
}
