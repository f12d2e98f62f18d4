//! xlsx and xls: what a cell holds, which sheet is read, and worksheets of fixes.

mod cells;
mod file;
mod fixes;
mod oracle;
mod sheets;
mod xls;
pub mod xls_file;

pub use file::workbook;
