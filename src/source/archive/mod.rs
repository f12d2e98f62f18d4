//! Compressed deliveries: gzip, zstd, and a zip of one file.

mod cap;
mod gzip;
mod packing;

pub use cap::Capped;
pub use packing::{Packing, ZIP_MAGIC, packing_of, refuse_bomb, refuse_unreadable_zip, unpacked_file, with_unpacked};
