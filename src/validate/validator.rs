//! The one validator, for import, `check`, the editor and approval.
//!
//! It reads a column at a time. A fast reader may accept a cell; every other cell goes to [`read_cell`].

use super::cell::{check_text, flags_of, read_cell};
use super::figures::stated_figures;
use super::joined::{other_header_line, other_title_line};
use super::lookback::Lookback;
use super::rules::apply_rules;
use super::skipped::{account_for_skipped, skip_by_condition};
use super::unit::unit_of;
use crate::block::{Block, Column, Note, NumberFlags};
use crate::contract::{Contract, Field, Input, Origin};
use crate::model::Finding;
use crate::source::{CellKind, Framing, Layout, Piece, Records, Splitting};
use crate::value::{Kind, Mark, NULL, NumberStyle, Short, Template, TimeFormat, iso_date, iso_timestamp, pow10};
use foldhash::HashMap;
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub struct Validator<'a> {
    pub contract: &'a Contract,
    pub lookback: &'a Lookback,
}

/// A block being filled.
struct BlockInProgress {
    block: Block,
    findings: Vec<(usize, Finding)>,
    /// The length of the text that it comes from, until room has been made for all of that.
    text_bytes: usize,
    /// By column: dates and times that the full reader has accepted, which tend to come again.
    known_times: Vec<HashMap<Vec<u8>, i128>>,
}

/// Changes a block whose cells have been read, and its findings, each with its row's position.
pub type Amendment<'a> = &'a dyn Fn(&mut Block, &mut Vec<(usize, Finding)>);

const MAX_KNOWN_TIMES: usize = 2_048;

impl Validator<'_> {
    /// Splits and validates one piece. Keys and trailing statistics, which need other rows, come later.
    pub fn piece(self, layout: &Layout, piece: &Piece) -> (Block, Framing) {
        let mut filling = self.start(Some(piece.first_line));
        filling.text_bytes = piece.text.len();
        self.splitting(layout, |splitting| {
            let mut framing = splitting.piece(piece, &mut |records| self.read(records, &mut filling));
            let mut block = self.with_derived(filling);
            skip_by_condition(self.contract, &mut block);
            self.apply_rules(&mut block);

            framing.reordered_at = other_header_line(self.contract, layout, piece, &block);
            framing.retitled_at = other_title_line(self.contract, layout, piece, &block);
            account_for_skipped(splitting, piece, &block, &mut framing);
            block.figures.extend(stated_figures(splitting, piece, &block));
            (block, framing)
        })
    }

    pub fn records(self, records: &Records<'_>) -> Block {
        let mut filling = self.start(None);
        self.read(records, &mut filling);
        self.finish(filling)
    }

    /// As [`Validator::records`], but `amend` may change cells and their findings before anything is derived from them.
    pub fn amended(self, records: &Records<'_>, amend: Amendment<'_>) -> Block {
        let mut filling = self.start(None);
        self.read(records, &mut filling);
        amend(&mut filling.block, &mut filling.findings);
        self.finish(filling)
    }

    /// Whether the records' cells all read, which is what framing needs to know.
    pub fn all_read(self, records: &Records<'_>) -> bool {
        let mut filling = self.start(None);
        self.read(records, &mut filling);
        filling.findings.is_empty()
    }

    /// Whether a record has some typed value, and no fault but in cells that hold a digit, as a label does not.
    fn looks_like_row(self, records: &Records<'_>) -> bool {
        let mut filling = self.start(None);
        self.read(records, &mut filling);
        let has_value = |at: usize| {
            self.contract.fields[at].input().is_some_and(|it| it.place.is_in_record())
                && filling.block.columns[at].numbers().iter().any(|&value| value != NULL)
        };
        (0..self.contract.inputs).any(has_value)
            && filling.findings.iter().all(|(_, it)| it.value.contains(|c: char| c.is_ascii_digit()))
    }

    pub fn splitting<T>(self, layout: &Layout, with: impl FnOnce(Splitting<'_>) -> T) -> T {
        with(Splitting {
            layout,
            contract: self.contract,
            test: &|records| self.all_read(records),
            looks_like_row: &|records| self.looks_like_row(records),
        })
    }

    fn start(self, first_line: Option<u64>) -> BlockInProgress {
        BlockInProgress {
            block: Block::new(self.contract, first_line),
            findings: Vec::new(),
            text_bytes: 0,
            known_times: vec![HashMap::default(); self.contract.inputs],
        }
    }

    fn read(self, records: &Records<'_>, filling: &mut BlockInProgress) {
        let first = filling.block.len();
        filling.block.spans.extend_from_slice(&records.spans);
        filling.block.skipped.extend_from_slice(&records.skipped);
        filling.block.figures.extend_from_slice(&records.figures);
        filling.block.flags.resize(first + records.len(), NumberFlags::default());
        filling.findings.extend(records.faults.iter().map(|(at, finding)| (first + at, finding.clone())));
        // Text goes first, since an amount's unit may stand in it.
        for is_text in [true, false] {
            for (column, field, input) in
                self.contract.inputs().filter(|(_, field, _)| (field.kind == Kind::Text) == is_text)
            {
                read_column(ColumnCells { records, first, column, field, input, filling });
            }
        }

        if let Some(last) = records.spans.last() {
            filling.block.reserve_times(std::mem::take(&mut filling.text_bytes) / (last.end as usize + 1));
        }
    }

    fn finish(self, filling: BlockInProgress) -> Block {
        let mut block = self.with_derived(filling);
        self.apply_rules(&mut block);
        block
    }

    /// Runs the lookups, derived columns and rules of a stored block again. Their old findings must be gone.
    pub fn work_out(self, block: &mut Block) {
        self.lookback.lookups.derive(self.contract, block);
        self.apply_rules(block);
    }

    fn apply_rules(self, block: &mut Block) {
        self.lookback.fill(self.contract, block);
        apply_rules(self.contract, block, false);
    }

    fn with_derived(self, BlockInProgress { mut block, mut findings, .. }: BlockInProgress) -> Block {
        findings.sort_by_key(|(index, finding)| (*index, finding.cause.column));
        for (index, finding) in findings {
            match block.notes.last_mut() {
                Some(note) if note.index() == index => note.findings.push(finding),
                _ => block.notes.push(Note::with(index, finding)),
            }
        }

        for (at, field) in self.contract.fields.iter().enumerate().skip(self.contract.inputs) {
            if !matches!(field.origin, Origin::Derived { is_windowed: false, .. }) {
                block.columns[at] = Column::nulls(field.kind, block.len());
            }
        }

        self.lookback.lookups.derive(self.contract, &mut block);
        block
    }
}

