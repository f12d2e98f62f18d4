//! The compression of everything bulky in a store.

use crate::support::{Error, Result};
use std::cell::RefCell;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{CParameter, ParamSwitch};

/// Below this size, the time that compressing takes does not matter.
const LARGE_BYTES: usize = 256 << 10;
const SAMPLE_BYTES: usize = 8 << 10;
/// Looking for repeats takes about as long as storing this share of the bytes.
const REPEATS_MUST_SAVE_PERCENT: usize = 18;

struct Compressors {
    with_repeats: Compressor<'static>,
    /// It hardly looks for repeats, and only gives the frequent bytes short codes.
    by_frequency: Compressor<'static>,
}

thread_local! {
    static COMPRESSORS: RefCell<Option<Compressors>> = const { RefCell::new(None) };
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// A compressor that looks for a repeat every so many bytes.
fn with_step(step: u32) -> Result<Compressor<'static>> {
    let mut compressor = Compressor::new(1)?;
    // Rows repeat only their near neighbours, so a tiny table of matches is both faster and smaller.
    compressor.set_parameter(CParameter::HashLog(10))?;
    compressor.set_parameter(CParameter::MinMatch(7))?;
    compressor.set_parameter(CParameter::TargetLength(step))?;
    compressor.set_parameter(CParameter::LiteralCompressionMode(ParamSwitch::Enable))?;
    Ok(compressor)
}

impl Compressors {
    fn new() -> Result<Self> {
        Ok(Self { with_repeats: with_step(3)?, by_frequency: with_step(100_000)? })
    }

    fn best_for(&mut self, bytes: &[u8]) -> Result<&mut Compressor<'static>> {
        if bytes.len() < LARGE_BYTES {
            return Ok(&mut self.with_repeats);
        }
        let sample = &bytes[bytes.len() / 2..][..SAMPLE_BYTES];
        let with_repeats = self.with_repeats.compress(sample)?.len();
        let by_frequency = self.by_frequency.compress(sample)?.len();
        let is_enough = with_repeats + SAMPLE_BYTES * REPEATS_MUST_SAVE_PERCENT / 100 <= by_frequency;
        Ok(if is_enough || with_repeats * 2 <= by_frequency { &mut self.with_repeats } else { &mut self.by_frequency })
    }
}

/// One zstd frame.
pub fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSORS.with_borrow_mut(|slot| {
        let compressors = match slot {
            Some(compressors) => compressors,
            None => slot.insert(Compressors::new()?),
        };
        Ok(compressors.best_for(bytes)?.compress(bytes)?)
    })
}

pub fn decompress(frame: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten().filter(|&size| size <= u32::MAX.into());
    let size = size.ok_or_else(|| Error::damaged("a part is not a zstd frame"))?;
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(frame, size as usize).map_err(Error::damaged))
}
