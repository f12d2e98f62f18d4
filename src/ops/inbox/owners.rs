//! Which assignments hold for an item.

use super::item::{Due, Item};
use super::since::settlements;
use crate::model::BatchName;
use crate::ops::desk::Desk;
use crate::store::ItemAssignment;
use crate::support::Result;
use foldhash::HashMap;
use jiff::tz::TimeZone;

/// Every assignment, by batch and oldest first.
pub(super) struct Owners(HashMap<BatchName, Vec<ItemAssignment>>);

impl Owners {
    pub fn read(desk: &Desk) -> Result<Self> {
        let mut by_batch = HashMap::<_, Vec<_>>::default();
        for assignment in desk.store()?.assignments()? {
            by_batch.entry(assignment.batch.clone()).or_default().push(assignment);
        }
        Ok(Self(by_batch))
    }

    /// Lays assignments over the owner and due date that an item has of itself.
    ///
    /// One that was made before the item opened holds too, so that a batch keeps its owner from its rejects to its
    /// release. But it gives way to what the item has of itself, and ends when the batch is published or retracted.
    pub fn assign(&self, desk: &Desk, item: &mut Item, zone: &TimeZone) -> Result<()> {
        let Some(assignments) = self.0.get(&item.id.batch) else { return Ok(()) };
        let batch = desk.store()?.find_batch(&item.id.batch)?;
        let settled = batch.map(|it| settlements(desk, &it)).transpose()?.unwrap_or_default();
        let own_owner = item.owner.clone();
        let own_due = item.due;

        for it in assignments.iter().filter(|it| it.kind.is_none_or(|kind| kind == item.id.kind)) {
            let is_earlier = it.at < item.terms_at.unwrap_or(item.since);
            if settled.iter().any(|&at| it.at < at && at <= item.since) {
                continue;
            }
            item.is_assigned = it.owner.is_some() || it.due.is_some();
            if !item.is_assigned {
                item.owner.clone_from(&own_owner);
                item.due = own_due;
            }
            if it.owner.is_some() && !(is_earlier && own_owner.is_some()) {
                item.owner.clone_from(&it.owner);
            }
            if let Some(day) = it.due.filter(|_| !(is_earlier && own_due.is_some())) {
                item.due = Some(Due::by_end_of(day, zone));
            }
        }
        Ok(())
    }
}
