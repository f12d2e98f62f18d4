//! What some fixes would make of a batch, gates and all. Preview, `propose` and `approve` all ask here.

use super::{Desk, Snapshot};
use crate::check::{Changes, GateWaiver, Ledger, apply, verdict};
use crate::model::{Action, Error, Fix, Impact, Result, Status, list, sha256_hex};

/// The proposal number of fixes that have none yet.
pub(super) const UNNUMBERED: u64 = u64::MAX;

/// A batch as it would be after some fixes.
#[derive(Debug, Clone)]
pub struct Preview {
    /// Its status then.
    pub status: Status,
    /// What the fixes do.
    pub effect: Effect,
    pub(crate) ledger: Ledger,
    pub(super) waivers: Vec<GateWaiver>,
}

/// What some fixes do to a batch's rows and totals.
#[derive(Debug, Clone)]
pub struct Effect {
    /// How each total moves.
    pub impact: Vec<Impact>,
    /// What happens to each row.
    pub changes: Changes,
    pub(super) basis: String,
}

impl Preview {
    pub(super) fn changes_nothing(&self, before: &Status) -> bool {
        self.effect.changes.named == 0 && self.status.gates == before.gates
    }
}

impl Desk {
    /// Tries fixes without storing anything. It fails as proposing them would.
    pub fn preview(&self, before: &Snapshot, fixes: &[Fix]) -> Result<Preview> {
        self.weigh(before, fixes, UNNUMBERED)
    }

    pub(super) fn weigh(&self, before: &Snapshot, fixes: &[Fix], proposal: u64) -> Result<Preview> {
        let mut ledger = before.ledger.clone();
        ledger.progress = self.progress.clone();
        self.progress.begin("applying fixes", 0);
        let outcome = apply(&ledger, before.validator()?, fixes, proposal)?;
        let (ledger, own, number) = (outcome.ledger, before.revision.delivery, before.status.revision + 1);
        let was_unique = before.status.gates.iter().all(|gate| gate.gate != "unique" || gate.passed);
        let shared_keys =
            self.shared_keys(&ledger, own, if was_unique { ledger.changed_blocks() } else { ledger.blocks() })?;
        let history = self.history(&ledger, own, shared_keys)?;
        let unwaived = verdict(&ledger, number, &history, &[]);
        let mut waivers = before.revision.waivers.clone();
        waivers.retain(|waiver| unwaived.gates.iter().any(|gate| !gate.passed && waiver.covers(gate)));
        let mut basis = outcome.basis;
        for name in
            fixes.iter().filter_map(|fix| if let Action::WaiveGate(name) = &fix.action { Some(name) } else { None })
        {
            for gate in failed_gates(&unwaived, name)? {
                basis = sha256_hex(format!("{basis} {} {} {:?}", gate.expected, gate.actual, gate.line));
                if !waivers.iter().any(|waiver| waiver.covers(gate)) {
                    waivers.push(GateWaiver { gate: gate.clone(), proposal });
                }
            }
        }
        let status = if waivers.is_empty() { unwaived } else { verdict(&ledger, number, &history, &waivers) };
        let effect =
            Effect { impact: Impact::between(&before.status.totals, &status.totals), changes: outcome.changes, basis };
        Ok(Preview { status, effect, ledger, waivers })
    }
}

/// The failed gates that a waiver names: `expect_total`, or more narrowly `expect_total:value:USD`.
fn failed_gates<'a>(status: &'a Status, name: &str) -> Result<Vec<&'a crate::model::Gate>> {
    let failed = || status.gates.iter().filter(|gate| !gate.passed);
    let named: Vec<_> = failed().filter(|gate| gate.answers_to(name)).collect();
    match named.first() {
        None if failed().next().is_none() => {
            Err(Error::unfit(format!("the gate {name} has not failed"), "no gate has, so there is none to waive"))
        }
        None => Err(Error::unfit(
            format!("the gate {name} has not failed"),
            format!("these have: {}", list(failed().map(|gate| &gate.gate))),
        )),
        Some(gate) if !gate.can_be_waived() => Err(Error::unfit(
            format!("the gate {name} cannot be waived: {}", gate.message),
            "mend the contract or get a sound file, and import it with --revise --reason R",
        )),
        Some(_) => Ok(named),
    }
}
