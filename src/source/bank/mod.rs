//! Bank statements in MT940 and camt.053: a row for each booked entry.
//!
//! An entry's account, and the balances that prove it, stand far above or below it. So a [`Walker`] goes through the text
//! once, and gives each piece an [`Outline`] of its entries, balances and other lines. Any thread can then split the
//! entries, each on its own.

mod camt;
mod columns;
mod entry;
mod mt940;
mod outline;
mod splitter;
mod start;
mod walker;

pub use camt::xml_encoding;
pub use columns::BANK_COLUMNS;
pub use outline::Outline;
pub use splitter::BankSplitter;
pub use start::{bank_format_of, bank_table_start, refuse_other_message};
pub use walker::Walker;
