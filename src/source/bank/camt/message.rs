//! Tells from the start of a text whether it is a camt message, which, and in what encoding.

use super::tags::{Tag, next_tag};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;

/// The element within `Document` that names the message.
fn message_tag(start: &[u8]) -> Option<Tag<'_>> {
    std::iter::successors(next_tag(start, 0), |tag| next_tag(start, tag.end))
        .find(|tag| tag.name.starts_with(b"BkToCstmr"))
}

pub fn is_camt(start: &[u8]) -> bool {
    start.starts_with(b"<") && message_tag(start).is_some()
}

/// The first message's name, unless it is a statement.
pub fn other_message(start: &[u8]) -> Option<&'static str> {
    other_message_named(message_tag(start)?.name)
}

pub(super) fn other_message_named(element: &[u8]) -> Option<&'static str> {
    if element.starts_with(b"BkToCstmrAcctRpt") {
        Some("a camt.052 interim report")
    } else {
        element.starts_with(b"BkToCstmrDbtCdtNtfctn").then_some("a camt.054 notification")
    }
}

/// The encoding that the first bytes of XML declare.
pub fn xml_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [b'<', 0, b'?', 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, b'?', ..] => Some(UTF_16BE),
        [b'<', b'?', ..] => match quick_xml::Reader::from_reader(start).read_event() {
            // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
            Ok(Event::Decl(declaration)) => declaration.encoder().map(Encoding::output_encoding),
            _ => None,
        },
        _ => None,
    }
}
