//! Rechecking the store and its releases, and naming what is damaged.

use crate::block::PartKind;
use crate::fix::apply;
use crate::gates::unique_entries;
use crate::model::{Event, Pin, Status};
use crate::ops::desk::Desk;
use crate::ops::import::{Import, Pipeline};
use crate::ops::publish::unknown_release;
use crate::ops::read::{lookback_of, open_revision, write_delivered_bytes};
use crate::release::{FileInfo, Folder, Manifest, Released, inspect};
use crate::revision::Delivery;
use crate::source::Delivered;
use crate::store::{BatchHead, DeliveryId, Release, Revision, Store, StoredPart};
use crate::support::{Error, ErrorKind, Result, in_order};
use crate::validate::Validator;
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

/// What `verify` checked and found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Verification {
    pub events: u64,
    pub deliveries: u64,
    pub revisions: u64,
    pub releases: u64,
    /// Releases that were derived again from raw bytes, contract and approved fixes.
    pub reprocessed: u64,
    /// What could not be checked, or is unfinished, without being damage.
    pub notes: Vec<String>,
    /// What is damaged. Empty if all is sound.
    pub faults: Vec<String>,
}

impl Verification {
    /// Records a failed check as a fault of `subject`, and goes on.
    fn note<T>(&mut self, subject: impl std::fmt::Display, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Busy) => Err(error),
            Err(error) => {
                self.faults.push(format!("{subject}: {}", error.message.trim_start_matches("the store is damaged: ")));
                Ok(None)
            }
            Ok(value) => Ok(Some(value)),
        }
    }

    fn fault_if(&mut self, is_wrong: bool, fault: impl FnOnce() -> String) {
        self.faults.extend(is_wrong.then(fault));
    }
}

/// Checks a release's folder against its own manifest, value by value. It needs no store.
pub fn verify_release(folder: &Path) -> Result<Verification> {
    if !folder.is_dir() {
        return Err(Error::usage(
            format!("{} is not a folder", folder.display()),
            "name a release's folder, such as releases/positions/versions/2026-12-31/v1",
        ));
    }
    let mut found = Verification { releases: 1, ..Verification::default() };
    found.note("the release", inspect(folder, true))?;
    Ok(found)
}

struct Hashing(Sha256);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Desk {
    /// Checks the log, every stored row and block, and every release. With `reprocess`, releases are also derived again.
    pub fn verify(&self, reprocess: bool) -> Result<Verification> {
        let store = self.store()?;
        let mut found = Verification::default();
        self.progress.begin("verifying", 0);

        let batches = store.read(|| {
            let structural = found.note("the database", store.structural_faults())?;
            found.faults.extend(structural.into_iter().flatten().map(|fault| format!("the database: {fault}")));
            let log = check_log(store, &mut found);
            found.note("the log", log)?;
            Ok(found.note("the list of batches", store.batches(None))?.unwrap_or_default())
        })?;

        for batch in &batches {
            let checked = check_batch(self, batch, reprocess, &mut found);
            found.note(&batch.name, checked)?;
        }

        let strays = check_strays(self, &batches, &mut found);
        found.note("the releases", strays)?;
        found.faults.dedup();
        Ok(found)
    }
}

fn is_version(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"v"))
}

/// Checks the chain and every seal.
fn check_log(store: &Store, found: &mut Verification) -> Result<()> {
    let mut previous = String::new();
    let mut sealed = BTreeSet::new();
    for (seq, logged) in (1..).zip(store.events(None)?) {
        found.events += 1;
        let read = found.note("the log", logged.read())?;
        let is_chained = logged.hash == Event::chain(&previous, &logged.body)
            && read.as_ref().is_none_or(|(event, _)| event.seq == logged.seq);
        found.fault_if(!is_chained || (seq == 1 && logged.seq != 1), || {
            format!("the log: event {} was changed, or the one before it is missing", logged.seq)
        });
        for (event, seal) in read.iter().flat_map(|(event, seals)| seals.iter().map(move |seal| (event, seal))) {
            let of_batch = event.batch.as_ref().map(|batch| format!(" of {batch}")).unwrap_or_default();
            let now = store.seal(&seal.table, seal.key)?;
            found.fault_if(now != *seal, || {
                format!(
                    "the table {}: what event {} ({}{of_batch}) stored there has changed or is gone",
                    seal.table, event.seq, event.kind
                )
            });
            sealed.insert((seal.table.clone(), seal.key));
        }
        previous = logged.hash;
    }

    for (table, key) in
        store.sealable()?.into_iter().filter(|(table, key)| !sealed.contains(&((*table).to_owned(), *key)))
    {
        found.faults.push(format!("the table {table}: no event accounts for row {}", key[0]));
    }
    Ok(())
}

