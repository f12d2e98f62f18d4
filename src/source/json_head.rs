//! Tells JSON Lines from a JSON document, and finds where the records start.

use super::buffer::Buffer;
use super::header::fold;
use super::json::{json_members, top_keys};
use super::json_array;
use super::json_array::Incomplete;
use super::layout::{Layout, Slot, Syntax, margin_lines};
use super::reader::HEAD_BYTES;
use super::scanner::line_end;
use crate::contract::Contract;
use crate::contract::spec::Format;
use crate::support::{Result, clip};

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
    let is_envelope = || nested_records(text).is_some() && !is_record(text, contract);
    let is_lines = text.is_empty()
        || (pointer.is_none()
            && ((is_one_a_line && !is_envelope()) || (format == Some(Format::Jsonl) && !opens_array)));
    let mut layout = Layout::new(if is_lines { Syntax::JsonLines } else { Syntax::JsonArray });
    let mut size = HEAD_BYTES;
    let mut start = Some(first).filter(|_| is_lines);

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
        layout.drift.push(no_array(&buffer.bytes()[first..], pointer));
        return Ok((layout, first, first));
    };
    layout.width = contract.inputs;
    layout.slots = (0..contract.inputs).map(Slot::At).collect();
    layout.title = margin_lines(&buffer.bytes()[first..start.saturating_sub(1).max(first)], b'\n');
    layout.fix_constants(contract, file_name);
    Ok((layout, start, start))
}

/// The pointer to a lone JSON document's array of records, unless that is the document itself.
pub(super) fn nested_records(text: &[u8]) -> Option<String> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).trim_ascii_start();
    let is_lines = matches!(json_array::value_end(text, 0), Ok(Some(end)) if !text[end..].trim_ascii().is_empty());
    find_records(text, String::new()).filter(|pointer| !is_lines && !pointer.is_empty())
}

/// The pointer to the first array of records within `text`, which may be cut short.
fn find_records(text: &[u8], pointer: String) -> Option<String> {
    if text.starts_with(b"[") {
        return matches!(text[1..].trim_ascii_start().first(), Some(b'{' | b'[')).then_some(pointer);
    }

    let text =
        text.utf8_chunks().next().filter(|_| text.starts_with(b"{") && pointer.matches('/').count() < 8)?.valid();
    let mut whole = Vec::new();
    let is_cut = json_members(text, &mut whole).is_err();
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

/// Whether `text` is an object with a key that the contract reads.
fn is_record(text: &[u8], contract: &Contract) -> bool {
    let wanted: Vec<String> = contract.inputs().flat_map(|(_, _, input)| top_keys(&input.place)).collect();
    let mut found = Vec::new();
    json_members(text.utf8_chunks().next().map_or("", |chunk| chunk.valid()), &mut found).is_ok()
        && found.iter().any(|(key, _)| wanted.contains(&fold(key)))
}

fn no_array(text: &[u8], pointer: Option<&str>) -> String {
    let start = String::from_utf8_lossy(&text[..text.len().min(200)]);
    let start = start.trim().lines().next().unwrap_or_default();
    let mend = match nested_records(text) {
        Some(found) => format!("its records need source.records = {found:?}"),
        None if start.starts_with('{') => {
            "source.records must point to an array, and JSON Lines has a record a line".into()
        }
        None => format!("it starts with {:?}", clip(start, 40)),
    };
    match pointer {
        Some(pointer) => format!("the JSON has no array at {pointer}; {mend}"),
        None => format!("the file is not a JSON array of records; {mend}"),
    }
}
