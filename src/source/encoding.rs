//! Text in any encoding to UTF-8.

use super::stream::{StreamError, StreamResult, pump};
use crate::contract::TextEncoding;
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use std::io::{Read, Write};

/// Stands for bytes that the encoding does not define. It is never valid UTF-8, so its row is held.
const UNDECODABLE: u8 = 0xff;

/// A byte-order mark wins over the declared encoding.
pub(super) fn decode(bytes: &mut dyn Read, declared: TextEncoding, out: &mut impl Write) -> StreamResult {
    let mut start = Vec::new();
    bytes.take(3).read_to_end(&mut start).map_err(StreamError::of_reading)?;
    let bytes = &mut start.as_slice().chain(bytes);
    let encoding = match (Encoding::for_bom(&start), declared) {
        (Some((encoding, _)), _) | (None, TextEncoding::Other(encoding)) => encoding,
        (None, TextEncoding::Ascii) => {
            let ascii = |&byte: &u8| if byte.is_ascii() { byte } else { UNDECODABLE };
            return pump(bytes, |chunk| Ok(out.write_all(&chunk.iter().map(ascii).collect::<Vec<_>>())?));
        }
    };
    // UTF-8 goes on as it is, so that a row with bad bytes shows them.
    if encoding == UTF_8 {
        return pump(bytes, |chunk| Ok(out.write_all(chunk)?));
    }

    let mut decoder = encoding.new_decoder();
    let mut text = vec![0; 256 << 10];
    pump(bytes, |mut chunk| {
        let is_last = chunk.is_empty();
        loop {
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(chunk, &mut text, is_last);
            out.write_all(&text[..written])?;
            chunk = &chunk[read..];
            match result {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => out.write_all(&[UNDECODABLE])?,
            }
        }
    })
}
