//! The unread start of a delivery's text, from which pieces are cut.

use super::delivered::Delivered;
use super::limits::{HEAD_BYTES, MAX_RECORD_BYTES};
use super::pipe::{PipeWriter, pipe};
use super::stream::{StreamError, StreamResult};
use crate::support::{Error, Result};
use sha2::{Digest, Sha256};
use std::io::Read;
use std::thread::{self, JoinHandle};

/// Where a piece can be cut off the unread text.
#[derive(Default)]
pub(super) struct Cut {
    pub length: usize,
    pub lines: u64,
    /// Whether the footer starts there.
    pub ends_rows: bool,
}

pub(super) struct Buffer {
    stream: Box<dyn Read + Send>,
    /// Makes the text, unless that is the delivered bytes themselves.
    worker: Option<JoinHandle<StreamResult>>,
    held: Vec<u8>,
    /// How much of `held` has been cut off already.
    start: usize,
    /// The line that the unread text starts on.
    pub line: u64,
    /// Whether all the rest of the text is here.
    pub is_whole: bool,
    /// Why the text ended early.
    pub damage: Option<String>,
    /// Hashes the text as it comes, if that is the delivery itself.
    pub hasher: Option<Sha256>,
}

impl Buffer {
    /// For a delivery whose bytes are its text.
    pub fn of_file(file: Delivered) -> Self {
        Self::new(Box::new(file), None)
    }

    /// For text that has to be made, which `write` does on a thread of its own.
    pub fn written_by(write: impl FnOnce(PipeWriter) -> StreamResult + Send + 'static) -> Self {
        let (stream, pipe) = pipe();
        Self::new(Box::new(stream), Some(thread::spawn(move || write(pipe))))
    }

    fn new(stream: Box<dyn Read + Send>, worker: Option<JoinHandle<StreamResult>>) -> Self {
        let hasher = worker.is_none().then(Sha256::new);
        Self { stream, worker, held: Vec::new(), start: 0, line: 1, is_whole: false, damage: None, hasher }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.held[self.start..]
    }

    /// Reads until `size` bytes are here, or the text ends.
    pub fn fill(&mut self, size: usize) -> Result<()> {
        let wanted = size.saturating_sub(self.bytes().len());
        if wanted == 0 || self.is_whole {
            return Ok(());
        }

        self.held.drain(..std::mem::take(&mut self.start));
        let had = self.held.len();
        self.held.reserve_exact(wanted);
        self.is_whole = (&mut self.stream).take(wanted as u64).read_to_end(&mut self.held)? < wanted;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&self.held[had..]);
        }

        match self.worker.take_if(|_| self.is_whole).map(|worker| worker.join()) {
            None | Some(Ok(Ok(()))) => {}
            Some(Ok(Err(StreamError::Damaged(why)))) => self.damage = Some(why),
            Some(Ok(Err(StreamError::Failed(error)))) => return Err(error),
            Some(Err(_)) => self.damage = Some("its decoder gave up".into()),
        }
        Ok(())
    }

    /// The whole lines at the start of the text, having read on until there is one.
    pub fn whole_lines(&mut self) -> Result<&[u8]> {
        let mut size = HEAD_BYTES;
        loop {
            self.fill(size)?;
            match memchr::memrchr2(b'\n', b'\r', self.bytes()) {
                _ if self.is_whole => return Ok(self.bytes()),
                Some(end) => return Ok(&self.bytes()[..=end]),
                None => size = self.larger(size)?,
            }
        }
    }

    /// The size to try after a window of `size` held no whole record.
    pub fn larger(&self, size: usize) -> Result<usize> {
        if size >= MAX_RECORD_BYTES {
            return Err(Error::unfit(
                format!("the record at line {} is longer than {} MiB", self.line, MAX_RECORD_BYTES >> 20),
                "check that this is the right file, and that source.format and source.encoding fit it",
            ));
        }
        Ok((size * 2).min(MAX_RECORD_BYTES))
    }

    /// Cuts off `length` bytes that span `lines` lines.
    pub fn take(&mut self, length: usize, lines: u64) -> Vec<u8> {
        self.line += lines;
        if self.start == 0 && length > self.held.len() / 2 {
            let rest = self.held.split_off(length);
            return std::mem::replace(&mut self.held, rest);
        }
        self.start += length;
        self.held[self.start - length..self.start].to_vec()
    }
}
