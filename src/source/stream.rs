//! Streams of bytes that may turn out to be damaged.

use crate::support::Error;
use std::io::{self, Read};

const CHUNK_BYTES: usize = 64 << 10;

/// Why a delivery's bytes did not all become text.
#[derive(Debug)]
pub enum StreamError {
    /// The archive or workbook is corrupt. That is a fact about the delivery, for the `intact` gate: the rows before
    /// the damage are kept, and the import goes on.
    Damaged(String),
    /// The import cannot go on.
    Failed(Error),
}

pub type StreamResult<T = ()> = Result<T, StreamError>;

impl StreamError {
    pub fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// An error with an OS code is the disk's; any other is the decompressor's.
    pub fn of_reading(error: io::Error) -> Self {
        if error.raw_os_error().is_some() { error.into() } else { Self::damaged(error) }
    }
}

impl From<Error> for StreamError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for StreamError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

/// Hands on all that `bytes` yields, and then an empty chunk.
pub(super) fn pump(bytes: &mut dyn Read, mut each: impl FnMut(&[u8]) -> StreamResult) -> StreamResult {
    pump_while(bytes, |chunk| each(chunk).map(|()| true))
}

/// As [`pump`], for as long as `each` gives true.
pub(super) fn pump_while(bytes: &mut dyn Read, mut each: impl FnMut(&[u8]) -> StreamResult<bool>) -> StreamResult {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let read = bytes.read(&mut chunk).map_err(StreamError::of_reading)?;
        if !each(&chunk[..read])? || read == 0 {
            return Ok(());
        }
    }
}

/// Looks for a text in bytes that come in chunks.
pub(super) struct TextSearch<'a> {
    wanted: &'a [u8],
    window: Vec<u8>,
    pub is_found: bool,
}

impl<'a> TextSearch<'a> {
    pub fn new(wanted: &'a [u8]) -> Self {
        Self { wanted, window: Vec::new(), is_found: false }
    }

    pub fn add(&mut self, chunk: &[u8]) {
        if !self.is_found {
            self.window.drain(..self.window.len().saturating_sub(self.wanted.len()));
            self.window.extend_from_slice(chunk);
            self.is_found = memchr::memmem::find(&self.window, self.wanted).is_some();
        }
    }
}

/// Whether `wanted` stands anywhere in what `bytes` yields.
pub(super) fn has_text(bytes: &mut dyn Read, wanted: &[u8]) -> StreamResult<bool> {
    let mut search = TextSearch::new(wanted);
    pump_while(bytes, |chunk| {
        search.add(chunk);
        Ok(!search.is_found)
    })?;
    Ok(search.is_found)
}
