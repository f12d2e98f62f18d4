//! A sheet's cell as the file has it. A number stays the text that was written.

use super::address::{Address, Area};
use super::runs::Run;
use crate::source::stream::{StreamError, StreamResult};

/// What a cell's `value` is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ValueType {
    /// A number, unless it does not read as one.
    #[default]
    Unstated,
    Number,
    /// The position of a shared text.
    SharedText,
    InlineText,
    FormulaText,
    IsoDate,
    Boolean,
    Error,
}

#[derive(Debug, Default)]
pub(super) struct SheetCell {
    pub at: Address,
    pub style: usize,
    pub value_type: ValueType,
    pub value: String,
    /// Those of a text of its own.
    pub runs: Vec<Run>,
    /// Whether a value was saved, if only an empty text.
    pub has_value: bool,
    pub has_formula: bool,
    /// The cells that its formula fills. The others among them have a value and no formula of their own.
    pub fills: Option<Area>,
}

/// A sheet's cells, in reading order.
pub(super) trait Cells {
    /// The next cell that has a value or a formula. Do not ask again after the last.
    fn next_filled(&mut self) -> StreamResult<Option<&SheetCell>>;
}

impl SheetCell {
    /// Starts afresh, and keeps the room that the last value took.
    #[inline]
    pub fn reset(&mut self, at: Address) {
        self.at = at;
        self.style = 0;
        self.value_type = ValueType::default();
        self.value.clear();
        self.runs.clear();
        self.has_value = false;
        self.has_formula = false;
        self.fills = None;
    }
}

pub(super) fn out_of_place(at: Address) -> StreamError {
    StreamError::damaged(format!("a cell of row {} is out of place", u64::from(at.row) + 1))
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}
