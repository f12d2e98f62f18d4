//! Checks on the batch as a whole. They read the merged summary, and fail when they cannot tell.

mod drift;
mod integrity;
mod time;
mod volume;

use super::summary::Tally;
use super::{Delivery, Summary};
use crate::contract::Contract;
use crate::model::{BatchName, Gate, plural};
use serde::{Deserialize, Serialize};

/// What the rest of the dataset says about a batch.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// A batch that these bytes were delivered as before.
    pub repeat_of: Option<BatchName>,
    /// The row counts of the batches before it.
    pub earlier_rows: Vec<u64>,
    pub shared_keys: Option<SharedKeys>,
}

/// Accepted rows whose unique columns stand in another batch too, and the first of them.
#[derive(Debug, Clone)]
pub struct SharedKeys {
    pub rows: u64,
    pub line: u64,
    pub key: String,
    pub other: BatchName,
}

/// A reviewer's acceptance of one gate's result. It lapses when that result changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateWaiver {
    pub gate: Gate,
    pub proposal: u64,
}

impl GateWaiver {
    pub fn covers(&self, gate: &Gate) -> bool {
        let own = &self.gate;
        (&own.gate, &own.column, &own.unit, &own.expected, &own.actual, own.line)
            == (&gate.gate, &gate.column, &gate.unit, &gate.expected, &gate.actual, gate.line)
    }
}

pub(super) struct Facts<'a> {
    pub contract: &'a Contract,
    pub delivery: &'a Delivery,
    pub summary: &'a Summary,
    pub history: &'a History,
}

impl Facts<'_> {
    pub fn gates(&self) -> Vec<Gate> {
        [self.drift(), self.integrity(), self.time(), self.volume()].into_iter().flatten().collect()
    }

    fn on_column(&self, column: usize, gate: Gate) -> Gate {
        Gate { column: Some(self.contract.fields[column].name.clone()), ..gate }
    }
}

/// A gate that passes unless it has a `failure` to report.
fn gate(name: &str, expected: impl ToString, actual: impl ToString, failure: Option<String>) -> Gate {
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
fn none_of(name: &str, tally: &Tally, sort: &str) -> Gate {
    let found = format!("{} {sort}", plural(tally.rows, "row"));
    let failure = (tally.rows > 0).then(|| format!("{found}; the first: {}", tally.example));
    Gate { line: at_line(tally.line), ..gate(name, format!("0 rows {sort}"), found, failure) }
}

/// Line 0 stands for none, and for an added row.
fn at_line(line: u64) -> Option<u64> {
    (line > 0).then_some(line)
}
