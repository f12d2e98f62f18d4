//! Frames to Parquet and back. Row groups are encoded side by side.
//!
//! This uses the library's column writers and readers. Its Arrow layer would add a quarter to the build.

mod decimal;
mod read;
mod schema;
#[cfg(test)]
mod tests;
mod write;

pub use read::read_parquet;
pub use write::write_parquet;
