//! The bytes of one delivery, readable more than once.

use super::limits::MAX_RECORD_BYTES;
use crate::support::{Error, IoContext, Progress, Result};
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

/// A file, or a private copy of a stream. Each clone reads from its own position.
#[derive(Debug, Clone)]
pub struct Delivered {
    file: Arc<File>,
    position: u64,
    /// How much this and its clones have read as streams.
    streamed: Arc<AtomicU64>,
    modified: Option<SystemTime>,
    pub size: u64,
    /// The file's name without its folder; empty for standard input.
    pub name: String,
}

impl Delivered {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::copy_of(io::stdin().lock(), "").context("read", Path::new("standard input"));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let open =
            |file: File| if file.metadata()?.is_file() { Self::of(file, &name) } else { Self::copy_of(file, &name) };
        File::open(path).and_then(open).context("read", path)
    }

    pub fn copy_of(mut stream: impl Read, name: &str) -> io::Result<Self> {
        let mut copy = tempfile::tempfile()?;
        let mut chunk = Vec::new();
        let mut unbroken = 0;
        while stream.by_ref().take(256 << 10).read_to_end(&mut chunk)? > 0 {
            // An endless line must not fill the disk. UTF-16 is up to twice as long as its text.
            let has_break = chunk.iter().any(|byte| b"\n\r}]>".contains(byte));
            unbroken = if has_break { 0 } else { unbroken + chunk.len() };
            if unbroken > 2 * MAX_RECORD_BYTES {
                let message = format!("it has a line longer than {} MiB", MAX_RECORD_BYTES >> 20);
                return Err(io::Error::other(Error::unfit(message, "check that this is the right file")));
            }
            copy.write_all(&chunk)?;
            chunk.clear();
        }
        Self::of(copy, name)
    }

    pub fn of(file: File, name: &str) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self {
            file: Arc::new(file),
            position: 0,
            streamed: Arc::default(),
            modified: metadata.modified().ok(),
            size: metadata.len(),
            name: name.into(),
        })
    }

    /// How much of it has been read as a stream.
    pub(super) fn streamed(&self) -> u64 {
        self.streamed.load(Ordering::Relaxed).min(self.size)
    }

    /// The name for messages.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "standard input" } else { &self.name }
    }

    /// The name without its extension, or that of its compression.
    pub fn stem(&self) -> &str {
        let name = without_packing(&self.name);
        name.rsplit_once('.')
            .filter(|(_, ending)| ending.starts_with(char::is_alphabetic))
            .map_or(name, |(stem, _)| stem)
    }

    pub fn starts_with(&self, magic: &[u8]) -> bool {
        self.first_bytes(magic.len()).is_some_and(|start| start == magic)
    }

    pub(super) fn first_bytes(&self, length: usize) -> Option<Vec<u8>> {
        let mut start = vec![0; length];
        self.file.read_exact_at(&mut start, 0).ok().map(|()| start)
    }

    /// The bytes, `size` at a time.
    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Result<Vec<u8>>> + Send + '_ {
        (0..self.size).step_by(size).map(move |start| self.bytes_at(start, size.min((self.size - start) as usize)))
    }

    fn bytes_at(&self, start: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, start).context("read", Path::new(self.label()))?;
        Ok(bytes)
    }

    /// Some bytes that were read before, as they were then.
    pub fn read_again(&self, start: u64, length: usize) -> Result<Vec<u8>> {
        let bytes = self.bytes_at(start, length);
        self.check_unchanged().and(bytes)
    }

    pub fn sha256(&self, progress: &Progress) -> Result<String> {
        progress.begin("hashing", self.size);
        let mut hasher = Sha256::new();
        for chunk in self.chunks(256 << 10) {
            let chunk = chunk?;
            hasher.update(&chunk);
            progress.advance(chunk.len() as u64)?;
        }
        Ok(hex::encode(hasher.finalize()))
    }

    /// Fails if someone wrote to the file since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let now = self.file.metadata()?;
        if now.len() == self.size && now.modified().ok() == self.modified {
            return Ok(());
        }
        Err(Error::failure(
            format!("{} changed while it was being read", self.label()),
            "wait until it has arrived, and run this again",
        ))
    }
}

impl Read for Delivered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read_at(buffer, self.position)?;
        self.position += read as u64;
        self.streamed.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

impl Seek for Delivered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.size.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A file's name without the extension of its compression.
pub(super) fn without_packing(name: &str) -> &str {
    let is_packing =
        |ending: &str| ["gz", "gzip", "zst", "zstd", "zip"].iter().any(|it| it.eq_ignore_ascii_case(ending));
    name.rsplit_once('.').filter(|(_, ending)| is_packing(ending)).map_or(name, |(rest, _)| rest)
}
