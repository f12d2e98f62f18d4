//! Exit codes.

use crate::model::{State, Status};
use crate::support::ErrorKind;

/// A command's exit code when nothing failed.
pub type Exit = u8;
pub const DONE: Exit = 0;
pub const NOT_FIT: Exit = 3;
pub const INTERRUPTED: Exit = 130;

pub fn exit_code(kind: ErrorKind) -> Exit {
    match kind {
        ErrorKind::Failure => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Unfit => NOT_FIT,
        ErrorKind::Conflict => 4,
        ErrorKind::NotAllowed => 5,
        ErrorKind::Busy => 75,
        ErrorKind::Cancelled => INTERRUPTED,
    }
}

/// A held batch is not fit.
pub fn exit_of(status: &Status) -> Exit {
    if status.state == State::Held { NOT_FIT } else { DONE }
}

/// The code for several acts. A failure needs a script's attention more than unfit data does.
pub fn worse(so_far: Exit, next: Exit) -> Exit {
    if matches!(so_far, DONE | NOT_FIT) && next != DONE { next } else { so_far }
}
