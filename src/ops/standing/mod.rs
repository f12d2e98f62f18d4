//! Fixes that are approved once, and apply to later deliveries.
//!
//! Each use is a proposal of its own. The import stores it with the delivery, so that it holds the batch, and then
//! approves it in the name of whoever approved the standing fix. So a crash in between leaves the batch held, and a
//! use that is news simply stays open for a reviewer.

mod approve;
mod doubts;
mod explanations;
mod list;
mod offer;
mod open;
mod plan;
mod report;

pub use approve::approve_uses;
pub use list::{StandingLine, StandingState};
pub use plan::PlannedUses;
pub use report::{StandingReport, StandingResult};