/// One column's cells in a run of records.
struct ColumnCells<'a, 'r> {
    records: &'a Records<'r>,
    first: usize,
    column: usize,
    field: &'a Field,
    input: &'a Input,
    filling: &'a mut BlockInProgress,
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn read_column(mut cells: ColumnCells<'_, '_>) {
    if cells.field.kind == Kind::Text { cells.texts() } else { cells.values() }
}

impl ColumnCells<'_, '_> {
    /// Whether a cell is its own value: not padded, not a marker for missing, and with nothing to extract.
    #[inline(always)]
    fn is_bare(input: &Input, cell: &[u8]) -> bool {
        let is_edge = |byte: Option<&u8>| matches!(byte, Some(b'!'..=b'~'));
        // Every space that is not ASCII starts with one of these bytes, and is two or three long.
        let may_be_space = |byte: &u8| matches!(byte, 0xc2 | 0xe1..=0xe3);
        let is_solid =
            |byte: Option<&u8>, near: &[u8]| is_edge(byte) || (byte > Some(&0x7f) && !near.iter().any(may_be_space));
        !input.needs_full_reader()
            && ((is_solid(cell.first(), &cell[..cell.len().min(1)])
                && is_solid(cell.last(), &cell[cell.len().saturating_sub(3)..]))
                || std::str::from_utf8(cell).is_ok_and(|text| !text.is_empty() && text.trim().len() == text.len()))
            && !input.missing.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
    }

    #[inline(always)]
    fn texts(&mut self) {
        let records = self.records;
        let input = self.input;
        let has_checks = input.allowed.is_some()
            || input.pattern.is_some()
            || input.max_length.is_some()
            || input.identifier.is_some();
        let mut passed = Passed::default();
        let Column::Text(texts) = &mut self.filling.block.columns[self.column] else { return };
        let mut texts = std::mem::take(texts);

        for (record, (cell, kind)) in records.column(self.column).enumerate() {
            if kind.is_plain() && Self::is_bare(input, cell) && (!has_checks || passed.checks(input, cell)) {
                texts.push(cell);
            } else {
                texts.push(self.read_fully(record, cell, kind).0.as_bytes());
            }
        }
        self.filling.block.columns[self.column] = Column::Text(texts);
    }

