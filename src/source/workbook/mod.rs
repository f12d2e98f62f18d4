//! Spreadsheets. One sheet is written out as delimited text, and read as that.

mod cell;
mod sheet;

pub use cell::bare_kind;
pub use sheet::write_sheet;
