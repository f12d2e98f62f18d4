//! A Parquet file as comma-separated text: its columns' names, and a record for each of its rows.

use super::column::ColumnReader;
use super::field::push_field;
use super::footer::{Footer, RowGroup};
use super::pages::HeldBytes;
use super::schema::Column;
use crate::contract::TextEncoding;
use crate::source::delivered::Delivered;
use crate::source::limits::{MAX_LOOKAHEAD_LINES, MAX_RECORD_BYTES};
use crate::source::lines::count_byte;
use crate::source::stream::StreamResult;
use crate::source::workbook::{EMPTY, Unreadable};
use crate::support::{Error, in_quotes};
use std::io::Write;

const FLUSH_BYTES: usize = 64 << 10;

struct TableWriter<'a> {
    file: &'a Delivered,
    columns: &'a [Column],
    encoding: TextEncoding,
    /// The rows that are not yet written.
    text: String,
    rows: u64,
    out: &'a mut dyn Write,
}

/// A contract that takes columns by position wants no header. `encoding` is that of bytes that are not called text.
pub fn write_table(file: &Delivered, has_header: bool, encoding: TextEncoding, out: &mut dyn Write) -> StreamResult {
    let Footer { columns, groups } = Footer::read(file)?;
    if has_header {
        let names: Vec<String> = columns.iter().map(|column| in_quotes(&column.name)).collect();
        // No row has a space after a quote, so none is taken for the header again.
        writeln!(out, "{} ", names.join(","))?;
    }

    let mut writer = TableWriter { file, columns: &columns, encoding, text: String::new(), rows: 0, out };
    let written = groups.iter().filter(|group| group.rows > 0).try_for_each(|group| writer.write_group(group));

    // The whole rows before any damage are kept.
    writer.flush()?;
    written
}

impl TableWriter<'_> {
    fn write_group(&mut self, group: &RowGroup) -> StreamResult {
        let held = HeldBytes::default();
        let file = self.file;
        let open = |column| ColumnReader::new(file, group, column, &held);
        let readers = self.columns.iter().map(|column| column.has_values().then(|| open(column)).transpose());
        let mut readers = readers.collect::<StreamResult<Vec<_>>>()?;

        for _ in 0..group.rows {
            let start = self.text.len();
            self.push_row(&mut readers).inspect_err(|_| self.text.truncate(start))?;
            if self.text.len() >= FLUSH_BYTES {
                self.flush()?;
            }
        }
        readers.into_iter().flatten().try_for_each(ColumnReader::finish)
    }

    fn push_row(&mut self, readers: &mut [Option<ColumnReader<'_>>]) -> StreamResult {
        let text = &mut self.text;
        let start = text.len();
        let mut line_breaks = 0;
        self.rows += 1;

        for (column, reader) in self.columns.iter().zip(readers) {
            let field_start = text.len();
            let mut is_too_long = false;
            match reader {
                Some(reader) => reader.read(1, |bytes| match bytes {
                    Some(bytes) if bytes.len() > MAX_RECORD_BYTES => is_too_long = true,
                    Some(bytes) if column.storage.width().is_some_and(|it| it != bytes.len()) => {
                        text.push_str(Unreadable::OtherType.marker());
                    }
                    Some(bytes) => push_field(bytes, column, self.encoding, text),
                    None => {}
                })?,
                None => push_field(&[], column, self.encoding, text),
            }

            limit_line_breaks(text, field_start, &mut line_breaks);
            if is_too_long || text.len() - start > MAX_RECORD_BYTES {
                let message = format!("row {} is longer than {} MiB", self.rows, MAX_RECORD_BYTES >> 20);
                return Err(Error::unfit(message, "check that this is the right file").into());
            }
            text.push(',');
        }
        text.pop();

        if text[start..].chars().all(|c| c.is_whitespace() || matches!(c, ',' | '"' | '\x1a')) {
            keep_if_blank(text, start, self.columns.len());
        }
        text.push('\n');
        Ok(())
    }

    fn flush(&mut self) -> StreamResult {
        self.out.write_all(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }
}

/// Past the limit a record would be split, and the lines of its text could pass for rows.
fn limit_line_breaks(text: &mut String, field_start: usize, in_row: &mut u64) {
    let field = &text.as_bytes()[field_start..];
    let in_field = if field.starts_with(b"\"") { count_byte(b'\n', field) } else { 0 };
    if *in_row + in_field > MAX_LOOKAHEAD_LINES as u64 {
        text.replace_range(field_start.., Unreadable::ManyLines.marker());
    } else {
        *in_row += in_field;
    }
}

/// A row of nulls is still a row. This one has only spaces, commas and quotes, of which a text may have its own.
fn keep_if_blank(text: &mut String, start: usize, columns: usize) {
    let row = &text[start..];
    let has_own_comma = row.matches(',').count() >= columns;
    // No empty text is quoted, so two quotes in a row are a text's own.
    if !has_own_comma && !row.contains("\"\"") {
        text.replace_range(start.., &format!("{EMPTY}{}", ",".repeat(columns - 1)));
    }
}
