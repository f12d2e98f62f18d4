//! Attaches to each row of a user's file the latest value that was available at that row's time.
//!
//! Each row is one of the `questions`. The releases are read twice: for the `choice` of the row that answers each
//! question, by keys and times alone, and then for the cells of those `answers`. Texts wait in a temporary file.

mod answers;
mod choice;
mod questions;
mod request;
mod run;

pub use request::Join;
