//! Finds the rows of other batches that have some of a batch's unique keys. It reads each of their blocks once.

use super::revision::open_revision;
use crate::block::OtherRevision;
use crate::contract::Contract;
use crate::gates::{Comparison, Occurrences, OtherRow, OtherRows, unique_key};
use crate::model::RowState;
use crate::ops::desk::Desk;
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::DeliveryId;
use crate::support::{Progress, Result};
use foldhash::{HashMap, HashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A revision to search.
#[derive(Clone)]
pub struct Searched {
    pub delivery: DeliveryId,
    pub name: Arc<OtherRevision>,
}

impl Searched {
    /// With how its rows are compared with ours; `None` if they cannot be.
    pub fn open(&self, desk: &Desk, ours: &Contract) -> Result<Option<(RevisionReader, Comparison)>> {
        let mut reader = open_revision(desk, self.delivery, self.name.revision)?;
        reader.progress = Progress::default();
        Ok(Comparison::between(ours, &reader.contract).map(|comparison| (reader, comparison)))
    }
}

/// Where the index says that some keys may be.
#[derive(Default)]
pub struct KeySearch {
    /// Entries that the store's index lacks.
    pub unstored: HashMap<i64, Vec<(DeliveryId, u32)>>,
    /// The hashes that have a place.
    pub hashes: HashSet<i64>,
    /// Our blocks that have those.
    pub own_blocks: Vec<u32>,
    places: BTreeMap<DeliveryId, BTreeSet<u32>>,
}

impl KeySearch {
    /// Looks up the keys of the rows of `blocks` that `asked` picks, in the deliveries that `counts` allows.
    pub fn look_up(
        &mut self,
        desk: &Desk,
        reader: &RevisionReader,
        blocks: Vec<u32>,
        asked: impl Fn(&DecodedBlock, usize) -> bool + Sync,
        counts: impl Fn(DeliveryId) -> bool,
    ) -> Result<()> {
        let store = desk.store()?;
        let hashes_of = |decoded: DecodedBlock| {
            let hash = |index| Some(unique_key(reader, &reader.contract.gates.unique, &decoded, index)?.0);
            let mut hashes =
                Vec::from_iter((0..decoded.block.len()).filter(|&it| asked(&decoded, it)).filter_map(hash));
            hashes.sort_unstable();
            hashes.dedup();
            Ok((decoded.number, hashes))
        };

        reader.scan(blocks, hashes_of, |(number, hashes)| {
            let mut has_place = false;
            store.read(|| {
                for hash in hashes {
                    let stored = store.key_places(hash)?;
                    let all = stored.iter().chain(self.unstored.get(&hash).into_iter().flatten());
                    for &(delivery, block) in all.filter(|(delivery, _)| counts(*delivery)) {
                        self.places.entry(delivery).or_default().insert(block);
                        self.hashes.insert(hash);
                        has_place = true;
                    }
                }
                Ok(())
            })?;
            self.own_blocks.extend(has_place.then_some(number));
            Ok(())
        })
    }

    /// The deliveries that may have one of the keys.
    pub fn deliveries(&self) -> impl Iterator<Item = DeliveryId> {
        self.places.keys().copied()
    }

    /// The accepted rows with these keys in some revisions of those deliveries.
    pub fn read(&self, desk: &Desk, ours: &Contract, revisions: &[Searched]) -> Result<OtherRows> {
        let mut found = OtherRows::default();
        for (source, revision) in (0..).zip(revisions) {
            let Some((reader, comparison)) = revision.open(desk, ours)? else { continue };
            let blocks = self.places.get(&revision.delivery).into_iter().flatten().copied();
            let blocks = blocks.filter(|&block| (block as usize) < reader.summaries().len());
            let compare = |decoded| Ok((comparison.rows(&reader, &decoded, &self.hashes, |_| false), decoded));

            let mut occurrences = Occurrences::default();
            reader.scan(blocks, compare, |(rows, decoded)| {
                for compared in rows {
                    let index = compared.index;
                    let recorded = decoded.block.note(index).and_then(|it| Some(it.counterpart.as_ref()?.occurrence));
                    let occurrence = occurrences.next(&compared, recorded);
                    if decoded.block.state(index) == RowState::Accepted {
                        let row = OtherRow { source, row: decoded.row(index), line: decoded.block.line(index) };
                        found.add(&compared, occurrence, row);
                    }
                }
                desk.progress.advance(0)
            })?;
        }
        Ok(found)
    }
}
