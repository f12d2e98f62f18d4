//! The container of old Office files: a small file system, whose streams are chains of sectors.

use crate::source::archive::Foreign;
use crate::source::delivered::Delivered;
use crate::source::stream::{StreamError, StreamResult};
use crate::source::workbook::book::MAX_HELD_BYTES;
use crate::support::Error;
use std::io::Read;

pub const OFFICE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

// Where the header has these.
const SECTOR_SHIFT_AT: usize = 30;
const TABLE_SECTORS_AT: usize = 44;
const DIRECTORY_AT: usize = 48;
const SMALL_TABLE_AT: usize = 60;
const MORE_TABLE_SECTORS_AT: usize = 68;
const FIRST_TABLE_SECTORS_AT: usize = 76;
const HEADER_BYTES: usize = 512;

const ENTRY_BYTES: usize = 128;
/// A shorter stream lies in small sectors, which are cut from the root's stream.
const SMALL_STREAM_BYTES: usize = 4096;
const SMALL_SECTOR_BYTES: usize = 64;
/// From here on a sector's number is a mark, such as the end of a chain.
const FIRST_MARK: u32 = 0xffff_fffa;

/// Excel 97 may save both, for readers of Excel 95.
const STREAM_NAMES: [&str; 2] = ["Workbook", "Book"];

/// Bytes that are cut into sectors, and the table that gives the next sector of each.
struct Sectors<'a> {
    bytes: &'a [u8],
    size: usize,
    next: Vec<u32>,
}

/// A stream or folder.
struct Entry {
    name: String,
    /// The entries of one folder form a tree.
    siblings: [u32; 2],
    child: u32,
    start: u32,
    length: usize,
}

pub(super) fn workbook_stream(file: &Delivered) -> StreamResult<Vec<u8>> {
    if file.size > MAX_HELD_BYTES {
        let message = format!("{} is an xls file of more than {} MiB", file.label(), MAX_HELD_BYTES >> 20);
        return Err(Error::unfit(message, "save it as xlsx or as CSV, and import that").into());
    }
    let mut bytes = Vec::with_capacity(file.size as usize);
    file.clone().take(file.size).read_to_end(&mut bytes)?;

    let sectors = Sectors::of_file(&bytes).ok_or_else(not_whole)?;
    let directory = sectors.chain(word(&bytes, DIRECTORY_AT)).ok_or_else(not_whole)?;
    let (root, entries) = top_entries(&directory).ok_or_else(not_whole)?;
    let named = |name: &&str| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
    let Some(entry) = STREAM_NAMES.iter().find_map(named) else {
        let foreign = entries.iter().find_map(|entry| Foreign::of_part(&entry.name));
        return Err(foreign.unwrap_or(Foreign::OTHER_OFFICE).refusal(file).into());
    };

    if sectors.has_second_file() {
        let message = format!("{} is several xls files, joined", file.label());
        return Err(Error::unfit(message, "ask the source for each of them on its own").into());
    }
    sectors.stream(entry, &root, word(&bytes, SMALL_TABLE_AT)).ok_or_else(not_whole)
}

fn not_whole() -> StreamError {
    StreamError::damaged("it is not a whole xls workbook")
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}

/// Past the end of `bytes` it is a mark.
fn word(bytes: &[u8], at: usize) -> u32 {
    words(bytes.get(at..).unwrap_or_default()).next().unwrap_or(u32::MAX)
}

impl<'a> Sectors<'a> {
    fn of_file(file: &'a [u8]) -> Option<Self> {
        let header = file.get(..HEADER_BYTES).filter(|header| header.starts_with(OFFICE_MAGIC))?;
        let size = 1 << Some(header[SECTOR_SHIFT_AT]).filter(|shift| matches!(shift, 9 | 12))?;
        let mut sectors = Self { bytes: file.get(size..)?, size, next: Vec::new() };

        // The header lists the table's first sectors. Each further list ends in the place of the next.
        let count = Some(word(header, TABLE_SECTORS_AT) as usize).filter(|&count| count <= file.len() / size)?;
        let mut places: Vec<u32> = words(&header[FIRST_TABLE_SECTORS_AT..]).collect();
        let mut more = word(header, MORE_TABLE_SECTORS_AT);
        while places.len() < count {
            places.extend(words(sectors.sector(more).filter(|list| list.len() == size)?));
            more = places.pop()?;
        }

        for &place in &places[..count] {
            sectors.next.extend(words(sectors.sector(place)?));
        }
        Some(sectors)
    }

    /// Some writers leave the last one short.
    fn sector(&self, number: u32) -> Option<&'a [u8]> {
        self.bytes.get((number as usize).checked_mul(self.size)?..)?.chunks(self.size).next()
    }

    /// The sectors from `start` to the end of their chain. A chain that runs in a circle outgrows the file.
    fn chain(&self, start: u32) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut number = start;
        while number < FIRST_MARK {
            if bytes.len() >= self.bytes.len() || !bytes.len().is_multiple_of(self.size) {
                return None;
            }
            bytes.extend_from_slice(self.sector(number)?);
            number = *self.next.get(number as usize)?;
        }
        Some(bytes)
    }

    fn stream(&self, entry: &Entry, root: &Entry, small_table: u32) -> Option<Vec<u8>> {
        let mut bytes = if entry.length < SMALL_STREAM_BYTES {
            let next = words(&self.chain(small_table)?).collect();
            Sectors { bytes: &self.chain(root.start)?, size: SMALL_SECTOR_BYTES, next }.chain(entry.start)?
        } else {
            self.chain(entry.start)?
        };
        bytes.truncate(entry.length);
        (bytes.len() == entry.length).then_some(bytes)
    }

    /// Whether a header stands after the last sector that is in use.
    fn has_second_file(&self) -> bool {
        let used = self.next.iter().rposition(|&next| next != u32::MAX).unwrap_or(0);
        self.bytes.chunks(self.size).skip(used + 1).any(|sector| sector.starts_with(OFFICE_MAGIC))
    }
}

impl Entry {
    fn at(directory: &[u8], position: u32) -> Option<Self> {
        let bytes = directory.as_chunks::<ENTRY_BYTES>().0.get(position as usize)?;
        let name = bytes[..64].as_chunks().0.iter().copied().map(u16::from_le_bytes).take_while(|&unit| unit != 0);
        Some(Self {
            name: String::from_utf16_lossy(&name.collect::<Vec<_>>()),
            siblings: [word(bytes, 68), word(bytes, 72)],
            child: word(bytes, 76),
            start: word(bytes, 116),
            length: word(bytes, 120) as usize,
        })
    }
}

/// The root, and what it holds itself. A workbook further down is only embedded in a document.
fn top_entries(directory: &[u8]) -> Option<(Entry, Vec<Entry>)> {
    let root = Entry::at(directory, 0)?;
    let mut entries = Vec::new();
    let mut ahead = vec![root.child];
    while let Some(position) = ahead.pop() {
        if position < FIRST_MARK {
            let entry = Entry::at(directory, position).filter(|_| entries.len() < directory.len() / ENTRY_BYTES)?;
            ahead.extend(entry.siblings);
            entries.push(entry);
        }
    }
    Some((root, entries))
}
