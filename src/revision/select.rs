//! Finding rows: by number, id, key, finding or condition.

use super::ids::{Ids, literal};
use super::key_index::KeyLookup;
use super::reader::{DecodedBlock, RevisionReader};
use super::summary::Summary;
use crate::block::Block;
use crate::contract::Contract;
use crate::model::{Cause, Finding, RowState, Standing};
use crate::source::Span;
use crate::stored;
use crate::support::{Error, Result, list};
use crate::validate::{answers_to, key_hashes, portable_key, rows_where};
use crate::value::Code;
use foldhash::HashSet;
use std::collections::BTreeSet;

/// Which rows are meant. Its parts are joined by AND, and the items of a list by OR.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// Row numbers.
    pub rows: Vec<u64>,
    /// The source's own ids.
    pub ids: Vec<String>,
    /// Rows with an open finding of this code.
    pub code: Option<Code>,
    /// Rows with an open finding on this column.
    pub column: Option<String>,
    /// Rows with an open finding whose raw value is this.
    pub value: Option<String>,
    /// Rows with an open finding that a waiver of this name would cover.
    pub finding: Option<String>,
    /// A SQL-style condition on a row's values.
    pub condition: Option<String>,
    /// Rows in this state. Without it, excluded and dismissed rows are found only by number or id.
    pub state: Option<RowState>,
    /// Only parked rows.
    pub parked: Option<ParkedScope>,
}
stored_as!(struct Selection => stored::Selection { rows, ids, code, column, value, finding, condition, state, parked });

/// Which parked rows are meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParkedScope {
    /// Every one.
    All,
    /// Those that the latest delivery lacks.
    Absent,
}
stored_as!(enum ParkedScope => stored::ParkedScope { All, Absent });

impl Selection {
    /// Every parked row.
    pub fn all_parked() -> Self {
        Self { state: Some(RowState::Excluded), parked: Some(ParkedScope::All), ..Self::default() }
    }

