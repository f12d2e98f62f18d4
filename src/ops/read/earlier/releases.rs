//! The releases before a batch, and those of their rows that have been read.

use crate::contract::Contract;
use crate::ops::desk::Desk;
use crate::ops::read::revision::open_revision;
use crate::revision::{PastReader, PastReading, RevisionReader};
use crate::store::ReleasedRevision;
use crate::support::{Progress, Result};
use crate::validate::PastRows;
use foldhash::HashMap;
use parking_lot::Mutex;
use std::sync::Arc;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Older releases are dropped from memory once they hold this many values.
const MAX_KEPT_VALUES: usize = 2_000_000;

pub(super) struct Releases {
    pub desk: Desk,
    pub contract: Arc<Contract>,
    /// Nearest first.
    pub all: Vec<ReleasedRevision>,
    /// For each release, and then for none: a hash of it and all before it, and of how rows are matched.
    pub fingerprints: Vec<u64>,
    pub is_format1: bool,
    kept: Mutex<HashMap<Portion, Arc<PastRows>>>,
}

/// A release, or one of its blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Portion {
    pub release: usize,
    pub block: Option<u32>,
}

/// The names that say how rows are matched, whatever their letter case.
pub(super) fn key_names(contract: &Contract) -> String {
    contract.previous_by.iter().map(|&at| contract.fields[at].name.to_lowercase() + "\0").collect()
}

impl Releases {
    pub fn new(desk: &Desk, contract: &Arc<Contract>, all: Vec<ReleasedRevision>) -> Self {
        let mut fingerprint = xxh3_64(key_names(contract).as_bytes());
        let mut fingerprints = vec![fingerprint];
        for release in all.iter().rev() {
            let identity = [release.delivery.number(), release.revision.into()].map(i64::to_le_bytes);
            fingerprint = xxh3_64_with_seed(identity.as_flattened(), fingerprint);
            fingerprints.push(fingerprint);
        }
        fingerprints.reverse();

        Self {
            // It reads in the midst of other work, whose progress it must not restart.
            desk: Desk { progress: Progress::default(), ..desk.clone() },
            contract: contract.clone(),
            all,
            fingerprints,
            is_format1: false,
            kept: Mutex::default(),
        }
    }

    pub fn open(&self, release: usize) -> Result<RevisionReader> {
        open_revision(&self.desk, self.all[release].delivery, self.all[release].revision)
    }

    /// `reader` is that of the release.
    pub fn past_reader<'a>(&self, release: usize, reader: &'a RevisionReader) -> PastReader<'a> {
        let saw = reader.delivery.earlier.as_ref().map(|pinned| pinned.fingerprint);
        let reading = match self.is_format1 {
            true => PastReading::Format1,
            false => PastReading::Present { knows_streaks: saw == Some(self.fingerprints[release + 1]) },
        };
        PastReader::new(&self.contract, reader, reading)
    }

    pub fn is_kept(&self, portion: Portion) -> bool {
        self.kept.lock().contains_key(&portion)
    }

    pub fn rows(&self, portion: Portion) -> Result<Arc<PastRows>> {
        let mut kept = self.kept.lock();
        if let Some(known) = kept.get(&portion) {
            return Ok(known.clone());
        }
        let older = kept.iter().filter(|(it, _)| it.release > 0).flat_map(|(_, rows)| rows.columns.values());
        if older.map(|column| column.cells.len()).sum::<usize>() > MAX_KEPT_VALUES {
            kept.retain(|it, _| it.release == 0);
        }

        let reader = self.open(portion.release)?;
        let mut blocks = reader.blocks();
        blocks.retain(|&block| portion.block.is_none_or(|wanted| block == wanted));
        let rows = Arc::new(self.past_reader(portion.release, &reader).rows(blocks)?);
        kept.insert(portion, rows.clone());
        Ok(rows)
    }
}
