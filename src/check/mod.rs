//! Records to verdicts. No SQL and no clock.
//!
//! The [`Validator`] turns records into a block. A [`Ledger`] is the blocks of one revision; each has a
//! [`Summary`], and gates read only their merge. [`apply`] is the one function from a ledger and some fixes to
//! their outcome.

mod advice;
mod cell;
mod changes;
mod clashes;
mod delivery;
mod diff;
mod edit;
mod eval;
mod gates;
mod key_index;
mod keys;
mod ledger;
mod lookback;
mod outcome;
mod redelivery;
mod respell;
mod row;
mod rules;
mod select;
mod suggest;
mod summary;
mod validator;
mod verdict;
mod waive;
mod windows;

pub use advice::{is_day_serial, is_missing_marker};
pub use cell::read_cell;
pub use changes::{CellChange, Change, Changes};
pub use clashes::{settle_block, settle_keys};
pub use delivery::Delivery;
pub use diff::{Difference, RowDifference, compare};
pub use edit::CellText;
pub use gates::{GateWaiver, History, SharedKeys};
pub use key_index::{BlockKeys, KeyIndex};
pub use keys::{has_key, portable_key};
pub use ledger::{Ledger, Opened, Parts, encode};
pub use lookback::Lookback;
pub use outcome::{Outcome, apply};
pub use redelivery::{Carried, Fate, reconcile};
pub use row::{FindingView, Row};
pub use rules::inputs_text;
pub use select::{Selection, key_of_texts, key_peers, rows_with_key};
pub use suggest::{Precedents, Suggester, Suggestion};
pub use summary::{Summary, day_range};
pub use validator::Validator;
pub use verdict::verdict;
pub use waive::waiver_name;
pub use windows::settle_windows;
