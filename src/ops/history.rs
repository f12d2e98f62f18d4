//! What the rest of a dataset says about a batch, for the gates that look beyond it.

use super::Desk;
use crate::check::{History, Ledger, Opened, SharedKeys, has_key, inputs_text, portable_key};
use crate::model::Result;
use crate::store::DeliveryId;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A row's values in the `unique` gate's columns, and their hash; `None` if they are not all there.
fn unique_key(ledger: &Ledger, columns: &[usize], opened: &Opened, index: usize) -> Option<(i64, String)> {
    let is_there = has_key(&ledger.contract, columns, &opened.block, index)
        && !columns.iter().all(|&at| opened.block.columns[at].is_null(index));
    let key = is_there.then(|| portable_key(&ledger.contract, columns, &opened.block, index))?;
    Some((xxh3_64_with_seed(key.as_bytes(), xxh3_64(ledger.delivery.batch.dataset().as_bytes())) as i64, key))
}

/// The sorted index entries of these blocks for the `unique` gate: a hash and a block's number.
pub(super) fn unique_entries(ledger: &Ledger, blocks: Vec<u32>) -> Result<Vec<(i64, u32)>> {
    let (columns, mut entries) = (&ledger.contract.gates.unique, Vec::new());
    let of_block = |opened: Opened| {
        Ok((0..opened.block.len())
            .filter_map(|index| Some((unique_key(ledger, columns, &opened, index)?.0, opened.number)))
            .collect::<Vec<_>>())
    };
    ledger.scan(blocks.into_iter().filter(|_| !columns.is_empty()), of_block, |more| {
        entries.extend(more);
        Ok(())
    })?;
    entries.sort_unstable();
    Ok(entries)
}

impl Desk {
    /// All of the history that costs little to find; the shared keys are passed in.
    pub(super) fn history(&self, ledger: &Ledger, own: DeliveryId, shared_keys: Option<SharedKeys>) -> Result<History> {
        let (store, name) = (self.store()?, &ledger.delivery.batch);
        let mut repeat_of = None;
        // Of two batches with the same bytes, only the later is the repeat.
        for earlier in store.deliveries_of_bytes(&ledger.delivery.sha256)?.into_iter().take_while(|id| *id != own) {
            let other = store
                .batch_of(earlier)?
                .filter(|it| it.name != *name && it.name.dataset() == name.dataset() && !it.is_retracted);
            if let Some(other) = other {
                repeat_of = Some(other.name);
                break;
            }
        }
        let earlier = ledger
            .contract
            .gates
            .volume
            .as_ref()
            .map(|volume| store.batches_before(name, false, volume.last))
            .transpose()?;
        let earlier_rows = earlier.iter().flatten().map(|it| it.brief.rows.all() - it.brief.rows.dismissed).collect();
        Ok(History { repeat_of, earlier_rows, shared_keys })
    }

    /// The accepted rows of `blocks` whose unique columns are accepted in another batch too.
    pub(super) fn shared_keys(&self, ledger: &Ledger, own: DeliveryId, blocks: Vec<u32>) -> Result<Option<SharedKeys>> {
        let (store, columns) = (self.store()?, &ledger.contract.gates.unique);
        let (mut others, mut shared) = (HashMap::<DeliveryId, Option<Ledger>>::default(), None::<SharedKeys>);
        let of_block = |opened: Opened| {
            let keys: Vec<_> = opened
                .accepted()
                .filter_map(|index| Some((index, unique_key(ledger, columns, &opened, index)?)))
                .collect();
            Ok((opened, keys))
        };
        ledger.scan(blocks.into_iter().filter(|_| !columns.is_empty()), of_block, |(opened, keys)| {
            let mut hashes: Vec<i64> = keys.iter().map(|(_, (hash, _))| *hash).collect();
            hashes.sort_unstable();
            let mut places: BTreeMap<(DeliveryId, u32), HashSet<i64>> = BTreeMap::new();
            for (hash, delivery, block) in store.unique_key_places(&hashes, own)? {
                places.entry((delivery, block)).or_default().insert(hash);
            }
            let mut taken = HashMap::default();
            for ((delivery, block), hashes) in places {
                if let Entry::Vacant(entry) = others.entry(delivery) {
                    entry.insert(self.rival(ledger, own, delivery)?);
                }
                let Some(other) = others[&delivery].as_ref().filter(|other| (block as usize) < other.summaries().len())
                else {
                    continue;
                };
                let theirs = other.open(block)?;
                let their_keys = theirs
                    .accepted()
                    .filter_map(|index| unique_key(other, &other.contract.gates.unique, &theirs, index));
                taken.extend(
                    their_keys
                        .filter(|(hash, _)| hashes.contains(hash))
                        .map(|(_, key)| (key, other.delivery.batch.clone())),
                );
            }
            for (index, other) in keys.iter().filter_map(|(index, (_, key))| Some((*index, taken.get(key)?))) {
                let first = || SharedKeys {
                    rows: 0,
                    line: opened.block.line(index),
                    key: inputs_text(&ledger.contract, &opened.block, index, columns),
                    other: other.clone(),
                };
                shared.get_or_insert_with(first).rows += 1;
            }
            Ok(())
        })?;
        Ok(shared)
    }

    /// Another batch's latest revision, if `delivery` is behind it. A later batch that the gate already holds is no rival.
    fn rival(&self, ledger: &Ledger, own: DeliveryId, delivery: DeliveryId) -> Result<Option<Ledger>> {
        let other = self
            .store()?
            .batch_of(delivery)?
            .filter(|it| it.delivery == delivery && !it.is_retracted && it.name != ledger.delivery.batch);
        let other = other.filter(|it| delivery < own || !it.brief.failed_gates.iter().any(|gate| gate == "unique"));
        other.map(|it| self.ledger(delivery, it.revision)).transpose()
    }
}
