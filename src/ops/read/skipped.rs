//! The lines of a delivery that its contract or format set aside.

use super::snapshot::Snapshot;
use crate::model::Skip;
use crate::revision::escape_bytes;
use crate::support::Result;
use serde::Serialize;

/// One line that is not a row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// Where it starts.
    pub line: u64,
    /// Why it was skipped.
    pub by: Skip,
    /// As delivered; `None` if it has been pruned.
    pub raw: Option<String>,
}

impl Snapshot {
    /// Hands on the first `most` skipped lines, in order.
    pub fn skipped(&self, most: usize, mut each: impl FnMut(Skipped) -> Result<()>) -> Result<()> {
        let mut left = most.min(self.status.lines.skipped as usize);
        for number in 0..self.reader.summaries().len() as u32 {
            if left == 0 {
                break;
            }
            let decoded = self.reader.open(number)?;
            for skipped in decoded.block.skipped.iter().take(left) {
                let raw = decoded.text_at(&self.reader, skipped.span)?.map(escape_bytes);
                let line = decoded.block.first_line.unwrap_or_default() + u64::from(skipped.span.line);
                each(Skipped { line, by: skipped.why, raw })?;
                left -= 1;
            }
        }
        Ok(())
    }
}
