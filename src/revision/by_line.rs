//! The rows of two readings of the same bytes, side by side.
//!
//! Rows are matched by their place in the file, since a new contract may read the very key differently.

use super::reader::{DecodedBlock, RevisionReader};
use crate::support::Result;
use foldhash::HashSet;

/// A row's block and its position there, if the reading has the row.
pub type RowAt<'a> = Option<(&'a DecodedBlock, usize)>;

/// Steps through the rows of some blocks.
pub struct RowCursor<'a> {
    reader: &'a RevisionReader,
    blocks: std::vec::IntoIter<u32>,
    decoded: Option<DecodedBlock>,
    index: usize,
}

impl<'a> RowCursor<'a> {
    pub fn new(reader: &'a RevisionReader, blocks: Vec<u32>) -> Self {
        Self { reader, blocks: blocks.into_iter(), decoded: None, index: 0 }
    }

    pub fn within(reader: &'a RevisionReader, decoded: DecodedBlock) -> Self {
        Self { decoded: Some(decoded), ..Self::new(reader, Vec::new()) }
    }

    fn row(&mut self) -> Result<RowAt<'_>> {
        if self.decoded.as_ref().is_none_or(|it| self.index == it.block.len()) {
            self.reader.progress.advance(0)?;
            self.decoded = self.blocks.next().map(|number| self.reader.open(number)).transpose()?;
            self.index = 0;
        }
        Ok(self.decoded.as_ref().map(|decoded| (decoded, self.index)))
    }
}

/// Hands on each row with its other reading. Either may be missing.
///
/// Rows that fixes added have no line. They come last and are matched in order, but for those of `old` in `dropped`.
pub fn pair_by_line(
    mut old: RowCursor<'_>,
    mut new: RowCursor<'_>,
    dropped: &HashSet<u64>,
    mut each: impl FnMut(RowAt<'_>, RowAt<'_>),
) -> Result<()> {
    let line = |(decoded, index): (&DecodedBlock, usize)| decoded.block.line(index).unwrap_or(u64::MAX);
    loop {
        let (before, after) = match (old.row()?, new.row()?) {
            (None, None) => return Ok(()),
            (Some(a), Some(b)) if line(b) < line(a) => (None, Some(b)),
            (Some(a), Some(b)) if line(a) < line(b) || dropped.contains(&a.0.row(a.1)) => (Some(a), None),
            both => both,
        };
        each(before, after);

        let steps = [before.is_some(), after.is_some()].map(usize::from);
        old.index += steps[0];
        new.index += steps[1];
    }
}
