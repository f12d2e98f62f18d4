//! Bytes from one thread to another. The system's own pipe would copy them twice more, a page at a time.

use crossbeam_channel::{Receiver, Sender, bounded};
use std::io::{self, Cursor, Read, Write};

const CHUNK_BYTES: usize = 256 << 10;
/// How far the writer may be ahead.
const MAX_CHUNKS: usize = 8;

/// The bytes end when it is dropped.
pub(super) struct PipeWriter {
    chunks: Sender<io::Result<Vec<u8>>>,
    open: Vec<u8>,
}

pub(super) struct PipeReader {
    chunks: Receiver<io::Result<Vec<u8>>>,
    open: Cursor<Vec<u8>>,
}

pub(super) fn pipe() -> (PipeReader, PipeWriter) {
    let (sender, receiver) = bounded(MAX_CHUNKS);
    (PipeReader { chunks: receiver, open: Cursor::default() }, PipeWriter { chunks: sender, open: Vec::new() })
}

impl PipeWriter {
    /// The reader gets this error after the bytes so far.
    pub fn fail(mut self, error: io::Error) {
        _ = self.flush();
        _ = self.chunks.send(Err(error));
    }
}

impl Write for PipeWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.open.len() == CHUNK_BYTES {
            self.flush()?;
        }
        let room = CHUNK_BYTES - self.open.len();
        self.open.reserve_exact(room);
        self.open.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.chunks.send(Ok(std::mem::take(&mut self.open))).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Drop for PipeWriter {
    fn drop(&mut self) {
        // It fails only if nobody reads any more.
        _ = self.flush();
    }
}

impl Read for PipeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.open.position() == self.open.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else { return Ok(0) };
            self.open = Cursor::new(chunk?);
        }
        self.open.read(buffer)
    }
}

#[test]
fn all_bytes_arrive_in_order_and_then_the_error() {
    let bytes = Vec::from_iter((0..3 * CHUNK_BYTES + 5).map(|at| (at % 251) as u8));
    let (mut reader, mut writer) = pipe();
    bytes.chunks(CHUNK_BYTES / 3 * 4).for_each(|chunk| writer.write_all(chunk).unwrap());
    writer.fail(io::ErrorKind::InvalidData.into());

    let mut read = Vec::new();
    assert_eq!(reader.read_to_end(&mut read).unwrap_err().kind(), io::ErrorKind::InvalidData);
    assert_eq!(read, bytes);
}
