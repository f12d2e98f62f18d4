//! Some rows of a batch as a file for its source, and the source's answer as fixes.

mod answer;
mod fault;
mod fixes;
mod question;
mod stand_in;
mod targets;

pub use fault::{PatchFault, PatchProblem};
pub use fixes::{Patch, read_patch};
pub use question::{Question, Written};
