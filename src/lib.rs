//! Keeps bad financial data from becoming a trusted result.
//!
//! A [`Desk`] is one [`Actor`]'s way into one store, and has a method for each command of the `lazaret` program:
//!
//! | Step | Call | Gives |
//! |---|---|---|
//! | Read a contract | [`load_contract`] | [`Contract`] |
//! | Bring a file in | [`Desk::import`], [`Desk::check`] | [`Status`] |
//! | Read a revision | [`Desk::snapshot`], then [`Snapshot::rows`] | [`Row`] |
//! | Fix rows | [`Desk::propose`], [`Desk::approve`] | [`Proposal`] |
//! | Release it | [`Desk::publish`], [`Desk::export`] | |
//! | Audit it | [`Desk::why`], [`Desk::diff`], [`Desk::verify`] | [`Lineage`] |
//!
//! Amounts are exact [`Amount`]s. Every failure is an [`Error`] with a kind and a next step.
//! `examples/review_loop.rs` goes from delivery to release.

#![warn(missing_docs)]

mod block;
mod check;
mod cli;
mod contract;
mod model;
mod ops;
mod release;
mod source;
mod store;
// Public only so that tests can drive the screens.
#[doc(hidden)]
pub mod tui;
mod value;

pub use check::{CellChange, Change, Changes, Difference, FindingView, Row, RowDifference, Selection, Suggestion};
pub use cli::main;
pub use contract::Contract;
pub use model::{
    Action, Actor, BatchName, BatchRef, Code, ControlTotal, Controls, Counts, Error, ErrorKind, Event, Fix, Gate,
    Impact, Lines, Pin, Progress, ProposalState, Result, Role, RowState, State, Status, Target, Total,
};
pub use ops::{
    BatchLine, DatasetStatus, Derivation, Desk, Effect, Export, ExportFormat, ExportPlan, Exported, Import,
    ImportOutcome, Imported, Join, Lineage, Preview, Proposed, Prunable, Remedy, RowRef, Snapshot, Step, Verification,
    load_contract, verify_release,
};
pub use release::Readers;
pub use store::Proposal;
pub use value::Amount;
