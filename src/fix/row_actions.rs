//! The actions on a block's rows, and the refusal of one.

use crate::model::Action;
use crate::revision::RevisionReader;
use crate::support::{Error, ErrorDetail, clip};
use std::collections::BTreeMap;

/// The actions on each row of one block, in the order given.
pub(super) type BlockActions<'a> = BTreeMap<usize, Vec<&'a Action>>;

pub(super) fn refusal(row: u64, why: impl std::fmt::Display, hint: impl Into<String>) -> Error {
    Error::unfit(format!("row {row}: {why}"), hint).with(ErrorDetail::RefusedRow { row, why: why.to_string() })
}

pub(super) fn record_hint(reader: &RevisionReader) -> String {
    match reader.delivery.layout.header_text.as_str() {
        "" => "write it as the delivery writes its records".into(),
        header => format!("write it as the delivery writes its records: {}", clip(header, 200)),
    }
}
