//! A reviewer's acceptance of a failed gate.

use crate::model::Gate;
use crate::stored;

/// A reviewer's acceptance of one gate's result. It lapses when that result changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GateWaiver {
    pub gate: Gate,
    pub proposal: u64,
}

impl GateWaiver {
    pub fn covers(&self, gate: &Gate) -> bool {
        self.gate.has_figures_of(gate)
    }
}

stored_as!(struct GateWaiver => stored::GateWaiver { gate, proposal });
