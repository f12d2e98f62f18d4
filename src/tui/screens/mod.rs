//! The screens, each a type that implements `Screen`.
//!
//! To add one, write its file or folder here, and give its `Tab` an arm in `registry`. Its keys go into the table in
//! `keys`, where the line that shows it also makes its tab.

mod approvals;
mod batches;
mod history;
mod inbox;
mod registry;
mod release;
mod triage;

pub use registry::new_screen;
