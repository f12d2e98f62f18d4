//! Compressed deliveries: gzip, zstd, and a zip of one file.

mod cap;
mod foreign;
mod gzip;
mod packing;

pub use cap::Capped;
pub use foreign::Foreign;
pub use packing::{
    Packing, ZIP_MAGIC, packing_of, refuse_bomb, refuse_unreadable_zip, unpacked_file, unpacked_start, with_unpacked,
};
