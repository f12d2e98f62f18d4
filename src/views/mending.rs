//! The contract lines that may mend a held batch, each tried on that batch.

use super::reapplication::ReapplicationReview;
use crate::contract::{Contract, Setting};
use crate::gates::{History, quoted_settings, verdict};
use crate::model::{BatchName, State, Status, Target};
use crate::ops::{Desk, Reapply, Snapshot};
use crate::support::Result;
use std::sync::Arc;

/// Each costs a reading of the batch.
const MAX_TRIED: usize = 4;

/// A batch's contract with a line or two changed, and what that makes of the batch.
#[derive(Debug, Clone)]
pub struct Mend {
    pub batch: BatchName,
    /// All that differ from the batch's own contract.
    pub settings: Vec<Setting>,
    /// The advice that the last of them come from, with any conditions.
    pub advice: String,
    pub contract: Arc<Contract>,
    pub status: Status,
    pub review: ReapplicationReview,
}

/// Each way to follow a held status's advice, with that advice.
fn ways(status: &Status) -> Vec<(&String, Vec<Setting>)> {
    let failed = status.gates.iter().filter(|gate| gate.blocks()).map(|gate| &gate.message);
    let mut ways = Vec::new();
    for advice in status.advice.iter().chain(failed).filter(|_| status.state == State::Held) {
        for way in quoted_settings(advice) {
            ways.extend(ways.iter().all(|(_, other)| *other != way).then_some((advice, way)));
        }
    }
    ways
}

impl Mend {
    /// Whether a line of the contract may explain why a batch is held. It reads nothing.
    pub fn is_advised(status: &Status) -> bool {
        !ways(status).is_empty()
    }

    /// The mends of a batch as it stands.
    pub fn first(desk: &Desk, batch: &Snapshot) -> Result<Vec<Self>> {
        // A stored status has the advice of the version that made it.
        let status = verdict(&batch.reader, batch.status.revision, &History::default(), &batch.revision.waivers);
        Self::try_each(desk, &batch.status.batch, batch.contract(), &status, &[])
    }

    /// Those that add to this one.
    pub fn further(&self, desk: &Desk) -> Result<Vec<Self>> {
        Self::try_each(desk, &self.batch, &self.contract, &self.status, &self.settings)
    }

    fn try_each(
        desk: &Desk,
        batch: &BatchName,
        base: &Contract,
        status: &Status,
        earlier: &[Setting],
    ) -> Result<Vec<Self>> {
        let amended =
            ways(status).into_iter().filter_map(|(advice, way)| Some((advice, base.amended(&way).ok()?, way)));
        let mut mends = Vec::new();
        for (advice, contract, way) in amended.filter(|(_, it, _)| it.hash != base.hash).take(MAX_TRIED) {
            let contract = Arc::new(contract);
            let tried = desk.try_contract(&Reapply::new(Target::Batch(batch.latest()), contract.clone()))?;
            let Some(status) = tried.batches.first().map(|it| it.status.clone()) else { continue };
            mends.push(Self {
                batch: batch.clone(),
                settings: [earlier, &way].concat(),
                advice: advice.clone(),
                review: ReapplicationReview::of(desk, tried, &contract)?,
                contract,
                status,
            });
        }
        Ok(mends)
    }
}
