//! Whether a batch takes the place of a retracted release under another name.

use crate::contract::Naming;
use crate::model::BatchName;
use crate::ops::desk::Desk;
use crate::ops::read::open_revision;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::BatchHead;
use crate::support::Result;
use crate::value::{Kind, NULL, date_of};
use jiff::Timestamp;
use jiff::civil::Date;
use std::collections::BTreeSet;

/// A retracted release whose name this batch's starts with, or whose day it covers by its name or its rows.
pub(super) fn replaced_release(desk: &Desk, batch: &BatchHead) -> Result<Option<BatchName>> {
    let store = desk.store()?;
    let name = batch.name.name().to_ascii_lowercase();
    let mut own_days = None;
    for other in store.batches_once_retracted(batch.name.dataset())? {
        let release = other.release.filter(|_| other.release_in_force().is_none() && other.id != batch.id);
        let Some(release) = release else { continue };
        if name.starts_with(&other.name.name().to_ascii_lowercase()) {
            return Ok(Some(other.name));
        }

        let days = match other.name.date() {
            Some(day) => BTreeSet::from([day]),
            None => {
                let delivery = store.revision(other.id, release.revision)?.delivery;
                days_of_rows(&open_revision(desk, delivery, release.revision)?)?
            }
        };
        if own_days.is_none() && !days.is_empty() {
            own_days = Some(days_of_rows(&open_revision(desk, batch.delivery, batch.revision)?)?);
        }
        let covers = |day: &Date| batch.name.covers(*day) || own_days.as_ref().is_some_and(|own| own.contains(day));
        if days.iter().any(covers) {
            return Ok(Some(other.name));
        }
    }
    Ok(None)
}

/// The days of the accepted rows, by the columns that the contract dates them with.
fn days_of_rows(reader: &RevisionReader) -> Result<BTreeSet<Date>> {
    let contract = &*reader.contract;
    let naming = if let Naming::Column(at) = contract.naming { Some(at) } else { None };
    let is_time = |at: &usize| contract.fields[*at].kind.is_time();
    let declared = [naming, contract.gates.within_batch, contract.time.observed].into_iter().flatten().find(is_time);
    let mut days = BTreeSet::new();
    let Some(column) = declared.or_else(|| contract.key.iter().copied().find(is_time)) else { return Ok(days) };

    let zone = contract.zone();
    let day_of = |value: i128| match contract.fields[column].kind {
        _ if value == NULL => None,
        Kind::Date => date_of(value),
        kind => {
            let seconds = i64::try_from(kind.nanoseconds(value).div_euclid(1_000_000_000)).ok()?;
            Some(zone.to_datetime(Timestamp::from_second(seconds).ok()?).date())
        }
    };
    let of_block = |decoded: DecodedBlock| {
        let values = decoded.block.columns[column].numbers();
        Ok(decoded.accepted().filter_map(|index| day_of(values[index])).collect::<BTreeSet<_>>())
    };
    reader.scan(reader.blocks(), of_block, |more| {
        days.extend(more);
        Ok(())
    })?;
    Ok(days)
}
