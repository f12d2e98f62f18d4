//! The batches whose lookups would read another release today.

use super::batch_items::accepted;
use super::item::Item;
use super::since::settlements;
use crate::model::{BatchName, ItemKind, StaleLookup, Staleness};
use crate::ops::desk::Desk;
use crate::ops::read::stale_grounds;
use crate::store::{BatchHead, Shelf};
use crate::support::{Result, list};
use foldhash::HashMap;
use jiff::Timestamp;
use std::sync::Arc;

/// What is read once for all batches.
#[derive(Default)]
pub(super) struct StalePins {
    shelves: HashMap<String, Arc<Shelf>>,
    settlements: HashMap<BatchName, Vec<Timestamp>>,
}

impl StalePins {
    pub fn item(&mut self, desk: &Desk, batch: &BatchHead) -> Result<Option<Item>> {
        let mut stale = Vec::new();
        for pin in &batch.brief.lookups {
            if !self.shelves.contains_key(&pin.dataset) {
                self.shelves.insert(pin.dataset.clone(), desk.shelf(&pin.dataset)?);
            }
            let why = self.shelves[&pin.dataset].staleness(&batch.name, pin);
            stale.extend(why.map(|why| StaleLookup { lookup: pin.lookup.clone(), why, is_side: pin.is_side }));
        }
        stale.extend(stale_grounds(desk, batch)?);

        let times = stale.iter().map(|it| self.since(desk, batch, &it.why)).collect::<Result<Vec<_>>>()?;
        let Some(since) = times.into_iter().min() else { return Ok(None) };
        let detail = list(stale.iter().map(|it| &it.why));
        Ok(Some(Item::new(ItemKind::Stale, &batch.name, accepted(desk, batch)?, since, detail)))
    }

    /// The other batch's first release or retraction after this revision was made, or else its last.
    fn since(&mut self, desk: &Desk, batch: &BatchHead, why: &Staleness) -> Result<Timestamp> {
        let other = match why {
            Staleness::Superseded(it) | Staleness::Retracted(it) | Staleness::Nearer(it) => it,
            Staleness::StaleSide(_) => return Ok(batch.brief.at),
            Staleness::RunChanged(earlier) => return Ok(desk.find(earlier)?.brief.at.max(batch.brief.at)),
        };
        if !self.settlements.contains_key(&other.batch) {
            self.settlements.insert(other.batch.clone(), settlements(desk, &desk.find(&other.batch)?)?);
        }
        let times = self.settlements[&other.batch].iter().copied();
        Ok(times.clone().filter(|&at| at >= batch.brief.at).min().or(times.max()).unwrap_or(batch.brief.at))
    }
}
