//! A line's tag, and its characters.

use crate::contract::Contract;
use crate::source::lines::without_bom;
use std::borrow::Cow;

/// What ends a message's header, and opens its fields.
const FIELDS_START: &[u8] = b"{4:";

/// A line that starts a field.
#[derive(Clone, Copy)]
pub(super) struct Tagged<'a> {
    /// Without its colons.
    pub tag: &'a [u8],
    pub content: &'a [u8],
}

/// A line without the spaces and control characters that transmission leaves before it.
pub(super) fn bare(line: &[u8]) -> &[u8] {
    let line = without_bom(line);
    &line[line.iter().take_while(|&&byte| byte <= b' ').count()..]
}

pub(super) fn tagged(line: &[u8]) -> Option<Tagged<'_>> {
    let mut line = bare(line);
    if is_block_mark(line) {
        line = &line[memchr::memmem::rfind(line, FIELDS_START)? + FIELDS_START.len()..];
    }
    let length = match line {
        [b':', b'0'..=b'9', b'0'..=b'9', b':', ..] | [b':', b'N', b'S', b':', ..] => 2,
        [b':', b'0'..=b'9', b'0'..=b'9', b'A'..=b'Z', b':', ..] => 3,
        _ => return None,
    };
    Some(Tagged { tag: &line[1..=length], content: &line[length + 2..] })
}

/// Whether a bare line opens or closes one of the blocks in which SWIFT wraps a message.
pub(super) fn is_block_mark(line: &[u8]) -> bool {
    matches!(line, [b'{', b'1'..=b'5', b':', ..] | [b'-', b'}', ..])
}

/// How bytes that are not UTF-8 are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    /// The text has been decoded as the contract says, so they are faults.
    Declared,
    /// The format has no place to name its encoding, and Latin-1 is the usual one.
    Latin1,
}

impl Charset {
    pub fn of(contract: &Contract) -> Self {
        if contract.source.encoding.is_some() { Self::Declared } else { Self::Latin1 }
    }

    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        match simdutf8::basic::from_utf8(bytes) {
            Ok(text) => Some(text.into()),
            Err(_) => (self == Self::Latin1).then(|| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0),
        }
    }
}
