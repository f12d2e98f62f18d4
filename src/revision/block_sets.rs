//! Which blocks some work needs.

use super::reader::RevisionReader;
use crate::support::Result;
use std::collections::BTreeMap;
use std::sync::Arc;

impl RevisionReader {
    /// Row numbers by block, as positions in it.
    pub fn by_block(&self, rows: impl IntoIterator<Item = u64>) -> Result<BTreeMap<u32, Vec<usize>>> {
        let mut blocks = BTreeMap::<u32, Vec<usize>>::new();
        for row in rows {
            let (block, index) = self.locate(row)?;
            blocks.entry(block).or_default().push(index);
        }
        Ok(blocks)
    }

    /// Its changed blocks, less those that it still shares with the reader that it was cloned from.
    pub fn blocks_changed_since(&self, earlier: &Self) -> Vec<u32> {
        let is_shared =
            |at: usize| earlier.summaries().get(at).is_some_and(|it| Arc::ptr_eq(it, &self.summaries()[at]));
        self.changed_blocks().into_iter().filter(|&block| !is_shared(block as usize)).collect()
    }
}
