//! One field's values for the rows of a block.

use crate::value::{Kind, NULL};
use std::ops::Range;

/// Texts laid end to end. The empty text is null: a cell is trimmed, and then empty is missing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Texts {
    pub bytes: Vec<u8>,
    pub ends: Vec<u32>,
}

impl Texts {
    pub fn repeated(text: &[u8], times: usize) -> Self {
        Self { bytes: text.repeat(times), ends: (1..=times).map(|count| (count * text.len()) as u32).collect() }
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len() as u32);
    }

    #[inline]
    pub fn range(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.range(index)]
    }

    /// Only UTF-8 is ever pushed.
    #[inline]
    pub fn str(&self, index: usize) -> &str {
        std::str::from_utf8(self.get(index)).unwrap_or_default()
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.bytes[std::mem::replace(&mut start, end as usize)..end as usize])
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Column {
    Text(Texts),
    /// Every other type, with [`NULL`] for no value.
    Numbers(Vec<i128>),
}

impl Column {
    pub fn new(kind: Kind) -> Self {
        if kind == Kind::Text { Self::Text(Texts::default()) } else { Self::Numbers(Vec::new()) }
    }

    pub fn nulls(kind: Kind, rows: usize) -> Self {
        if kind == Kind::Text {
            Self::Text(Texts { bytes: Vec::new(), ends: vec![0; rows] })
        } else {
            Self::Numbers(vec![NULL; rows])
        }
    }

    /// The values, unless they are text.
    #[inline]
    pub fn numbers(&self) -> &[i128] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Text(_) => &[],
        }
    }

    /// A text value; empty for any other type.
    #[inline]
    pub fn bytes(&self, index: usize) -> &[u8] {
        match self {
            Self::Text(texts) => texts.get(index),
            Self::Numbers(_) => &[],
        }
    }

    #[inline]
    pub fn is_null(&self, index: usize) -> bool {
        match self {
            Self::Text(texts) => texts.get(index).is_empty(),
            Self::Numbers(numbers) => numbers[index] == NULL,
        }
    }

    /// Appends a value's canonical text; nothing for null.
    #[inline]
    pub fn write(&self, index: usize, kind: Kind, out: &mut String) {
        match self {
            Self::Text(texts) => out.push_str(texts.str(index)),
            Self::Numbers(numbers) if numbers[index] == NULL => {}
            Self::Numbers(numbers) => kind.write(numbers[index], out),
        }
    }

    pub fn text(&self, index: usize, kind: Kind) -> Option<String> {
        let mut text = String::new();
        self.write(index, kind, &mut text);
        Some(text).filter(|text| !text.is_empty())
    }

    /// Appends a value as the content hash takes it: a length, and then the text or the number's bytes.
    #[inline]
    pub fn write_canonical(&self, index: usize, out: &mut Vec<u8>) {
        match self {
            Self::Text(texts) => {
                let text = texts.get(index);
                match u8::try_from(text.len()) {
                    Ok(length) if length < u8::MAX => out.push(length),
                    _ => out.extend([u8::MAX].into_iter().chain((text.len() as u32).to_le_bytes())),
                }
                out.extend_from_slice(text);
            }
            Self::Numbers(numbers) if numbers[index] == NULL => out.push(0),
            Self::Numbers(numbers) => {
                let value = numbers[index];
                let length = 1 + (128 - (value ^ (value >> 127)).leading_zeros() as usize) / 8;
                out.push(length as u8);
                out.extend_from_slice(&value.to_le_bytes());
                out.truncate(out.len() - (16 - length));
            }
        }
    }

    /// A value as bytes that sort as the values do.
    pub fn sort_key(&self, index: usize) -> Vec<u8> {
        match self {
            Self::Text(texts) => texts.get(index).into(),
            Self::Numbers(numbers) => (numbers[index] ^ i128::MIN).to_be_bytes().into(),
        }
    }

    /// Appends a value of another column of the same type.
    pub fn push_from(&mut self, other: &Self, index: usize) {
        match self {
            Self::Text(texts) => texts.push(other.bytes(index)),
            Self::Numbers(numbers) => numbers.push(other.numbers().get(index).copied().unwrap_or(NULL)),
        }
    }

    /// Puts the values of `new`, in order, at the ascending `indexes`.
    pub fn replace(&mut self, indexes: &[usize], new: &Self) {
        match self {
            Self::Numbers(numbers) => {
                indexes.iter().zip(new.numbers()).for_each(|(&index, &value)| numbers[index] = value)
            }
            Self::Text(texts) => {
                let mut next = indexes.iter().enumerate().peekable();
                let pick =
                    |(index, old)| next.next_if(|(_, at)| **at == index).map_or(old, |(from, _)| new.bytes(from));
                *texts = texts.iter().enumerate().map(pick).collect();
            }
        }
    }

    /// The values in these runs of rows.
    pub fn select(&self, runs: &[Range<usize>]) -> Self {
        match self {
            Self::Numbers(numbers) => {
                Self::Numbers(runs.iter().map(|run| &numbers[run.clone()]).collect::<Vec<_>>().concat())
            }
            Self::Text(texts) => {
                let mut kept =
                    Texts { bytes: Vec::with_capacity(texts.bytes.len()), ends: Vec::with_capacity(texts.ends.len()) };
                for run in runs {
                    let start = texts.range(run.start).start;
                    let end = texts.range(run.end - 1).end;
                    let dropped = (start - kept.bytes.len()) as u32;
                    kept.bytes.extend_from_slice(&texts.bytes[start..end]);
                    kept.ends.extend(texts.ends[run.clone()].iter().map(|end| end - dropped));
                }
                Self::Text(kept)
            }
        }
    }
}

/// The runs of places at which `mask` is true.
pub fn runs_of(mask: &[bool]) -> Vec<Range<usize>> {
    let mut end = 0;
    let runs = mask.chunk_by(|a, b| a == b).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    runs.filter(|run| mask[run.start]).collect()
}
