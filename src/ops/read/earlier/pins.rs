//! Which releases a delivery's rules see.

use super::past::Earlier;
use crate::contract::Contract;
use crate::model::{BatchName, LookupPin};
use crate::ops::desk::Desk;
use crate::ops::read::masters::{open_masters, pins_now};
use crate::revision::{Delivery, EarlierReleases, HistoryMark};
use crate::store::{ReleasedRevision, Restated};
use crate::support::Result;
use crate::validate::{Lookback, Lookups};
use std::sync::Arc;

/// What a delivery's expressions saw on its arrival. Nothing is read until a row asks.
pub fn lookback_of(desk: &Desk, contract: &Arc<Contract>, delivery: &Delivery) -> Result<Lookback> {
    lookback_with(desk, contract, delivery, delivery.lookups.clone())
}

/// As [`lookback_of`], with the pins of one of its revisions.
pub fn lookback_with(
    desk: &Desk,
    contract: &Arc<Contract>,
    delivery: &Delivery,
    pins: Vec<LookupPin>,
) -> Result<Lookback> {
    contract.load_lists()?;
    Ok(earlier_of(desk, contract, delivery)?.with(open_masters(desk, contract, pins)?))
}

fn earlier_of(desk: &Desk, contract: &Arc<Contract>, delivery: &Delivery) -> Result<Lookback> {
    if let Some((pinned, reading)) = delivery.earlier.as_ref().zip(delivery.read_again.as_ref()) {
        let restated = desk.store()?.restated_by(delivery.batch.dataset(), reading.proposal)?;
        let releases = desk.store()?.restated_before(&delivery.batch, &pinned.mark, &restated)?;
        return Ok(Lookback::new(Earlier::of(desk, contract, releases)));
    }
    if let Some(pinned) = &delivery.earlier {
        return Ok(Lookback::new(Earlier::at(desk, contract, &delivery.batch, &pinned.mark)?));
    }
    let Some((batch, revision)) = &delivery.looked_back_to else { return Ok(Lookback::default()) };
    let id = desk.find(batch)?.id;
    let history = desk.store()?.release_history(id)?;
    let release = ReleasedRevision {
        batch: batch.clone(),
        number: history.of_revision(*revision).map_or(0, |it| it.signoff.number),
        revision: *revision,
        delivery: desk.store()?.revision(id, *revision)?.delivery,
    };
    Ok(Lookback::new(Earlier::of_format1(desk, contract, release)))
}

/// What a new delivery's rules see, and what it must keep to see the same again.
pub fn pin_earlier_releases(
    desk: &Desk,
    contract: &Arc<Contract>,
    batch: &BatchName,
) -> Result<(Lookback, Option<EarlierReleases>)> {
    contract.load_lists()?;
    let lookups = open_masters(desk, contract, pins_now(desk, contract, batch)?)?;
    if !contract.looks_back() {
        return Ok((Lookback::default().with(lookups), None));
    }
    // The first import has not made the store yet.
    let (earlier, mark) = match desk.store.get() {
        Some(store) => store.history_mark().and_then(|mark| Ok((Earlier::at(desk, contract, batch, &mark)?, mark)))?,
        None => (Earlier::of(desk, contract, Vec::new()), HistoryMark::default()),
    };
    pin(earlier, mark, lookups)
}

/// The same for a delivery that is read again, which sees the releases before it as they will be restated.
pub fn pin_restated_releases(
    desk: &Desk,
    contract: &Arc<Contract>,
    batch: &BatchName,
    mark: &HistoryMark,
    restated: &Restated,
) -> Result<(Lookback, Option<EarlierReleases>)> {
    contract.load_lists()?;
    let lookups = open_masters(desk, contract, pins_now(desk, contract, batch)?)?;
    if !contract.looks_back() {
        return Ok((Lookback::default().with(lookups), None));
    }
    pin(Earlier::of(desk, contract, desk.store()?.restated_before(batch, mark, restated)?), mark.clone(), lookups)
}

fn pin(earlier: Earlier, mark: HistoryMark, lookups: Lookups) -> Result<(Lookback, Option<EarlierReleases>)> {
    if !earlier.is_empty() {
        earlier.store_index()?;
    }

    let pinned = earlier.pinned_at(mark);
    Ok((Lookback::new(earlier).with(lookups), Some(pinned)))
}
