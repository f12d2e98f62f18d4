//! How two contracts differ, in plain words.
//!
//! `compare` walks every setting of both, whatever it is called, so none can differ unmentioned. `settings` has the
//! words for each and says which way is stricter; a test asks for those of a new setting.

mod columns;
mod compare;
mod found;
mod settings;
#[cfg(test)]
mod tests;
mod whole;

pub use found::{ContractDifference, DifferenceKind};
pub use whole::differences;
