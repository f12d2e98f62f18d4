//! Reads what `previous` and `unchanged` need from one earlier release.

use super::reader::{DecodedBlock, RevisionReader};
use crate::block::Column;
use crate::contract::{Contract, Field, Origin};
use crate::model::same_column;
use crate::support::{Result, sort_hashes};
use crate::validate::{BLOCK_MASK, KeySet, Keys, PastCell, PastColumn, PastRows, looked_at, portable_keys, unit_of};
use crate::value::{Amount, Kind, NULL, Round, divide, pow10};
use std::sync::Arc;

/// Room for more keys than this is made only as they come, since a release of many rows may have few.
const MAX_EXPECTED_KEYS: usize = 1 << 20;

/// How an earlier release is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PastReading {
    /// As a delivery of store format 1 read it: the last row of a key counts, and units do not.
    Format1,
    /// `knows_streaks` if the release looked back at the same releases that now stand before it.
    Present { knows_streaks: bool },
}

/// A release, and where its contract has what today's rules want.
pub struct PastReader<'a> {
    release: &'a RevisionReader,
    reading: PastReading,
    by: Vec<usize>,
    /// Empty if the release lacks a column of the key.
    sources: Vec<Source>,
}

/// One column that rules look back at.
struct Source {
    /// Its position and type today.
    of: usize,
    kind: Kind,
    value: usize,
    streak: Option<usize>,
}

/// The accepted rows of a block, and their keys.
struct KeyedBlock {
    decoded: DecodedBlock,
    rows: Vec<usize>,
    keys: Keys,
}

impl<'a> PastReader<'a> {
    /// Columns are matched by name, since the release may have had another contract.
    pub fn new(contract: &Contract, release: &'a RevisionReader, reading: PastReading) -> Self {
        let earlier = &release.contract.fields;
        let position = |field: &Field| earlier.iter().position(|it| same_column(&it.name, &field.name));
        let source = |of: usize| {
            let kind = contract.fields[of].kind;
            let is_comparable = |other: Kind| other.name() == kind.name() || (other.is_number() && kind.is_number());
            let value = position(&contract.fields[of]).filter(|&at| is_comparable(earlier[at].kind))?;
            let streak = earlier.iter().position(|it| matches!(it.origin, Origin::Unchanged(at) if at == value));
            Some(Source { of, kind, value, streak })
        };
        let by: Option<Vec<usize>> = contract.previous_by.iter().map(|&at| position(&contract.fields[at])).collect();
        let sources = looked_at(contract).into_iter().filter(|_| by.is_some()).filter_map(source).collect();
        Self { release, reading, by: by.unwrap_or_default(), sources }
    }

    fn scan<T: Send>(
        &self,
        mut blocks: Vec<u32>,
        map: impl Fn(KeyedBlock) -> T + Sync,
        mut consume: impl FnMut(T),
    ) -> Result<()> {
        let earlier = &*self.release.contract;
        let of_source = |it: &Source| [Some(it.value), it.streak, earlier.fields[it.value].unit.column()];
        let wanted = self.sources.iter().flat_map(of_source).chain([earlier.time.observed]).flatten();
        let with_keys = |decoded: DecodedBlock| {
            let rows = Vec::from_iter(decoded.accepted());
            let keys = portable_keys(earlier, &self.by, &decoded.block, rows.iter().copied()).into();
            Ok(map(KeyedBlock { decoded, rows, keys }))
        };
        blocks.retain(|_| !self.sources.is_empty());
        self.release.scan_columns(blocks, &Vec::from_iter(wanted.chain(self.by.clone())), with_keys, |it| {
            consume(it);
            Ok(())
        })
    }

    /// The row that counts for each key of some blocks.
    pub fn rows(&self, blocks: Vec<u32>) -> Result<PastRows> {
        let rows: usize = blocks.iter().map(|&block| self.release.rows_of(block).count()).sum();
        let expected = rows.min(MAX_EXPECTED_KEYS);
        let mut keys = KeySet::with_room(expected);
        let column = |_| PastColumn { cells: Vec::with_capacity(expected), ..PastColumn::default() };
        let mut columns = Vec::from_iter(self.sources.iter().map(column));
        self.scan(
            blocks,
            |block| block,
            |block| {
                let numbers = keys.add(&block.keys);
                self.sources.iter().zip(&mut columns).for_each(|(source, to)| self.add(source, &block, &numbers, to));
            },
        )?;
        Ok(PastRows {
            keys,
            columns: self.sources.iter().map(|it| it.of).zip(columns.into_iter().map(Arc::new)).collect(),
        })
    }

