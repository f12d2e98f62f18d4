//! The hash of a release's values, the same for the same rows on any machine. `docs/releases.md` defines it.

use super::frame::{ColumnInfo, Frame};
use super::released::Released;
use crate::support::{Result, in_order};
use sha2::{Digest, Sha256};

/// The hash of one group of rows, column by column.
pub struct ContentHash {
    columns: Vec<Sha256>,
    bytes: Vec<u8>,
}

impl ContentHash {
    /// `columns` is how many of a frame's columns are the contract's.
    pub fn new(columns: usize) -> Self {
        Self { columns: vec![Sha256::new(); columns], bytes: Vec::new() }
    }

    pub fn add(&mut self, frame: &Frame) {
        for (hasher, column) in self.columns.iter_mut().zip(&frame.columns) {
            self.bytes.clear();
            column.write_all_canonical(&mut self.bytes);
            hasher.update(&self.bytes);
        }
    }

    /// The whole hash, from the groups in order.
    pub fn finish(columns: &[ColumnInfo], groups: Vec<Self>) -> String {
        let mut hasher = Sha256::new();
        columns.iter().for_each(|column| {
            hasher.update(format!("{}:{}:{}\n", column.name, column.kind.name(), column.kind.scale()))
        });
        groups.into_iter().flat_map(|group| group.columns).for_each(|column| hasher.update(column.finalize()));
        hex::encode(hasher.finalize())
    }
}

impl Released {
    pub fn content_hash(&self) -> Result<String> {
        let columns = ColumnInfo::of(&self.reader.contract);
        let mut groups = Vec::new();
        let of_group = |shares: Vec<_>| {
            let mut hash = ContentHash::new(columns.len());
            for share in &shares {
                let (decoded, mask) = self.share(share)?;
                hash.add(&Frame { rows: decoded.block.len(), columns: decoded.block.columns }.filter(&mask));
            }
            Ok(hash)
        };

        in_order(self.groups().into_iter().map(Ok), of_group, |hash| {
            groups.push(hash);
            self.reader.progress.advance(0)
        })?;
        Ok(ContentHash::finish(&columns, groups))
    }
}
