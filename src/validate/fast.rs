//! The fast readers of a column's cells. They accept a cell as the full reader would, or leave it to that.
//!
//! Their loops call nothing for an ordinary cell, so that all they need stays in the processor's registers.

use super::cell::{check_text, flags_of};
use crate::block::{NumberFlags, TextSpan, Texts};
use crate::contract::Input;
use crate::source::{CellInText, CellKind, CellsOfColumn};
use crate::value::{
    Kind, MAX_DIGITS, Mark, NULL, NumberStyle, Short, Template, TimeFormat, iso_date, iso_timestamp, pow10,
};

/// Whether a cell is empty, in a column where it may be.
#[inline(always)]
pub(super) fn is_left_empty(input: &Input, cell: CellInText<'_>) -> bool {
    !input.required && cell.kind.is_plain() && cell.bytes().trim_ascii().is_empty()
}

fn may_mean_missing(input: &Input, cell: &[u8]) -> bool {
    input.missing.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
}

/// Whether a cell has something in it, and surely no space around that.
#[inline(always)]
fn is_trim(cell: &[u8]) -> bool {
    // Every space that is not ASCII starts with one of these bytes, and is two or three long.
    let may_be_space = |byte: u8| (byte == 0xc2) | (byte.wrapping_sub(0xe1) < 3);
    let (Some(&first), Some(&last)) = (cell.first(), cell.last()) else { return false };
    let before_last = |back: usize| cell[cell.len().saturating_sub(back + 1)];
    (first > b' ') & (last > b' ') & !may_be_space(first)
        && (last.is_ascii() || !(may_be_space(before_last(1)) | may_be_space(before_last(2))))
}

#[cold]
fn has_no_padding(cell: &[u8]) -> bool {
    is_trim(cell) || std::str::from_utf8(cell).is_ok_and(|text| !text.is_empty() && text.trim().len() == text.len())
}

pub(super) struct FastTexts<'a> {
    input: &'a Input,
    /// Some texts that passed the column's checks, if it has any. Such columns mostly hold a few codes.
    passed: Option<[Short<'a>; 64]>,
}

impl<'a> FastTexts<'a> {
    pub fn new(input: &'a Input) -> Self {
        let has_checks = input.allowed.is_some()
            || input.pattern.is_some()
            || input.max_length.is_some()
            || input.identifier.is_some();
        Self { input, passed: has_checks.then(|| [Short::default(); 64]) }
    }

    /// Appends the cells from the record `from` on, up to one that needs the full reader. Even that gets its span.
    pub fn read(&mut self, cells: CellsOfColumn<'a>, from: usize, spans: &mut [TextSpan], texts: &mut Texts) {
        *texts = read_texts(self, cells, from, spans, std::mem::take(texts));
    }

    /// The cell must not be empty.
    #[inline(always)]
    fn passes(&mut self, cell: CellInText<'a>) -> bool {
        if !self.input.missing.is_empty() && may_mean_missing(self.input, cell.bytes()) {
            return false;
        }
        let Some(passed) = &mut self.passed else { return true };
        let short = Short::start_of(&cell.text[cell.start..], cell.end - cell.start);
        let known = &mut passed[short.slot()];
        if *known == short {
            return true;
        }
        let is_valid = passes_checks(self.input, cell.bytes());
        if is_valid {
            *known = short;
        }
        is_valid
    }
}

#[inline(never)]
fn passes_checks(input: &Input, cell: &[u8]) -> bool {
    let mut is_valid = true;
    check_text(input, std::str::from_utf8(cell).unwrap_or_default(), &mut |_| is_valid = false);
    is_valid
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn read_texts<'a>(
    fast: &mut FastTexts<'a>,
    cells: CellsOfColumn<'a>,
    from: usize,
    spans: &mut [TextSpan],
    mut texts: Texts,
) -> Texts {
    let is_plain = !fast.input.needs_full_reader();
    for (record, span) in spans.iter_mut().enumerate().skip(from) {
        let mut cell = cells.get(record);
        let is_trim = is_trim(cell.bytes()) || {
            cell = cell.trimmed();
            cell.start < cell.end && has_no_padding(cell.bytes())
        };
        *span =
            TextSpan { start: cell.start as u32, length: (cell.end - cell.start) as u32 * u32::from(cell.is_in_piece) };
        let is_value = is_trim && is_plain && cell.kind.is_plain() && fast.passes(cell);
        if !is_value && !is_left_empty(fast.input, cell) {
            break;
        }
        texts.push_part(cell.text, cell.start..cell.end);
    }
    texts
}

/// Reads a column that is not text, and says whether it took every cell. The others stay null.
pub(super) fn read_values(
    kind: Kind,
    input: &Input,
    cells: CellsOfColumn<'_>,
    numbers: &mut [i128],
    flags: &mut [NumberFlags],
) -> bool {
    if input.needs_full_reader() || input.allowed.is_some() {
        return false;
    }
    let widest = if kind == Kind::Integer { i64::MAX.into() } else { 10i128.pow(MAX_DIGITS.into()) - 1 };
    let least = input.least.as_ref().map_or(-widest, |bound| bound.limit.max(-widest));
    let greatest = input.greatest.as_ref().map_or(widest, |bound| bound.limit.min(widest));
    let has_markers = input.missing.iter().any(|marker| marker.contains(|c: char| c.is_ascii_digit()));
    let run = Run { input, cells, has_markers, least, greatest, numbers, flags };
    if kind.is_number() { read_numbers(run) } else { read_times(kind, run) }
}

struct Run<'a, 'b> {
    input: &'a Input,
    cells: CellsOfColumn<'a>,
    /// Whether some marker for a missing value, such as `0` or `9999-12-31`, could read as a value.
    has_markers: bool,
    least: i128,
    greatest: i128,
    numbers: &'b mut [i128],
    flags: &'b mut [NumberFlags],
}

