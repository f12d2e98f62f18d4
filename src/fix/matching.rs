//! Recognising a row in another delivery of its batch: by id, key, values or text.

use super::fate::Carried;
use crate::block::Block;
use crate::block::Settlement;
use crate::contract::{Contract, Field};
use crate::model::RowState;
use crate::revision::{CellText, DecodedBlock, RevisionReader, escape_bytes, positions, split_record};
use crate::support::Result;
use crate::validate::{Validator, has_key, portable_key, read_cell, write_portable_key};
use crate::value::NULL;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// A row of either delivery that may be a fixed row, or its successor.
pub(super) struct MatchedRow {
    pub row: u64,
    pub raw: Option<Vec<u8>>,
    /// What its cells said as delivered or, if it does not split, its text.
    pub spelling: Vec<String>,
    pub values: String,
    pub is_accepted: bool,
    pub is_parked: bool,
    /// What has become of it, if another batch has it too.
    pub settlement: Option<Settlement>,
}

/// What a row can be recognised by: its text, id, key or values, told apart by a first byte.
pub(super) type RowHandle = Vec<u8>;

pub(super) fn is_by_id(handle: &RowHandle) -> bool {
    handle[0] == 1
}

pub(super) fn is_by_key(handle: &RowHandle) -> bool {
    handle[0] == 2
}

pub(super) type RowsByHandle = HashMap<RowHandle, Vec<Arc<MatchedRow>>>;

/// The columns of both deliveries by which rows are matched.
pub(super) struct Matching {
    pub id: Vec<String>,
    pub key: Vec<String>,
    pub inputs: Vec<String>,
}

/// [`Matching`] as positions in one contract.
pub(super) struct Side<'a> {
    pub reader: &'a RevisionReader,
    pub validator: Validator<'a>,
    /// The id, the key, and all values if there is neither.
    pub handles: [Vec<usize>; 3],
    pub inputs: Vec<usize>,
    /// The cells that say whether a row has changed, each with the new contract's column, which reads both sides.
    pub compared: Vec<(usize, &'a Field)>,
}

impl<'a> Side<'a> {
    pub fn new(reader: &'a RevisionReader, validator: Validator<'a>, matching: &Matching, new: &'a Contract) -> Self {
        let [id, key, inputs] =
            [&matching.id, &matching.key, &matching.inputs].map(|names| positions(reader, names).unwrap_or_default());
        let all = if id.is_empty() && key.is_empty() { inputs.clone() } else { Vec::new() };
        // Beside a key, an id only numbers the rows.
        let counts =
            |at: &usize| *at < reader.contract.inputs && (key.is_empty() || key.contains(at) || !id.contains(at));
        let compared = inputs
            .iter()
            .copied()
            .filter(counts)
            .filter_map(|at| Some((at, &new.fields[new.column(&reader.contract.fields[at].name).ok()?])))
            .collect();
        Self { reader, validator, handles: [id, key, all], inputs, compared }
    }

    /// Hands on the row's id, key or values as handles, each written into `buffer`.
    fn each_handle(&self, block: &Block, index: usize, buffer: &mut String, mut each: impl FnMut(&[u8])) {
        let contract = &self.reader.contract;
        for (sort, columns) in
            ('\x01'..).zip(&self.handles).filter(|(_, columns)| has_key(contract, columns, block, index))
        {
            buffer.clear();
            buffer.push(sort);
            write_portable_key(contract, columns, block, index, buffer);
            each(buffer.as_bytes());
        }
    }

    pub fn handles(&self, block: &Block, index: usize) -> Vec<RowHandle> {
        let mut handles = Vec::new();
        self.each_handle(block, index, &mut String::new(), |handle| handles.push(handle.into()));
        handles
    }

    pub fn delivered_cells(&self, raw: Option<&[u8]>) -> Option<Vec<CellText>> {
        split_record(self.reader, self.validator, raw?).ok()
    }

    pub fn candidate(&self, decoded: &DecodedBlock, index: usize) -> Result<MatchedRow> {
        let raw = decoded.raw(self.reader, index)?;
        let spell =
            |cells: Vec<CellText>| self.compared.iter().map(|&(at, field)| meaning(field, &cells[at])).collect();
        let spelling = self.delivered_cells(raw).map_or_else(|| Vec::from_iter(raw.map(escape_bytes)), spell);
        let values = portable_key(&self.reader.contract, &self.inputs, &decoded.block, index);
        Ok(MatchedRow {
            row: decoded.row(index),
            raw: raw.map(Vec::from),
            spelling,
            values,
            is_accepted: decoded.block.state(index) == RowState::Accepted,
            is_parked: decoded.block.note(index).is_some_and(|note| note.parking().is_some()),
            settlement: decoded.block.note(index).and_then(|note| Some(note.counterpart.as_ref()?.settlement)),
        })
    }

    /// The rows that answer to each wanted handle, in order.
    pub fn find(&self, wanted: &HashSet<RowHandle>) -> Result<RowsByHandle> {
        let mut found = RowsByHandle::default();
        let texts: HashSet<&[u8]> = wanted.iter().filter_map(|handle| handle.strip_prefix(&[0])).collect();
        let of_block = |decoded: DecodedBlock| {
            let mut rows = Vec::new();
            let mut buffer = String::new();
            for index in 0..decoded.block.len() {
                let mut handles: Vec<RowHandle> = Vec::new();
                self.each_handle(&decoded.block, index, &mut buffer, |handle| {
                    handles.extend(wanted.get(handle).cloned())
                });
                if !texts.is_empty() {
                    handles.extend(decoded.raw(self.reader, index)?.filter(|raw| texts.contains(raw)).map(by_text));
                }
                if !handles.is_empty() {
                    rows.push((handles, Arc::new(self.candidate(&decoded, index)?)));
                }
            }
            Ok(rows)
        };

        self.reader.scan(self.reader.blocks(), of_block, |rows| {
            for (handles, candidate) in rows {
                handles.into_iter().for_each(|handle| found.entry(handle).or_default().push(candidate.clone()));
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// A cell's value if it has one, and else its text.
fn meaning(field: &Field, cell: &CellText) -> String {
    let unit = field.unit.fixed();
    let value =
        field.input().map(|input| read_cell(field, input, &cell.text, cell.kind, unit).number).filter(|&it| it != NULL);
    value.map_or_else(|| cell.text.trim().into(), |value| field.kind.text(value))
}

pub(super) fn by_text(raw: &[u8]) -> RowHandle {
    [&[0], raw].concat()
}

/// A row that someone decided on.
pub(super) struct FixedRow {
    pub own: MatchedRow,
    pub handles: Vec<RowHandle>,
    pub is_added: bool,
    pub is_removed: bool,
    /// Whether it has a finding that would hold it, were it not left out.
    pub was_rejected: bool,
    /// Whether the new delivery would read its decided values as the same values.
    pub fit: bool,
    pub carried: Carried,
}
