//! Each command: its options, a call to `ops`, and its result in words.

pub mod approve;
mod changes;
pub mod check;
mod delivery;
pub mod diff;
pub mod drafts;
pub mod export;
pub mod import;
pub mod inbox;
pub mod init;
pub mod log;
pub mod note;
mod output;
pub mod proposals;
pub mod propose;
pub mod publish;
pub mod rejects;
pub mod report;
pub mod rows;
pub mod skipped;
pub mod sql;
pub mod standing;
pub mod status;
pub mod upkeep;
mod which;
pub mod why;
