//! A piece of a delivery's text, and its records.

use super::aside::{line_text, why_skipped};
use super::bank::{BankSplitter, Outline};
use super::delimited::{EarlierTable, Reading, Splitter, is_row_of_other_shape};
use super::fixed::FixedSplitter;
use super::heading::is_declared_title;
use super::json::JsonSplitter;
use super::layout::{Framing, Layout, Syntax};
use super::line_spans::filled_lines;
use super::lines::{BOM, count_byte, margin_lines};
use super::records::{Headings, Records, RowTest, SkippedLine, Span};
use crate::contract::Contract;
use crate::model::{Malformed, Skip};

/// What a piece of the text is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PieceKind {
    /// Everything before the rows; the header starts at this position.
    Head(usize),
    Rows,
    /// Everything after them.
    Footer,
}

/// A stretch of a delivery's text. The pieces in order are the whole text.
#[derive(Debug)]
pub struct Piece {
    pub text: Vec<u8>,
    pub first_line: u64,
    pub kind: PieceKind,
    /// The records of a JSON array, which only the [`Reader`](super::Reader) can tell apart.
    pub(super) spans: Vec<Span>,
    /// Likewise a bank statement's entries, and what stands between them.
    pub(super) outline: Outline,
    /// What the headings above it have said.
    pub headings: Headings,
}

impl Piece {
    pub fn is_head(&self) -> bool {
        matches!(self.kind, PieceKind::Head(_))
    }
}

/// A format whose records are told apart before each is split.
trait SpanSplitter<'a> {
    fn records(&mut self) -> &mut Records<'a>;
    fn push(&mut self, span: Span);
}

impl<'a> SpanSplitter<'a> for JsonSplitter<'a> {
    fn records(&mut self) -> &mut Records<'a> {
        &mut self.records
    }

    fn push(&mut self, span: Span) {
        JsonSplitter::push(self, span);
    }
}

impl<'a> SpanSplitter<'a> for FixedSplitter<'a> {
    fn records(&mut self) -> &mut Records<'a> {
        &mut self.records
    }

    fn push(&mut self, span: Span) {
        FixedSplitter::push(self, span);
    }
}

/// All that it takes to split a delivery's text.
#[derive(Clone, Copy)]
pub struct Splitting<'a> {
    pub layout: &'a Layout,
    pub contract: &'a Contract,
    pub test: RowTest<'a>,
    /// A wider test, for a line that would otherwise be passed over: whether it is a row, if perhaps a faulty one.
    pub looks_like_row: RowTest<'a>,
}

