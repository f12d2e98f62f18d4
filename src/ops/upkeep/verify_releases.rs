//! Rechecking release folders: against their own manifests, and against the store.

use super::verification::Verification;
use crate::model::Pin;
use crate::ops::desk::Desk;
use crate::ops::publish::{awaited_move, unknown_release};
use crate::release::{Claims, FileInfo, Folder, inspect};
use crate::store::{BatchHead, Release};
use crate::support::{Error, Result};
use std::collections::BTreeSet;
use std::path::Path;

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

pub(super) fn check_releases(desk: &Desk, batch: &BatchHead, found: &mut Verification) -> Result<()> {
    let store = desk.store()?;
    let folder = desk.folder(&batch.name)?;
    if !folder.versions().exists() && store.release_history(batch.id)?.releases.is_empty() {
        return Ok(());
    }

    // A publisher switches `current/` before it records that it has.
    let _lock = folder.versions().exists().then(|| folder.lock().ok());
    let history = store.release_history(batch.id)?;
    let mut current = None;
    for release in &history.releases {
        let name = batch.name.at(Pin::Release(release.signoff.number));
        if release.publication.is_none() {
            found
                .notes
                .push(format!("{name} is signed off but not in place; `lazaret publish {}` finishes it", batch.name));
            return Ok(());
        }
        found.releases += 1;
        current =
            found.note(&name, check_release(desk, batch, &folder, release))?.filter(|_| history.is_in_force(release));
    }

    let newest_known = history.newest_number();
    if let Some(unknown) = folder.numbers().into_iter().max().filter(|&newest| Some(newest) > newest_known) {
        // `current/` is then rightly ahead of this store.
        return Err(unknown_release(&folder, unknown));
    }

    let path = folder.current();
    let is_withdrawn = history.releases.last().is_some_and(|it| !history.is_in_force(it));
    if let Some(moved) = awaited_move(desk, batch)?.filter(|_| is_withdrawn && path.exists()) {
        found
            .notes
            .push(format!("{} was moved to {}, and stays in current/ until that is published", batch.name, moved.name));
        return Ok(());
    }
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

fn check_release(desk: &Desk, batch: &BatchHead, folder: &Folder, release: &Release) -> Result<Claims> {
    let (manifest, hash) = inspect(&folder.version(release.signoff.number), false)?;
    let stored = desk.store()?.revision(batch.id, release.signoff.revision)?.status;
    let is_same = manifest.are_of(&stored);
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
pub(super) fn check_strays(desk: &Desk, batches: &[BatchHead], found: &mut Verification) -> Result<()> {
    let store = desk.store()?;
    let children = |path: &Path| {
        std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()).collect::<Vec<_>>()
    };
    let id = store.id()?;
    let datasets = children(&Folder::root(store.path()?));
    let versions =
        datasets.iter().flat_map(|dataset| children(&dataset.join("versions"))).flat_map(|batch| children(&batch));

    for path in versions.filter(|path| is_version(path)) {
        let Some((manifest, _)) = Claims::read(&path).ok().filter(|(manifest, _)| manifest.store_id == id) else {
            continue;
        };
        if store.event_hash(manifest.log_head.seq)? == Some(manifest.log_head.hash) {
            continue;
        }
        let releases = store
            .find_batch(&manifest.batch)?
            .map(|batch| store.release_history(batch.id))
            .transpose()?
            .unwrap_or_default()
            .releases;
        let numbers = || releases.iter().map(|it| it.signoff.number);
        let stated = manifest.release.number;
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

fn is_version(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"v"))
}
