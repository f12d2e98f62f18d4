//! What the gates `subtotals` and `statement` need of a block. Like the rest of a summary, it merges.

mod account;
mod chain;
mod sections;
mod whole;

pub use account::{Account, Movement};
pub use chain::{Break, Chain, Order};
pub use sections::Section;
pub use whole::{AddedRow, Proof};
