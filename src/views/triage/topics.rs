//! What there is to look at in a batch, and how much of each is still open.

use super::draft::{CauseGroup, DraftView};
use super::row_set::{RowSet, Topic};
use crate::gates::ContractMend;
use crate::model::{Gate, RowState, Standing};
use crate::views::misreading::is_main_cause;

impl DraftView {
    /// Gates that mean a misread file first, then open causes, other failed gates, other causes, and the rows by state.
    pub fn topics(&self) -> Vec<Topic> {
        let status = &self.base.status;
        let causes = |is_open: bool| {
            let groups = self.groups.iter().filter(move |group| (group.standing == Standing::Open) == is_open);
            groups.map(|group| Topic::Rows(RowSet::Cause(group.standing, group.cause)))
        };
        let gates = |can_be_waived: bool| {
            let failed = status.gates.iter().filter(move |gate| !gate.passed && gate.can_be_waived() == can_be_waived);
            failed.map(|gate| Topic::Gate(gate.full_name()))
        };

        let states = [RowState::Quarantined, RowState::Accepted, RowState::Excluded, RowState::Dismissed];
        // Parked rows are excluded too, but have their own topic.
        let elsewhere = |state| if state == RowState::Excluded { status.rows.parked } else { 0 };
        let states = states.into_iter().filter(|&state| status.rows.of(state) > elsewhere(state)).map(RowSet::State);
        let parked = (status.rows.parked > 0).then_some(RowSet::Parked);
        let others = parked
            .into_iter()
            .chain(states)
            .chain(status.reconciliation.is_none().then_some(RowSet::Raw))
            .map(Topic::Rows);
        gates(false).chain(causes(true)).chain(gates(true)).chain(causes(false)).chain(others).collect()
    }

    /// What the contract may need, if that would mend most of the rejects and some of those are still open.
    pub fn main_mend(&self) -> Option<&ContractMend> {
        let is_open = |mend: &ContractMend| self.open_rows(RowSet::Cause(Standing::Open, mend.cause)) > 0;
        self.mends.iter().find(|mend| is_main_cause(mend.rows, &self.base.status) && is_open(mend))
    }

    /// A gate as the draft leaves it, by its full name.
    pub fn gate(&self, name: &str) -> Option<&Gate> {
        self.drafted().gates.iter().chain(&self.base.status.gates).find(|gate| gate.full_name() == name)
    }

    /// The findings behind a set of rows, if those share a cause.
    pub fn group(&self, set: RowSet) -> Option<&CauseGroup> {
        self.groups.iter().find(|group| set == RowSet::Cause(group.standing, group.cause))
    }

    /// How many of a set's rejects nobody has dealt with.
    pub fn open_rows(&self, set: RowSet) -> u64 {
        match set {
            RowSet::State(RowState::Quarantined) => self.open_rejects(),
            RowSet::Cause(Standing::Open, _) => self.group(set).map_or(0, |group| group.open),
            _ => 0,
        }
    }
}
