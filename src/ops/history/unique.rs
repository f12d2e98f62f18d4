//! Looks for a batch's unique values in the other batches, whatever their contracts declared.

use super::among::Among;
use crate::contract::Contract;
use crate::gates::{SharedKeys, unique_entries_in, unique_key};
use crate::model::{BatchName, GateKind, same_column};
use crate::ops::desk::Desk;
use crate::ops::read::open_revision;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::{DeliveryId, KeyEntries, RevisionInUse};
use crate::support::Result;
use crate::validate::inputs_text;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// Where another contract has our unique columns: under the same names, or else renamed.
fn columns_in(ours: &Contract, theirs: &Contract) -> Option<Vec<usize>> {
    let unique = &ours.gates.unique;
    let position = |of: &Contract, name: &str| of.columns().iter().position(|it| same_column(&it.name, name));
    if let Some(named) = unique.iter().map(|&at| position(theirs, &ours.fields[at].name)).collect() {
        return Some(named);
    }

    // Columns were renamed if others play their part, and each of those is either ours too or gone.
    let as_key = (*unique == ours.key).then(|| theirs.key.clone());
    let as_id = (unique[..] == *ours.id.as_slice()).then(|| Vec::from_iter(theirs.id));
    let is_renamed =
        |(&own, &their): (&usize, &usize)| position(ours, &theirs.fields[their].name).is_none_or(|at| at == own);
    let mut candidates = [Some(theirs.gates.unique.clone()), as_key, as_id].into_iter().flatten();
    candidates.find(|columns| columns.len() == unique.len() && unique.iter().zip(columns).all(is_renamed))
}

fn rivals(desk: &Desk, reader: &RevisionReader, among: Among) -> Result<Vec<RevisionInUse>> {
    if reader.contract.gates.unique.is_empty() {
        return Ok(Vec::new());
    }
    let mut rivals = desk.store()?.revisions_in_use(&reader.delivery.batch)?;
    rivals.retain(|it| among == Among::InUse || it.release.is_some());
    Ok(rivals)
}

/// The batches that lack the unique columns. None counts once a release under the gate shows that this was accepted.
pub(super) fn batches_without_columns(desk: &Desk, reader: &RevisionReader, among: Among) -> Result<Vec<BatchName>> {
    let ours = &*reader.contract;
    if ours.gates.unique.is_empty() {
        return Ok(Vec::new());
    }
    let declares = |theirs: &Contract| columns_in(ours, theirs).as_ref() == Some(&theirs.gates.unique);
    for last in desk.store()?.last_released(&reader.delivery.batch, 1)? {
        if declares(&*desk.contract(&last.contract)?) {
            return Ok(Vec::new());
        }
    }

    let mut lacking = Vec::new();
    for rival in rivals(desk, reader, among)? {
        let theirs = desk.contract(&rival.contract)?;
        if rival.release.is_some() && declares(&theirs) {
            return Ok(Vec::new());
        }
        lacking.extend(columns_in(ours, &theirs).is_none().then_some(rival.batch));
    }
    lacking.dedup();
    Ok(lacking)
}

/// Works out the entries that the index lacks: those of batches that did not declare our columns unique.
fn each_unindexed(
    desk: &Desk,
    ours: &Contract,
    rivals: &[RevisionInUse],
    mut each: impl FnMut(KeyEntries) -> Result<()>,
) -> Result<()> {
    for rival in rivals.iter().filter(|it| it.contract != ours.hash) {
        let names = |columns: &[usize]| Vec::from_iter(columns.iter().map(|&at| ours.fields[at].name.to_lowercase()));
        let parts = [&ours.gates.unique[..], &ours.key, ours.id.as_slice()].map(|it| names(it).join("\0"));
        let subject = format!("unique {} {}", rival.revision, parts.join("\n"));
        if desk.store()?.is_indexed(rival.delivery, &subject)? {
            continue;
        }

        let theirs = desk.contract(&rival.contract)?;
        let entries = match columns_in(ours, &theirs) {
            None => continue,
            Some(columns) if columns == theirs.gates.unique => Vec::new(),
            Some(columns) => {
                let reader = open_revision(desk, rival.delivery, rival.revision)?;
                unique_entries_in(&reader, &columns, reader.blocks())?
            }
        };
        each(KeyEntries { delivery: rival.delivery, subject, entries })?;
    }
    Ok(())
}

