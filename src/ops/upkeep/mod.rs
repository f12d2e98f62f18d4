//! Looking after a store: members, backups, pruning and verification.

mod backup;
mod members;
mod prune;
mod verify;

pub use prune::Prunable;
pub use verify::{Verification, verify_release};
