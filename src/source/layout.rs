//! What a delivery's text looks like, and what stood around its rows.

use super::lines::MAX_MARGIN_LINES;
use crate::contract::{Contract, MAX_COLUMNS, Place};
use crate::stored;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub delimiter: u8,
    pub newline: u8,
    /// Made from a worksheet: quotes carry types, short rows are padded, and a record is one line.
    pub is_sheet: bool,
}
stored_as!(struct Dialect => stored::Dialect { delimiter, newline, is_sheet });

/// The rules by which text is split. A stored delivery keeps its own, so that its records split as they did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    First,
    /// Sees a delimiter that was lost before a quote, and a sheet's long and formatted numbers.
    Second,
}
stored_as!(enum Edition => stored::Edition { First, Second });

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Delimited(Dialect),
    JsonLines,
    JsonArray,
}
stored_as!(enum Syntax => stored::Syntax { Delimited(it), JsonLines, JsonArray });

/// Where the cells of one delivered column are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Slot {
    At(usize),
    /// The same for every row: from the file's name or title, or empty for a column that is not there.
    Fixed(String),
}
stored_as!(enum Slot => stored::Slot { At(it), Fixed(it) });

/// How to split one delivery's records. It is stored, so that a fix is read as its row was.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    pub syntax: Syntax,
    /// The header's cells.
    pub header: Vec<String>,
    /// The header as written.
    pub header_text: String,
    pub header_line: Option<u64>,
    /// The lines above the header that are not blank.
    pub title: Vec<String>,
    /// How many fields a record has; 0 unless [`Layout::has_table`].
    pub width: usize,
    /// Fields under no header, which must be empty.
    pub spare: Vec<usize>,
    /// By delivered column.
    pub slots: Vec<Slot>,
    /// How the header differs from the contract.
    pub drift: Vec<String>,
    /// Whether the text is the delivered bytes themselves.
    pub is_verbatim: bool,
    pub edition: Edition,
}
stored_as!(struct Layout => stored::Layout {
    syntax, header, header_text, header_line, title, width, spare, slots, drift, is_verbatim, edition,
});

impl Layout {
    pub(super) fn new(syntax: Syntax) -> Self {
        Self {
            syntax,
            header: Vec::new(),
            header_text: String::new(),
            header_line: None,
            title: Vec::new(),
            width: 0,
            spare: Vec::new(),
            slots: Vec::new(),
            drift: Vec::new(),
            is_verbatim: false,
            edition: Edition::Second,
        }
    }

    /// Whether the rows were found: under a header, or in a JSON array.
    pub fn has_table(&self) -> bool {
        self.width > 0
    }

    pub fn is_json_array(&self) -> bool {
        self.syntax == Syntax::JsonArray
    }

    pub fn dialect(&self) -> Option<Dialect> {
        match self.syntax {
            Syntax::Delimited(dialect) => Some(dialect),
            _ => None,
        }
    }

    pub(super) fn newline(&self) -> u8 {
        self.dialect().map_or(b'\n', |dialect| dialect.newline)
    }

    /// Fills the slots of the columns that stand in the file's name or title.
    pub(super) fn fix_constants(&mut self, contract: &Contract, file_name: &str) {
        for (at, field, input) in contract.inputs() {
            let (found, pattern, place) = match &input.place {
                Place::FileName(pattern) => (Self::capture(pattern, [file_name]), pattern, "the file's name"),
                Place::Title(pattern) => (Self::capture(pattern, &self.title), pattern, "a title line"),
                _ => continue,
            };
            if found.is_none() && input.required {
                self.drift
                    .push(format!("{} should come from {place}, and nothing there matches {pattern}", field.name));
            }
            self.slots[at] = Slot::Fixed(found.unwrap_or_default());
        }
    }

    /// The group of the first of `lines` that matches.
    pub fn capture(pattern: &regex::Regex, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
        lines.into_iter().find_map(|line| Some(pattern.captures(line.as_ref())?.get(1)?.as_str().trim().to_owned()))
    }
}

/// What a format finds at the start of a delivery's text.
pub(super) struct TableStart {
    pub layout: Layout,
    /// Where the title lines end, and the header starts if there is one.
    pub title_end: usize,
    pub rows_start: usize,
}

impl TableStart {
    /// The rows start at `at`, with no header line above them.
    pub fn without_header(layout: Layout, at: usize) -> Self {
        Self { layout, title_end: at, rows_start: at }
    }
}

/// What splitting found besides rows. It adds up from piece to piece, and no fix changes it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Framing {
    pub title_lines: u64,
    pub header_lines: u64,
    pub blank_lines: u64,
    pub footer_lines: u64,
    /// The first footer lines.
    pub footer: Vec<String>,
    /// Footer lines that are rows in themselves, and the first of them.
    pub rows_in_footer: u64,
    pub first_row_in_footer: Option<u64>,
    /// The keys of JSON records.
    pub keys: BTreeSet<String>,
    /// Why the delivery is not whole.
    pub damage: Option<String>,
    /// The first line among the rows that is a header with the columns in other places.
    pub reordered_at: Option<u64>,
}
stored_as!(struct Framing => stored::Framing {
    title_lines, header_lines, blank_lines, footer_lines, footer, rows_in_footer, first_row_in_footer, keys, damage,
    reordered_at,
});

impl Framing {
    pub fn merge(&mut self, later: Self) {
        self.title_lines += later.title_lines;
        self.header_lines += later.header_lines;
        self.blank_lines += later.blank_lines;
        self.footer_lines += later.footer_lines;
        self.footer.extend(later.footer);
        self.footer.truncate(MAX_MARGIN_LINES);
        self.rows_in_footer += later.rows_in_footer;
        self.first_row_in_footer = self.first_row_in_footer.or(later.first_row_in_footer);
        self.keys.extend(later.keys.into_iter().take(MAX_COLUMNS.saturating_sub(self.keys.len())));
        self.damage = self.damage.take().or(later.damage);
        self.reordered_at = self.reordered_at.or(later.reordered_at);
    }
}
