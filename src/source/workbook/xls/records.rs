//! A workbook's stream as records, and the numbers and texts in them.

use crate::source::stream::{StreamError, StreamResult};
use encoding_rs::Encoding;

/// The ids of the records that matter here, by their names in [MS-XLS].
pub(super) mod id {
    pub const FORMULA: u16 = 0x0006;
    pub const EOF: u16 = 0x000a;
    pub const CALC_MODE: u16 = 0x000d;
    pub const DATE_1904: u16 = 0x0022;
    pub const FILE_PASS: u16 = 0x002f;
    pub const FONT: u16 = 0x0031;
    pub const CONTINUE: u16 = 0x003c;
    pub const CODE_PAGE: u16 = 0x0042;
    pub const UNCALCED: u16 = 0x005e;
    pub const CALC_SAVE_RECALC: u16 = 0x005f;
    pub const BOUND_SHEET: u16 = 0x0085;
    pub const MUL_RK: u16 = 0x00bd;
    pub const MUL_BLANK: u16 = 0x00be;
    pub const RSTRING: u16 = 0x00d6;
    pub const DB_CELL: u16 = 0x00d7;
    pub const XF: u16 = 0x00e0;
    pub const MERGE_CELLS: u16 = 0x00e5;
    pub const SST: u16 = 0x00fc;
    pub const LABEL_SST: u16 = 0x00fd;
    pub const RECALC_ID: u16 = 0x01c1;
    pub const BLANK: u16 = 0x0201;
    pub const NUMBER: u16 = 0x0203;
    pub const LABEL: u16 = 0x0204;
    pub const BOOL_ERR: u16 = 0x0205;
    pub const STRING: u16 = 0x0207;
    pub const ROW: u16 = 0x0208;
    pub const ARRAY: u16 = 0x0221;
    pub const TABLE: u16 = 0x0236;
    pub const RK: u16 = 0x027e;
    pub const FORMAT: u16 = 0x041e;
    pub const SHR_FMLA: u16 = 0x04bc;
    pub const BOF: u16 = 0x0809;
    /// No record has a higher one.
    pub const LAST: u16 = 0x10ff;
}

// The flags before the characters of a text.
const IS_WIDE: u8 = 0x01;
const HAS_PHONETICS: u8 = 0x04;
const HAS_RUNS: u8 = 0x08;
const RUN_BYTES: usize = 4;

/// How a workbook writes its texts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    /// In a code page.
    Biff5(&'static Encoding),
    /// In UTF-16, or its low bytes alone.
    Biff8,
}

/// Where in a text another font starts.
pub(super) struct FontChange {
    pub at: u16,
    pub font: u16,
}

/// What is still unread of a record.
pub(super) struct Record<'a> {
    pub id: u16,
    pub body: &'a [u8],
    /// The stream after it.
    pub rest: &'a [u8],
}

pub(super) fn unsound() -> StreamError {
    StreamError::damaged("a record of the workbook is cut short or unsound")
}

impl<'a> Record<'a> {
    /// The record at the start of `stream`.
    pub fn first(stream: &'a [u8]) -> StreamResult<Self> {
        let (&[a, b, c, d], rest) = stream.split_first_chunk().ok_or_else(unsound)?;
        let (body, rest) = rest.split_at_checked(u16::from_le_bytes([c, d]).into()).ok_or_else(unsound)?;
        Ok(Self { id: u16::from_le_bytes([a, b]), body, rest })
    }

    pub fn next(&self) -> StreamResult<Self> {
        Self::first(self.rest)
    }

    pub fn bytes<const N: usize>(&mut self) -> StreamResult<[u8; N]> {
        let (bytes, body) = self.body.split_first_chunk().ok_or_else(unsound)?;
        self.body = body;
        Ok(*bytes)
    }

