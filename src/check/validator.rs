//! The one validator, for import, `check`, the editor and approval.
//!
//! It reads a column at a time. A fast reader may accept a cell; every other cell goes to [`read_cell`].

use super::cell::{check_text, read_cell, traits_of};
use super::lookback::Lookback;
use super::rules::{apply_rules, derive};
use crate::block::{Block, Column, Note, Traits};
use crate::contract::{Contract, Field, Input, Origin, Unit};
use crate::model::{Cause, Finding};
use crate::source::{CellKind, Framing, Layout, Piece, Records, Splitting};
use crate::value::{Kind, Mark, NULL, NumberStyle, TimeFormat, iso_date, iso_timestamp, pow10};
use foldhash::HashMap;

#[derive(Clone, Copy)]
pub struct Validator<'a> {
    pub contract: &'a Contract,
    pub lookback: &'a Lookback,
}

/// A block being filled.
struct Filling {
    block: Block,
    findings: Vec<(usize, Finding)>,
    /// By column: dates and times that the full reader has accepted, which tend to come again.
    known_times: Vec<HashMap<Vec<u8>, i128>>,
}

const MAX_KNOWN_TIMES: usize = 2_048;

impl Validator<'_> {
    /// Splits and validates one piece. Keys and trailing statistics, which need other rows, come later.
    pub fn piece(self, layout: &Layout, piece: &Piece) -> (Block, Framing) {
        let mut filling = self.start(piece.first_line);
        let framing =
            self.splitting(layout, |splitting| splitting.piece(piece, &mut |records| self.read(records, &mut filling)));
        (self.finish(filling), framing)
    }

    pub fn records(self, records: &Records<'_>) -> Block {
        let mut filling = self.start(0);
        self.read(records, &mut filling);
        self.finish(filling)
    }

    /// Whether the records' cells all read, which is what framing needs to know.
    pub fn all_read(self, records: &Records<'_>) -> bool {
        let mut filling = self.start(0);
        self.read(records, &mut filling);
        filling.findings.is_empty()
    }

    pub fn splitting<T>(self, layout: &Layout, with: impl FnOnce(Splitting<'_>) -> T) -> T {
        with(Splitting { layout, contract: self.contract, test: &|records| self.all_read(records) })
    }

    fn start(self, first_line: u64) -> Filling {
        Filling {
            block: Block::new(self.contract, first_line),
            findings: Vec::new(),
            known_times: vec![HashMap::default(); self.contract.inputs],
        }
    }

    fn read(self, records: &Records<'_>, filling: &mut Filling) {
        let first = filling.block.len();
        filling.block.spans.extend_from_slice(&records.spans);
        filling.block.traits.resize(first + records.len(), Traits::default());
        filling.findings.extend(records.faults.iter().map(|(at, finding)| (first + at, finding.clone())));
        // Text goes first, since an amount's unit may stand in it.
        for is_text in [true, false] {
            for (column, field, input) in
                self.contract.inputs().filter(|(_, field, _)| (field.kind == Kind::Text) == is_text)
            {
                let mut cells = Cells { records, first, column, field, input, filling };
                if is_text { cells.texts() } else { cells.values() }
            }
        }
    }

    fn finish(self, Filling { mut block, mut findings, .. }: Filling) -> Block {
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
        derive(self.contract, &mut block, false);
        self.lookback.fill(self.contract, &mut block);
        apply_rules(self.contract, &mut block, false);
        block
    }
}

/// One column's cells in a run of records.
struct Cells<'a, 'r> {
    records: &'a Records<'r>,
    first: usize,
    column: usize,
    field: &'a Field,
    input: &'a Input,
    filling: &'a mut Filling,
}

impl Cells<'_, '_> {
    /// Whether a cell is its own value: not padded, not a marker for missing, and with nothing to extract.
    #[inline(always)]
    fn is_bare(input: &Input, cell: &[u8]) -> bool {
        let is_edge = |byte: Option<&u8>| matches!(byte, Some(b'!'..=b'~'));
        input.extract.is_none()
            && ((is_edge(cell.first()) && is_edge(cell.last()))
                || std::str::from_utf8(cell).is_ok_and(|text| !text.is_empty() && text.trim().len() == text.len()))
            && !input.missing.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
    }

