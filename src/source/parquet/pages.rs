//! The pages of one column in one row group, one at a time. The ids of fields are those of `parquet.thrift`.

use super::codec::Codec;
use super::footer::{Chunk, read_part};
use super::thrift::Item;
use crate::source::delivered::Delivered;
use crate::source::stream::{StreamError, StreamResult};
use crate::support::Error;
use std::cell::Cell;
use std::ops::Range;

const MAX_HELD_BYTES: usize = 512 << 20;
/// A header does not state its length, and may hold a long text as the page's least or greatest value.
const HEADER_BYTES_TO_TRY: [u64; 3] = [256, 16 << 10, 40 << 20];

/// How much memory the pages take that a row group's columns have open.
#[derive(Default)]
pub struct HeldBytes(Cell<usize>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PageKind {
    Dictionary,
    /// Its levels state their own length.
    Data {
        level_encoding: u8,
    },
    /// Its header says where its levels are, and they are never compressed.
    SecondData {
        levels_start: usize,
        levels_end: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct PageHeader {
    pub kind: PageKind,
    /// With the nulls.
    pub values: usize,
    pub encoding: u8,
    is_compressed: bool,
    size: usize,
    packed_size: u64,
    checksum: Option<i32>,
}

pub(super) struct Pages<'a> {
    pub file: &'a Delivered,
    unread: Range<u64>,
    codec: Codec,
    held: &'a HeldBytes,
}

pub(super) fn unsound_page() -> StreamError {
    StreamError::damaged("a page of its Parquet data is unsound")
}

impl<'a> Pages<'a> {
    pub fn new(file: &'a Delivered, chunk: &Chunk, held: &'a HeldBytes) -> StreamResult<Self> {
        let codec = Codec::of(chunk.codec).map_err(|name| {
            let message = format!("{} is Parquet compressed with {name}, which lazaret does not read", file.label());
            Error::unfit(message, "have it written with snappy, zstd, gzip or lz4")
        })?;
        Ok(Self { file, unread: chunk.place.clone(), codec, held })
    }

    /// After each header, [`Pages::read_body`] must follow.
    pub fn next_header(&mut self) -> StreamResult<Option<PageHeader>> {
        if self.unread.is_empty() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        for length in HEADER_BYTES_TO_TRY {
            read_part(self.file, self.unread.start..self.unread.end.min(self.unread.start + length), &mut bytes)?;
            let mut rest = bytes.as_slice();
            if let Some(header) = PageHeader::read(Item::root(&mut rest)) {
                self.unread.start += (bytes.len() - rest.len()) as u64;
                return Ok(Some(header));
            }
        }
        Err(unsound_page())
    }

    /// Puts the unpacked page in the place of the one that `page` has.
    pub fn read_body(&mut self, header: &PageHeader, page: &mut Vec<u8>) -> StreamResult {
        let place = self.unread.start..self.unread.start + header.packed_size;
        let is_packed = header.is_compressed && self.codec != Codec::None;
        if place.end > self.unread.end || (!is_packed && header.packed_size != header.size as u64) {
            return Err(unsound_page());
        }
        self.unread.start = place.end;
        self.make_room(header.size.max(header.packed_size as usize), page)?;

        let mut packed = Vec::new();
        let stored = if is_packed { &mut packed } else { &mut *page };
        read_part(self.file, place, stored)?;
        if header.checksum.is_some_and(|stated| stated.cast_unsigned() != checksum(stored)) {
            return Err(StreamError::damaged("a page of its Parquet data does not match its checksum"));
        }
        if is_packed { self.unpack(header, &packed, page).ok_or_else(unsound_page) } else { Ok(()) }
    }

    fn unpack(&self, header: &PageHeader, packed: &[u8], page: &mut Vec<u8>) -> Option<()> {
        let plain = if let PageKind::SecondData { levels_end, .. } = header.kind { levels_end } else { 0 };
        page.resize(header.size, 0);
        let (levels, values) = page.split_at_mut_checked(plain)?;
        levels.copy_from_slice(packed.get(..plain)?);
        self.codec.unpack(&packed[plain..], values)
    }

    fn make_room(&self, size: usize, page: &mut Vec<u8>) -> StreamResult {
        let held = self.held.0.get() + size.saturating_sub(page.capacity());
        if held > MAX_HELD_BYTES {
            let label = self.file.label();
            let message = format!("{label} has pages that take more than {} MiB at once", MAX_HELD_BYTES >> 20);
            return Err(Error::unfit(message, "have it written with smaller row groups").into());
        }
        self.held.0.set(held);
        page.reserve_exact(size.saturating_sub(page.len()));
        Ok(())
    }
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

impl PageHeader {
    fn read(item: Item<'_, '_>) -> Option<Self> {
        let mut sizes = [None::<u32>; 2];
        let mut checksum = None;
        // The header of the page's own kind, whose fields are all numbers but for its statistics.
        let mut own_id = 0;
        let mut own = [None::<u32>; 8];
        item.fields(&mut |id, item| match id {
            2 | 3 => item.number().map(|it| sizes[id as usize - 2] = Some(it)),
            4 => item.number().map(|it| checksum = Some(it)),
            5 | 7 | 8 => {
                own_id = id;
                item.fields(&mut |field, item| match (id, field) {
                    (5, 1..=3) | (7, 1..=2) | (8, 1..=7) => item.number().map(|it| own[field as usize] = Some(it)),
                    _ => item.skip(),
                })
            }
            _ => item.skip(),
        })?;

        let (kind, encoding) = match own_id {
            5 => (PageKind::Data { level_encoding: own[3]?.try_into().ok()? }, own[2]?),
            7 => (PageKind::Dictionary, own[2]?),
            8 => {
                let levels_start = own[6]? as usize;
                (PageKind::SecondData { levels_start, levels_end: levels_start + own[5]? as usize }, own[4]?)
            }
            _ => return None,
        };
        Some(Self {
            kind,
            values: own[1]? as usize,
            encoding: encoding.try_into().ok()?,
            is_compressed: own[7] != Some(0),
            size: sizes[0]? as usize,
            packed_size: sizes[1]?.into(),
            checksum,
        })
    }
}
