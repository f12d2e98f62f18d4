//! The days whose delivery has not come in time.

use super::item::{Due, Item};
use super::since::settlements;
use crate::contract::Contract;
use crate::model::{BatchName, ItemKind, Stake};
use crate::ops::desk::Desk;
use crate::ops::read::missing_days;
use crate::store::{BatchHead, Excuse};
use crate::support::Result;
use jiff::Timestamp;
use jiff::civil::Date;

/// The due days up to today that have no batch in use, each with its deadline. `batches` are all of one dataset's.
pub(super) fn awaited(
    desk: &Desk,
    contract: &Contract,
    batches: &[BatchHead],
    now: Timestamp,
) -> Result<Vec<(Date, Timestamp)>> {
    if !contract.has_due_time() {
        return Ok(Vec::new());
    }
    let zone = contract.zone();
    let in_use = Vec::from_iter(batches.iter().map(|it| (&it.name, !it.is_retracted())));
    let days = missing_days(desk, &contract.name, &in_use, None, Some(zone.to_datetime(now).date()))?;
    Ok(days.into_iter().filter_map(|day| Some((day, contract.deadline(day)?))).collect())
}

pub(super) fn is_excused(excuses: &[Excuse], dataset: &str, day: Date) -> bool {
    Excuse::in_force(excuses, dataset, day).is_some()
}

/// A day whose batch was retracted has been late only since then.
pub(super) fn item(
    desk: &Desk,
    contract: &Contract,
    dataset: &str,
    (day, deadline): (Date, Timestamp),
    retracted: Option<&BatchHead>,
) -> Result<Item> {
    let zone = contract.zone();
    let due = zone.to_datetime(deadline);
    let mut since = deadline;
    let mut name = BatchName::new(dataset, &day.to_string())?;
    let mut detail = format!("expected by {} {}", due.strftime("%H:%M"), zone.to_offset_info(deadline).abbreviation());
    if let Some(batch) = retracted {
        since = settlements(desk, batch)?.into_iter().fold(deadline, Timestamp::max);
        name = batch.name.clone();
        detail = "its delivery was retracted".into();
    }

    let item = Item::new(ItemKind::Late, &name, Stake::default(), since, detail);
    Ok(Item { due: Some(Due { day: due.date(), at: deadline }), ..item })
}
