//! Reading past deliveries again under another contract: the dry run, the proposal and its approval.
//!
//! All three run one `Trial`, in a scratch store that stands in for the dataset, so that each batch is judged among
//! the others as they will be. An approval then makes the trial's revisions visible in one transaction.

mod approve;
mod contract_file;
mod names;
mod parked;
mod plan;
mod propose;
mod reread;
mod trial;

pub use contract_file::write_contract;
pub use plan::Reapply;
