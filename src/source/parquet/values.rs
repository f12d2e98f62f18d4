//! The values in a page, each as its bytes. `None` means that the page is cut short or unsound.

use super::integers::{Deltas, Runs};
use super::schema::Storage;

/// The encodings, by their numbers in `parquet.thrift`.
pub(super) mod encoding {
    pub const PLAIN: u8 = 0;
    pub const PLAIN_DICTIONARY: u8 = 2;
    pub const RLE: u8 = 3;
    pub const BIT_PACKED: u8 = 4;
    pub const DELTA_BINARY_PACKED: u8 = 5;
    pub const DELTA_LENGTH_BYTE_ARRAY: u8 = 6;
    pub const DELTA_BYTE_ARRAY: u8 = 7;
    pub const RLE_DICTIONARY: u8 = 8;
    pub const BYTE_STREAM_SPLIT: u8 = 9;
    pub const ALP: u8 = 10;
}

pub(super) const LENGTH_BYTES: usize = 4;

#[derive(Default)]
pub(super) struct Dictionary {
    pub page: Vec<u8>,
    /// The number of its first entry, so that none has the number of one in an earlier dictionary.
    first: usize,
    count: usize,
    /// `None` where values differ in length.
    width: Option<usize>,
    /// Then, where each value's length stands, and where the last value ends.
    starts: Vec<u32>,
    longest: usize,
}

impl Dictionary {
    /// Finds the values in a new page.
    pub fn index(&mut self, count: usize, storage: Storage) -> Option<()> {
        self.first += std::mem::replace(&mut self.count, count);
        self.width = storage.width();
        self.longest = self.width.unwrap_or(0);
        if self.width.is_none() {
            let mut at = 0;
            self.starts = vec![0];
            for _ in 0..count {
                self.longest = self.longest.max(with_length(&self.page, &mut at)?.len());
                self.starts.push(at as u32);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn get(&self, position: u64) -> Option<&[u8]> {
        let at = Some(position as usize).filter(|&at| at < self.count)?;
        match self.width {
            Some(width) => self.page.get(at * width..(at + 1) * width),
            None => self.page.get(*self.starts.get(at)? as usize + LENGTH_BYTES..*self.starts.get(at + 1)? as usize),
        }
    }
}

#[inline(always)]
fn take<'a>(page: &'a [u8], at: &mut usize, length: usize) -> Option<&'a [u8]> {
    let bytes = page.get(*at..)?.get(..length)?;
    *at += length;
    Some(bytes)
}

/// Takes bytes that follow their own length.
#[inline(always)]
pub(super) fn with_length<'a>(page: &'a [u8], at: &mut usize) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(*take(page, at, LENGTH_BYTES)?.first_chunk()?);
    take(page, at, length as usize)
}

/// How far a page's values have been read. `at` is where the next one's bytes are.
#[derive(Default)]
pub(super) enum Values {
    /// A page of nulls may have no bytes for them at all.
    #[default]
    None,
    Fixed {
        at: usize,
        width: usize,
    },
    Varying {
        at: usize,
    },
    Bits(Runs),
    InDictionary(Runs),
    Differences {
        numbers: Deltas,
        width: usize,
    },
    /// All the lengths come first.
    AfterLengths {
        lengths: Deltas,
        at: usize,
    },
    /// Each value has so many bytes of the one before, and then its own.
    Suffixes {
        kept: Deltas,
        lengths: Deltas,
        at: usize,
        value: Vec<u8>,
    },
    /// All the first bytes come first, then all the second, and so on.
    Split {
        at: usize,
        count: usize,
        left: usize,
        value: Vec<u8>,
    },
}

