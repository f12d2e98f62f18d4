//! An Open Data Contract Standard 3 file as a contract.
//!
//! Each key is taken out of its mapping when it is carried over. Whatever is left is listed, so nothing can be
//! dropped in silence.

mod column;
mod document;
mod java_format;
mod leftovers;
mod numbers;
mod physical;
mod quality;
mod yaml;

pub(super) use document::find;
