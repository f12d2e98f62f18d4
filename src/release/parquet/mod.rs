//! Frames to Parquet and back. Row groups are encoded side by side.
//!
//! Writing uses the library's column writers, since its Arrow layer would add a quarter to the build. Reading uses
//! the reader of deliveries, so a release is checked by other code than wrote it.

mod decimal;
mod dictionary;
mod read;
mod schema;
#[cfg(test)]
mod tests;
mod write;

pub use read::read_parquet;
pub use write::write_parquet;
