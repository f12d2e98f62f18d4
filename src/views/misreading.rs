//! What explains a batch's rejects better than its rows do.

use crate::model::{Gate, GateKind, Status};
use crate::support::plural;

/// A failed gate which means that the file was misread. No fix to rows gets such a batch published.
pub struct Misreading<'a> {
    pub gate: &'a Gate,
    /// The lines of the contract that would mend it, where those are known and its message lacks them.
    pub advice: &'a [String],
    rejects: u64,
}

impl<'a> Misreading<'a> {
    pub fn of(status: &'a Status) -> Option<Self> {
        let gate = status.gates.iter().find(|gate| gate.blocks() && !gate.can_be_waived())?;
        // While the columns are not the contract's, all advice is about them.
        let advice = if gate.kind == GateKind::Columns { status.advice.as_slice() } else { &[] };
        Some(Self { gate, advice, rejects: status.rows.quarantined })
    }

    /// Why the rejects are best left alone, if there are any.
    pub fn warning(&self) -> Option<String> {
        let rejects = plural(self.rejects, "reject");
        (self.rejects > 0).then(|| format!("{rejects} may be due to this alone, so mend it first"))
    }
}

/// Whether one cause is behind most of a batch's rejects, and those are many enough to suspect the contract.
pub fn is_main_cause(rows: u64, status: &Status) -> bool {
    rows > 1 && rows * 2 > status.rows.quarantined
}
