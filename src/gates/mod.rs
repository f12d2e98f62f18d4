//! Checks on the batch as a whole. They read the merged summary, and fail when they cannot tell.

mod advice;
mod balance;
mod blocker;
mod drift;
mod history;
mod inputs;
mod integrity;
mod previous;
mod time;
mod unique;
mod verdict;
mod volume;
mod waiver;

pub use advice::{ContractMend, contract_mends};
pub use blocker::Blocker;
pub use history::{History, Recompared, SharedKeys};
pub use unique::{unique_entries, unique_entries_in, unique_key};
pub use verdict::verdict;
pub use waiver::GateWaiver;