    fn texts(&mut self) {
        let (records, input) = (self.records, self.input);
        let has_checks = input.allowed.is_some()
            || input.pattern.is_some()
            || input.max_length.is_some()
            || input.identifier.is_some();
        let mut passed: &[u8] = &[];
        let mut passes = |cell| {
            let mut is_valid = true;
            if cell != passed {
                check_text(input, std::str::from_utf8(cell).unwrap_or_default(), &mut |_| is_valid = false);
                passed = if is_valid { cell } else { passed };
            }
            is_valid
        };
        for record in 0..records.len() {
            let (mut cell, kind) = records.cell(record, self.column);
            if kind == CellKind::Broken || !Self::is_bare(input, cell) || (has_checks && !passes(cell)) {
                cell = self.read_fully(record, cell, kind).0.as_bytes();
            }
            if let Column::Text(texts) = &mut self.filling.block.columns[self.column] {
                texts.push(cell);
            }
        }
    }

    fn values(&mut self) {
        let (input, style) = (self.input, self.input.style);
        let plain = |value: Option<i128>| value.map(|value| (value, 0));
        match (self.field.kind, input.clock.formats.as_slice()) {
            (Kind::Integer | Kind::Decimal(_), _) => {
                let native = NumberStyle { mark: Some(Mark::Point), ..style };
                self.each(|cell, kind| {
                    let number =
                        if kind == CellKind::Number { native.read_plain(cell) } else { style.read_plain(cell) }?;
                    Some((number.mantissa, traits_of(number)))
                });
            }
            (Kind::Date, []) => self.each(|cell, _| plain(iso_date(cell))),
            (Kind::Timestamp(scale), []) => {
                self.each(|cell, _| plain(iso_timestamp(cell, scale, input.clock.zone.as_ref())))
            }
            (Kind::Timestamp(scale), &[TimeFormat::Epoch(places)]) if places <= scale => {
                let (counts, factor) = (TimeFormat::plausible_counts(places), pow10(scale - places).unwrap_or(1));
                let whole = NumberStyle { scale: 0, mark: None, round: None };
                self.each(|cell, _| {
                    plain(
                        whole.read_plain(cell).map(|it| it.mantissa).filter(|n| counts.contains(n)).map(|n| n * factor),
                    )
                });
            }
            _ => self.each(|_, _| None),
        }
    }

    #[inline(always)]
    fn each(&mut self, fast: impl Fn(&[u8], CellKind) -> Option<(i128, u32)>) {
        let (records, input) = (self.records, self.input);
        let widest = if self.field.kind == Kind::Integer { i64::MAX.into() } else { i128::MAX };
        let least = input.least.as_ref().map_or(-widest, |bound| bound.limit.max(-widest));
        let greatest = input.greatest.as_ref().map_or(widest, |bound| bound.limit.min(widest));
        let is_plain = input.extract.is_none() && input.allowed.is_none();
        let Column::Numbers(numbers) = &mut self.filling.block.columns[self.column] else { return };
        let mut numbers = std::mem::take(numbers);
        numbers.extend((0..records.len()).map(|record| {
            let (cell, kind) = records.cell(record, self.column);
            match fast(cell, kind) {
                Some((value, traits))
                    if is_plain
                        && (least..=greatest).contains(&value)
                        && (input.missing.is_empty() || Self::is_bare(input, cell)) =>
                {
                    self.filling.block.traits[self.first + record].0 |= traits;
                    value
                }
                _ => self.read_value(record, cell, kind),
            }
        }));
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
    fn read_fully<'c>(&mut self, record: usize, cell: &'c [u8], kind: CellKind) -> (&'c str, i128) {
        let (index, raw) = (self.first + record, std::str::from_utf8(cell).unwrap_or_default());
        let reading = read_cell(self.field, self.input, raw, kind, unit_of(self.field, &self.filling.block, index));
        let traits = &mut self.filling.block.traits[index];
        traits.0 = (traits.0 | (reading.traits.0 % Traits::ROUNDED)) + (reading.traits.0 & Traits::ROUNDED);
        for fault in reading.faults {
            self.filling
                .findings
                .push((index, Finding::new(Cause::of_column(fault.code, self.column), raw.trim(), fault.reason)));
        }
        (reading.text, reading.number)
    }
}

/// The unit of one row's value.
pub(super) fn unit_of<'a>(field: &'a Field, block: &'a Block, index: usize) -> Option<&'a str> {
    match &field.unit {
        Unit::None => None,
        Unit::Fixed(unit) => Some(unit),
        Unit::From(column) => {
            std::str::from_utf8(block.columns[*column].bytes(index)).ok().filter(|unit| !unit.is_empty())
        }
    }
}
