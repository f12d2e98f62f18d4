//! What the rows of some fixes have looked up, which a recheck may change under them.

use crate::model::Fix;
use crate::revision::RevisionReader;
use crate::support::Result;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// A digest of what the rows that `fixes` name or add look up, before and after. With no lookups it is empty.
pub fn looked_up(before: &RevisionReader, after: &RevisionReader, fixes: &[Fix]) -> Result<Vec<u8>> {
    if before.contract.lookups.is_empty() {
        return Ok(Vec::new());
    }
    let named = fixes.iter().flat_map(|fix| fix.rows.iter().copied());
    let rows: BTreeSet<u64> = named.chain(before.next_row()..after.next_row()).collect();
    Ok([looked_up_by(before, &rows)?, looked_up_by(after, &rows)?].concat())
}

/// A digest of what these rows have looked up. Those that the revision lacks are passed by.
pub fn looked_up_by(reader: &RevisionReader, rows: &BTreeSet<u64>) -> Result<Vec<u8>> {
    let by_block = reader.by_block(rows.range(..reader.next_row()).copied())?;
    let mut fields = Vec::new();
    for lookup in &reader.contract.lookups {
        fields.extend(lookup.columns.iter().map(|it| it.field).chain([lookup.matched]));
    }

    let mut digest = Sha256::new();
    let mut bytes = Vec::new();
    for (number, indexes) in by_block {
        let block = reader.open_columns(number, &fields)?.block;
        for index in indexes {
            bytes.clear();
            fields.iter().for_each(|&at| block.columns[at].write_canonical(index, &mut bytes));
            digest.update(&bytes);
        }
    }
    Ok(digest.finalize().to_vec())
}
