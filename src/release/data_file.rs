//! A release's data file: writing it while hashing it, and its hash on the disk.

use crate::source::Delivered;
use crate::stored;
use crate::support::{Progress, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

pub(super) const DATA_FILE: &str = "data.parquet";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FileInfo {
    pub name: String,
    pub sha256: String,
    pub bytes: u64,
}
stored_as!(struct FileInfo => stored::FileInfo { name, sha256, bytes });

impl FileInfo {
    pub fn of(path: &Path) -> Result<Self> {
        let file = Delivered::open(path)?;
        Ok(Self { name: DATA_FILE.into(), sha256: file.sha256(&Progress::default())?, bytes: file.size })
    }
}

/// Writes a data file while hashing it, and syncs as it goes so that the disk works while the next rows are encoded.
pub struct DataWriter<'a> {
    file: &'a File,
    hasher: Sha256,
    bytes: u64,
}

impl<'a> DataWriter<'a> {
    const SYNC_BYTES: u64 = 16 << 20;

    pub fn new(file: &'a File) -> Self {
        Self { file, hasher: Sha256::new(), bytes: 0 }
    }

    pub fn finish(self) -> FileInfo {
        FileInfo { name: DATA_FILE.into(), sha256: hex::encode(self.hasher.finalize()), bytes: self.bytes }
    }
}

impl Write for DataWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_all(bytes)?;
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        if self.bytes % Self::SYNC_BYTES < bytes.len() as u64 {
            self.file.sync_data()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
