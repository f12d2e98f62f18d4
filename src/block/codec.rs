//! A block's values as bytes. `docs/store.md` gives the format.

use super::column::{Column, Texts};
use super::flags::NumberFlags;
use super::integers::{pack_integers, skip_integers, unpack_integers};
use super::notes_codec::{pack_notes, unpack_notes};
use super::rows::Block;
use crate::contract::Contract;
use crate::source::Span;
use crate::stored::{compress, decompress};
use crate::support::{Error, Result};
use crate::value::{NULL, Short};
use foldhash::HashMap;

const NARROW: u8 = 0;
const WIDE: u8 = 1;
const PLAIN_TEXT: u8 = 2;
const DICTIONARY: u8 = 3;
const PRODUCT: u8 = 4;
/// Lines count from 1.
const NO_LINE: u64 = 0;
/// More rows than any block has; a guard against damage.
const MAX_ROWS: usize = 1 << 24;

impl Block {
    pub fn encode_values(&self, contract: &Contract) -> Result<Vec<u8>> {
        let mut out = Vec::with_capacity(self.len() * 4 * (self.columns.len() + 1));
        out.extend(self.first_line.unwrap_or(NO_LINE).to_le_bytes());
        out.extend((self.len() as u32).to_le_bytes());
        out.extend((self.columns.len() as u32).to_le_bytes());

        let mut packer = Packer { out, integers: Vec::with_capacity(self.len()) };
        let mut end = 0;
        packer.integers(
            self.spans.iter().map(|span| i64::from(span.start) - i64::from(std::mem::replace(&mut end, span.end))),
        );

        packer.integers(self.spans.iter().map(|span| (span.end - span.start).into()));
        packer.integers(self.spans.iter().map(|span| span.line.into()));
        packer.integers(self.flags.iter().map(|flags| flags.0.into()));
        for (at, (column, field)) in self.columns.iter().zip(&contract.fields).enumerate() {
            // Quantity times price has as many digits as both, and says nothing that they do not.
            // Its factors must be decoded first, and a looked-up one comes later.
            let is_product = |factors: &[usize; 2]| {
                factors.iter().all(|&factor| factor < at)
                    && products(&self.columns, *factors).eq(column.numbers().iter().copied())
            };
            match (column, <[usize; 2]>::try_from(field.reads()).ok().filter(is_product)) {
                (Column::Text(texts), _) => packer.texts(texts)?,
                (_, Some(factors)) => {
                    packer.out.push(PRODUCT);
                    factors.into_iter().for_each(|factor| packer.count(factor));
                }
                (Column::Numbers(numbers), None) => packer.numbers(numbers),
            }
        }
        Ok(packer.out)
    }

    pub fn encode_notes(&self) -> Result<Vec<u8>> {
        pack_notes(self)
    }

    pub fn decode(values: &[u8], notes: &[u8]) -> Result<Self> {
        Self::decode_some(values, notes, &|_| true)
    }

    /// A column that is not wanted is left with no values.
    pub fn decode_some(values: &[u8], notes: &[u8], is_wanted: &dyn Fn(usize) -> bool) -> Result<Self> {
        let mut block =
            Unpacker(values).block(is_wanted).ok_or_else(|| Error::damaged("a block's values do not decode"))?;
        unpack_notes(notes, &mut block)?;
        match block.notes.last() {
            Some(note) if note.index() >= block.len() => Err(Error::damaged("a block's notes do not fit its values")),
            _ => Ok(block),
        }
    }
}

/// Two columns multiplied, and null where either is.
fn products(columns: &[Column], factors: [usize; 2]) -> impl Iterator<Item = i128> {
    let [a, b] = factors.map(|at| columns.get(at).map_or(&[][..], Column::numbers));
    a.iter().zip(b).map(|(&a, &b)| if a.min(b) == NULL { NULL } else { a.wrapping_mul(b) })
}

struct Packer {
    out: Vec<u8>,
    /// Reused from column to column.
    integers: Vec<i64>,
}

