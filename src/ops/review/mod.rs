//! Proposing fixes, and answering a proposal.

mod answer;
mod preview;
mod propose;
mod remedy;
mod worksheet;

pub use answer::close_proposal;
pub use preview::{Effect, Preview, UNNUMBERED};
pub use propose::{NewProposal, Proposed, store_proposal};
pub use remedy::Remedy;
