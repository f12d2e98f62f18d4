//! One column of one row group, row by row. It holds a page and the dictionary, and lends each value from them.

use super::footer::RowGroup;
use super::integers::Runs;
use super::pages::{HeldBytes, PageHeader, PageKind, Pages, unsound_page};
use super::schema::Column;
use super::values::{Dictionary, LENGTH_BYTES, Values, encoding, with_length};
use crate::source::delivered::Delivered;
use crate::source::stream::{StreamError, StreamResult};
use crate::support::Error;

/// A page leaves nulls out of its values, and gives each row a "definition level": this, or 0 for null.
const PRESENT: u64 = 1;

pub struct ColumnReader<'a> {
    column: &'a Column,
    pages: Pages<'a>,
    dictionary: Dictionary,
    page: Vec<u8>,
    /// How many rows the page still has.
    rows_left: usize,
    levels: Runs,
    levels_end: usize,
    values: Values,
}

impl<'a> ColumnReader<'a> {
    /// The column must not be nested. All readers of a row group share `held`.
    pub fn new(file: &'a Delivered, group: &RowGroup, column: &'a Column, held: &'a HeldBytes) -> StreamResult<Self> {
        Ok(Self {
            column,
            pages: Pages::new(file, group.chunks.get(column.chunk).ok_or_else(unsound_page)?, held)?,
            dictionary: Dictionary::default(),
            page: Vec::new(),
            rows_left: 0,
            levels: Runs::default(),
            levels_end: 0,
            values: Values::None,
        })
    }

    /// Hands `each` the bytes of the next `rows` rows; `None` for null.
    #[inline]
    pub fn read(&mut self, rows: usize, mut each: impl FnMut(Option<&[u8]>)) -> StreamResult {
        self.read_entries(rows, |bytes, _| each(bytes))
    }

    /// As [`ColumnReader::read`], with the number of a value that is a dictionary's entry.
    #[inline(always)]
    pub(super) fn read_entries(
        &mut self,
        mut rows: usize,
        mut each: impl FnMut(Option<&[u8]>, Option<usize>),
    ) -> StreamResult {
        while rows > 0 {
            if self.rows_left == 0 && !self.turn_page()? {
                return Err(StreamError::damaged("a column of its Parquet data has fewer rows than its row group"));
            }

            let run = self.levels.next_repeated(&self.page[..self.levels_end], rows.min(self.rows_left));
            let (level, count) = run.ok_or_else(unsound_page)?;
            if level == PRESENT {
                let read =
                    self.values.read(count, &self.page, &self.dictionary, |bytes, entry| each(Some(bytes), entry));
                read.ok_or_else(unsound_page)?;
            } else {
                (0..count).for_each(|_| each(None, None));
            }
            rows -= count;
            self.rows_left -= count;
        }
        Ok(())
    }

    /// How many of the next rows surely take no more than their page does, or else so many `bytes`. At least one.
    pub(super) fn rows_within(&self, bytes: usize) -> usize {
        let longest = self.values.longest(&self.page, &self.dictionary);
        longest.and_then(|longest| bytes.checked_div(longest)).unwrap_or(usize::MAX).min(self.rows_left).max(1)
    }

    /// After the row group's last row, checks that the column has no more.
    pub fn finish(mut self) -> StreamResult {
        if self.rows_left > 0 || self.turn_page()? {
            return Err(StreamError::damaged("a column of its Parquet data has more rows than its row group"));
        }
        Ok(())
    }

    /// Moves on to the next page that has rows, if there is one.
    fn turn_page(&mut self) -> StreamResult<bool> {
        if !std::mem::take(&mut self.values).is_done(&self.page) {
            return Err(unsound_page());
        }

        while let Some(header) = self.pages.next_header()? {
            if header.kind == PageKind::Dictionary {
                self.pages.read_body(&header, &mut self.dictionary.page)?;
                self.dictionary.index(header.values, self.column.storage).ok_or_else(unsound_page)?;
                continue;
            }
            self.pages.read_body(&header, &mut self.page)?;
            if header.values > 0 {
                self.check_encodings(&header)?;
                self.start_page(&header).ok_or_else(unsound_page)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn check_encodings(&self, header: &PageHeader) -> StreamResult {
        let name = match header.kind {
            PageKind::Data { level_encoding: encoding::BIT_PACKED } if self.column.is_optional => "BIT_PACKED",
            _ if header.encoding == encoding::ALP => "ALP",
            _ => return Ok(()),
        };
        let label = self.pages.file.label();
        let message = format!("{label} is Parquet with the encoding {name}, which lazaret does not read");
        Err(Error::unfit(message, "have it written again with the defaults of pyarrow, Polars or DuckDB").into())
    }

    fn start_page(&mut self, header: &PageHeader) -> Option<()> {
        let mut end = 0;
        let start = match header.kind {
            PageKind::SecondData { levels_start, levels_end } => {
                end = levels_end;
                levels_start
            }
            _ if self.column.is_optional => with_length(&self.page, &mut end).map(|_| LENGTH_BYTES)?,
            _ => 0,
        };

        self.values = Values::new(&self.page, end, header.encoding, self.column.storage)?;
        self.levels = if self.column.is_optional { Runs::new(start, 1) } else { Runs::endless(PRESENT) };
        self.levels_end = end;
        self.rows_left = header.values;
        Some(())
    }
}
