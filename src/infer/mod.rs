//! Drafts a contract from a file.
//!
//! The file is read with every column as text, for a [`profile::Profile`] of each. The draft that these suggest is
//! then tried on the file, to find a key and to say which rows it would hold.

mod column;
mod columns;
mod draft;
mod footer;
mod keys;
mod names;
mod numbers;
mod occurrences;
mod profile;
mod request;
mod scan;
mod shape;
mod shifted;
mod source;
mod steps;
mod subtotals;
mod sum_labels;
mod table;
mod table_schema;
mod times;
mod trial;
mod units;

pub use request::{Drafted, Init};
pub use steps::draft_contract;
