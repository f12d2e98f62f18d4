//! What a delivery comes in: gzip, zstd or a zip of one file, or a `foreign` format, which is refused by name.

mod cap;
mod foreign;
mod gzip;
mod packing;

pub use cap::Capped;
pub use foreign::Foreign;
pub use packing::{
    Packing, ZIP_MAGIC, packing_of, refuse_bomb, refuse_unreadable_zip, unpacked_file, unpacked_start, with_unpacked,
};
