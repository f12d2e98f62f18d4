//! xlsx: a zip of XML parts.

mod cells;
mod package;
mod sheets;
mod xml;

pub(super) use package::Package;
