//! Proposing fixes, and answering a proposal.

mod answer;
mod preview;
mod propose;
mod worksheet;

pub use answer::close_proposal;
pub use preview::{Effect, Preview, UNNUMBERED};
pub use propose::{NewProposal, Proposed, Remedy, grouped, store_proposal};