    pub fn u8(&mut self) -> StreamResult<u8> {
        self.bytes().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> StreamResult<u16> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> StreamResult<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    /// Moves on to the record that continues this one, if all of this one is read. Says whether it did.
    pub fn continue_if_read(&mut self) -> bool {
        let next = self.body.is_empty().then(|| self.next().ok()).flatten().filter(|next| next.id == id::CONTINUE);
        next.map(|next| *self = next).is_some()
    }

    /// Up to `most` bytes that this record still has, and at least one.
    fn take(&mut self, most: usize) -> StreamResult<&'a [u8]> {
        self.body.split_off(..most.min(self.body.len())).filter(|bytes| !bytes.is_empty()).ok_or_else(unsound)
    }

    /// Hands on so many bytes, which may lie in several records.
    fn each_run(&mut self, mut length: usize, mut each: impl FnMut(&[u8])) -> StreamResult {
        while length > 0 {
            self.continue_if_read();
            let bytes = self.take(length)?;
            length -= bytes.len();
            each(bytes);
        }
        Ok(())
    }

    /// Appends a text that starts with its length in two bytes.
    pub fn push_text(&mut self, version: Version, out: &mut String) -> StreamResult<Vec<FontChange>> {
        let length = self.u16()?;
        self.push_characters(length.into(), version, out)
    }

    /// Appends a text whose length has been read.
    pub fn push_characters(
        &mut self,
        length: usize,
        version: Version,
        out: &mut String,
    ) -> StreamResult<Vec<FontChange>> {
        let Version::Biff5(encoding) = version else { return self.push_unicode(length, out) };
        let mut bytes = Vec::new();
        self.each_run(length, |run| bytes.extend_from_slice(run))?;
        out.push_str(&encoding.decode_without_bom_handling_and_without_replacement(&bytes).ok_or_else(not_text)?);
        Ok(Vec::new())
    }

    fn push_unicode(&mut self, length: usize, out: &mut String) -> StreamResult<Vec<FontChange>> {
        // Some writers leave out the flags of an empty text.
        if length == 0 && self.body.is_empty() {
            return Ok(Vec::new());
        }
        let mut flags = self.u8()?;
        let runs = if flags & HAS_RUNS != 0 { self.u16()? } else { 0 };
        let phonetic_bytes = if flags & HAS_PHONETICS != 0 { self.u32()? } else { 0 };

        let mut units = Vec::with_capacity(length);
        while units.len() < length {
            // Each record says anew how wide the characters are.
            if self.continue_if_read() {
                flags = self.u8()?;
            }
            let left = length - units.len();
            if flags & IS_WIDE == 0 {
                units.extend(self.take(left)?.iter().copied().map(u16::from));
            } else {
                let (pairs, []) = self.take(2 * left)?.as_chunks() else { return Err(unsound()) };
                units.extend(pairs.iter().copied().map(u16::from_le_bytes));
            }
        }
        for character in char::decode_utf16(units) {
            out.push(character.map_err(|_| not_text())?);
        }
        let changes = self.font_changes(runs)?;
        self.each_run(phonetic_bytes as usize, |_| {})?;
        Ok(changes)
    }

    fn font_changes(&mut self, count: u16) -> StreamResult<Vec<FontChange>> {
        let mut bytes = Vec::new();
        self.each_run(usize::from(count) * RUN_BYTES, |run| bytes.extend_from_slice(run))?;
        let change = |&[a, b, c, d]: &[u8; RUN_BYTES]| FontChange {
            at: u16::from_le_bytes([a, b]),
            font: u16::from_le_bytes([c, d]),
        };
        Ok(bytes.as_chunks::<RUN_BYTES>().0.iter().map(change).collect())
    }

    /// The list that follows the text of an `RSTRING`.
    pub fn listed_font_changes(&mut self, version: Version) -> StreamResult<Vec<FontChange>> {
        if version == Version::Biff8 {
            let count = self.u16()?;
            return self.font_changes(count);
        }
        (0..self.u8()?)
            .map(|_| self.bytes::<2>().map(|[at, font]| FontChange { at: at.into(), font: font.into() }))
            .collect()
    }
}

fn not_text() -> StreamError {
    StreamError::damaged("a text of the workbook is not valid in its encoding")
}
