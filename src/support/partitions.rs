//! Records, dealt into partitions in a temporary file. Of each, only the last chunk must be in memory.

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
    /// How many more bytes of full chunks may stay in memory.
    room: usize,
    /// It has no name, so nothing is left of it if the process dies.
    file: Option<File>,
    file_length: u64,
}

#[derive(Default, Clone)]
struct Partition {
    full: Vec<Chunk>,
    last: Vec<u8>,
}

#[derive(Clone)]
enum Chunk {
    Held(Vec<u8>),
    Written { place: u64, length: usize },
}

impl Partitions {
    pub fn new(count: u32) -> Self {
        Self { partitions: vec![Partition::default(); count as usize], room: 0, file: None, file_length: 0 }
    }

    /// Keeps about so many bytes in memory before it writes any.
    pub fn holding(self, bytes: usize) -> Self {
        Self { room: bytes, ..self }
    }

    #[inline]
    pub fn push(&mut self, partition: u32, record: &[u8]) -> Result<()> {
        if self.partitions[partition as usize].last.len() + record.len() > CHUNK_BYTES {
            self.end_chunk(partition).context("keep the rows that are being compared in", &std::env::temp_dir())?;
        }
        self.partitions[partition as usize].last.extend_from_slice(record);
        Ok(())
    }

    #[cold]
    fn end_chunk(&mut self, partition: u32) -> std::io::Result<()> {
        let partition = &mut self.partitions[partition as usize];
        if let Some(room) = self.room.checked_sub(partition.last.len()) {
            self.room = room;
            partition.full.push(Chunk::Held(partition.last.clone()));
        } else {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            file.write_all(&partition.last)?;
            partition.full.push(Chunk::Written { place: self.file_length, length: partition.last.len() });
            self.file_length += partition.last.len() as u64;
        }
        partition.last.clear();
        Ok(())
    }

    /// Hands on a partition's records in the order in which they came, some whole ones at a time.
    pub fn try_read(&self, partition: u32, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let partition = &self.partitions[partition as usize];
        let mut buffer = Vec::new();
        for chunk in &partition.full {
            match *chunk {
                Chunk::Held(ref bytes) => each(bytes)?,
                Chunk::Written { place, length } => {
                    buffer.resize(length, 0);
                    self.file.iter().try_for_each(|file| file.read_exact_at(&mut buffer, place))?;
                    each(&buffer)?;
                }
            }
        }
        each(&partition.last)
    }

    /// As [`Partitions::try_read`], for work that cannot fail.
    pub fn read(&self, partition: u32, mut each: impl FnMut(&[u8])) -> Result<()> {
        self.try_read(partition, |chunk| {
            each(chunk);
            Ok(())
        })
    }

    /// All of a partition's records, end to end.
    pub fn read_all(&self, partition: u32) -> Result<Vec<u8>> {
        let mut all = Vec::with_capacity((self.partitions[partition as usize].full.len() + 1) * CHUNK_BYTES);
        self.read(partition, |chunk| all.extend_from_slice(chunk))?;
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_whole_and_in_order_from_the_disk() {
        let mut rng = fastrand::Rng::with_seed(17);
        let mut partitions = Partitions::new(3).holding(3 * CHUNK_BYTES);
        let mut expected = [const { Vec::new() }; 3];
        for number in 0..400 {
            let record = vec![number as u8; if number % 50 == 0 { CHUNK_BYTES + 1 } else { rng.usize(1..2_000) }];
            let partition = rng.u32(..3);
            partitions.push(partition, &record).unwrap();
            expected[partition as usize].extend(record);
        }

        for (partition, expected) in (0..).zip(expected) {
            assert_eq!(partitions.read_all(partition).unwrap(), expected);
        }
    }
}
