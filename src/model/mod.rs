//! The words of the product as types: names, findings, fixes, status, events and errors. No I/O.

mod delivery;
mod error;
mod event;
mod fail_point;
mod finding;
mod fix;
mod name;
mod parallel;
mod progress;
mod status;
mod text;

pub use crate::value::Code;
pub use delivery::{ControlTotal, Controls, sha256_hex};
pub use error::{Error, ErrorKind, IoContext, Result};
pub use event::{Actor, Event, EventKind, Identity, Role};
pub use fail_point::fail_point;
pub use finding::{Cause, CauseCount, Finding, Standing};
pub use fix::{Action, Fix, ProposalState};
pub use name::{BatchName, BatchRef, Pin, Target, check_name_part, slug};
pub use parallel::in_order;
pub use progress::{Progress, Stage};
pub use status::{
    Counts, Gate, Impact, Lines, Quality, ReleaseRef, RowState, State, Status, Total, money, signed_money,
};
pub use text::{clip, count, list, nearest, plural, visible};
