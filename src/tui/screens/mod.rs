//! The screens, each a type that implements `Screen`.
//!
//! To add one, write its file or folder here, and name it in `registry`. Its `Tab` and its keys go into the table of
//! actions, like those of any other command.

mod approvals;
mod batches;
mod history;
mod registry;
mod release;
mod triage;

pub use registry::new_screen;
