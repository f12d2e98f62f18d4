//! Tells JSON Lines from a JSON document, and finds where the records start.

use super::buffer::Buffer;
use super::json_array::{self, Incomplete};
use super::layout::margin_lines;
use super::reader::HEAD_BYTES;
use super::scanner::line_end;
use super::{Layout, Slot, Syntax};
use crate::contract::Contract;
use crate::contract::spec::Format;
use crate::model::Result;

pub(super) fn looks_like_json(text: &[u8]) -> bool {
    let mut marks =
        text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((marks.next(), marks.next()), (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']')))
}

/// The layout, where the title ends, and where the rows start.
pub(super) fn json_head(
    buffer: &mut Buffer,
    contract: &Contract,
    format: Option<Format>,
    file_name: &str,
) -> Result<(Layout, usize, usize)> {
    let first = if buffer.bytes().starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let text = buffer.bytes()[first..].trim_ascii_start();
    let first_line = text[..line_end(text, 0, b'\n')].trim_ascii_end();
    let is_one_a_line = first_line.starts_with(b"{")
        && (first_line.ends_with(b"}") || text[first_line.len()..].trim_ascii_start().starts_with(b"{"));
    let pointer = contract.source.records.as_deref();
    let opens_array = first_line == b"[" || (first_line.starts_with(b"[") && looks_like_json(first_line));
    let is_lines =
        text.is_empty() || (pointer.is_none() && (is_one_a_line || (format == Some(Format::Jsonl) && !opens_array)));
    let mut layout = Layout::new(if is_lines { Syntax::JsonLines } else { Syntax::JsonArray });
    let (mut size, mut start) = (HEAD_BYTES, Some(first).filter(|_| is_lines));
    while start.is_none() {
        match json_array::find(buffer.bytes(), first, pointer.unwrap_or_default()) {
            Err(Incomplete) if !buffer.is_whole => size = buffer.larger(size)?,
            Ok(Some(found)) => start = Some(found),
            _ => break,
        }
        buffer.fill(size)?;
    }
    layout.slots = vec![Slot::Fixed(String::new()); contract.inputs];
    let Some(start) = start else {
        layout.drift.push(match pointer {
            Some(pointer) => format!("the JSON has no array at {pointer}, where source.records points"),
            None => {
                "the JSON is not an array of records; point to the array with source.records, as in \"/data\"".into()
            }
        });
        return Ok((layout, first, first));
    };
    (layout.width, layout.slots) = (contract.inputs, (0..contract.inputs).map(Slot::At).collect());
    layout.title = margin_lines(&buffer.bytes()[first..start.saturating_sub(1).max(first)], b'\n');
    layout.fix_constants(contract, file_name);
    Ok((layout, start, start))
}
