//! The sequential framer: it cuts a delivery's text into pieces that split the same on their own.

use super::buffer::{Buffer, count};
use super::delimited::Splitter;
use super::delivered::Delivered;
use super::header::Head;
use super::json_head::{json_head, looks_like_json};
use super::layout::{Dialect, Layout, Syntax};
use super::piece::{Piece, Role};
use super::records::RowTest;
use super::scanner::{Scan, Scanner, line_end};
use super::{MAX_LOOKAHEAD_LINES, json_array, unpack};
use crate::contract::Contract;
use crate::contract::spec::Format;
use crate::support::Result;
use sha2::Digest;

/// How much text goes into one block.
pub const BLOCK_BYTES: usize = 1 << 20;
pub const MAX_BLOCK_ROWS: usize = 1 << 16;
/// How much text is read before a delivery's layout is decided, whatever the block size.
pub(super) const HEAD_BYTES: usize = 1 << 20;
/// Bounds a block's memory where lines are much shorter than the contract is wide.
const BLOCK_CELLS: usize = 1 << 19;

pub struct Reader<'a> {
    buffer: Buffer,
    contract: &'a Contract,
    test: RowTest<'a>,
    block_bytes: usize,
    head: Option<Piece>,
    /// The text of a JSON document around its array.
    envelope: Vec<u8>,
    role: Role,
    pub layout: Layout,
}

impl<'a> Reader<'a> {
    pub fn open(file: &Delivered, contract: &'a Contract, test: RowTest<'a>, block_bytes: usize) -> Result<Self> {
        let text = unpack::open(file, contract)?;
        let format = text.format;
        let mut buffer = Buffer::new(text);
        buffer.fill(HEAD_BYTES)?;

        let (mut layout, title_end, rows_start) = match format {
            Some(Format::Json | Format::Jsonl) => json_head(&mut buffer, contract, format, &file.name)?,
            None if looks_like_json(buffer.bytes()) => json_head(&mut buffer, contract, format, &file.name)?,
            _ => {
                let end = whole_lines(&mut buffer)?;
                let is_sheet = format == Some(Format::Xlsx);
                Head { text: &buffer.bytes()[..end], contract, is_sheet, file_name: &file.name, test }.read()?
            }
        };
        layout.is_verbatim = buffer.hasher.is_some();

        let lines = match layout.dialect().filter(|dialect| dialect.is_sheet) {
            Some(dialect) => sheet_rows(&buffer.bytes()[..rows_start], dialect),
            None => count(layout.newline(), &buffer.bytes()[..rows_start]),
        };
        let head = Piece {
            text: buffer.take(rows_start, lines),
            first_line: 1,
            role: Role::Head(title_end),
            spans: Vec::new(),
        };

        let envelope = if layout.syntax == Syntax::JsonArray { head.text.clone() } else { Vec::new() };
        let role = if layout.dialect().is_none() && layout.width == 0 { Role::Footer } else { Role::Rows };
        Ok(Self { buffer, contract, test, block_bytes, head: Some(head), envelope, role, layout })
    }

