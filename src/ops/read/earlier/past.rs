//! The search for keys in the releases before a batch.

use super::index::PLACE_BITS;
use super::releases::{Portion, Releases};
use crate::contract::Contract;
use crate::model::{BatchName, BatchRef};
use crate::ops::desk::Desk;
use crate::revision::{Delivery, EarlierReleases, HistoryMark};
use crate::store::{DeliveryId, KeyEntries, KeyPlace, KeyScope, ReleasedRevision, Restated};
use crate::support::{HashFilter, Result};
use crate::validate::{BLOCK_MASK, Keys, Past, PastValues};
use crate::value::NULL;
use foldhash::HashMap;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Once more keys than this have been asked for, most blocks of a release would be read, and so it is read whole.
const MAX_KEYS_BY_INDEX: usize = 32;
/// To look up one key in the index takes about as long as to read so many of its entries.
const ENTRIES_PER_LOOK_UP: usize = 4_000;

/// The releases in force before a batch, at one moment of the store's history.
pub struct Earlier {
    releases: Releases,
    by_delivery: HashMap<DeliveryId, usize>,
    keys_asked: AtomicUsize,
    /// By column; `None` until they are first needed.
    departures: Mutex<Option<HashMap<usize, Departures>>>,
}

/// What is known of one column's departures besides the store's index.
#[derive(Default)]
struct Departures {
    /// Those that it lacks. A reader may not write them there.
    unstored: Arc<Vec<KeyEntries>>,
    keys_asked: usize,
    /// Of all of them, once so many keys have been asked for that it pays. It turns away the keys that are new.
    filter: Option<Arc<HashFilter>>,
}

/// By release and block, the positions of the keys that may be there.
type Places = BTreeMap<(usize, u32), Vec<usize>>;

impl Earlier {
    pub fn at(desk: &Desk, contract: &Arc<Contract>, batch: &BatchName, mark: &HistoryMark) -> Result<Self> {
        let releases = desk.store()?.releases_before(batch, mark)?.items;
        Ok(Self::of(desk, contract, releases))
    }

    /// As they will be once some revisions are published.
    pub fn restated(desk: &Desk, contract: &Arc<Contract>, batch: &BatchName, restated: &Restated) -> Result<Self> {
        let store = desk.store()?;
        Ok(Self::of(desk, contract, store.restated_before(batch, &store.history_mark()?, restated)?))
    }

    pub(super) fn of(desk: &Desk, contract: &Arc<Contract>, releases: Vec<ReleasedRevision>) -> Self {
        Self {
            by_delivery: releases.iter().enumerate().map(|(release, it)| (it.delivery, release)).collect(),
            releases: Releases::new(desk, contract, releases),
            keys_asked: AtomicUsize::default(),
            departures: Mutex::default(),
        }
    }

    /// The one release that a delivery of format 1 read.
    pub(super) fn of_format1(desk: &Desk, contract: &Arc<Contract>, release: ReleasedRevision) -> Self {
        let mut earlier = Self::of(desk, contract, vec![release]);
        earlier.releases.is_format1 = true;
        earlier
    }

    pub fn is_empty(&self) -> bool {
        self.releases.all.is_empty()
    }

    /// What a delivery keeps in order to see these releases again.
    pub(super) fn pinned_at(&self, mark: HistoryMark) -> EarlierReleases {
        let count = self.releases.all.len() as u64;
        EarlierReleases { mark, count, fingerprint: self.releases.fingerprints[0], columns_found_empty: Vec::new() }
    }

    /// Whether these are the releases that a delivery was compared with.
    pub fn is_pinned_by(&self, delivery: &Delivery) -> bool {
        delivery.earlier.as_ref().is_some_and(|pinned| pinned.fingerprint == self.releases.fingerprints[0])
    }

    /// Brings the store's index up to date.
    pub fn store_index(&self) -> Result<()> {
        let store = self.releases.desk.store()?;
        self.releases.each_unindexed(|_, entries| store.add_key_entries(&entries))?;
        *self.departures.lock() = Some(HashMap::default());
        if self.is_empty() { Ok(()) } else { self.releases.store_places() }
    }

    /// Where the index has some keys, which are given by their positions and hashes.
    fn places(&self, scope: KeyScope, keys: &[(usize, u64)], unstored: &[KeyEntries]) -> Result<Places> {
        let mut places = Places::new();
        // A hash's low bits carry its place among `keys`.
        for keys in keys.chunks(BLOCK_MASK as usize) {
            let mut wanted = Vec::from_iter(keys.iter().zip(0..).map(|((_, hash), at)| hash & !BLOCK_MASK | at));
            wanted.sort_unstable();
            let mut add = |KeyPlace { wanted, delivery, block }| {
                if let Some(&release) = self.by_delivery.get(&delivery) {
                    places.entry((release, block)).or_default().push(keys[(wanted & BLOCK_MASK) as usize].0);
                }
            };
            self.releases.desk.store()?.each_key_place(scope, &wanted, unstored, &mut add)?;
        }
        Ok(places)
    }

