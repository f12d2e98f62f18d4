//! The words of the product as types: names, findings, fixes, status, events and errors. No I/O.

mod actor;
mod author;
mod column_name;
mod controls;
mod event;
mod figure;
mod finding;
mod fix;
mod gate;
mod malformed;
mod name;
mod overlap;
mod reason;
mod skipped;
mod status;
mod suggestion;
mod total;

pub use actor::{Actor, Identity, Role};
pub use author::Author;
pub use column_name::{ColumnName, same_column};
pub use controls::{ControlTotal, Controls};
pub use event::{Event, EventKind};
pub use figure::Figure;
pub use finding::{Cause, CauseCount, Finding, Standing};
pub use fix::{Action, Assignment, Fix, ProposalState};
pub use gate::{Gate, GateKind};
pub use malformed::Malformed;
pub use name::{BatchName, BatchRef, Pin, Target, check_name_part, slug};
pub use overlap::RowsElsewhere;
pub use reason::{ArithmeticFault, BoundKind, Peer, Reason};
pub use skipped::{Claim, Skip, SkippedLines, StatedFigure, StatedValue};
pub use status::{Counts, Lines, Quality, ReleaseRef, RowState, State, Status};
pub use suggestion::Suggestion;
pub use total::{Impact, Total, money, signed_money};
