//! Releasing a revision, and taking a batch out of use.

mod conditions;
mod pending;
mod retract;
mod sign_off;
mod version;

pub use conditions::{PublishOptions, publishable};
pub use pending::unknown_release;
