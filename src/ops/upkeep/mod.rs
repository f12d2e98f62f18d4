//! Looking after a store: members, backups, pruning and verification.

mod backup;
mod members;
mod prune;
mod reprocess;
mod verification;
mod verify;
mod verify_log;
mod verify_releases;

pub use prune::Prunable;
pub use verification::{Reread, Verification};
pub use verify_releases::verify_release;
