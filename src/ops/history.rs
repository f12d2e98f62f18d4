//! What the rest of a dataset says about a batch, for the gates that look beyond it.

use super::desk::Desk;
use super::read::open_revision;
use crate::gates::{History, SharedKeys, unique_key};
use crate::model::GateKind;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::DeliveryId;
use crate::support::Result;
use crate::validate::inputs_text;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

/// All of the history that costs little to find; the shared keys are passed in.
pub(super) fn history_of(
    desk: &Desk,
    reader: &RevisionReader,
    own: DeliveryId,
    shared_keys: Option<SharedKeys>,
) -> Result<History> {
    let store = desk.store()?;
    let name = &reader.delivery.batch;
    let mut repeat_of = None;
    // Of two batches with the same bytes, only the later is the repeat.
    for earlier in store.deliveries_of_bytes(&reader.delivery.sha256)?.into_iter().take_while(|id| *id != own) {
        let other = store
            .batch_of(earlier)?
            .filter(|it| it.name != *name && it.name.dataset() == name.dataset() && !it.is_retracted());
        if let Some(other) = other {
            repeat_of = Some(other.name);
            break;
        }
    }

    let earlier = reader
        .contract
        .gates
        .volume
        .as_ref()
        .map(|volume| store.batches_before(name, volume.last, |it| !it.is_retracted()))
        .transpose()?;
    let earlier_rows = earlier.iter().flatten().map(|it| it.brief.rows.records()).collect();
    Ok(History { repeat_of, earlier_rows, shared_keys })
}

/// The accepted rows of `blocks` whose unique columns are accepted in another batch too.
pub(super) fn find_shared_keys(
    desk: &Desk,
    reader: &RevisionReader,
    own: DeliveryId,
    blocks: Vec<u32>,
) -> Result<Option<SharedKeys>> {
    let store = desk.store()?;
    let columns = &reader.contract.gates.unique;
    let mut others = HashMap::<DeliveryId, Option<RevisionReader>>::default();
    let mut shared = None::<SharedKeys>;
    let of_block = |decoded: DecodedBlock| {
        let keys: Vec<_> = decoded
            .accepted()
            .filter_map(|index| Some((index, unique_key(reader, columns, &decoded, index)?)))
            .collect();
        Ok((decoded, keys))
    };

    reader.scan(blocks.into_iter().filter(|_| !columns.is_empty()), of_block, |(decoded, keys)| {
        let mut hashes: Vec<i64> = keys.iter().map(|(_, (hash, _))| *hash).collect();
        hashes.sort_unstable();
        let mut places: BTreeMap<(DeliveryId, u32), HashSet<i64>> = BTreeMap::new();
        for (hash, delivery, block) in store.unique_key_places(&hashes, own)? {
            places.entry((delivery, block)).or_default().insert(hash);
        }
        let mut taken = HashMap::default();
        for ((delivery, block), hashes) in places {
            if let Entry::Vacant(entry) = others.entry(delivery) {
                entry.insert(rival_batch(desk, reader, own, delivery)?);
            }
            let Some(other) = others[&delivery].as_ref().filter(|other| (block as usize) < other.summaries().len())
            else {
                continue;
            };
            let theirs = other.open(block)?;
            let their_keys =
                theirs.accepted().filter_map(|index| unique_key(other, &other.contract.gates.unique, &theirs, index));
            taken.extend(
                their_keys
                    .filter(|(hash, _)| hashes.contains(hash))
                    .map(|(_, key)| (key, other.delivery.batch.clone())),
            );
        }
        for (index, other) in keys.iter().filter_map(|(index, (_, key))| Some((*index, taken.get(key)?))) {
            let first = || SharedKeys {
                rows: 0,
                line: decoded.block.line(index),
                key: inputs_text(&reader.contract, &decoded.block, index, columns),
                other: other.clone(),
            };
            shared.get_or_insert_with(first).rows += 1;
        }
        Ok(())
    })?;
    Ok(shared)
}

/// Another batch's latest revision, if `delivery` is behind it. A later batch that the gate already holds is no rival.
fn rival_batch(
    desk: &Desk,
    reader: &RevisionReader,
    own: DeliveryId,
    delivery: DeliveryId,
) -> Result<Option<RevisionReader>> {
    let other = desk
        .store()?
        .batch_of(delivery)?
        .filter(|it| it.delivery == delivery && !it.is_retracted() && it.name != reader.delivery.batch);
    let other = other.filter(|it| delivery < own || !it.brief.failed_gates.contains(&GateKind::Unique));
    other.map(|it| open_revision(desk, delivery, it.revision)).transpose()
}
