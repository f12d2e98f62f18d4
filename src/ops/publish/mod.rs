//! Releasing a revision, and taking a batch out of use.

mod sign_off;
mod version;

pub use sign_off::{publishable, unknown_release};