/// A cell's value, and its [`NumberFlags`].
type Found = Option<(i128, u32)>;

impl<'a> Run<'a, '_> {
    /// Reads the cells that `cell_of` gives, and says whether every row now has a value.
    #[inline(always)]
    fn take(
        &mut self,
        cell_of: impl Fn(usize, &i128) -> Option<CellInText<'a>>,
        mut read: impl FnMut(CellInText<'a>) -> Found,
    ) -> bool {
        let bounds = self.least..=self.greatest;
        let mut is_whole = true;
        for (record, (number, flags)) in self.numbers.iter_mut().zip(&mut *self.flags).enumerate() {
            let Some(cell) = cell_of(record, number) else {
                is_whole &= *number != NULL;
                continue;
            };
            match read(cell) {
                Some((value, shown)) if bounds.contains(&value) => {
                    *number = value;
                    flags.0 |= shown;
                }
                _ => is_whole = false,
            }
        }
        is_whole
    }

    /// Reads the cells of the `usual` kind as they stand, which takes the fewest steps.
    #[inline(always)]
    fn take_usual(&mut self, usual: CellKind, read: impl FnMut(CellInText<'a>) -> Found) -> bool {
        let cells = self.cells;
        !self.has_markers
            && self.take(
                #[inline(always)]
                |record, _| cells.get_if(record, usual),
                read,
            )
    }

    /// Reads those of the rest that are padded, or copied, or of the other plain kind.
    #[inline(never)]
    fn take_others(&mut self, usual: CellKind, read: &mut dyn FnMut(CellInText<'a>) -> Found) -> bool {
        let Self { input, cells, has_markers, .. } = *self;
        let cell_of = |record, number: &i128| {
            let whole = (*number == NULL).then(|| cells.get(record))?;
            let cell = whole.trimmed();
            let was_tried =
                !has_markers && cells.get_if(record, usual).is_some() && cell.bytes().len() == whole.bytes().len();
            Some(cell).filter(|it| !was_tried && it.kind.is_plain() && !may_mean_missing(input, it.bytes()))
        };
        self.take(cell_of, read)
    }

    #[inline(always)]
    fn each(mut self, mut read: impl FnMut(CellInText<'a>) -> Found + Copy) -> bool {
        let usual = self.usual_kind();
        self.take_usual(usual, read) || self.take_others(usual, &mut read)
    }

    fn usual_kind(&self) -> CellKind {
        let is_typed = !self.numbers.is_empty() && self.cells.get(0).kind.is_number();
        if is_typed { CellKind::Number } else { CellKind::Text }
    }
}

#[inline(always)]
fn read_number(style: NumberStyle, cell: CellInText<'_>) -> Found {
    let number = style.read_plain_end(cell.text.get(..cell.end)?, cell.end.wrapping_sub(cell.start))?;
    Some((number.mantissa, flags_of(number)))
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn read_numbers(mut run: Run<'_, '_>) -> bool {
    let style = run.input.style;
    let mark_of = |kind| if kind == CellKind::Number { Some(Mark::Point) } else { style.mark };
    let usual = run.usual_kind();
    // Each arm becomes a loop of its own, with only the steps that its mark needs.
    let is_whole = match mark_of(usual) {
        None => take_numbers(&mut run, usual, NumberStyle { mark: None, ..style }),
        Some(Mark::Point) => take_numbers(&mut run, usual, NumberStyle { mark: Some(Mark::Point), ..style }),
        Some(Mark::Comma) => take_numbers(&mut run, usual, NumberStyle { mark: Some(Mark::Comma), ..style }),
    };
    is_whole || run.take_others(usual, &mut |cell| read_number(NumberStyle { mark: mark_of(cell.kind), ..style }, cell))
}

#[inline(always)]
fn take_numbers(run: &mut Run<'_, '_>, usual: CellKind, style: NumberStyle) -> bool {
    run.take_usual(
        usual,
        #[inline(always)]
        |cell| read_number(style, cell),
    )
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn read_times(kind: Kind, run: Run<'_, '_>) -> bool {
    let reader = &run.input.time_reader;
    let zone = reader.zone.as_ref();
    match (kind, reader.formats.as_slice()) {
        (Kind::Date, []) => run.each(
            #[inline(always)]
            |cell| Some((iso_date(cell.bytes())?, 0)),
        ),
        (Kind::Timestamp(scale), []) => {
            // A snapshot has the same time in every row.
            let mut last = (&[][..], None);
            run.each(
                #[inline(always)]
                move |cell| {
                    if cell.bytes() != last.0 {
                        last = (cell.bytes(), iso_timestamp(cell.bytes(), scale, zone));
                    }
                    Some((last.1?, 0))
                },
            )
        }
        (Kind::Timestamp(scale), &[TimeFormat::Epoch(places)]) if places <= scale => {
            let counts = TimeFormat::plausible_counts(places);
            let factor = pow10(scale - places).unwrap_or(1);
            let whole = NumberStyle { scale: 0, mark: None, round: None };
            run.each(
                #[inline(always)]
                |cell| Some((Some(read_number(whole, cell)?.0).filter(|it| counts.contains(it))? * factor, 0)),
            )
        }
        (kind, [TimeFormat::Pattern(pattern)]) => {
            let Some(template) = Template::new(&pattern.text) else { return false };
            run.each(|cell| {
                let iso = template.to_iso(cell.bytes())?;
                let value = match kind {
                    Kind::Timestamp(scale) => iso_timestamp(&iso, scale, zone),
                    _ => iso.strip_suffix(b"T00:00:00").and_then(iso_date),
                };
                Some((value?, 0))
            })
        }
        _ => false,
    }
}
