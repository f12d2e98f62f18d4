//! Finds a key's last published value, however far back, without reading every release.
//!
//! Most keys are in the nearest release. For the rest there is an index of departures: the keys that have a value in
//! one release and none in the next. It grows with the keys that come and go, and a new key costs one look-up.

use super::masters::{open_masters, pins_now};
use super::revision::open_revision;
use crate::contract::Contract;
use crate::model::{BatchName, BatchRef, LookupPin};
use crate::ops::desk::Desk;
use crate::revision::{Delivery, EarlierReleases, HistoryMark, PastReading, read_past_column};
use crate::store::{DeliveryId, KeyEntries, ReleasedRevision, Restated};
use crate::support::{Progress, Result};
use crate::validate::{Lookback, Lookups, Past, PastColumn, PastValue, looked_at};
use foldhash::HashMap;
use parking_lot::Mutex;
use std::sync::Arc;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Older releases are dropped from memory once they hold this many values.
const MAX_KEPT_VALUES: usize = 2_000_000;

/// The releases in force before a batch, at one moment of the store's history.
pub struct Earlier {
    desk: Desk,
    contract: Arc<Contract>,
    /// Nearest first.
    releases: Vec<ReleasedRevision>,
    /// For each release, and then for none: a hash of it and all before it, and of how rows are matched.
    fingerprints: Vec<u64>,
    is_format1: bool,
    columns: Mutex<HashMap<Portion, Arc<PastColumn>>>,
    /// By column, the departures that the store's index lacks. A reader may not write them there.
    unstored: Mutex<HashMap<usize, Arc<Departures>>>,
}

/// One column of a release, or of one of its blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Portion {
    release: usize,
    of: usize,
    block: Option<u32>,
}

/// By the hash of a key, the blocks in which it last stood.
type Departures = HashMap<i64, Vec<(DeliveryId, u32)>>;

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
    Ok(Lookback::new(Earlier { is_format1: true, ..Earlier::of(desk, contract, vec![release]) }))
}

/// What a new delivery's rules see, and what it must keep to see the same again.
pub fn pin_earlier_releases(
    desk: &Desk,
    contract: &Arc<Contract>,
    batch: &BatchName,
) -> Result<(Lookback, Option<EarlierReleases>)> {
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

    let count = earlier.releases.len() as u64;
    let pinned = EarlierReleases { mark, count, fingerprint: earlier.fingerprints[0], columns_found_empty: Vec::new() };
    Ok((Lookback::new(earlier).with(lookups), Some(pinned)))
}

