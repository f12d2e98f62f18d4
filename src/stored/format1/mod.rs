//! Store format 1, as 0.1.0 wrote it. Nothing here may change, least of all its words: stores hold them.

mod blobs;
mod figures;
mod lines;

pub use figures::{format1_digest, read_figures};
pub use lines::{known_line, line_or_none};

pub use blobs::*;