impl Packer {
    #[inline]
    fn integers(&mut self, values: impl Iterator<Item = i64>) {
        self.integers.clear();
        self.integers.extend(values);
        pack_integers(&self.integers, &mut self.out);
    }

    fn count(&mut self, count: usize) {
        self.out.extend((count as u32).to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.out.extend_from_slice(bytes);
    }

    fn numbers(&mut self, numbers: &[i128]) {
        // A null repeats its neighbour, so that it widens no range.
        let mut last = numbers.iter().copied().find(|&n| n != NULL).unwrap_or(0);
        let mut nulls = Vec::new();
        let mut is_wide = false;
        self.integers.clear();
        self.integers.extend(numbers.iter().enumerate().map(|(index, &number)| {
            if i128::from(number as i64) == number {
                last = number;
            } else if number == NULL {
                nulls.push(index as i64);
            } else {
                last = number;
                is_wide = true;
            }
            last as i64
        }));

        self.out.push(if is_wide { WIDE } else { NARROW });
        pack_integers(&self.integers, &mut self.out);
        if is_wide {
            self.integers(numbers.iter().map(|&number| if number == NULL { 0 } else { (number >> 64) as i64 }));
        }
        self.count(nulls.len());
        pack_integers(&nulls, &mut self.out);
    }

    fn texts(&mut self, texts: &Texts) -> Result<()> {
        match self.dictionary(texts) {
            Some(distinct) => {
                self.out.push(DICTIONARY);
                pack_integers(&self.integers, &mut self.out);
                self.count(distinct.ends.len());
                self.plain(&distinct)
            }
            None => {
                self.out.push(PLAIN_TEXT);
                self.plain(texts)
            }
        }
    }

    /// The distinct texts, with each row's place among them left in `integers`; `None` if few repeat.
    fn dictionary(&mut self, texts: &Texts) -> Option<Texts> {
        let mut places = HashMap::default();
        let mut distinct = Texts::default();
        let mut last = None;
        self.integers.clear();
        for (index, text) in texts.iter().enumerate() {
            let short = Short::new(text);
            let place = match last {
                Some((same, place)) if same == short => place,
                _ => places.get(&short).copied().unwrap_or_else(|| {
                    distinct.push(text);
                    *places.entry(short).or_insert(distinct.ends.len() as i64 - 1)
                }),
            };
            if (index == 255 && places.len() > 250) || places.len() > 256 + texts.ends.len() / 3 {
                return None;
            }
            // Looking at the last row first only pays where rows come in runs.
            last = (self.integers.last() == Some(&place) && index > 8 && self.integers[index - 8] == place)
                .then_some((short, place));
            self.integers.push(place);
        }
        Some(distinct)
    }

    /// The prefix that all texts share, their lengths, and the rest of each.
    fn plain(&mut self, texts: &Texts) -> Result<()> {
        let mut filled = texts.iter().filter(|text| !text.is_empty());
        let mut prefix = filled.next().unwrap_or_default();
        for text in filled {
            while text.get(..prefix.len()).is_none_or(|start| Short::new(start) != Short::new(prefix)) {
                prefix = &prefix[..prefix.len() - 1];
            }
            if prefix.is_empty() {
                break;
            }
        }

        self.bytes(prefix);
        self.integers(texts.iter().map(|text| text.len() as i64));
        let rests = if prefix.is_empty() {
            compress(&texts.bytes)?
        } else {
            let mut rests = Vec::with_capacity(texts.bytes.len());
            texts.iter().for_each(|text| rests.extend_from_slice(text.get(prefix.len()..).unwrap_or_default()));
            compress(&rests)?
        };
        self.bytes(&rests);
        Ok(())
    }
}

struct Unpacker<'a>(&'a [u8]);

