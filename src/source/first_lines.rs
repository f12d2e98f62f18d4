//! The first lines of delimited text, as written and as cells, for drafting a contract.

use super::aside::line_text;
use super::delimited::Scanner;
use super::delivered::Delivered;
use super::layout::Dialect;
use super::lines::{line_end, without_bom};
use super::open::open_text;
use crate::contract::Contract;
use crate::support::Result;

/// The most lines that are taken, if the first MiB has so many.
const MAX_LINES: usize = 20_000;

pub struct FirstLines {
    pub dialect: Dialect,
    /// Each line's text, and its trimmed cells.
    pub lines: Vec<(String, Vec<String>)>,
    /// How many others do not split, for their quotes.
    pub broken: usize,
    /// Whether they reach the file's end.
    pub is_whole: bool,
}

impl FirstLines {
    /// Only `contract`'s source options count.
    pub fn read(file: &Delivered, contract: &Contract, dialect: Dialect) -> Result<Self> {
        let (mut buffer, _) = open_text(file, contract, contract.source.format)?;
        let text = without_bom(buffer.whole_lines()?);
        let mut lines = Vec::new();
        let mut broken = 0;
        let mut start = 0;
        while start < text.len() && lines.len() + broken < MAX_LINES {
            let end = match Scanner::new(text, dialect).texts(start) {
                Some((cells, end)) => {
                    lines.push((line_text(&text[start..end]).into(), cells));
                    end
                }
                None => {
                    broken += 1;
                    line_end(text, start, dialect.newline)
                }
            };
            start = end + 1;
        }

        let is_at_end = start >= text.len();
        Ok(Self { dialect, lines, broken, is_whole: is_at_end && buffer.is_whole })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.lines.iter().map(|(text, _)| text.as_str())
    }
}

impl Dialect {
    /// The trimmed cells of one line; `None` if it does not split.
    pub fn cells_of(self, line: &str) -> Option<Vec<String>> {
        Scanner::new(line.as_bytes(), self).texts(0).map(|(cells, _)| cells)
    }
}
