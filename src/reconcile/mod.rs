//! Two revisions to the rows of their reconciliation. No SQL and no clock.
//!
//! | File | Step |
//! |---|---|
//! | `side` | Reads the columns that are used, as compact records, and deals those into partitions on disk. |
//! | `groups` | Adds up one partition, which fits the processor's cache, by key. |
//! | `figures` | Says whether a key is a break. |
//! | `run` | Writes each partition's matches as they come, and all breaks last. |
//! | `breaks` | Keeps those on disk meanwhile. |
//! | `clues`, `partners`, `causes` | Look among the breaks for what made them, and say it. |
//! | `earlier`, `ages` | Find a break again in another batch, and since when it stands. |
//!
//! Breaks have blocks of their own, so that explaining, ageing and carrying them reads no match.

mod ages;
mod breaks;
mod causes;
mod clues;
mod earlier;
mod figures;
mod groups;
mod hand;
mod near;
mod partners;
mod request;
mod rows;
mod run;
mod side;

pub use earlier::{KnownBreak, breaks_of, explained_keys};
pub use request::{Reconcile, SideRows};
pub use run::{Comparison, partitions_for};
pub use side::{rows_behind, rows_left_out};
