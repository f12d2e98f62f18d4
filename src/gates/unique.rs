//! The gate that allows a value in only one batch, and the entries of its index.

use super::inputs::{GateInputs, gate};
use crate::contract::spec::Overlap;
use crate::model::{Figure, Gate, GateKind};
use crate::revision::{DecodedBlock, RevisionReader, compared_columns};
use crate::support::{Result, list};
use crate::validate::{has_key, portable_key};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

impl GateInputs<'_> {
    pub(super) fn unique(&self) -> Option<Gate> {
        let &column = self.contract.gates.unique.first()?;
        let lacking = &self.history.without_unique_columns;
        if self.history.shared_keys.is_none() && !lacking.is_empty() {
            let actual = Figure::BatchesWithoutColumns(lacking.len() as u64);
            let failure = format!(
                "its columns are not in {}, so it cannot tell; if one was renamed, keep its old name and put the new \
                 header in `from`, and if it is new, waive this once",
                list(lacking)
            );
            let result = gate(GateKind::Unique, Figure::RowsInOtherBatch(0), actual, Some(failure));
            return Some(self.on_column(column, result));
        }

        let shared = self.history.shared_keys.as_ref();
        let actual = Figure::RowsInOtherBatch(shared.map_or(0, |it| it.rows));
        let failure = shared.map(|it| format!("{actual}; the first, {}, is in {}", it.key, it.other));
        let result = gate(GateKind::Unique, Figure::RowsInOtherBatch(0), actual, failure);
        Some(Gate { line: shared.and_then(|it| it.line), ..self.on_column(column, result) })
    }
}

/// A row's values in the `unique` gate's columns, and their hash; `None` if they are not all there.
pub fn unique_key(
    reader: &RevisionReader,
    columns: &[usize],
    decoded: &DecodedBlock,
    index: usize,
) -> Option<(i64, String)> {
    let contract = &*reader.contract;
    let block = &decoded.block;
    let key_in = |columns: &[usize]| {
        has_key(contract, columns, block, index).then(|| portable_key(contract, columns, block, index))
    };
    let key = match columns.iter().all(|&at| block.columns[at].is_null(index)) {
        false => key_in(columns)?,
        // Fees often have no reference, and must not be counted twice. With its date, all of the row is its key.
        true if contract.spec.batch.overlap == Some(Overlap::Dismiss) && contract.row_time().is_some() => {
            key_in(&Vec::from_iter(compared_columns(contract)))?
        }
        true => return None,
    };
    Some((xxh3_64_with_seed(key.as_bytes(), xxh3_64(reader.delivery.batch.dataset().as_bytes())) as i64, key))
}

/// The sorted index entries of these blocks for the `unique` gate: a hash and a block's number.
///
/// A row that is left to another batch has none, so that a key has few places however many deliveries repeat it.
pub fn unique_entries(reader: &RevisionReader, blocks: Vec<u32>) -> Result<Vec<(i64, u32)>> {
    unique_entries_in(reader, &reader.contract.gates.unique, blocks)
}

/// As [`unique_entries`], for columns that another contract declares unique.
pub fn unique_entries_in(reader: &RevisionReader, columns: &[usize], blocks: Vec<u32>) -> Result<Vec<(i64, u32)>> {
    let mut entries = Vec::new();
    let of_block = |decoded: DecodedBlock| {
        let is_here = decoded.block.mask(|note| note.elsewhere().is_none());
        Ok((0..decoded.block.len())
            .filter(|&index| is_here[index])
            .filter_map(|index| Some((unique_key(reader, columns, &decoded, index)?.0, decoded.number)))
            .collect::<Vec<_>>())
    };
    reader.scan(blocks.into_iter().filter(|_| !columns.is_empty()), of_block, |more| {
        entries.extend(more);
        Ok(())
    })?;
    entries.sort_unstable();
    Ok(entries)
}
