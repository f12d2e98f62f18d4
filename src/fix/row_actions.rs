//! The actions on a block's rows, and the refusal of one.

use crate::model::Action;
use crate::support::{Error, ErrorDetail};
use std::collections::BTreeMap;

/// The actions on each row of one block, in the order given.
pub(super) type BlockActions<'a> = BTreeMap<usize, Vec<&'a Action>>;

pub(super) fn refusal(row: u64, why: impl std::fmt::Display, hint: impl Into<String>) -> Error {
    Error::unfit(format!("row {row}: {why}"), hint).with(ErrorDetail::RefusedRow { row, why: why.to_string() })
}
