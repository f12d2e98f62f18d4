//! The values that the `unique` gate compares across batches, and their entries in its index.

use crate::revision::{DecodedBlock, RevisionReader};
use crate::support::Result;
use crate::validate::{has_key, portable_key};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A row's values in the `unique` gate's columns, and their hash; `None` if they are not all there.
pub fn unique_key(
    reader: &RevisionReader,
    columns: &[usize],
    decoded: &DecodedBlock,
    index: usize,
) -> Option<(i64, String)> {
    let is_there = has_key(&reader.contract, columns, &decoded.block, index)
        && !columns.iter().all(|&at| decoded.block.columns[at].is_null(index));
    let key = is_there.then(|| portable_key(&reader.contract, columns, &decoded.block, index))?;
    Some((xxh3_64_with_seed(key.as_bytes(), xxh3_64(reader.delivery.batch.dataset().as_bytes())) as i64, key))
}

/// The sorted index entries of these blocks for the `unique` gate: a hash and a block's number.
pub fn unique_entries(reader: &RevisionReader, blocks: Vec<u32>) -> Result<Vec<(i64, u32)>> {
    let columns = &reader.contract.gates.unique;
    let mut entries = Vec::new();
    let of_block = |decoded: DecodedBlock| {
        Ok((0..decoded.block.len())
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
