//! A piece of a delivery's text, and its records.

use super::delimited::{EarlierTable, Splitter, is_row_of_other_shape};
use super::heading::is_declared_title;
use super::json::{JsonSplitter, filled_lines};
use super::layout::{Framing, Layout, Syntax};
use super::lines::{BOM, count_byte, margin_lines};
use super::records::{Records, RowTest, Span};
use crate::contract::Contract;
use crate::model::Malformed;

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

impl Splitting<'_> {
    /// Hands the piece's records to `each`, a run at a time, and accounts for its other lines.
    pub fn piece(self, piece: &Piece, each: &mut dyn FnMut(&Records<'_>)) -> Framing {
        match piece.kind {
            PieceKind::Head(title_end) => self.head(piece, title_end, each),
            PieceKind::Rows => self.rows(&piece.text, &piece.spans, each),
            PieceKind::Footer => self.footer(piece),
        }
    }

    /// Splits one record that a person typed, or that a row had. Anything but one record is a fault.
    pub fn record<T>(self, text: &[u8], then: impl FnOnce(&Records<'_>) -> T) -> T {
        let span = Span { start: 0, end: text.len() as u32, line: 0 };
        let Some(dialect) = self.layout.dialect() else {
            let mut splitter = JsonSplitter::new(text, self.layout, self.contract);
            splitter.push(span);
            return then(&splitter.records);
        };
        let mut splitter = Splitter::new(text, self.layout, dialect, self.contract, Some(&|_| false));
        splitter.step();
        if splitter.records.is_empty() || (splitter.records.faults.is_empty() && !splitter.is_done()) {
            splitter.records.clear();
            splitter.records.reject(span, Malformed::NotOneRecord);
        }
        then(&splitter.records)
    }

    fn rows(self, text: &[u8], spans: &[Span], each: &mut dyn FnMut(&Records<'_>)) -> Framing {
        if let Some(dialect) = self.layout.dialect() {
            let mut splitter = Splitter::new(text, self.layout, dialect, self.contract, Some(self.test));
            while splitter.refill() {
                each(&splitter.records);
            }
            return Framing { blank_lines: splitter.blank_lines, ..Framing::default() };
        }

        let (lines, blank_lines) =
            if self.layout.syntax == Syntax::JsonLines { filled_lines(text) } else { (Vec::new(), 0) };
        let mut splitter = JsonSplitter::new(text, self.layout, self.contract);
        for &span in spans.iter().chain(&lines) {
            splitter.push(span);
            if splitter.records.is_full() {
                each(&splitter.records);
                splitter.records.clear();
            }
        }
        each(&splitter.records);
        Framing { blank_lines, keys: splitter.into_keys().collect(), ..Framing::default() }
    }

    /// A line above the header that looks like a row is held, since calling it a title could lose it.
    fn head(self, piece: &Piece, title_end: usize, each: &mut dyn FnMut(&Records<'_>)) -> Framing {
        let (title, header) = piece.text.split_at(title_end);
        let header_lines = header.split_inclusive(|&byte| byte == self.layout.newline()).count() as u64;
        let header_lines = if header == BOM { 0 } else { header_lines };
        let mut framing = Framing { header_lines, ..Framing::default() };
        let Some(dialect) = self.layout.dialect() else { return framing };
        let mut lines =
            Splitter::new(title, self.layout, dialect, self.contract, dialect.is_sheet.then_some(self.test));
        let mut held = Records::new(title, self.layout);
        let mut earlier = EarlierTable::new(self.contract, dialect);

        while !lines.is_done() {
            let is_row = lines.step_is_valid(self.looks_like_row);
            let Some(&span) = lines.records.spans.first() else { continue };
            let line = &title[span.range()];
            let is_in_earlier_table = earlier.has_row(line);
            let is_other_row = || is_in_earlier_table || self.is_row_of_other_shape(line);
            if (is_row || is_other_row()) && !is_declared_title(self.contract, line) {
                held.reject(span, if is_row { Malformed::AboveHeader } else { Malformed::OtherTableAboveHeader });
            } else if line != BOM {
                framing.title_lines += 1;
            } else if span.range().end < title.len() {
                lines.blank_lines += 1;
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
        self.rows(text, &[], &mut |records| {
            for (at, span) in records.spans.iter().enumerate() {
                let is_split = records.faults.binary_search_by_key(&at, |(faulty, _)| *faulty).is_err();
                let line = &text[span.range()];
                let only = || records.only(at);
                let is_declared = || self.contract.source.starts_footer(line) || is_declared_title(self.contract, line);
                let looks_like_row =
                    || if is_split { (self.looks_like_row)(&only()) } else { self.is_row_of_other_shape(line) };
                if (is_split && (self.test)(&only())) || (!is_declared() && looks_like_row()) {
                    framing.rows_in_footer += 1;
                    framing.first_row_in_footer.get_or_insert(piece.first_line + u64::from(span.line));
                }
            }
        });
        framing
    }
}
