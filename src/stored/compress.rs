//! The compression of everything bulky in a store.

use crate::support::{Error, Result};
use std::cell::RefCell;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::CParameter;

thread_local! {
    static COMPRESSOR: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// One zstd frame. Rows repeat only their near neighbours, so a tiny match table is both faster and smaller.
pub fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|slot| {
        let compressor = match slot {
            Some(compressor) => compressor,
            None => {
                let mut compressor = Compressor::new(1)?;
                compressor.set_parameter(CParameter::HashLog(10))?;
                compressor.set_parameter(CParameter::MinMatch(7))?;
                slot.insert(compressor)
            }
        };
        Ok(compressor.compress(bytes)?)
    })
}

pub fn decompress(frame: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten().filter(|&size| size <= u32::MAX.into());
    let size = size.ok_or_else(|| Error::damaged("a part is not a zstd frame"))?;
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(frame, size as usize).map_err(Error::damaged))
}