    /// `numbers` are those of the block's keys.
    fn add(&self, source: &Source, keyed: &KeyedBlock, numbers: &[u32], past: &mut PastColumn) {
        let block = &keyed.decoded.block;
        let field = &self.release.contract.fields[source.value];
        let is_format1 = self.reading == PastReading::Format1;
        let mut last_unit = None;
        for (&index, &key) in keyed.rows.iter().zip(numbers) {
            let name = unit_of(field, block, index).filter(|_| !is_format1);
            let unit = match last_unit {
                Some((last, unit)) if last == name => unit,
                _ => past.unit_number(name.unwrap_or_default()),
            };
            last_unit = Some((name, unit));

            let streak = source.streak.map(|at| u32::try_from(block.columns[at].numbers()[index]).unwrap_or(0));
            let streak = match self.reading {
                PastReading::Format1 => streak.or(Some(0)),
                PastReading::Present { knows_streaks } => streak.filter(|_| knows_streaks),
            };
            let value = self.number(source, keyed, index).unwrap_or(past.texts.ends.len() as i128);
            let cell = PastCell { value, unit, streak, block: keyed.decoded.number };
            let observed = self.release.contract.time.observed.map(|at| block.columns[at].numbers()[index]);

            let key = key as usize;
            match past.cells.get_mut(key) {
                None => {
                    past.cells.push(cell);
                    past.observed.extend(observed);
                }
                Some(known) if is_format1 || cell.rank(observed) >= known.rank(past.observed.get(key).copied()) => {
                    *known = cell;
                    past.observed.get_mut(key).into_iter().zip(observed).for_each(|(known, new)| *known = new);
                }
                Some(_) => continue,
            }
            if let Column::Text(texts) = &block.columns[source.value] {
                past.texts.push(texts.get(index));
            }
        }
    }

    /// A row's value at today's scale, or null; `None` if it is a text.
    #[inline]
    fn number(&self, source: &Source, keyed: &KeyedBlock, index: usize) -> Option<i128> {
        let column = &keyed.decoded.block.columns[source.value];
        if column.is_null(index) {
            return Some(NULL);
        }
        let value = Amount::new(*column.numbers().get(index)?, self.release.contract.fields[source.value].kind.scale());
        let scale = source.kind.scale();
        let at_scale = match self.reading {
            _ if value.scale == scale => Some(value.mantissa),
            PastReading::Format1 => value.at_scale(scale),
            PastReading::Present { .. } => value.at_scale(scale).or_else(|| rounded(value, scale)),
        };
        Some(at_scale.unwrap_or(NULL))
    }

    /// For each of the columns `wanted`, the keys that have a value here and none in `next`.
    ///
    /// Each is a hash with its block's number in the low bits, and they are sorted.
    pub fn departures(&self, wanted: &[usize], next: &PastRows) -> Result<Vec<Vec<u64>>> {
        let of_block = |keyed: KeyedBlock| {
            let numbers = next.keys.find(&keyed.keys);
            let of_column = |&of: &usize| {
                let Some(source) = self.sources.iter().find(|it| it.of == of) else { return Vec::new() };
                let cells = next.columns.get(&of).map(|it| &it.cells);
                let is_gone =
                    |at: usize| cells.zip(numbers[at]).is_none_or(|(cells, key)| cells[key as usize].value == NULL);
                let had_value = |at: usize| self.number(source, &keyed, keyed.rows[at]) != Some(NULL);
                let entry = |at: usize| keyed.keys.hashes()[at] & !BLOCK_MASK | u64::from(keyed.decoded.number);
                let mut entries =
                    Vec::from_iter((0..numbers.len()).filter(|&at| is_gone(at) && had_value(at)).map(entry));
                sort_hashes(&mut entries);
                entries.dedup();
                entries
            };
            Vec::from_iter(wanted.iter().map(of_column))
        };

        let mut all = vec![Vec::new(); wanted.len()];
        self.scan(self.release.blocks(), of_block, |more| {
            all.iter_mut().zip(more).for_each(|(all, more)| all.extend(more))
        })?;
        all.iter_mut().for_each(|entries| sort_hashes(entries));
        Ok(all)
    }
}

/// A value that had more places than its column has now is still worth comparing with.
fn rounded(value: Amount, scale: u8) -> Option<i128> {
    divide(value.mantissa, pow10(value.scale.checked_sub(scale)?)?, Round::HalfEven)
}