/// Adds the other batches to the index, so that each is read only once for a new `unique` gate.
pub fn store_unique_index(desk: &Desk, reader: &RevisionReader) -> Result<()> {
    let store = desk.store()?;
    let rivals = rivals(desk, reader, Among::InUse)?;
    each_unindexed(desk, &reader.contract, &rivals, |entries| store.add_key_entries(&entries))
}

/// The other batches, and what the store's index lacks of them.
struct Search<'a> {
    desk: &'a Desk,
    ours: &'a Contract,
    own: DeliveryId,
    rivals: HashMap<DeliveryId, Vec<RevisionInUse>>,
    unstored: HashMap<i64, Vec<(DeliveryId, u32)>>,
    readers: HashMap<(DeliveryId, u32), RevisionReader>,
}

/// The accepted rows of `blocks` whose unique columns are accepted in another batch too. It writes nothing.
pub fn find_shared_keys(
    desk: &Desk,
    reader: &RevisionReader,
    own: DeliveryId,
    blocks: Vec<u32>,
    among: Among,
) -> Result<Option<SharedKeys>> {
    let rivals = if blocks.is_empty() { Vec::new() } else { rivals(desk, reader, among)? };
    if rivals.is_empty() {
        return Ok(None);
    }
    let mut search = Search::new(desk, &reader.contract, own, rivals)?;
    let columns = &reader.contract.gates.unique;
    let with_keys = |decoded: DecodedBlock| {
        let key = |index| Some((index, unique_key(reader, columns, &decoded, index)?));
        Ok((decoded.accepted().filter_map(key).collect::<Vec<_>>(), decoded))
    };

    let mut shared = None::<SharedKeys>;
    reader.scan(blocks, with_keys, |(keys, decoded)| {
        let taken = search.taken(keys.iter().map(|(_, (hash, _))| *hash).collect())?;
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

impl<'a> Search<'a> {
    fn new(desk: &'a Desk, ours: &'a Contract, own: DeliveryId, all: Vec<RevisionInUse>) -> Result<Self> {
        let mut unstored = HashMap::<i64, Vec<_>>::default();
        each_unindexed(desk, ours, &all, |KeyEntries { delivery, entries, .. }| {
            entries.into_iter().for_each(|(hash, block)| unstored.entry(hash).or_default().push((delivery, block)));
            Ok(())
        })?;

        let mut rivals = HashMap::<DeliveryId, Vec<_>>::default();
        all.into_iter().for_each(|rival| rivals.entry(rival.delivery).or_default().push(rival));
        Ok(Self { desk, ours, own, rivals, unstored, readers: HashMap::default() })
    }

    /// The keys with these hashes that another batch has accepted, each with that batch.
    fn taken(&mut self, mut hashes: Vec<i64>) -> Result<HashMap<String, BatchName>> {
        let store = self.desk.store()?;
        let mut places = BTreeMap::<(DeliveryId, u32), HashSet<i64>>::new();
        hashes.sort_unstable();
        store.read(|| {
            for &hash in &hashes {
                let stored = store.key_places(hash)?;
                let all = stored.iter().chain(self.unstored.get(&hash).into_iter().flatten());
                for place in all.filter(|(delivery, _)| self.rivals.contains_key(delivery)) {
                    places.entry(*place).or_default().insert(hash);
                }
            }
            Ok(())
        })?;

        let mut taken = HashMap::default();
        for ((delivery, block), hashes) in places {
            for rival in self.rivals[&delivery].clone() {
                let keys = self.keys_in(&rival, block)?.into_iter().filter(|(hash, _)| hashes.contains(hash));
                taken.extend(keys.map(|(_, key)| (key, rival.batch.clone())));
            }
        }
        Ok(taken)
    }

    /// The keys of a block's accepted rows. A later batch that the gate already holds has none that count.
    fn keys_in(&mut self, rival: &RevisionInUse, block: u32) -> Result<Vec<(i64, String)>> {
        if rival.release.is_none()
            && rival.delivery > self.own
            && self.desk.find(&rival.batch)?.brief.failed_gates.contains(&GateKind::Unique)
        {
            return Ok(Vec::new());
        }

        let id = (rival.delivery, rival.revision);
        if !self.readers.contains_key(&id) {
            self.readers.insert(id, open_revision(self.desk, rival.delivery, rival.revision)?);
        }
        let reader = &self.readers[&id];
        let columns = columns_in(self.ours, &reader.contract).filter(|_| (block as usize) < reader.summaries().len());
        let Some(columns) = columns else { return Ok(Vec::new()) };
        let decoded = reader.open(block)?;
        Ok(decoded.accepted().filter_map(|index| unique_key(reader, &columns, &decoded, index)).collect())
    }
}
