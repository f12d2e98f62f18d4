//! Reads one column of a run of records. A fast reader may accept a cell; every other cell goes to [`read_cell`].

use super::cell::{check_text, flags_of, read_cell};
use super::unit::unit_of;
use crate::block::{Block, Column, NumberFlags, TextSpan};
use crate::contract::{Contract, Field, Input};
use crate::model::Finding;
use crate::source::{CellInText, CellKind, Records};
use crate::value::{Kind, Mark, NULL, NumberStyle, Short, Template, TimeFormat, iso_date, iso_timestamp, pow10};
use foldhash::HashMap;
use std::borrow::Cow;

const MAX_KNOWN_TIMES: usize = 2_048;

/// A block being filled.
pub(super) struct BlockInProgress {
    pub block: Block,
    pub findings: Vec<(usize, Finding)>,
    /// The length of the text that it comes from, until room has been made for all of that.
    pub text_bytes: usize,
    /// By column: dates and times that the full reader has accepted, which tend to come again.
    known_times: Vec<HashMap<Vec<u8>, i128>>,
}

impl BlockInProgress {
    pub fn new(contract: &Contract, first_line: Option<u64>) -> Self {
        Self {
            block: Block { text_spans: vec![Vec::new(); contract.inputs], ..Block::new(contract, first_line) },
            findings: Vec::new(),
            text_bytes: 0,
            known_times: vec![HashMap::default(); contract.inputs],
        }
    }
}

/// One column's cells in a run of records.
struct ColumnCells<'a, 'r> {
    records: &'a Records<'r>,
    /// The position of the run's first record in the block.
    first: usize,
    column: usize,
    field: &'a Field,
    input: &'a Input,
    filling: &'a mut BlockInProgress,
}

/// A value, and the [`NumberFlags`] that reading it showed.
type FastValue = Option<(i128, u32)>;

/// The records must be the block's last rows.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn read_column(
    records: &Records<'_>,
    column: usize,
    field: &Field,
    input: &Input,
    filling: &mut BlockInProgress,
) {
    let first = filling.block.len() - records.len();
    let mut cells = ColumnCells { records, first, column, field, input, filling };
    if field.kind == Kind::Text { cells.texts() } else { cells.values() }
}

/// Whether a cell has something in it, and no space around that.
#[inline(always)]
fn is_trim(cell: &[u8]) -> bool {
    // Every space that is not ASCII starts with one of these bytes, and is two or three long.
    let may_be_space = |byte: u8| (byte == 0xc2) | (byte.wrapping_sub(0xe1) < 3);
    let (Some(&first), Some(&last)) = (cell.first(), cell.last()) else { return false };
    let before_last = |back: usize| cell[cell.len().saturating_sub(back + 1)];
    let is_surely_trim = (first > b' ') & (last > b' ') & !may_be_space(first) && {
        last.is_ascii() || !(may_be_space(before_last(1)) | may_be_space(before_last(2)))
    };
    is_surely_trim || std::str::from_utf8(cell).is_ok_and(|text| text.trim().len() == text.len())
}

#[inline(always)]
fn may_mean_missing(input: &Input, cell: &[u8]) -> bool {
    !input.missing.is_empty() && input.missing.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
}

/// Whether a cell is empty, in a column where it may be.
#[inline(always)]
fn is_left_empty(input: &Input, cell: CellInText<'_>) -> bool {
    cell.bytes.is_empty() && cell.kind.is_plain() && !input.required
}