impl Values {
    /// For those that `page` has from `at` on.
    pub fn new(page: &[u8], at: usize, encoding: u8, storage: Storage) -> Option<Self> {
        let bytes = page.get(at..)?;
        Some(match (encoding, storage, storage.width()) {
            _ if bytes.is_empty() => Self::None,
            (encoding::PLAIN, Storage::Bit, _) => Self::Bits(Runs::of_bits(at)?),
            (encoding::PLAIN, _, Some(width)) => Self::Fixed { at, width },
            (encoding::PLAIN, _, None) => Self::Varying { at },
            (encoding::RLE, Storage::Bit, _) => Self::Bits(Runs::new(at + LENGTH_BYTES, 1)),
            (encoding::PLAIN_DICTIONARY | encoding::RLE_DICTIONARY, ..) => {
                Self::InDictionary(Runs::new(at + 1, bytes[0]))
            }
            (encoding::DELTA_BINARY_PACKED, Storage::Integer(width @ (4 | 8)), _) => {
                Self::Differences { numbers: Deltas::new(page, at)?, width }
            }
            (encoding::DELTA_LENGTH_BYTE_ARRAY, Storage::Varying, _) => {
                let lengths = Deltas::new(page, at)?;
                Self::AfterLengths { lengths, at: lengths.end(page)? }
            }
            (encoding::DELTA_BYTE_ARRAY, Storage::Varying | Storage::Bytes(_), _) => {
                let kept = Deltas::new(page, at)?;
                let lengths = Deltas::new(page, kept.end(page)?)?;
                Self::Suffixes { kept, lengths, at: lengths.end(page)?, value: Vec::new() }
            }
            (encoding::BYTE_STREAM_SPLIT, _, Some(width)) if bytes.len().is_multiple_of(width) => {
                let count = bytes.len() / width;
                Self::Split { at, count, left: count, value: vec![0; width] }
            }
            _ => return None,
        })
    }

    /// Hands on the next `count`, each with its number if it is a dictionary's entry. Each encoding has a loop of its own.
    #[inline(always)]
    pub fn read(
        &mut self,
        count: usize,
        page: &[u8],
        dictionary: &Dictionary,
        mut with_entry: impl FnMut(&[u8], Option<usize>),
    ) -> Option<()> {
        let mut each = |bytes: &[u8]| with_entry(bytes, None);
        let length = |lengths: &mut Deltas| usize::try_from(lengths.next(page)? as i32).ok();
        let mut times = 0..count;
        match self {
            Self::None => None,
            Self::Fixed { at, width } => {
                let whole = count.min(page.get(*at..)?.len() / *width);
                take(page, at, whole * *width)?.chunks_exact(*width).for_each(each);
                (whole == count).then_some(())
            }
            Self::Varying { at } => times.try_for_each(|_| with_length(page, at).map(&mut each)),
            Self::Bits(runs) => times.try_for_each(|_| runs.next(page).map(|bit| each(&[bit as u8]))),
            Self::InDictionary(runs) => times.try_for_each(|_| {
                let position = runs.next(page)?;
                dictionary.get(position).map(|bytes| with_entry(bytes, Some(dictionary.first + position as usize)))
            }),
            Self::Differences { numbers, width } => {
                times.try_for_each(|_| numbers.next(page)?.to_le_bytes().get(..*width).map(&mut each))
            }
            Self::AfterLengths { lengths, at } => {
                times.try_for_each(|_| take(page, at, length(lengths)?).map(&mut each))
            }
            Self::Suffixes { kept, lengths, at, value } => times.try_for_each(|_| {
                value.truncate(length(kept).filter(|&kept| kept <= value.len())?);
                value.extend_from_slice(take(page, at, length(lengths)?)?);
                each(value);
                Some(())
            }),
            Self::Split { at, count, left, value } => times.try_for_each(|_| {
                *left = left.checked_sub(1)?;
                value.iter_mut().zip(page[*at..].iter().step_by(*count)).for_each(|(byte, stored)| *byte = *stored);
                *at += 1;
                each(value);
                Some(())
            }),
        }
    }

    /// How long a value can be, where values repeat a dictionary or each other. Others take no more than their page.
    pub fn longest(&self, page: &[u8], dictionary: &Dictionary) -> Option<usize> {
        match self {
            Self::InDictionary(_) => Some(dictionary.longest),
            Self::Suffixes { .. } => Some(page.len()),
            _ => None,
        }
    }

    /// Whether no value is left over, as far as the encoding shows. One would be if damage had made a row null.
    pub fn is_done(&self, page: &[u8]) -> bool {
        match self {
            Self::None | Self::Bits(_) | Self::InDictionary(_) => true,
            // Some writers pad a page with zeros.
            Self::Fixed { at, .. } | Self::Varying { at } => page[*at..].iter().all(|&byte| byte == 0),
            Self::Differences { numbers, .. } => numbers.is_done(),
            Self::AfterLengths { lengths, .. } | Self::Suffixes { lengths, .. } => lengths.is_done(),
            Self::Split { left, .. } => *left == 0,
        }
    }
}