    pub(crate) fn names_a_finding(&self) -> bool {
        self.code.is_some() || self.column.is_some() || self.value.is_some() || self.finding.is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Maps each block that has selected rows, with their positions, and hands on the results in order.
    pub(crate) fn scan<T: Send>(
        &self,
        reader: &RevisionReader,
        map: impl Fn(DecodedBlock, Vec<usize>) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        if self.parked == Some(ParkedScope::Absent) {
            return Ok(());
        }

        let contract = &*reader.contract;
        let column = self.column.as_ref().map(|name| contract.column(name)).transpose()?;
        let condition = self.condition.as_ref().map(|text| contract.condition(text)).transpose()?;
        let numbered = self.rows.iter().map(|&row| Ok(reader.locate(row)?.0)).collect::<Result<BTreeSet<u32>>>()?;
        let rows: HashSet<u64> = self.rows.iter().copied().collect();
        let ids = Ids::new(contract, &self.ids)?;
        let fits_cause = |cause: Cause| {
            self.code.is_none_or(|code| code == cause.code)
                && column.is_none_or(|column| cause.column() == Some(column))
                && self.finding.as_ref().is_none_or(|name| answers_to(contract, name, cause))
        };
        let fits = |finding: &Finding| {
            finding.is_open()
                && fits_cause(finding.cause)
                && self.value.as_ref().is_none_or(|value| value.trim() == finding.value)
        };

        // A summary counts no findings of rows that are left out.
        let is_left_out = matches!(self.state, Some(RowState::Excluded | RowState::Dismissed));
        let may_have_rows = |summary: &Summary| {
            self.state.map_or(summary.counts.all(), |state| summary.counts.of(state)) > 0
                && (self.parked.is_none() || summary.counts.parked > 0)
                && (!self.names_a_finding()
                    || is_left_out
                    || summary.causes.keys().any(|&(standing, cause)| standing == Standing::Open && fits_cause(cause)))
                && ids.as_ref().is_none_or(|ids| ids.may_be_in(summary))
        };

        let awaiting = |block| if self.parked.is_some() { reader.awaiting_parking_in(block) } else { Vec::new() };
        let blocks = (0..).zip(reader.summaries()).filter(|&(block, summary)| {
            (numbered.is_empty() || numbered.contains(&block))
                && (may_have_rows(summary) || !awaiting(block).is_empty())
        });
        let blocks = blocks.map(|(block, _)| block);
        let select = |decoded: DecodedBlock| {
            let block = &decoded.block;
            let is_named = !rows.is_empty() || ids.is_some();
            let mut mask = vec![
                !self.names_a_finding()
                    && self.parked.is_none()
                    && self.state.is_none_or(|state| state == RowState::Accepted);
                block.len()
            ];
            for note in &block.notes {
                let is_in_state = match self.parked {
                    Some(_) => note.parking().is_some(),
                    None => self.state.map_or(is_named || note.removal().is_none(), |state| state == note.state()),
                };
                mask[note.index()] = is_in_state && (!self.names_a_finding() || note.findings.iter().any(fits));
            }
            for index in awaiting(decoded.number) {
                mask[index] =
                    !self.names_a_finding() || block.note(index).is_some_and(|it| it.findings.iter().any(fits));
            }
            let holds = condition.as_ref().map(|condition| rows_where(condition, block));
            let is_selected = |&index: &usize| {
                mask[index]
                    && holds.as_ref().is_none_or(|holds| holds[index])
                    && (rows.is_empty() || rows.contains(&decoded.row(index)))
                    && ids.as_ref().is_none_or(|ids| ids.found(block, index).is_some())
            };
            let indexes: Vec<usize> = (0..block.len()).filter(is_selected).collect();
            (!indexes.is_empty()).then(|| map(decoded, indexes)).transpose()
        };
        reader.scan(blocks, select, |found| found.map_or(Ok(()), &mut consume))
    }

    /// The selected rows' numbers, in order.
    pub(crate) fn find(&self, reader: &RevisionReader) -> Result<Vec<u64>> {
        let mut rows = Vec::new();
        self.scan(
            reader,
            |decoded, indexes| Ok((decoded.first_row, indexes)),
            |(first, indexes)| {
                rows.extend(indexes.into_iter().map(|index| first + index as u64));
                Ok(())
            },
        )?;
        Ok(rows)
    }
}

/// Every row that has the same key as `row`, itself included.
pub fn key_peers(reader: &RevisionReader, row: u64) -> Result<Vec<u64>> {
    let (number, index) = reader.locate(row)?;
    let peers = rows_keyed_as(reader, &reader.open(number)?.block, index)?;
    Ok(if peers.is_empty() { vec![row] } else { peers })
}

/// The rows whose key columns have these values, in the key's order.
pub fn rows_with_key(reader: &RevisionReader, values: &[String]) -> Result<Vec<u64>> {
    let contract = &*reader.contract;
    if contract.key.is_empty() || values.len() != contract.key.len() {
        let names = list(contract.key.iter().map(|&at| &contract.fields[at].name));
        return Err(match contract.key.len() {
            0 => Error::usage(
                format!("the contract of {} has no `key`", contract.name),
                "pick the row with --row or --id",
            ),
            _ => Error::usage(
                format!("the key of {} is {names}", contract.name),
                "give one value for each, as in --key A1,US0378331005",
            ),
        });
    }
    one_row(contract, &contract.key, values.iter().map(String::as_str))
        .map_or(Ok(Vec::new()), |block| rows_keyed_as(reader, &block, 0))
}

/// The portable key of values that a user wrote; `None` if one is not of its column's type.
pub fn key_of_texts<'a>(
    contract: &Contract,
    columns: &[usize],
    texts: impl Iterator<Item = &'a str>,
) -> Option<String> {
    one_row(contract, columns, texts).map(|block| portable_key(contract, columns, &block, 0))
}

fn one_row<'a>(contract: &Contract, columns: &[usize], texts: impl Iterator<Item = &'a str>) -> Option<Block> {
    let mut block = Block { spans: vec![Span::default()], ..Block::new(contract, None) };
    for (&at, text) in columns.iter().zip(texts) {
        block.columns[at] = literal(&contract.fields[at], text)?;
    }
    Some(block)
}

fn rows_keyed_as(reader: &RevisionReader, own: &Block, index: usize) -> Result<Vec<u64>> {
    let contract = &*reader.contract;
    let mut rows = Vec::new();
    let Some(hash) = key_hashes(contract, own)[index] else { return Ok(rows) };
    let key_of = |block: &Block, index| {
        let mut key = Vec::new();
        block.write_identity(index, contract.key.iter().copied(), &mut key);
        key
    };
    let key = key_of(own, index);

    reader.scan(KeyLookup::of(contract, own, index, hash).blocks(reader)?, Ok, |decoded| {
        let same = key_hashes(contract, &decoded.block)
            .into_iter()
            .enumerate()
            .filter(|&(at, other)| other == Some(hash) && key_of(&decoded.block, at) == key);
        rows.extend(same.map(|(at, _)| decoded.row(at)));
        Ok(())
    })?;
    Ok(rows)
}