/// The names that say how rows are matched, whatever their letter case.
fn key_names(contract: &Contract) -> String {
    contract.previous_by.iter().map(|&at| contract.fields[at].name.to_lowercase() + "\0").collect()
}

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

    fn of(desk: &Desk, contract: &Arc<Contract>, releases: Vec<ReleasedRevision>) -> Self {
        let mut fingerprint = xxh3_64(key_names(contract).as_bytes());
        let mut fingerprints = vec![fingerprint];
        for release in releases.iter().rev() {
            let identity = [release.delivery.number(), release.revision.into()].map(i64::to_le_bytes);
            fingerprint = xxh3_64_with_seed(identity.as_flattened(), fingerprint);
            fingerprints.push(fingerprint);
        }
        fingerprints.reverse();

        Self {
            // It reads in the midst of other work, whose progress it must not restart.
            desk: Desk { progress: Progress::default(), ..desk.clone() },
            contract: contract.clone(),
            releases,
            fingerprints,
            is_format1: false,
            columns: Mutex::default(),
            unstored: Mutex::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.releases.is_empty()
    }

    /// Whether these are the releases that a delivery was compared with.
    pub fn is_pinned_by(&self, delivery: &Delivery) -> bool {
        delivery.earlier.as_ref().is_some_and(|pinned| pinned.fingerprint == self.fingerprints[0])
    }

    /// Brings the store's index of departures up to date.
    pub fn store_index(&self) -> Result<()> {
        let store = self.desk.store()?;
        for of in looked_at(&self.contract) {
            self.each_unindexed(of, |entries| store.add_key_entries(&entries))?;
            self.unstored.lock().insert(of, Arc::default());
        }
        Ok(())
    }

    /// Keeps one column's entries apart from those of other columns, keys and datasets.
    fn seed(&self, of: usize) -> u64 {
        let field = &self.contract.fields[of];
        let sort = if field.kind.is_number() { "number" } else { field.kind.name() };
        let names = [&self.contract.name.to_lowercase(), &field.name.to_lowercase(), sort, &key_names(&self.contract)];
        xxh3_64(names.join("\0").as_bytes())
    }

    /// Works out the departures of each release that the index does not have yet.
    fn each_unindexed(&self, of: usize, mut each: impl FnMut(KeyEntries) -> Result<()>) -> Result<()> {
        let store = self.desk.store()?;
        let seed = self.seed(of);
        let subject = |release: usize| {
            let next = &self.releases[release - 1];
            format!(
                "departures {seed} {} {} {}",
                self.releases[release].revision,
                next.delivery.number(),
                next.revision
            )
        };
        let mut lacking = Vec::new();
        store.read(|| {
            for release in 1..self.releases.len() {
                if !store.is_indexed(self.releases[release].delivery, &subject(release))? {
                    lacking.push(release);
                }
            }
            Ok(())
        })?;

        for release in lacking {
            let next = self.column(Portion { release: release - 1, of, block: None })?;
            let own = self.column(Portion { release, of, block: None })?;
            let departed =
                own.places.iter().filter(|(key, at)| !own.values.is_null(**at) && next.filled(key).is_none());
            let mut entries: Vec<_> = departed.map(|(key, &at)| (key_hash(key, seed), own.blocks[at])).collect();
            entries.sort_unstable();
            each(KeyEntries { delivery: self.releases[release].delivery, subject: subject(release), entries })?;
        }
        Ok(())
    }

    fn unstored(&self, of: usize) -> Result<Arc<Departures>> {
        let mut unstored = self.unstored.lock();
        if let Some(known) = unstored.get(&of) {
            return Ok(known.clone());
        }
        let mut departures = Departures::default();
        self.each_unindexed(of, |KeyEntries { delivery, entries, .. }| {
            entries.into_iter().for_each(|(hash, block)| departures.entry(hash).or_default().push((delivery, block)));
            Ok(())
        })?;
        Ok(unstored.entry(of).or_insert(Arc::new(departures)).clone())
    }

    fn column(&self, portion: Portion) -> Result<Arc<PastColumn>> {
        let mut columns = self.columns.lock();
        if let Some(known) = columns.get(&portion) {
            return Ok(known.clone());
        }
        let older = columns.iter().filter(|(it, _)| it.release > 0);
        if older.map(|(_, column)| column.blocks.len()).sum::<usize>() > MAX_KEPT_VALUES {
            columns.retain(|it, _| it.release == 0);
        }

        let release = &self.releases[portion.release];
        let reader = open_revision(&self.desk, release.delivery, release.revision)?;
        let saw = reader.delivery.earlier.as_ref().map(|pinned| pinned.fingerprint);
        let reading = match self.is_format1 {
            true => PastReading::Format1,
            false => PastReading::Present { knows_streaks: saw == Some(self.fingerprints[portion.release + 1]) },
        };
        let mut blocks = reader.blocks();
        blocks.retain(|&block| portion.block.is_none_or(|wanted| block == wanted));
        let column = Arc::new(read_past_column(&self.contract, portion.of, &reader, blocks, reading)?);
        columns.insert(portion, column.clone());
        Ok(column)
    }

    /// A key's value in the nearest of some blocks that has one. Each block comes after its release, in order.
    fn nearest_in(&self, of: usize, key: &str, blocks: &[(usize, u32)]) -> Result<Option<PastValue>> {
        for of_release in blocks.chunk_by(|a, b| a.0 == b.0) {
            let mut values = Vec::new();
            for &(release, block) in of_release {
                let column = self.column(Portion { release, of, block: Some(block) })?;
                values.extend(column.filled(key).map(|place| PastValue { release, column, place }));
            }
            if let Some(value) = values.into_iter().max_by_key(|it| it.column.rank(it.place)) {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

fn key_hash(key: &str, seed: u64) -> i64 {
    xxh3_64_with_seed(key.as_bytes(), seed) as i64
}

impl Past for Earlier {
    fn find(&self, of: usize, keys: &[&str], from: usize) -> Result<Vec<Option<PastValue>>> {
        if from >= self.releases.len() {
            return Ok(vec![None; keys.len()]);
        }
        let nearest = self.column(Portion { release: from, of, block: None })?;
        let in_nearest =
            |key: &&str| Some(PastValue { release: from, place: *nearest.places.get(*key)?, column: nearest.clone() });
        let mut found: Vec<_> = keys.iter().map(in_nearest).collect();

        let missing: Vec<usize> =
            (0..keys.len()).filter(|&at| found[at].as_ref().is_none_or(PastValue::is_null)).collect();
        if missing.is_empty() || from + 1 == self.releases.len() {
            return Ok(found);
        }

        let seed = self.seed(of);
        let unstored = self.unstored(of)?;
        let older: HashMap<DeliveryId, usize> =
            self.releases.iter().enumerate().skip(from + 1).map(|(release, it)| (it.delivery, release)).collect();
        for at in missing {
            let hash = key_hash(keys[at], seed);
            let stored = self.desk.store()?.key_places(hash)?;
            let places = stored.iter().chain(unstored.get(&hash).into_iter().flatten());
            let mut blocks: Vec<_> = places.filter_map(|(id, block)| Some((*older.get(id)?, *block))).collect();
            blocks.sort_unstable();
            found[at] = self.nearest_in(of, keys[at], &blocks)?.or(found[at].take());
        }
        Ok(found)
    }

    fn name(&self, release: usize) -> Option<BatchRef> {
        self.releases.get(release).map(ReleasedRevision::name)
    }
}