fn check_batch(desk: &Desk, batch: &BatchHead, reprocess: bool, found: &mut Verification) -> Result<()> {
    let store = desk.store()?;
    let revisions = store.revisions(batch.id)?;
    let releases = store.releases(batch.id)?;
    for (id, delivery) in store.deliveries(batch.id)? {
        let subject = format!("{}, delivery {}", batch.name, delivery.number);
        found.deliveries += 1;
        // In one view, so that a `prune` meanwhile is not taken for damage.
        store.read(|| {
            found.note(&subject, check_delivery(desk, id, &delivery))?;
            if let Some(at) = store.pruned_at(id)? {
                found.notes.push(format!("{subject}: raw bytes pruned at {at}"));
            } else if reprocess {
                let derived = reprocess_delivery(desk, id, &delivery, &revisions, &releases, found);
                found.note(&subject, derived)?;
            }
            Ok(())
        })?;
    }

    for revision in &revisions {
        found.revisions += 1;
        found.note(
            batch.name.at(Pin::Revision(revision.status.revision)),
            check_accounts(desk, revision, revision.status.revision == batch.revision),
        )?;
    }
    check_releases(desk, batch, found)
}

fn check_releases(desk: &Desk, batch: &BatchHead, found: &mut Verification) -> Result<()> {
    let store = desk.store()?;
    let folder = desk.folder(&batch.name)?;
    if !folder.versions().exists() && store.releases(batch.id)?.is_empty() {
        return Ok(());
    }

    // A publisher switches `current/` before it records that it has.
    let _lock = folder.versions().exists().then(|| folder.lock().ok());
    let releases = store.releases(batch.id)?;
    let retracted = store.retractions(batch.id)?.pop().map(|it| it.revision);
    let mut current = None;
    for release in &releases {
        let name = batch.name.at(Pin::Release(release.signoff.number));
        if release.publication.is_none() {
            found
                .notes
                .push(format!("{name} is signed off but not in place; `lazaret publish {}` finishes it", batch.name));
            return Ok(());
        }
        found.releases += 1;
        current = found
            .note(&name, check_release(desk, batch, &folder, release))?
            .filter(|_| Some(release.signoff.revision) > retracted);
    }

    let newest_known = releases.last().map(|it| it.signoff.number);
    if let Some(unknown) = folder.numbers().into_iter().max().filter(|&newest| Some(newest) > newest_known) {
        // `current/` is then rightly ahead of this store.
        return Err(unknown_release(&folder, unknown));
    }

    let path = folder.current();
    let is_withdrawn = releases.last().is_some_and(|it| Some(it.signoff.revision) <= retracted);
    found.fault_if(is_withdrawn && path.exists(), || {
        format!("{} is of a retracted batch; run `lazaret retract` again", path.display())
    });

    if let Some(manifest) = current {
        let is_same = FileInfo::of(&path).is_ok_and(|file| manifest.files == [file]);
        found.fault_if(!is_same, || {
            format!(
                "{} is missing or is not the latest release; remove it, and run `lazaret publish {}`",
                path.display(),
                batch.name
            )
        });
    }
    Ok(())
}

fn check_delivery(desk: &Desk, id: DeliveryId, delivery: &Delivery) -> Result<()> {
    let store = desk.store()?;
    let damaged = Error::damaged;
    let is_pruned = store.pruned_at(id)?.is_some();
    let raw = if delivery.layout.is_verbatim { PartKind::Text } else { PartKind::Original };
    for kind in PartKind::ALL.into_iter().filter(|&kind| kind != raw || is_pruned) {
        let may_be_empty = is_pruned && matches!(kind, PartKind::Text | PartKind::Original);
        let check = |part: StoredPart| {
            let name = format!("{} part {} is empty", part.kind, part.number);
            if part.checked()?.is_some() || may_be_empty { Ok(()) } else { Err(damaged(name)) }
        };
        in_order(store.each_part(id, Some(kind))?, check, |()| desk.progress.advance(0))?;
    }

    if is_pruned {
        return Ok(());
    }
    let mut hashing = Hashing(Sha256::new());
    write_delivered_bytes(desk, id, delivery, &mut hashing)?;
    if hex::encode(hashing.0.finalize()) == delivery.sha256 {
        Ok(())
    } else {
        Err(damaged("the raw bytes do not match the delivery's hash".into()))
    }
}

fn check_accounts(desk: &Desk, revision: &Revision, is_latest: bool) -> Result<()> {
    let status = &revision.status;
    let reader = open_revision(desk, revision.delivery, revision.status.revision)?;
    let summary = reader.summary();
    let rows = status.rows;
    let adds_up = rows.all() == rows.accepted + rows.quarantined + rows.excluded + rows.dismissed;
    if !adds_up
        || summary.counts != rows
        || summary.totals(&reader.contract, &reader.delivery.summed(&reader.contract)) != status.totals
    {
        return Err(Error::damaged("its counts or totals do not match its blocks"));
    }

    let entries = unique_entries(&reader, if is_latest { reader.blocks() } else { Vec::new() })?;
    if desk.store()?.has_unique_keys(revision.delivery, &entries)? {
        Ok(())
    } else {
        Err(Error::damaged("the index of the `unique` gate lacks some of its keys"))
    }
}

