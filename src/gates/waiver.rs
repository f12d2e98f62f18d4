//! A reviewer's acceptance of a failed gate.

use crate::model::Gate;
use serde::{Deserialize, Serialize};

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