impl<'a> Unpacker<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn count(&mut self) -> Option<usize> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length)
    }

    fn integers(&mut self, count: usize) -> Option<Vec<i64>> {
        (count <= MAX_ROWS).then(|| unpack_integers(&mut self.0, count))?
    }

    fn block(&mut self, is_wanted: &dyn Fn(usize) -> bool) -> Option<Block> {
        let first_line = Some(u64::from_le_bytes(self.array()?)).filter(|&line| line != NO_LINE);
        let rows = self.count()?;
        let columns = self.count()?;
        let gaps = self.integers(rows)?;
        let lengths = self.integers(rows)?;
        let lines = self.integers(rows)?;
        let flags = self.integers(rows)?;
        let mut end = 0u32;
        let spans = gaps.iter().zip(lengths).zip(lines).map(|((&gap, length), line)| {
            let start = end.wrapping_add(gap as u32);
            end = start.wrapping_add(length as u32);
            Span { start, end, line: line as u32 }
        });
        let mut decoded = Vec::new();
        for at in 0..columns {
            let column = if is_wanted(at) { self.column(rows, &decoded)? } else { self.skip_column(rows)? };
            decoded.push(column);
        }

        Some(Block {
            first_line,
            spans: spans.collect(),
            flags: flags.into_iter().map(|bits| NumberFlags(bits as u32)).collect(),
            columns: decoded,
            ..Block::default()
        })
    }

    fn column(&mut self, rows: usize, earlier: &[Column]) -> Option<Column> {
        match self.array()? {
            [PLAIN_TEXT] => self.plain(rows).map(Column::Text),
            [PRODUCT] => Some(products(earlier, [self.count()?, self.count()?]).collect::<Vec<_>>())
                .filter(|it| it.len() == rows)
                .map(Column::Numbers),
            [DICTIONARY] => {
                let places = self.integers(rows)?;
                let count = self.count()?;
                let distinct = self.plain(count).filter(|_| places.iter().all(|&place| (place as usize) < count))?;
                Some(Column::Text(places.into_iter().map(|place| distinct.get(place as usize)).collect()))
            }
            [tag] => {
                let mut numbers: Vec<i128> = self.integers(rows)?.into_iter().map(i128::from).collect();
                if tag == WIDE {
                    numbers
                        .iter_mut()
                        .zip(self.integers(rows)?)
                        .for_each(|(n, high)| *n = i128::from(high) << 64 | i128::from(*n as u64));
                }
                let nulls = self.count()?;
                for index in self.integers(nulls)? {
                    *numbers.get_mut(index as usize)? = NULL;
                }
                Some(Column::Numbers(numbers))
            }
        }
    }

    fn skip_column(&mut self, rows: usize) -> Option<Column> {
        match self.array()? {
            [PLAIN_TEXT] => self.skip_plain(rows),
            [PRODUCT] => self.array::<8>().map(drop),
            [DICTIONARY] => {
                skip_integers(&mut self.0, rows)?;
                let count = self.count()?;
                self.skip_plain(count)
            }
            [tag] => {
                (0..=u8::from(tag == WIDE)).try_for_each(|_| skip_integers(&mut self.0, rows))?;
                let nulls = self.count()?;
                skip_integers(&mut self.0, nulls)
            }
        }?;
        Some(Column::Numbers(Vec::new()))
    }

    fn skip_plain(&mut self, rows: usize) -> Option<()> {
        self.bytes()?;
        skip_integers(&mut self.0, rows)?;
        self.bytes().map(drop)
    }

    fn plain(&mut self, rows: usize) -> Option<Texts> {
        let prefix = self.bytes()?;
        let lengths = self.integers(rows)?;
        let rests = decompress(self.bytes()?).ok()?;
        let mut texts =
            Texts { bytes: Vec::with_capacity(rests.len() + rows * prefix.len()), ends: Vec::with_capacity(rows) };
        let mut rests = rests.as_slice();
        for length in lengths {
            if length != 0 {
                texts.bytes.extend_from_slice(prefix);
            }
            texts.push(rests.split_off(..(length as usize).saturating_sub(prefix.len()))?);
        }
        Some(texts)
    }
}
