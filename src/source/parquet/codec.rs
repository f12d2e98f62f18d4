//! How pages are compressed.

use flate2::bufread::MultiGzDecoder;
use std::io::Read;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    None,
    Snappy,
    Gzip,
    Zstd,
    Lz4,
    /// In Hadoop's frames, or from some writers in none.
    OldLz4,
}

impl Codec {
    /// By its number in a file. One that is not read gives its name.
    pub fn of(number: u8) -> Result<Self, &'static str> {
        match number {
            0 => Ok(Self::None),
            1 => Ok(Self::Snappy),
            2 => Ok(Self::Gzip),
            3 => Err("LZO"),
            4 => Err("Brotli"),
            5 => Ok(Self::OldLz4),
            6 => Ok(Self::Zstd),
            7 => Ok(Self::Lz4),
            _ => Err("an unknown codec"),
        }
    }

    /// `None` unless `packed` fills `out` exactly.
    pub fn unpack(self, packed: &[u8], out: &mut [u8]) -> Option<()> {
        let length = match self {
            _ if out.is_empty() => 0,
            Self::None => (&mut &*packed).read(out).ok().filter(|&length| length == packed.len())?,
            Self::Snappy => snap::raw::Decoder::new().decompress(packed, out).ok()?,
            Self::Gzip => {
                let mut decoder = MultiGzDecoder::new(packed);
                decoder.read_exact(out).ok()?;
                // Reading on to the end checks the sum.
                out.len() + decoder.read(&mut [0]).ok()?
            }
            Self::Zstd => zstd::bulk::decompress_to_buffer(packed, out).ok()?,
            Self::Lz4 => lz4_flex::block::decompress_into(packed, out).ok()?,
            Self::OldLz4 => return unpack_frames(packed, out).or_else(|| Self::Lz4.unpack(packed, out)),
        };
        (length == out.len()).then_some(())
    }
}

/// Each starts with its length, unpacked and packed.
fn unpack_frames(mut packed: &[u8], mut out: &mut [u8]) -> Option<()> {
    while let Some((&[a, b, c, d, e, f, g, h], rest)) = packed.split_first_chunk() {
        packed = rest;
        let part = out.split_off_mut(..u32::from_be_bytes([a, b, c, d]) as usize)?;
        Codec::Lz4.unpack(packed.split_off(..u32::from_be_bytes([e, f, g, h]) as usize)?, part)?;
    }
    (packed.is_empty() && out.is_empty()).then_some(())
}