impl<'a> Splitting<'a> {
    /// Hands the piece's records to `each`, a run at a time, and accounts for its other lines.
    pub fn piece(self, piece: &Piece, each: &mut dyn FnMut(&Records<'_>)) -> Framing {
        match piece.kind {
            PieceKind::Head(title_end) => self.head(piece, title_end, each),
            PieceKind::Rows => self.rows(piece, each),
            PieceKind::Footer => self.footer(piece),
        }
    }

    /// Splits one record that a person typed, or that a row had. Anything but one record is a fault.
    pub fn record<T>(self, text: &[u8], then: impl FnOnce(&Records<'_>) -> T) -> T {
        then(&self.one_record(text, Reading::Record))
    }

    /// As [`Splitting::record`], for a line such as a subtotal, which may have fewer fields than a row, or more.
    pub fn record_of_any_width<T>(self, text: &[u8], then: impl FnOnce(&Records<'_>) -> T) -> T {
        then(&self.one_record(text, Reading::AnyWidth))
    }

    fn one_record(self, text: &'a [u8], reading: Reading) -> Records<'a> {
        let span = Span { start: 0, end: text.len() as u32, line: 0 };
        match self.layout.syntax {
            Syntax::JsonLines | Syntax::JsonArray => {
                let mut splitter = JsonSplitter::new(text, self.layout, self.contract);
                splitter.push(span);
                splitter.records
            }
            Syntax::Fixed(shape) => {
                let shape = Some(shape).filter(|_| reading != Reading::AnyWidth);
                let mut splitter = FixedSplitter::new(text, self.layout, shape, self.contract);
                splitter.push(span);
                splitter.records
            }
            Syntax::Bank(syntax) => {
                let mut splitter = BankSplitter::new(text, self.layout, syntax.format, self.contract);
                splitter.push(span);
                splitter.records
            }
            Syntax::Delimited(dialect) => {
                let mut splitter =
                    Splitter::new(text, self.layout, dialect, self.contract, Some(&|_| false)).reading(reading);
                splitter.step();
                if splitter.records.is_empty() || (splitter.records.faults.is_empty() && !splitter.is_done()) {
                    splitter.records.clear();
                    splitter.records.reject(span, Malformed::NotOneRecord);
                }
                splitter.records
            }
        }
    }

    /// Whether a line that a pattern has set aside is a row after all.
    pub fn hides_row(self, line: &[u8], why: Skip) -> bool {
        if !matches!(why, Skip::Pattern | Skip::Heading) || !self.layout.has_table() {
            return false;
        }
        let is_cut_label = || {
            let text = line_text(line);
            let text = text.trim_start_matches('"');
            let mut found = self.contract.line_rules.patterns_for(why).filter_map(|pattern| pattern.find(text));
            found.any(|it| self.cuts_label(text.as_bytes(), it.end()))
        };
        let record = self.one_record(line, Reading::Record);
        record.faults.is_empty() && ((self.test)(&record) || (is_cut_label() && (self.looks_like_row)(&record)))
    }

    /// Whether a pattern that matches up to `end` has only the start of a name, as `^Total` has of `Total Energies`.
    fn cuts_label(self, line: &[u8], end: usize) -> bool {
        let (matched, rest) = line.split_at(end);
        let is_plain = |byte: &&u8| self.layout.dialect().is_none_or(|dialect| **byte != dialect.delimiter);
        let label = || rest.iter().take_while(is_plain);
        matched.last().is_some_and(|last| is_plain(&last))
            && label().any(u8::is_ascii_alphabetic)
            && (self.layout.dialect().is_none() || !label().any(u8::is_ascii_digit))
    }

    /// The lines of a title or footer, which may state figures.
    pub fn margin_spans(self, piece: &Piece) -> Vec<Span> {
        match piece.kind {
            PieceKind::Head(title_end) => filled_lines(&piece.text[..title_end], self.layout.newline()).0,
            PieceKind::Footer => filled_lines(&piece.text, self.layout.newline()).0,
            PieceKind::Rows => Vec::new(),
        }
    }

    fn rows(self, piece: &'a Piece, each: &mut dyn FnMut(&Records<'_>)) -> Framing {
        let text = piece.text.as_slice();
        match self.layout.syntax {
            Syntax::Delimited(dialect) => {
                let mut splitter = Splitter::new(text, self.layout, dialect, self.contract, Some(self.test));
                splitter.records.headings = Some(piece.headings.clone());
                while splitter.refill() {
                    each(&splitter.records);
                }
                Framing { blank_lines: splitter.blank_lines, ..Framing::default() }
            }
            Syntax::Fixed(shape) => {
                let (lines, blank_lines) = filled_lines(text, shape.newline);
                self.split_each(
                    &mut FixedSplitter::new(text, self.layout, Some(shape), self.contract),
                    piece,
                    &lines,
                    each,
                );
                Framing { blank_lines, ..Framing::default() }
            }
            Syntax::Bank(syntax) => {
                let mut splitter = BankSplitter::new(text, self.layout, syntax.format, self.contract);
                splitter.records.headings = Some(piece.headings.clone());
                splitter.split(&piece.outline, each);
                Framing { blank_lines: piece.outline.blank_lines, ..Framing::default() }
            }
            Syntax::JsonLines | Syntax::JsonArray => {
                let (spans, blank_lines) =
                    if self.layout.is_json_array() { (piece.spans.clone(), 0) } else { filled_lines(text, b'\n') };
                let mut splitter = JsonSplitter::new(text, self.layout, self.contract);
                self.split_each(&mut splitter, piece, &spans, each);
                Framing { blank_lines, keys: splitter.into_keys().collect(), ..Framing::default() }
            }
        }
    }

    fn split_each(
        self,
        splitter: &mut dyn SpanSplitter<'a>,
        piece: &Piece,
        spans: &[Span],
        each: &mut dyn FnMut(&Records<'_>),
    ) {
        splitter.records().headings = Some(piece.headings.clone());
        for &span in spans {
            match why_skipped(self.contract, &piece.text[span.range()]) {
                Some(why) => splitter.records().skip(span, why, self.contract),
                None => splitter.push(span),
            }
            let records = splitter.records();
            if records.is_full() {
                each(records);
                records.clear();
            }
        }
        each(splitter.records());
    }

    /// A line above the header that looks like a row is held, since calling it a title could lose it.
    fn head(self, piece: &Piece, title_end: usize, each: &mut dyn FnMut(&Records<'_>)) -> Framing {
        let (title, header) = piece.text.split_at(title_end);
        let header_lines = header.split_inclusive(|&byte| byte == self.layout.newline()).count() as u64;
        let header_lines = if header == BOM { 0 } else { header_lines };
        let mut framing = Framing { header_lines, ..Framing::default() };
        if let Syntax::Fixed(shape) = self.layout.syntax {
            let (lines, blank_lines) = filled_lines(title.strip_prefix(BOM).unwrap_or(title), shape.newline);
            return Framing { title_lines: lines.len() as u64, blank_lines, ..framing };
        }

        let Some(dialect) = self.layout.dialect() else { return framing };
        let mut lines =
            Splitter::new(title, self.layout, dialect, self.contract, dialect.is_sheet.then_some(self.test));
        let mut held = Records::new(title, self.layout);
        held.headings = Some(piece.headings.clone());
        let mut earlier = EarlierTable::new(self.contract, dialect);

        while title != BOM && !lines.is_done() {
            let is_row = lines.step_is_valid(self.looks_like_row);
            if let Some(&SkippedLine { span, why }) = lines.records.skipped.first() {
                earlier.has_row(&title[span.range()]);
                match why {
                    Skip::NotOnly | Skip::Balance => framing.title_lines += 1,
                    _ => held.skip(span, why, self.contract),
                }
            }

            let Some(&span) = lines.records.spans.first() else { continue };
            let line = &title[span.range()];
            let is_in_earlier_table = earlier.has_row(line);
            let is_other_row = || is_in_earlier_table || self.is_row_of_other_shape(line);
            if (is_row || is_other_row()) && !is_declared_title(self.contract, line) {
                held.reject(span, if is_row { Malformed::AboveHeader } else { Malformed::OtherTableAboveHeader });
            } else {
                framing.title_lines += 1;
            }
        }
        each(&held);
        Framing { blank_lines: lines.blank_lines, ..framing }
    }

    fn is_row_of_other_shape(self, line: &[u8]) -> bool {
        let dialect = self.layout.dialect();
        dialect.is_some_and(|dialect| is_row_of_other_shape(line, self.layout, dialect, self.looks_like_row))
    }

    fn footer(self, piece: &Piece) -> Framing {
        let text = piece.text.as_slice();
        let newline = self.layout.newline();
        let mut framing = Framing { footer: margin_lines(text, newline), ..Framing::default() };
        if self.layout.is_json_array() {
            return framing;
        }

        framing.footer_lines = count_byte(newline, text) + u64::from(text.last() != Some(&newline));
        self.rows(piece, &mut |records| {
            let hidden = records.skipped.iter().filter(|it| self.hides_row(&text[it.span.range()], it.why));
            let mut rows: Vec<Span> = hidden.map(|it| it.span).collect();
            rows.retain(|span| !self.contract.source.starts_footer(&text[span.range()]));
            for (at, span) in records.spans.iter().enumerate() {
                let is_split = records.faults.binary_search_by_key(&at, |(faulty, _)| *faulty).is_err();
                let line = &text[span.range()];
                let only = || records.only(at);
                let is_declared = || {
                    let matched = self.contract.source.footer_match_end(line);
                    matched.is_some_and(|end| !self.cuts_label(line, end)) || is_declared_title(self.contract, line)
                };
                let looks_like_row =
                    || if is_split { (self.looks_like_row)(&only()) } else { self.is_row_of_other_shape(line) };
                if (is_split && (self.test)(&only())) || (!is_declared() && looks_like_row()) {
                    rows.push(*span);
                }
            }

            let first = rows.iter().map(|span| piece.first_line + u64::from(span.line)).min();
            framing.rows_in_footer += rows.len() as u64;
            framing.first_row_in_footer = framing.first_row_in_footer.or(first);
        });
        framing
    }
}
