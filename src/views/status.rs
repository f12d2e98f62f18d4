//! What is said of a batch's status, wherever it is shown.

use crate::model::{Gate, Impact, LookupPin, Status, money};
use crate::support::{list, plural};
use crate::value::Amount;
use std::fmt;

/// Where a gate stands: `short by USD 50.00`.
pub fn gate_result(gate: &Gate) -> String {
    if gate.passed {
        return if gate.is_control() { "matches ✓" } else { "passes ✓" }.into();
    }

    let gap = match gate.difference {
        Some(Amount { mantissa, scale }) => {
            let size = money(gate.unit.as_deref(), Amount::new(mantissa.saturating_abs(), scale));
            format!("{} by {size}", if mantissa < 0 { "short" } else { "over" })
        }
        None => format!("{}, not {}", gate.actual, gate.expected),
    };
    if gate.waived { format!("{gap}, waived") } else { gap }
}

/// The gates that did not pass, whether they are waived or not.
pub fn failed_gates(status: &Status) -> impl Iterator<Item = &Gate> {
    status.gates.iter().filter(|gate| !gate.passed)
}

/// The names of the gates that passed, each kind once.
pub fn passed_gates(status: &Status) -> Vec<String> {
    let mut names: Vec<String> = status.gates.iter().filter(|it| it.passed).map(|it| it.kind.to_string()).collect();
    names.dedup();
    names
}

/// `with prices/2026-12-30@v1`, if rules look back.
pub fn compared_with(status: &Status) -> Option<String> {
    Some(match status.compared_with.as_deref()? {
        [] => "with nothing: there was no earlier release".into(),
        releases => format!("with {}", list(releases)),
    })
}

/// `moved on 2 rows`, if any rule lacked a value on an accepted row.
pub fn rules_not_run(status: &Status) -> Option<String> {
    let rules = status.not_run.iter().filter(|(_, rows)| **rows > 0);
    let texts: Vec<String> = rules.map(|(rule, rows)| format!("{rule} on {}", plural(*rows, "row"))).collect();
    (!texts.is_empty()).then(|| texts.join(", "))
}

/// `2 rows left to trades/2026-12-14`, if any were dismissed because other batches have them.
pub fn left_to_others(status: &Status) -> Option<String> {
    let mut batches = Vec::from_iter(status.overlaps.iter().map(|it| &it.batch));
    batches.dedup();
    (!batches.is_empty()).then(|| format!("{} left to {}", plural(status.rows.elsewhere, "row"), list(&batches)))
}

/// The ways to close the hole of a batch that has one.
pub fn hole_remedy(status: &Status) -> String {
    let recheck = format!("`lazaret propose {} --recheck --reason R`", status.batch);
    match status.overlaps.iter().any(|it| it.missing > 0 && it.amended > 0) {
        true => format!("correct the batch that has other values and publish it; if it lacks the rows, {recheck}"),
        false => format!("publish the batch that has those rows, or take them back with {recheck}"),
    }
}

/// `trades/2026-12-15 lacks 2 rows`, for batches that have holes.
pub fn holes_in_words(holes: &[Status]) -> String {
    list(holes.iter().map(|it| format!("{} lacks {}", it.batch, plural(it.missing_rows(), "row"))))
}

/// Whether the rows agree with the source's own count and totals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reconciliation {
    /// They do, by these gates.
    Matches(Vec<String>),
    Differs,
    NoControls,
}

impl Reconciliation {
    pub fn of(status: &Status) -> Self {
        if status.reconciled {
            Self::Matches(status.reconciled_by.iter().map(ToString::to_string).collect())
        } else if status.gates.iter().any(Gate::is_control) {
            Self::Differs
        } else {
            Self::NoControls
        }
    }
}

/// Whether a revision is fit for one purpose of its contract.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fitness {
    pub purpose: String,
    /// Empty if it is fit.
    pub lacks: Vec<String>,
}

impl Fitness {
    /// For each purpose. A revision is fit for none while an earlier fix waits for its answer.
    pub fn all(status: &Status) -> Vec<Self> {
        let of_purpose = |(purpose, lacks): (&String, &Vec<String>)| {
            let mut lacks = lacks.clone();
            if lacks.is_empty() && !status.awaiting.is_empty() {
                lacks.push("an earlier fix is not answered".into());
            }
            Self { purpose: purpose.clone(), lacks }
        };
        status.unmet.iter().map(of_purpose).collect()
    }
}

impl fmt::Display for Fitness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lacks.as_slice() {
            [] => write!(f, "fit for {}", self.purpose),
            lacks => write!(f, "not fit for {}: {}", self.purpose, list(lacks)),
        }
    }
}

/// A batch before and after some fixes.
#[derive(Debug, Clone)]
pub struct StatusChange {
    pub before: Status,
    pub after: Status,
}

/// A gate after some fixes.
pub struct GateChange<'a> {
    /// The same gate before them, if its result was another.
    pub before: Option<&'a Gate>,
    pub after: &'a Gate,
}

impl StatusChange {
    /// How each total moves.
    pub fn impact(&self) -> Vec<Impact> {
        Impact::between(&self.before.totals, &self.after.totals)
    }

    /// `master: instruments/2026-12-14@v1 → instruments/2026-12-14@v2`, for each lookup that is pinned anew.
    pub fn pins(&self) -> Vec<String> {
        let name = |pin: &LookupPin| pin.release.as_ref().map_or("no release".into(), ToString::to_string);
        let pairs = self.before.lookups.iter().zip(&self.after.lookups).filter(|(old, new)| old != new);
        pairs.map(|(old, new)| format!("{}: {} → {}", new.lookup, name(old), name(new))).collect()
    }

    /// The gates whose result moves, and the control figures that still do not match.
    pub fn gates(&self) -> Vec<GateChange<'_>> {
        let mut changes = Vec::new();
        for after in &self.after.gates {
            let before = self.before.gates.iter().find(|it| it.full_name() == after.full_name());
            let before = before.filter(|before| gate_result(before) != gate_result(after));
            if before.is_some() || (after.is_control() && !after.passed) {
                changes.push(GateChange { before, after });
            }
        }
        changes
    }
}
