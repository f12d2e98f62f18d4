//! The words of the product as types: names, findings, fixes, status, events and errors. No I/O.

mod column_name;
mod controls;
mod event;
mod finding;
mod fix;
mod name;
mod status;
mod suggestion;

pub use column_name::{ColumnName, same_column};
pub use controls::{ControlTotal, Controls};
pub use event::{Actor, Event, EventKind, Identity, Role};
pub use finding::{Cause, CauseCount, Finding, Standing};
pub use fix::{Action, Fix, ProposalState};
pub use name::{BatchName, BatchRef, Pin, Target, check_name_part, slug};
pub use status::{
    Counts, Gate, Impact, Lines, Quality, ReleaseRef, RowState, State, Status, Total, money, signed_money,
};
pub use suggestion::Suggestion;
