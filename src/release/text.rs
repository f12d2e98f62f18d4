//! Rows as CSV and as JSON.

use super::formula_guard::{guard_formula, may_start_formula};
use super::frame::{ColumnInfo, Frame};
use crate::block::Column;
use crate::support::{needs_quotes, push_quoted};
use crate::value::{Kind, NULL};

/// Writes CSV into memory, counting the cells that it guards.
pub struct CsvWriter {
    pub text: String,
    pub guarded: u64,
    is_verbatim: bool,
}

impl CsvWriter {
    pub fn new(is_verbatim: bool) -> Self {
        Self { text: String::new(), guarded: 0, is_verbatim }
    }

    #[inline]
    fn text_cell(&mut self, text: &str) {
        let is_quoted = needs_quotes(text, |byte| matches!(byte, b',' | b';' | b'\t'));
        if !is_quoted && !may_start_formula(text) {
            return self.text.push_str(text);
        }

        let written = if self.is_verbatim { text.into() } else { guard_formula(text) };
        self.guarded += u64::from(written.len() > text.len());
        if is_quoted { push_quoted(&written, &mut self.text) } else { self.text.push_str(&written) }
    }

    fn end_record(&mut self) {
        self.text.pop();
        self.text.push('\n');
    }

    pub fn record<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) {
        for cell in cells {
            self.text_cell(cell.as_ref());
            self.text.push(',');
        }
        self.end_record();
    }

    /// Calls `after_row` at the end of each line.
    pub fn frame(&mut self, columns: &[ColumnInfo], frame: &Frame, mut after_row: impl FnMut(&Self)) {
        let mut cells: Vec<_> =
            columns.iter().zip(&frame.columns).map(|(info, column)| ColumnTexts::new(info.kind, column)).collect();
        for index in 0..frame.rows {
            for cells in &mut cells {
                match cells.kind {
                    Kind::Text => self.text_cell(cells.get(index)),
                    _ => cells.write_value(index, &mut self.text),
                }
                self.text.push(',');
            }
            self.end_record();
            after_row(self);
        }
    }
}

/// One column's canonical texts.
struct ColumnTexts<'a> {
    kind: Kind,
    column: &'a Column,
    /// All of a text column, checked once.
    whole: &'a str,
    /// The last time written, since times repeat and are slow to write.
    last: (i128, String),
}

impl<'a> ColumnTexts<'a> {
    fn new(kind: Kind, column: &'a Column) -> Self {
        let whole = match column {
            Column::Text(texts) => simdutf8::basic::from_utf8(&texts.bytes).unwrap_or_default(),
            Column::Numbers(_) => "",
        };
        Self { kind, column, whole, last: (NULL, String::new()) }
    }

    #[inline]
    fn get(&self, index: usize) -> &'a str {
        match self.column {
            Column::Text(texts) => self.whole.get(texts.range(index)).unwrap_or_default(),
            Column::Numbers(_) => "",
        }
    }

    #[inline]
    fn write_value(&mut self, index: usize, out: &mut String) {
        if !self.kind.is_time() {
            return self.column.write(index, self.kind, out);
        }
        let value = self.column.numbers()[index];
        if std::mem::replace(&mut self.last.0, value) != value {
            self.last.1.clear();
            self.column.write(index, self.kind, &mut self.last.1);
        }
        out.push_str(&self.last.1);
    }
}

/// Appends `text` as a JSON string.
#[inline]
fn push_json_text(text: &str, out: &mut String) {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        return out.push_str(&serde_json::Value::from(text).to_string());
    }
    out.push('"');
    out.push_str(text);
    out.push('"');
}

/// Writes rows as JSON objects whose values are strings, or null.
pub struct JsonWriter<'a>(Vec<(String, ColumnTexts<'a>)>);

impl<'a> JsonWriter<'a> {
    pub fn new(infos: &[ColumnInfo], columns: &'a [Column]) -> Self {
        let key =
            |at: usize, name: &str| format!("{}{}:", if at == 0 { '{' } else { ',' }, serde_json::Value::from(name));
        Self(
            infos
                .iter()
                .zip(columns)
                .enumerate()
                .map(|(at, (info, column))| (key(at, &info.name), ColumnTexts::new(info.kind, column)))
                .collect(),
        )
    }

    /// The first `rows` rows, one a line.
    pub fn lines(&mut self, rows: usize, out: &mut String) {
        for index in 0..rows {
            self.object(index, out);
            out.push('\n');
        }
    }

    pub fn object(&mut self, index: usize, out: &mut String) {
        for (key, cells) in &mut self.0 {
            out.push_str(key);
            if cells.column.is_null(index) {
                out.push_str("null");
            } else if cells.kind == Kind::Text {
                push_json_text(cells.get(index), out);
            } else {
                out.push('"');
                cells.write_value(index, out);
                out.push('"');
            }
        }
        out.push('}');
    }
}
