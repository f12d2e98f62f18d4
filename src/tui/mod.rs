//! The review screens.

use crate::model::{BatchName, Error, Result};
use crate::ops::Desk;

pub fn review(_desk: &Desk, _batch: Option<&BatchName>) -> Result<()> {
    demo()
}

pub fn demo() -> Result<()> {
    Err(Error::usage("this build has no review screens", "use `lazaret rejects` and `lazaret propose`"))
}
