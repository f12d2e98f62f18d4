//! What every gate reads, and the shapes of result that several share.

use super::history::History;
use crate::contract::Contract;
use crate::model::Gate;
use crate::revision::{Delivery, Summary, Tally};
use crate::support::plural;

pub(super) struct GateInputs<'a> {
    pub contract: &'a Contract,
    pub delivery: &'a Delivery,
    pub summary: &'a Summary,
    pub history: &'a History,
}

impl GateInputs<'_> {
    pub(super) fn on_column(&self, column: usize, gate: Gate) -> Gate {
        Gate { column: Some(self.contract.fields[column].name.clone()), ..gate }
    }
}

/// A gate that passes unless it has a `failure` to report.
pub(super) fn gate(name: &str, expected: impl ToString, actual: impl ToString, failure: Option<String>) -> Gate {
    Gate {
        gate: name.into(),
        passed: failure.is_none(),
        waived: false,
        expected: expected.to_string(),
        actual: actual.to_string(),
        column: None,
        unit: None,
        difference: None,
        line: None,
        message: failure.unwrap_or_default(),
    }
}

/// A gate that allows no row of some sort.
pub(super) fn none_of(name: &str, tally: &Tally, sort: &str) -> Gate {
    let found = format!("{} {sort}", plural(tally.rows, "row"));
    let failure = (tally.rows > 0).then(|| format!("{found}; the first: {}", tally.example));
    Gate { line: at_line(tally.line), ..gate(name, format!("0 rows {sort}"), found, failure) }
}

/// Line 0 stands for none, and for an added row.
pub(super) fn at_line(line: u64) -> Option<u64> {
    (line > 0).then_some(line)
}
