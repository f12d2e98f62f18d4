//! What every gate reads, and the shapes of result that several share.

use super::history::History;
use crate::contract::Contract;
use crate::model::{Figure, Gate, GateKind};
use crate::revision::{Delivery, Summary, Tally};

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
pub(super) fn gate(kind: GateKind, expected: Figure, actual: Figure, failure: Option<String>) -> Gate {
    Gate {
        kind,
        passed: failure.is_none(),
        waived: false,
        expected,
        actual,
        column: None,
        unit: None,
        difference: None,
        line: None,
        message: failure.unwrap_or_default(),
    }
}

/// A gate that allows no row of some sort. `figure` counts rows of that sort.
pub(super) fn none_of(kind: GateKind, tally: &Tally, figure: impl Fn(u64) -> Figure) -> Gate {
    let found = figure(tally.rows);
    let failure = (tally.rows > 0).then(|| format!("{found}; the first: {}", tally.example));
    Gate { line: tally.line, ..gate(kind, figure(0), found, failure) }
}
