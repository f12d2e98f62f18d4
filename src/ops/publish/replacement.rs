//! Whether a batch takes the place of a retracted release under another name.

use crate::contract::Naming;
use crate::model::{Author, BatchName, EventKind, Role};
use crate::ops::desk::Desk;
use crate::ops::read::open_revision;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::{BatchHead, DeliveryId};
use crate::support::Result;
use crate::value::{Kind, NULL, date_of};
use jiff::Timestamp;
use jiff::civil::Date;
use std::collections::BTreeSet;

/// A revision of a batch, and the days of its rows once they have been read.
struct Dated<'a> {
    desk: &'a Desk,
    batch: &'a BatchHead,
    revision: u32,
    days: Option<BTreeSet<Date>>,
}

impl<'a> Dated<'a> {
    fn new(desk: &'a Desk, batch: &'a BatchHead, revision: u32) -> Self {
        Self { desk, batch, revision, days: None }
    }

    fn days(&mut self) -> Result<&BTreeSet<Date>> {
        if self.days.is_none() {
            let delivery = self.desk.store()?.revision(self.batch.id, self.revision)?.delivery;
            self.days = Some(days_of_rows(&open_revision(self.desk, delivery, self.revision)?)?);
        }
        Ok(self.days.get_or_insert_default())
    }

    /// Whether its name starts with the other's, or it covers the other's day by its name or its rows.
    fn stands_in_for(&mut self, old: &mut Dated<'_>) -> Result<bool> {
        let name = &self.batch.name;
        if name.name().to_ascii_lowercase().starts_with(&old.batch.name.name().to_ascii_lowercase()) {
            return Ok(true);
        }
        let days = match old.batch.name.date() {
            Some(day) => &BTreeSet::from([day]),
            None => old.days()?,
        };
        Ok(days.iter().any(|&day| name.covers(day)) || (!days.is_empty() && !self.days()?.is_disjoint(days)))
    }
}

/// A retracted release that this batch stands in for.
pub(super) fn replaced_release(desk: &Desk, batch: &BatchHead) -> Result<Option<BatchName>> {
    let mut own = Dated::new(desk, batch, batch.revision);
    for other in desk.store()?.batches_once_retracted(batch.name.dataset())? {
        let release = other.release.filter(|_| other.release_in_force().is_none() && other.id != batch.id);
        let Some(release) = release else { continue };
        if own.stands_in_for(&mut Dated::new(desk, &other, release.revision))? {
            return Ok(Some(other.name));
        }
    }
    Ok(None)
}

/// A batch that the actor imported, that was published after this one, and that would stand in for it.
pub(super) fn own_stand_in(desk: &Desk, batch: &BatchHead) -> Result<Option<(BatchName, Author)>> {
    let store = desk.store()?;
    let Some(release) = batch.release_in_force() else { return Ok(None) };
    let identity = desk.require(Role::Reviewer)?;
    let mut old = Dated::new(desk, batch, release.revision);
    for other in store.batches_published_since(batch)? {
        let Some(release) = other.release_in_force() else { continue };
        let importer = importer_of(desk, &other.name, store.revision(other.id, release.revision)?.delivery)?;
        if desk.is_actor(&importer, identity) && Dated::new(desk, &other, release.revision).stands_in_for(&mut old)? {
            return Ok(Some((other.name, importer)));
        }
    }
    Ok(None)
}

pub(super) fn importer_of(desk: &Desk, batch: &BatchName, delivery: DeliveryId) -> Result<Author> {
    let delivery = desk.store()?.delivery(delivery)?;
    let event = if delivery.number > 1 { EventKind::Revised } else { EventKind::Imported };
    let account = desk.store()?.account_of(batch, event, "delivery", delivery.number.into())?;
    Ok(Author { name: delivery.imported_by, account })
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
