//! A first look at a file for which there is no contract yet.

use super::buffer::Buffer;
use super::header::{DELIMITERS, line_starts, newline_of};
use super::json::members;
use super::json_head::looks_like_json;
use super::reader::whole_lines;
use super::scanner::Scanner;
use super::{Delivered, Dialect, json_array, unpack};
use crate::contract::Contract;
use crate::contract::spec::Format;
use crate::model::Result;
use std::collections::BTreeMap;

/// What the start of a file shows.
#[derive(Debug, Default)]
pub struct Survey {
    pub is_json: bool,
    /// The pointer to a JSON document's array of records, unless that is the document itself.
    pub records: Option<String>,
    pub dialect: Option<Dialect>,
    /// The cells of the first lines of delimited text.
    pub lines: Vec<Vec<String>>,
    /// The commonest number of fields among them.
    pub width: usize,
    pub is_utf8: bool,
}

impl Survey {
    /// The first line that is about as full as the table below it: its header, or else its first row.
    pub fn first_of_table(&self) -> Option<usize> {
        let filled = |cells: &Vec<String>| cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_sheet = self.dialect.is_some_and(|dialect| dialect.is_sheet);
        let fits = |cells: &Vec<String>| is_sheet || cells.len().abs_diff(self.width) <= 1;
        let mut fills: Vec<usize> =
            self.lines.iter().filter(|cells| fits(cells)).map(filled).filter(|&n| n > 0).collect();
        fills.sort_unstable();
        let usual = *fills.get(fills.len() / 2)?;
        self.lines.iter().position(|cells| fits(cells) && filled(cells) >= (usual * 3).div_ceil(4))
    }
}

/// Only `contract`'s source options count: a format, sheet, encoding or delimiter that the user has named.
pub fn survey(file: &Delivered, contract: &Contract) -> Result<Survey> {
    let text = unpack::open(file, contract)?;
    let (format, mut buffer) = (text.format, Buffer::new(text));
    buffer.fill(4 << 10)?;
    if matches!(format, Some(Format::Json | Format::Jsonl)) || (format.is_none() && looks_like_json(buffer.bytes())) {
        buffer.fill(super::MAX_RECORD_BYTES)?;
        let text = buffer.bytes().strip_prefix(b"\xef\xbb\xbf").unwrap_or(buffer.bytes()).trim_ascii_start();
        let is_lines = matches!(json_array::value_end(text, 0), Ok(Some(end)) if !text[end..].trim_ascii().is_empty());
        let records = find_records(text, String::new()).filter(|pointer| !is_lines && !pointer.is_empty());
        return Ok(Survey { is_json: true, records, is_utf8: true, ..Survey::default() });
    }
    let end = whole_lines(&mut buffer)?;
    let (text, is_sheet) = (&buffer.bytes()[..end], format == Some(Format::Xlsx));
    let newline = if is_sheet { b'\n' } else { newline_of(text) };
    let delimiters =
        if is_sheet { vec![b','] } else { contract.source.delimiter.map_or(DELIMITERS.into(), |it| vec![it]) };
    let surveys = delimiters.into_iter().map(|delimiter| split(text, Dialect { delimiter, newline, is_sheet }));
    // A delimiter that yields the header as well as the rows beats a decimal comma that only splits the rows.
    let best = surveys.rev().max_by_key(|(survey, even_lines)| (survey.width > 1, *even_lines, survey.width));
    Ok(best.map(|(survey, _)| survey).unwrap_or_default())
}

fn split(text: &[u8], dialect: Dialect) -> (Survey, usize) {
    let (mut lines, mut widths, mut next) = (Vec::new(), BTreeMap::new(), 0);
    for start in line_starts(text, dialect.newline) {
        if let Some((cells, end)) = Scanner::new(text, dialect).texts(start).filter(|_| start >= next) {
            *widths.entry(cells.len()).or_insert(0) += usize::from(cells.iter().any(|cell| !cell.is_empty()));
            next = end + 1;
            lines.push(cells);
        }
    }
    let (width, even_lines) =
        widths.into_iter().max_by_key(|&(width, lines)| (lines * width.min(2), width)).unwrap_or_default();
    (
        Survey {
            dialect: Some(dialect),
            lines,
            width,
            is_utf8: std::str::from_utf8(text).is_ok(),
            ..Survey::default()
        },
        even_lines,
    )
}

/// The pointer to the first array of records within `text`, which may be cut short.
fn find_records(text: &[u8], pointer: String) -> Option<String> {
    if text.starts_with(b"[") {
        return matches!(text[1..].trim_ascii_start().first(), Some(b'{' | b'[')).then_some(pointer);
    }
    let text =
        text.utf8_chunks().next().filter(|_| text.starts_with(b"{") && pointer.matches('/').count() < 8)?.valid();
    let mut whole = Vec::new();
    let is_cut = members(text, &mut whole).is_err();
    let step = |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
    let cut_member = || {
        // The member that the text's end cuts is the large one.
        let after =
            whole.last().map_or(0, |(_, value)| value.get().as_ptr().addr() - text.as_ptr().addr() + value.get().len());
        let rest = text[after..].trim_start().get(1..)?.trim_start();
        let key_end = json_array::value_end(rest.as_bytes(), 0).ok()??;
        let key: String = serde_json::from_str(rest.get(..key_end)?).ok()?;
        find_records(rest[key_end..].trim_start().strip_prefix(':')?.trim_start().as_bytes(), step(&key))
    };
    let largest = || {
        let found = whole
            .iter()
            .filter_map(|(key, value)| Some((value.get().len(), find_records(value.get().as_bytes(), step(key))?)));
        found.max().map(|(_, pointer)| pointer)
    };
    is_cut.then(cut_member).flatten().or_else(largest)
}
