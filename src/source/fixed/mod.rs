//! Fixed-width text: a record a line, with each column at its characters.

mod splitter;
mod start;

pub use splitter::FixedSplitter;
pub use start::fixed_table_start;