    #[inline(always)]
    fn values(&mut self) {
        let input = self.input;
        let style = self.input.style;
        let plain = |value: Option<i128>| value.map(|value| (value, 0));
        match (self.field.kind, input.time_reader.formats.as_slice()) {
            (Kind::Integer | Kind::Decimal(_), _) => {
                self.each(
                    #[inline(always)]
                    |cell, kind| {
                        let mark = if kind == CellKind::Number { Some(Mark::Point) } else { style.mark };
                        let number = NumberStyle { mark, ..style }.read_plain(cell)?;
                        Some((number.mantissa, flags_of(number)))
                    },
                );
            }
            (Kind::Date, []) => self.each(|cell, _| plain(iso_date(cell))),
            (Kind::Timestamp(scale), []) => {
                self.each(|cell, _| plain(iso_timestamp(cell, scale, input.time_reader.zone.as_ref())))
            }
            (Kind::Timestamp(scale), &[TimeFormat::Epoch(places)]) if places <= scale => {
                let counts = TimeFormat::plausible_counts(places);
                let factor = pow10(scale - places).unwrap_or(1);
                let whole = NumberStyle { scale: 0, mark: None, round: None };
                self.each(
                    #[inline(always)]
                    |cell, _| {
                        plain(
                            whole
                                .read_plain(cell)
                                .map(|it| it.mantissa)
                                .filter(|n| counts.contains(n))
                                .map(|n| n * factor),
                        )
                    },
                );
            }
            (kind, [TimeFormat::Pattern(pattern)]) => {
                let template = Template::new(&pattern.text);
                self.each(|cell, _| {
                    let iso = template.as_ref()?.to_iso(cell)?;
                    plain(match kind {
                        Kind::Timestamp(scale) => iso_timestamp(&iso, scale, input.time_reader.zone.as_ref()),
                        _ => iso.strip_suffix(b"T00:00:00").and_then(iso_date),
                    })
                });
            }
            _ => self.each(|_, _| None),
        }
    }

    #[inline(always)]
    fn each(&mut self, fast: impl Fn(&[u8], CellKind) -> Option<(i128, u32)>) {
        let records = self.records;
        let input = self.input;
        let widest = if self.field.kind == Kind::Integer { i64::MAX.into() } else { i128::MAX };
        let least = input.least.as_ref().map_or(-widest, |bound| bound.limit.max(-widest));
        let greatest = input.greatest.as_ref().map_or(widest, |bound| bound.limit.min(widest));
        let is_plain = !input.needs_full_reader() && input.allowed.is_none();
        let Column::Numbers(numbers) = &mut self.filling.block.columns[self.column] else { return };
        let mut numbers = std::mem::take(numbers);
        numbers.resize(self.first + records.len(), NULL);
        for (record, (number, (cell, kind))) in
            numbers[self.first..].iter_mut().zip(records.column(self.column)).enumerate()
        {
            let is_taken = |value| {
                is_plain
                    && kind.is_plain()
                    && (least..=greatest).contains(&value)
                    && (input.missing.is_empty() || Self::is_bare(input, cell))
            };
            *number = match fast(cell, kind) {
                Some((value, flags)) if is_taken(value) => {
                    self.filling.block.flags[self.first + record].0 |= flags;
                    value
                }
                _ => self.read_value(record, cell, kind),
            };
        }
        self.filling.block.columns[self.column] = Column::Numbers(numbers);
    }

    #[inline(never)]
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

    #[inline(never)]
    fn read_fully<'c>(&mut self, record: usize, cell: &'c [u8], kind: CellKind) -> (Cow<'c, str>, i128) {
        let index = self.first + record;
        let raw = std::str::from_utf8(cell).unwrap_or_default();
        let reading = read_cell(self.field, self.input, raw, kind, unit_of(self.field, &self.filling.block, index));
        let flags = &mut self.filling.block.flags[index];
        flags.0 = (flags.0 | (reading.flags.0 % NumberFlags::ROUNDED)) + (reading.flags.0 & NumberFlags::ROUNDED);
        for reason in reading.faults {
            self.filling.findings.push((index, Finding::of_column(self.column, raw.trim(), reason)));
        }
        (reading.text, reading.number)
    }
}

/// The last few texts that passed a column's checks. Such columns mostly hold a few codes.
#[derive(Default)]
struct Passed<'a> {
    texts: [Short<'a>; 4],
    next: usize,
}

impl<'a> Passed<'a> {
    #[inline(always)]
    fn checks(&mut self, input: &Input, cell: &'a [u8]) -> bool {
        let short = Short::new(cell);
        let [a, b, c, d] = self.texts;
        (short == a) | (short == b) | (short == c) | (short == d) || self.check_anew(input, cell)
    }

    fn check_anew(&mut self, input: &Input, cell: &'a [u8]) -> bool {
        let mut is_valid = true;
        check_text(input, std::str::from_utf8(cell).unwrap_or_default(), &mut |_| is_valid = false);
        if is_valid {
            self.texts[self.next] = Short::new(cell);
            self.next = (self.next + 1) % self.texts.len();
        }
        is_valid
    }
}