impl<'a> ColumnCells<'a, '_> {
    #[inline(always)]
    fn texts(&mut self) {
        let records = self.records;
        let input = self.input;
        let is_plain = !input.needs_full_reader();
        let has_checks = input.allowed.is_some()
            || input.pattern.is_some()
            || input.max_length.is_some()
            || input.identifier.is_some();
        let mut passed = Passed([Short::default(); 64]);
        let Column::Text(texts) = &mut self.filling.block.columns[self.column] else { return };
        let mut texts = std::mem::take(texts);
        let mut spans = std::mem::take(&mut self.filling.block.text_spans[self.column]);
        spans.resize(self.first + records.len(), TextSpan::default());

        for (record, (span, mut cell)) in spans[self.first..].iter_mut().zip(records.column(self.column)).enumerate() {
            let is_value = is_trim(cell.bytes) || {
                cell = cell.trimmed();
                is_trim(cell.bytes)
            };
            let is_value = is_value && is_plain && cell.kind.is_plain() && !may_mean_missing(input, cell.bytes);
            if (is_value && (!has_checks || passed.checks(input, cell))) || is_left_empty(input, cell) {
                texts.push_part(cell.text, cell.range());
            } else {
                texts.push(self.read_fully(record, cell.bytes, cell.kind).0.as_bytes());
            }
            *span =
                TextSpan { start: cell.start as u32, length: cell.bytes.len() as u32 * u32::from(cell.is_in_piece) };
        }
        self.filling.block.columns[self.column] = Column::Text(texts);
        self.filling.block.text_spans[self.column] = spans;
    }

    #[inline(always)]
    fn values(&mut self) {
        let input = self.input;
        let style = input.style;
        let zone = input.time_reader.zone.as_ref();
        let plain = |value: Option<i128>| value.map(|value| (value, 0));
        match (self.field.kind, input.time_reader.formats.as_slice()) {
            (Kind::Integer | Kind::Decimal(_), _) => self.each(
                #[inline(always)]
                |cell| {
                    let mark = if cell.kind == CellKind::Number { Some(Mark::Point) } else { style.mark };
                    let text = &cell.text[..cell.range().end];
                    let number = NumberStyle { mark, ..style }.read_plain_end(text, cell.bytes.len())?;
                    Some((number.mantissa, flags_of(number)))
                },
            ),
            (Kind::Date, []) => self.each(
                #[inline(always)]
                |cell| plain(iso_date(cell.bytes)),
            ),
            (Kind::Timestamp(scale), []) => {
                // A snapshot has the same time in every row.
                let mut last = (&[][..], None);
                self.each(
                    #[inline(always)]
                    |cell| {
                        if cell.bytes != last.0 {
                            last = (cell.bytes, iso_timestamp(cell.bytes, scale, zone));
                        }
                        plain(last.1)
                    },
                )
            }
            (Kind::Timestamp(scale), &[TimeFormat::Epoch(places)]) if places <= scale => {
                let counts = TimeFormat::plausible_counts(places);
                let factor = pow10(scale - places).unwrap_or(1);
                let whole = NumberStyle { scale: 0, mark: None, round: None };
                self.each(
                    #[inline(always)]
                    |cell| {
                        let count = whole.read_plain_end(&cell.text[..cell.range().end], cell.bytes.len())?.mantissa;
                        plain(counts.contains(&count).then(|| count * factor))
                    },
                );
            }
            (kind, [TimeFormat::Pattern(pattern)]) => {
                let template = Template::new(&pattern.text);
                self.each(|cell| {
                    let iso = template.as_ref()?.to_iso(cell.bytes)?;
                    plain(match kind {
                        Kind::Timestamp(scale) => iso_timestamp(&iso, scale, zone),
                        _ => iso.strip_suffix(b"T00:00:00").and_then(iso_date),
                    })
                });
            }
            _ => self.each(|_| None),
        }
    }

    #[inline(always)]
    fn each(&mut self, mut fast: impl FnMut(CellInText<'a>) -> FastValue) {
        let records = self.records;
        let input = self.input;
        let widest = if self.field.kind == Kind::Integer { i64::MAX.into() } else { i128::MAX };
        let least = input.least.as_ref().map_or(-widest, |bound| bound.limit.max(-widest));
        let greatest = input.greatest.as_ref().map_or(widest, |bound| bound.limit.min(widest));
        let is_plain = !input.needs_full_reader() && input.allowed.is_none();
        let Column::Numbers(numbers) = &mut self.filling.block.columns[self.column] else { return };
        let mut numbers = std::mem::take(numbers);
        numbers.resize(self.first + records.len(), NULL);

        for (record, (number, mut cell)) in
            numbers[self.first..].iter_mut().zip(records.column(self.column)).enumerate()
        {
            if cell.bytes.first() == Some(&b' ') || cell.bytes.last() == Some(&b' ') {
                cell = cell.trimmed();
            }
            let is_taken = |value| {
                is_plain & cell.kind.is_plain() & (least..=greatest).contains(&value)
                    && !may_mean_missing(input, cell.bytes)
            };
            *number = match fast(cell) {
                Some((value, flags)) if is_taken(value) => {
                    self.filling.block.flags[self.first + record].0 |= flags;
                    value
                }
                _ if is_left_empty(input, cell) => NULL,
                _ => self.read_value(record, cell.bytes, cell.kind),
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

/// Some texts that passed a column's checks. Such columns mostly hold a few codes.
struct Passed<'a>([Short<'a>; 64]);

impl<'a> Passed<'a> {
    /// The cell must not be empty.
    #[inline(always)]
    fn checks(&mut self, input: &Input, cell: CellInText<'a>) -> bool {
        let short = Short::start_of(&cell.text[cell.start..], cell.bytes.len());
        let known = &mut self.0[short.slot()];
        if *known != short && passes(input, cell.bytes) {
            *known = short;
        }
        *known == short
    }
}

#[inline(never)]
fn passes(input: &Input, cell: &[u8]) -> bool {
    let mut is_valid = true;
    check_text(input, std::str::from_utf8(cell).unwrap_or_default(), &mut |_| is_valid = false);
    is_valid
}
