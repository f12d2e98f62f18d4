//! Records, dealt into partitions in a temporary file. Only the last chunk of each partition is in memory.

use super::error::{IoContext, Result};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use xxhash_rust::xxh3::xxh3_64;

const CHUNK_BYTES: usize = 32 << 10;

/// The order of a reconciliation's rows, and so its stored fixes, depend on this very function.
#[inline]
pub fn partition_of(key: &[u8], count: u32) -> u32 {
    (((xxh3_64(key) >> 32) * u64::from(count)) >> 32) as u32
}

pub struct Partitions {
    partitions: Vec<Partition>,
    /// It has no name, so nothing is left of it if the process dies.
    file: Option<File>,
    file_length: u64,
}

#[derive(Default, Clone)]
struct Partition {
    /// The place and length of each chunk in the file.
    written: Vec<(u64, usize)>,
    last: Vec<u8>,
}

impl Partitions {
    pub fn new(count: u32) -> Self {
        Self { partitions: vec![Partition::default(); count as usize], file: None, file_length: 0 }
    }

    #[inline]
    pub fn push(&mut self, partition: u32, record: &[u8]) -> Result<()> {
        if self.partitions[partition as usize].last.len() + record.len() > CHUNK_BYTES {
            self.write_out(partition).context("keep the rows that are being compared in", &std::env::temp_dir())?;
        }
        self.partitions[partition as usize].last.extend_from_slice(record);
        Ok(())
    }

    #[cold]
    fn write_out(&mut self, partition: u32) -> std::io::Result<()> {
        let partition = &mut self.partitions[partition as usize];
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.write_all(&partition.last)?;
        partition.written.push((self.file_length, partition.last.len()));
        self.file_length += partition.last.len() as u64;
        partition.last.clear();
        Ok(())
    }

    /// Hands on a partition's records in the order in which they came, some whole ones at a time.
    pub fn read(&self, partition: u32, mut each: impl FnMut(&[u8])) -> Result<()> {
        let partition = &self.partitions[partition as usize];
        let mut chunk = Vec::new();
        for (file, &(place, length)) in self.file.iter().cycle().zip(&partition.written) {
            chunk.resize(length, 0);
            file.read_exact_at(&mut chunk, place)?;
            each(&chunk);
        }
        each(&partition.last);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_whole_and_in_order_from_the_disk() {
        let mut rng = fastrand::Rng::with_seed(17);
        let mut partitions = Partitions::new(3);
        let mut expected = [const { Vec::new() }; 3];
        for number in 0..400 {
            let record = vec![number as u8; if number % 50 == 0 { CHUNK_BYTES + 1 } else { rng.usize(1..2_000) }];
            let partition = rng.u32(..3);
            partitions.push(partition, &record).unwrap();
            expected[partition as usize].extend(record);
        }

        for (partition, expected) in (0..).zip(expected) {
            let mut found = Vec::new();
            partitions.read(partition, |chunk| found.extend_from_slice(chunk)).unwrap();
            assert_eq!(found, expected);
        }
    }
}