    /// The places of a few keys in one release; `None` if it is better read whole.
    fn places_in(&self, release: usize, keys: &Keys) -> Result<Option<Places>> {
        let asked = keys.hashes().len() + self.keys_asked.fetch_add(keys.hashes().len(), Ordering::Relaxed);
        if asked > MAX_KEYS_BY_INDEX || self.releases.is_kept(Portion { release, block: None }) {
            return Ok(None);
        }
        let keys = Vec::from_iter(keys.hashes().iter().map(|hash| hash & PLACE_BITS).enumerate());
        self.releases.places_scope(release)?.map(|scope| self.places(scope, &keys, &[])).transpose()
    }

    /// Where some keys last had a value before they left.
    fn departed_from(&self, of: usize, mut keys: Vec<(usize, u64)>) -> Result<Places> {
        let store = self.releases.desk.store()?;
        let scope = self.releases.departures_scope(of);
        let mut all = self.departures.lock();
        if all.is_none() {
            let mut unstored = HashMap::<usize, Vec<KeyEntries>>::default();
            self.releases.each_unindexed(|of, more| {
                unstored.entry(of).or_default().push(more);
                Ok(())
            })?;
            let of_column = |(of, unstored)| (of, Departures { unstored: Arc::new(unstored), ..Departures::default() });
            *all = Some(unstored.into_iter().map(of_column).collect());
        }

        let known = all.get_or_insert_default().entry(of).or_default();
        known.keys_asked += keys.len();
        if known.filter.is_none()
            && known.keys_asked > MAX_KEYS_BY_INDEX
            && known.keys_asked * ENTRIES_PER_LOOK_UP > store.key_count(scope)?
        {
            known.filter = Some(store.key_filter(scope, &known.unstored)?.into());
        }
        let filter = known.filter.clone();
        let unstored = known.unstored.clone();
        drop(all);

        keys.retain(|&(_, hash)| filter.as_ref().is_none_or(|it| it.may_have(hash)));
        self.places(scope, &keys, &unstored)
    }

    /// Offers what some blocks have for the keys. An empty value counts only in the release `from`.
    fn read(&self, of: usize, keys: &Keys, from: usize, places: Places, found: &mut PastValues) -> Result<()> {
        for ((release, block), mut positions) in places {
            positions.retain(|&at| found.get(at).is_none_or(|it| it.release == release || it.is_null()));
            if positions.is_empty() {
                continue;
            }
            let rows = self.releases.rows(Portion { release, block: Some(block) })?;
            let Some(column) = rows.columns.get(&of) else { continue };
            let numbers = rows.keys.find(&keys.pick(positions.iter().copied()));
            let listed = positions.into_iter().zip(numbers).filter_map(|(at, key)| Some((at, key?)));
            found.offer(
                release,
                column,
                listed.filter(|&(_, key)| release == from || column.cells[key as usize].value != NULL),
            );
        }
        Ok(())
    }
}

impl Past for Earlier {
    fn find(&self, of: usize, keys: &Keys, from: usize) -> Result<PastValues> {
        let mut found = PastValues::none(keys);
        if from >= self.releases.all.len() {
            return Ok(found);
        }
        if let Some(places) = self.places_in(from, keys)? {
            self.read(of, keys, from, places, &mut found)?;
        } else {
            let nearest = self.releases.rows(Portion { release: from, block: None })?;
            if let Some(column) = nearest.columns.get(&of) {
                let numbers = nearest.keys.find(keys).into_iter().enumerate();
                found.offer(from, column, numbers.filter_map(|(at, key)| Some((at, key?))));
            }
        }
        if from + 1 == self.releases.all.len() {
            return Ok(found);
        }

        let is_missing = |&(at, _): &(usize, u64)| found.get(at).is_none_or(|it| it.is_null());
        let missing = Vec::from_iter(keys.hashes().iter().copied().enumerate().filter(is_missing));
        if !missing.is_empty() {
            let older = self.departed_from(of, missing)?.split_off(&(from + 1, 0));
            self.read(of, keys, from, older, &mut found)?;
        }
        Ok(found)
    }

    fn name(&self, release: usize) -> Option<BatchRef> {
        self.releases.all.get(release).map(ReleasedRevision::name)
    }
}