fn check_release(desk: &Desk, batch: &BatchHead, folder: &Folder, release: &Release) -> Result<Manifest> {
    let (manifest, hash) = inspect(&folder.version(release.signoff.number), false)?;
    let stored = desk.store()?.revision(batch.id, release.signoff.revision)?.status;
    let is_same = Status { state: stored.state, release: None, ..manifest.status.clone() } == stored;
    match release
        .publication
        .as_ref()
        .filter(|it| it.manifest_hash == hash && it.content_hash == manifest.content_hash && is_same)
    {
        Some(_) => Ok(manifest),
        None => Err(Error::damaged("its manifest is not the one that the store published")),
    }
}

/// Holds every manifest that names this store against its log, which shows a rewritten log and a restored backup.
fn check_strays(desk: &Desk, batches: &[BatchHead], found: &mut Verification) -> Result<()> {
    let store = desk.store()?;
    let children = |path: &Path| {
        std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()).collect::<Vec<_>>()
    };
    let id = store.id()?;
    let datasets = children(&Folder::root(store.path()));
    let versions =
        datasets.iter().flat_map(|dataset| children(&dataset.join("versions"))).flat_map(|batch| children(&batch));

    for path in versions.filter(|path| is_version(path)) {
        let Some((manifest, _)) = Manifest::read(&path).ok().filter(|(manifest, _)| manifest.store_id == id) else {
            continue;
        };
        if store.event_hash(manifest.log_head.seq)? == Some(manifest.log_head.hash) {
            continue;
        }
        let releases = store
            .find_batch(&manifest.status.batch)?
            .map(|batch| store.releases(batch.id))
            .transpose()?
            .unwrap_or_default();
        let numbers = || releases.iter().map(|it| it.signoff.number);
        let stated = manifest.status.release.map_or(0, |it| it.number);
        // `publish --past-unknown` has put on record that this store knows of it.
        if numbers().all(|number| number != stated) && numbers().any(|number| number > stated) {
            found.notes.push(format!("{} is from before this store was restored", path.display()));
        } else {
            found.faults.push(format!("{} rests on a log that this store does not have: the log was rewritten, or the store is an older backup", path.display()));
        }
    }

    let ours: BTreeSet<&str> = batches.iter().map(|batch| batch.name.dataset()).collect();
    for dataset in datasets
        .iter()
        .filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(|name| ours.contains(name)))
    {
        for file in
            children(&dataset.join("current")).iter().filter(|file| file.extension().is_some_and(|it| it == "parquet"))
        {
            let versions = children(&dataset.join("versions").join(file.file_stem().unwrap_or_default()));
            found.fault_if(!versions.iter().any(|path| is_version(path)), || {
                format!("{} is of no release, and readers take it for one", file.display())
            });
        }
    }
    Ok(())
}

/// Imports a delivery's bytes again into a scratch store, applies its approved fixes, and compares each release.
fn reprocess_delivery(
    desk: &Desk,
    id: DeliveryId,
    delivery: &Delivery,
    revisions: &[Revision],
    releases: &[Release],
    found: &mut Verification,
) -> Result<()> {
    let revisions: Vec<&Revision> = revisions.iter().filter(|it| it.delivery == id).collect();
    let release_of = |revision: &Revision| {
        releases.iter().find(|it| it.signoff.revision == revision.status.revision && it.publication.is_some())
    };
    let Some(last) = revisions.iter().rposition(|it| release_of(it).is_some()) else { return Ok(()) };
    let mut copy = tempfile::tempfile()?;
    write_delivered_bytes(desk, id, delivery, &mut copy)?;

    let file = Delivered::of(copy, &delivery.file)?;
    let import = Import::new(&delivery.file, desk.contract(&delivery.contract)?);
    let lookback = lookback_of(desk, &import.contract, delivery.looked_back_to.as_ref())?;
    let pipeline =
        Pipeline { import: &import, file: &file, lookback: &lookback, progress: &desk.progress, keeps_original: false };
    let (_staging, mut reader) = pipeline.run(|layout| Delivery { layout, ..delivery.clone() }, Store::scratch)?;
    for revision in &revisions[..=last] {
        if let Some(number) = revision.proposal {
            let validator = Validator { contract: &import.contract, lookback: &lookback };
            reader = apply(&reader, validator, &desk.store()?.proposal_fixes(number)?.0, number)?.reader;
        }
        let Some(release) = release_of(revision) else { continue };
        let hash =
            Released { reader: reader.clone(), revision: revision.status.revision, approvals: Default::default() }
                .content_hash()?;
        found.reprocessed += 1;
        found.fault_if(release.publication.as_ref().is_none_or(|it| it.content_hash != hash), || {
            format!(
                "{}: derived again, its content hash is {hash}",
                delivery.batch.at(Pin::Release(release.signoff.number))
            )
        });
    }
    Ok(())
}
