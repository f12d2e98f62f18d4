//! One XML part of a workbook, as a stream of tags and texts.

use crate::source::stream::{StreamError, StreamResult};
use crate::source::workbook::cell::boolean;
use crate::source::workbook::runs::{Look, Run};
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use std::borrow::Cow;
use std::io::{BufReader, Read};

pub(super) struct Xml<'a> {
    reader: quick_xml::Reader<BufReader<Box<dyn Read + 'a>>>,
    buffer: Vec<u8>,
}

impl<'a> Xml<'a> {
    pub fn new(bytes: Box<dyn Read + 'a>) -> Self {
        let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(64 << 10, bytes));
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new() }
    }

    pub fn event(&mut self) -> StreamResult<Event<'_>> {
        self.buffer.clear();
        self.reader.read_event_into(&mut self.buffer).map_err(StreamError::damaged)
    }

    /// Hands on each opening tag of the rest of the part, with its name.
    pub fn each_tag(mut self, mut each: impl FnMut(&str, &BytesStart<'_>) -> StreamResult) -> StreamResult {
        loop {
            match self.event()? {
                Event::Start(tag) => each(tag.local_name().as_ref(), &tag)?,
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    /// Appends the text of the element that has just opened, and passes its end.
    pub fn push_text(&mut self, out: &mut String) -> StreamResult {
        loop {
            match self.event()? {
                Event::Text(text) => out.push_str(&text.xml10_content()),
                Event::CData(text) => out.push_str(&text.xml10_content()),
                Event::GeneralRef(name) => match name.resolve_char_ref().map_err(StreamError::damaged)? {
                    Some(character) => out.push(character),
                    None => out.push_str(resolve_xml_entity(&name).ok_or_else(broken)?),
                },
                Event::End(_) => return Ok(()),
                Event::Start(_) | Event::Eof => return Err(broken()),
                _ => {}
            }
        }
    }

    /// As [`Xml::push_text`], for a text that may come in runs of several fonts. Phonetic hints are no part of it.
    pub fn push_rich_text(&mut self, out: &mut String) -> StreamResult<Vec<Run>> {
        let start = out.len();
        let mut runs: Vec<Run> = Vec::new();
        let mut run_at = start;
        let mut depth = 0_u64;
        let mut is_phonetic = false;
        loop {
            match self.event()? {
                Event::Start(tag) if tag.local_name().as_ref() == "t" && !is_phonetic => self.push_text(out)?,
                Event::Start(tag) => {
                    match (tag.local_name().as_ref(), runs.last_mut()) {
                        ("rPh", _) => is_phonetic = true,
                        ("r", last) => {
                            let length = out[std::mem::replace(&mut run_at, out.len())..].encode_utf16().count();
                            let start = last.map_or(0, |run| run.start) + length;
                            runs.push(Run { start, look: None });
                        }
                        ("rPr", Some(run)) => run.look = Some(Look::Plain),
                        (name, Some(Run { look: Some(look), .. })) => note_look(name, &tag, look)?,
                        _ => {}
                    }
                    depth += 1;
                }
                Event::End(_) if depth == 0 => break,
                Event::End(tag) => {
                    is_phonetic &= tag.local_name().as_ref() != "rPh";
                    depth -= 1;
                }
                Event::Eof => return Err(broken()),
                _ => {}
            }
        }
        decode_escapes(out, start);
        Ok(runs)
    }
}

/// Takes what one of a font's tags says of its look.
pub(super) fn note_look(name: &str, tag: &BytesStart<'_>, look: &mut Look) -> StreamResult {
    if matches!(name, "strike" | "vertAlign") && *look != Look::Struck {
        match (name, attribute(tag, "val")?.as_deref()) {
            ("strike", value) if value.and_then(boolean) != Some(false) => *look = Look::Struck,
            (_, Some("superscript")) => *look = Look::Raised,
            (_, Some("subscript")) => *look = Look::Lowered,
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn broken() -> StreamError {
    StreamError::damaged("a part of the workbook is not whole XML")
}

/// The attribute with this name, whatever its prefix.
pub(super) fn attribute(tag: &BytesStart<'_>, name: &str) -> StreamResult<Option<String>> {
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(StreamError::damaged)?;
        if attribute.key.local_name().as_ref() == name {
            return unescape(&attribute.value).map(Cow::into_owned).map(Some).map_err(StreamError::damaged);
        }
    }
    Ok(None)
}

/// A workbook writes the characters that XML cannot hold as `_x000D_`. Decodes them from `start` on.
pub(super) fn decode_escapes(text: &mut String, start: usize) {
    if !text[start..].contains("_x") {
        return;
    }
    let escaped = |text: &str| {
        let code = text.strip_prefix("_x")?.get(..5)?.strip_suffix('_')?;
        let code = Some(code).filter(|code| code.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        char::from_u32(u32::from_str_radix(code, 16).ok()?)
    };

    let written = text.split_off(start);
    let mut rest = written.as_str();
    while let Some(next) = rest.chars().next() {
        let (character, length) = escaped(rest).map_or((next, next.len_utf8()), |it| (it, "_x000D_".len()));
        text.push(character);
        rest = &rest[length..];
    }
}