    /// After the last piece: the delivery's hash if its text was the delivery itself, and why it is not whole.
    pub fn finish(self) -> (Option<String>, Option<String>) {
        let envelope = self.envelope.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.envelope);
        let json_damage = match serde_json::from_slice::<serde::de::IgnoredAny>(envelope) {
            Err(_) if self.layout.syntax != Syntax::JsonArray || self.layout.width == 0 => None,
            Err(error) if error.is_eof() => Some("the JSON is cut short".into()),
            Err(_) => Some("the JSON has stray text after its array of records".into()),
            Ok(_) => None,
        };
        (self.buffer.hasher.map(|hasher| hex::encode(hasher.finalize())), self.buffer.damage.or(json_damage))
    }

    fn most_lines(&self) -> usize {
        (BLOCK_CELLS / self.contract.fields.len()).min(MAX_BLOCK_ROWS)
    }

    fn next_piece(&mut self) -> Result<Option<Piece>> {
        let mut size = self.block_bytes;
        loop {
            self.buffer.fill(size + 1)?;
            if self.buffer.bytes().is_empty() {
                return Ok(None);
            }
            let role = self.role;
            let first_line = self.buffer.line;
            let window = self.buffer.bytes().len().min(size);
            let is_last = self.buffer.is_whole && window == self.buffer.bytes().len();
            let (cut, spans) = match (self.layout.syntax, role) {
                (Syntax::JsonArray, Role::Rows) => {
                    let text = &self.buffer.bytes()[..window];
                    let run = json_array::records(text, is_last, self.most_lines());
                    (
                        Cut { length: run.end, lines: count(b'\n', &text[..run.end]), ends_rows: run.is_closed },
                        run.spans,
                    )
                }
                // The text after the array stays in one piece, since gates read its lines.
                (Syntax::JsonArray, _) if self.layout.width > 0 && !is_last => {
                    (Cut { length: 0, lines: 0, ends_rows: false }, Vec::new())
                }
                (Syntax::JsonArray, _) => {
                    if self.layout.width > 0 {
                        self.envelope.extend_from_slice(&self.buffer.bytes()[..window]);
                    }
                    (Cut { length: window, lines: 0, ends_rows: false }, Vec::new())
                }
                _ => (self.cut_lines(window, is_last), Vec::new()),
            };
            if cut.ends_rows {
                self.role = Role::Footer;
            }
            if cut.length > 0 {
                return Ok(Some(Piece { text: self.buffer.take(cut.length, cut.lines), first_line, role, spans }));
            }
            if !cut.ends_rows {
                size = self.buffer.larger(size)?;
            }
        }
    }

    /// Cuts at the window's last line end if no record can cross it, and else walks the records.
    fn cut_lines(&self, window: usize, is_last: bool) -> Cut {
        let newline = self.layout.newline();
        let all = &self.buffer.bytes()[..window];
        let whole = &all[..if is_last { window } else { memchr::memrchr(newline, all).map_or(0, |end| end + 1) }];
        let mut text = whole;
        let mut lines = count(newline, whole);
        if let Some(end) = (lines > self.most_lines() as u64)
            .then(|| memchr::memchr_iter(newline, whole).nth(self.most_lines() - 1))
            .flatten()
        {
            text = &whole[..=end];
            lines = self.most_lines() as u64;
        }

        let footer = self.first_footer_line(text);
        let must_walk = |dialect: &Dialect| {
            footer.is_some() || (dialect.is_sheet && text.contains(&b'"')) || leaves_quote_open(text, *dialect)
        };
        match (self.layout.dialect().filter(must_walk), footer) {
            (Some(dialect), _) => self.walk(whole, text.len(), is_last, dialect),
            (None, Some(start)) => Cut { length: start, lines: count(newline, &text[..start]), ends_rows: true },
            (None, None) => Cut { length: text.len(), lines, ends_rows: false },
        }
    }

    fn is_footer(&self, line: &[u8]) -> bool {
        self.role == Role::Rows && self.contract.source.starts_footer(line)
    }

    fn first_footer_line(&self, text: &[u8]) -> Option<usize> {
        self.contract.source.footer.as_ref()?;
        let mut starts = std::iter::successors(Some((0, line_end(text, 0, self.layout.newline()))), |&(_, end)| {
            (end + 1 < text.len()).then(|| (end + 1, line_end(text, end + 1, self.layout.newline())))
        });
        starts.find(|&(start, end)| start < text.len() && self.is_footer(&text[start..end])).map(|(start, _)| start)
    }

    fn walk(&self, text: &[u8], enough: usize, is_last: bool, dialect: Dialect) -> Cut {
        let mut splitter = Splitter::new(text, &self.layout, dialect, self.contract, Some(self.test));
        while splitter.at < enough {
            let before = Cut { length: splitter.at, lines: splitter.line.into(), ends_rows: false };
            if self.is_footer(&text[splitter.at..line_end(text, splitter.at, dialect.newline)]) {
                return Cut { ends_rows: true, ..before };
            }
            splitter.records.clear();
            splitter.step();
            if splitter.wanted_more && !is_last {
                return before;
            }
        }
        Cut { length: splitter.at.min(text.len()), lines: splitter.line.into(), ends_rows: false }
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Result<Piece>> {
        self.head.take().map(Ok).or_else(|| self.next_piece().transpose())
    }
}

struct Cut {
    length: usize,
    lines: u64,
    ends_rows: bool,
}

/// Whether any line near enough to the end to reach past it leaves a quote open.
fn leaves_quote_open(text: &[u8], dialect: Dialect) -> bool {
    let from = memchr::memrchr_iter(dialect.newline, text).nth(MAX_LOOKAHEAD_LINES + 1).map_or(0, |end| end + 1);
    let tail = &text[from..];
    let mut scanner = Scanner::new(tail, dialect);
    let mut cells = Vec::new();
    let mut at = if memchr::memchr(b'"', tail).is_some() { 0 } else { tail.len() };
    while at < tail.len() {
        cells.clear();
        let Scan::Closed { end, .. } = scanner.record(at, false, &mut cells) else { return true };
        at = end + 1;
    }
    false
}

fn sheet_rows(text: &[u8], dialect: Dialect) -> u64 {
    let ends = std::iter::successors(Some(0), |&at| {
        Some(Scanner::new(text, dialect).texts(at)?.1 + 1).filter(|&next| next < text.len())
    });
    if text.is_empty() { 0 } else { ends.count() as u64 }
}

/// How much of the buffer is whole lines, having read on until it holds one.
pub(super) fn whole_lines(buffer: &mut Buffer) -> Result<usize> {
    let mut size = HEAD_BYTES;
    loop {
        buffer.fill(size)?;
        match memchr::memrchr2(b'\n', b'\r', buffer.bytes()) {
            _ if buffer.is_whole => return Ok(buffer.bytes().len()),
            Some(end) => return Ok(end + 1),
            None => size = buffer.larger(size)?,
        }
    }
}
