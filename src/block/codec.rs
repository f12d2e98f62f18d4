//! A block's values as bytes. `docs/store.md` gives the format.

use super::column::{Column, Texts};
use super::integers::pack_integers;
use super::notes_codec::pack_notes;
use super::rows::Block;
use super::text_spans::{Cursors, Located};
use crate::contract::Contract;
use crate::stored::compress;
use crate::support::Result;
use crate::value::{NULL, Short};
use foldhash::HashMap;

const NARROW: u8 = 0;
pub(super) const WIDE: u8 = 1;
pub(super) const PLAIN_TEXT: u8 = 2;
pub(super) const DICTIONARY: u8 = 3;
pub(super) const PRODUCT: u8 = 4;
pub(super) const SPANS: u8 = 5;
/// Lines count from 1.
pub(super) const NO_LINE: u64 = 0;
/// So few texts are quicker to list than to find in the delivered text, and can be read without it.
const FEW_TEXTS: usize = 16;

impl Block {
    /// Values that the block's delivered `text` has are stored as spans of it.
    pub fn encode_values(&self, contract: &Contract, text: Option<&[u8]>) -> Result<Vec<u8>> {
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

        let text = text.filter(|text| self.gains_by_spans(text));
        let mut cursors = Cursors::at_start_of(&self.spans);
        for (at, (column, field)) in self.columns.iter().zip(&contract.fields).enumerate() {
            // Quantity times price has as many digits as both, and says nothing that they do not.
            // Its factors must be decoded first, and a looked-up one comes later.
            let is_product = |factors: &[usize; 2]| {
                factors.iter().all(|&factor| factor < at)
                    && products(&self.columns, *factors).eq(column.numbers().iter().copied())
            };
            match (column, <[usize; 2]>::try_from(field.reads()).ok().filter(is_product)) {
                (Column::Text(texts), _) => {
                    let spans = self.text_spans.get(at).filter(|spans| spans.len() == self.len());
                    match spans.zip(text) {
                        Some(_) if packer.dictionary(texts, FEW_TEXTS)? => {}
                        Some((spans, text)) if let Some(located) = cursors.locate(texts, spans, text) => {
                            packer.spans(&located)?
                        }
                        _ => packer.texts(texts)?,
                    }
                }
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
}

/// Two columns multiplied, and null where either is.
pub(super) fn products(columns: &[Column], factors: [usize; 2]) -> impl Iterator<Item = i128> {
    let [a, b] = factors.map(|at| columns.get(at).map_or(&[][..], Column::numbers));
    a.iter().zip(b).map(|(&a, &b)| if a.min(b) == NULL { NULL } else { a.wrapping_mul(b) })
}

struct Halves {
    nulls: Vec<i64>,
    is_wide: bool,
}

/// Fills `halves` with the low 64 bits of each number. A null repeats its neighbour, so that it widens no range.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn low_halves(numbers: &[i128], halves: &mut Vec<i64>) -> Halves {
    const RUN: usize = 64;
    let mut found = Halves { nulls: Vec::new(), is_wide: false };
    let first = numbers.iter().copied().find(|&n| n != NULL).unwrap_or(0) as i64;
    halves.clear();
    for run in numbers.chunks(RUN) {
        let start = halves.len();
        halves.extend(run.iter().map(|&number| number as i64));
        if run.iter().fold(0, |spill, &number| spill | ((number >> 64) as i64 ^ (number as i64 >> 63))) == 0 {
            continue;
        }
        for (index, &number) in (start..).zip(run).filter(|(_, number)| i64::try_from(**number).is_err()) {
            if number == NULL {
                found.nulls.push(index as i64);
                halves[index] = index.checked_sub(1).map_or(first, |before| halves[before]);
            } else {
                found.is_wide = true;
            }
        }
    }
    found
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
        let Halves { nulls, is_wide } = low_halves(numbers, &mut self.integers);
        self.out.push(if is_wide { WIDE } else { NARROW });
        pack_integers(&self.integers, &mut self.out);
        if is_wide {
            self.integers(numbers.iter().map(|&number| if number == NULL { 0 } else { (number >> 64) as i64 }));
        }
        self.count(nulls.len());
        pack_integers(&nulls, &mut self.out);
    }

    fn spans(&mut self, located: &Located) -> Result<()> {
        self.out.push(SPANS);
        pack_integers(&located.distances, &mut self.out);
        pack_integers(&located.lengths, &mut self.out);
        self.texts(&located.others)
    }

    fn texts(&mut self, texts: &Texts) -> Result<()> {
        if self.dictionary(texts, 256 + texts.ends.len() / 3)? {
            return Ok(());
        }
        self.out.push(PLAIN_TEXT);
        self.plain(texts)
    }

    /// Writes each row's place among the distinct texts, and those; or nothing, if they are more than `most`.
    fn dictionary(&mut self, texts: &Texts, most: usize) -> Result<bool> {
        let mut places = HashMap::default();
        let mut recent = [None; 64];
        let mut distinct = Texts::default();
        let mut start = 0;
        self.integers.clear();
        for (index, &end) in texts.ends.iter().enumerate() {
            let range = std::mem::replace(&mut start, end as usize)..end as usize;
            let short = Short::start_of(&texts.bytes[range.start..], range.len());
            let place = match recent[short.slot()] {
                Some((same, place)) if same == short => place,
                _ => {
                    let place = *places.entry(short).or_insert_with(|| {
                        distinct.push_part(&texts.bytes, range);
                        distinct.ends.len() as i64 - 1
                    });
                    if (index == 255 && places.len() > 250) || places.len() > most {
                        return Ok(false);
                    }
                    recent[short.slot()] = Some((short, place));
                    place
                }
            };
            self.integers.push(place);
        }

        self.out.push(DICTIONARY);
        pack_integers(&self.integers, &mut self.out);
        self.count(distinct.ends.len());
        self.plain(&distinct).map(|()| true)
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
