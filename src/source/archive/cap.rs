//! The limit on how far an archive may inflate.

use crate::source::delivered::Delivered;
use crate::support::Error;
use std::io::{self, Write};

/// An archive may inflate to this size, or to this many times what has been read of it if that is more.
const INFLATED_FLOOR: u64 = 128 << 20;
pub(super) const INFLATED_RATIO: u64 = 200;

/// Refuses more bytes than a real archive of this size inflates to.
pub struct Capped<W> {
    pub inner: W,
    file: Delivered,
    pub(super) written: u64,
    refusal: Error,
}

impl<W> Capped<W> {
    pub fn new(inner: W, file: &Delivered) -> Self {
        let message = format!(
            "{} inflates to more than {} MiB and {INFLATED_RATIO} times its size",
            file.label(),
            INFLATED_FLOOR >> 20
        );
        let refusal = Error::unfit(message, "if it is really that large, unpack it or save it as CSV, and import that");
        Self { inner, file: file.clone(), written: 0, refusal }
    }
}

impl<W: Write> Write for Capped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.written += bytes.len() as u64;
        if self.written > INFLATED_FLOOR.max(self.file.streamed().saturating_mul(INFLATED_RATIO)) {
            return Err(io::Error::other(self.refusal.clone()));
        }
        self.inner.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
