//! The part of a batch's history that reads no rows.

use super::among::Among;
use super::balances::neighbours;
use super::unique::batches_without_columns;
use crate::gates::{History, Repeat};
use crate::model::BatchName;
use crate::ops::desk::Desk;
use crate::ops::read::lookup_states;
use crate::revision::RevisionReader;
use crate::store::{BatchHead, DeliveryId};
use crate::support::Result;

/// All of the history that costs little to find. The caller adds what takes reading rows.
pub fn history_of(desk: &Desk, reader: &RevisionReader, own: DeliveryId, among: Among) -> Result<History> {
    let counts: fn(&BatchHead) -> bool = match among {
        Among::InUse => |it| !it.is_retracted(),
        Among::Published => |it| it.release_in_force().is_some(),
    };
    let earlier = match &reader.contract.gates.volume {
        Some(volume) => desk.store()?.batches_before(&reader.delivery.batch, volume.last, counts)?,
        None => Vec::new(),
    };
    Ok(History {
        repeat_of: repeat_of(desk, reader, own, counts)?,
        earlier_rows: earlier.iter().map(|it| it.brief.rows.records()).collect(),
        without_unique_columns: batches_without_columns(desk, reader, among)?,
        unordered: unordered_release(desk, reader)?,
        neighbours: neighbours(desk, reader, counts)?,
        lookups: lookup_states(desk, reader)?,
        ..History::default()
    })
}

fn unordered_release(desk: &Desk, reader: &RevisionReader) -> Result<Option<BatchName>> {
    if !reader.contract.looks_back() {
        return Ok(None);
    }
    let store = desk.store()?;
    Ok(store.releases_before(&reader.delivery.batch, &store.history_mark()?)?.unclear)
}

/// Of two batches with the same bytes or text, only the later is the repeat.
fn repeat_of(
    desk: &Desk,
    reader: &RevisionReader,
    own: DeliveryId,
    counts: fn(&BatchHead) -> bool,
) -> Result<Option<Repeat>> {
    let store = desk.store()?;
    let name = &reader.delivery.batch;
    let own = own.with_bytes(&reader.delivery);
    for earlier in store.deliveries_like(&reader.delivery)?.into_iter().take_while(|id| *id != own) {
        let other = store
            .batch_of(store.newest_reading(earlier)?)?
            .filter(|it| it.name != *name && it.name.dataset() == name.dataset());
        if let Some(other) = other.filter(counts) {
            let is_repacked = store.delivery(earlier)?.sha256 != reader.delivery.sha256;
            return Ok(Some(Repeat { batch: other.name, is_repacked }));
        }
    }
    Ok(None)
}
