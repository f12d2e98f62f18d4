//! Records that any thread makes, and one thread deals into partitions.

use crate::support::{Partitions, Result};

#[derive(Default)]
pub struct Hand {
    pub bytes: Vec<u8>,
    /// Each record's partition, and where it ends.
    ends: Vec<(u32, usize)>,
}

impl Hand {
    pub fn with_capacity(records: usize) -> Self {
        Self { bytes: Vec::with_capacity(records * 48), ends: Vec::with_capacity(records) }
    }

    /// The bytes that were added since the last record are one for this partition.
    #[inline]
    pub fn end_record(&mut self, partition: u32) {
        self.ends.push((partition, self.bytes.len()));
    }

    pub fn deal(self, partitions: &mut Partitions) -> Result<()> {
        let mut start = 0;
        for (partition, end) in self.ends {
            partitions.push(partition, &self.bytes[std::mem::replace(&mut start, end)..end])?;
        }
        Ok(())
    }
}
