//! A batch's place among the releases, and the steps that change it: each is synced, then renamed into place.

use super::data_file::DATA_FILE;
use super::manifest::MANIFEST_FILE;
use crate::model::BatchName;
use crate::support::{Error, IoContext, Result, fail_point};
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

const RELEASES: &str = "releases";

/// Who may read new releases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Readers {
    /// Whoever may read the store.
    #[default]
    Store,
    /// The OS group too.
    Group,
    /// Every account.
    Everyone,
}

pub struct Folder {
    root: PathBuf,
    batch: BatchName,
    /// The permission bits of files; folders may also be entered.
    mode: u32,
    /// The store's group, if the store is shared through it.
    group: Option<u32>,
    /// Whether the user asked for wider access than the store's.
    is_widened: bool,
}

fn sync(path: &Path) -> Result<()> {
    fail_point("sync")?;
    File::open(path).and_then(|file| file.sync_all()).context("write", path)
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fail_point("rename")?;
    fs::rename(from, to).context("write", to)?;
    sync(to.parent().unwrap_or(to))
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Locks a draft, unless another process has it or has just renamed it.
fn claim(draft: &Path, file: File) -> io::Result<File> {
    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    match file.try_lock() {
        Err(TryLockError::Error(error)) => Err(error),
        Ok(()) if draft.symlink_metadata().ok().map(identity) == Some(identity(file.metadata()?)) => Ok(file),
        _ => Err(io::Error::other("another command is writing it")),
    }
}

/// A new, locked file. Its fixed name lets a retry reclaim what a killed run left.
fn new_draft(draft: &Path) -> io::Result<File> {
    if draft.symlink_metadata().is_ok_and(|left| left.is_file()) {
        let _left = claim(draft, File::open(draft)?)?;
        fs::remove_file(draft)?;
    }
    claim(draft, File::options().write(true).create_new(true).mode(0o600).open(draft)?)
}

/// Writes a private file that appears whole or not at all. A link is followed; a device or pipe is simply written to.
pub fn write_file<T>(path: &Path, may_replace: bool, fill: impl FnOnce(&mut File, &Path) -> Result<T>) -> Result<T> {
    if path.metadata().is_ok_and(|it| !it.is_file()) && may_replace {
        return fill(&mut File::create(path).context("write", path)?, path);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path)).context("write", path)?;
    let draft = target.with_file_name(format!(".{}.partial", target.file_name().unwrap_or_default().display()));
    let mut file = new_draft(&draft).context("write", path)?;
    let filled = fill(&mut file, &draft).and_then(|result| {
        sync(&draft)?;
        if !may_replace && path.symlink_metadata().is_ok() {
            return Err(io::Error::from(io::ErrorKind::AlreadyExists)).context("write", path);
        }
        rename(&draft, &target).map(|()| result)
    });
    filled.inspect_err(|_| drop(fs::remove_file(&draft)))
}

impl Folder {
    /// The releases folder that belongs to a store.
    pub fn root(store: &Path) -> PathBuf {
        store.with_file_name(RELEASES)
    }

    pub fn new(store: &Path, batch: &BatchName, readers: Readers) -> Self {
        let (mode, group) = store.metadata().map_or((0o600, 0), |store| (store.mode() & 0o666 | 0o600, store.gid()));
        let more = match readers {
            Readers::Store => 0,
            Readers::Group => 0o040,
            Readers::Everyone => 0o044,
        };
        Self {
            root: Self::root(store),
            batch: batch.clone(),
            mode: mode | more,
            group: (mode & 0o040 != 0).then_some(group),
            is_widened: more != 0,
        }
    }

    pub fn dataset(&self) -> PathBuf {
        self.root.join(self.batch.dataset())
    }

    /// Whether someone has pointed the releases, or this dataset's, at a folder elsewhere.
    pub fn is_linked(&self) -> bool {
        self.root.is_symlink() || self.dataset().is_symlink()
    }

    /// The folder of every release of the dataset on the disk.
    pub fn versions_of_dataset(&self) -> Vec<PathBuf> {
        let children = |path: PathBuf| fs::read_dir(path).into_iter().flatten().flatten();
        let all = children(self.dataset().join("versions")).flat_map(|batch| children(batch.path()));
        all.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"v")).map(|entry| entry.path()).collect()
    }

    pub fn versions(&self) -> PathBuf {
        self.dataset().join("versions").join(self.batch.name())
    }

    pub fn version(&self, number: u32) -> PathBuf {
        self.versions().join(format!("v{number}"))
    }

    /// A version's folder as its manifest names it: from the store's own folder.
    pub fn relative_version(batch: &BatchName, number: u32) -> PathBuf {
        Self { root: RELEASES.into(), batch: batch.clone(), mode: 0, group: None, is_widened: false }.version(number)
    }

    pub fn current(&self) -> PathBuf {
        self.dataset().join("current").join(format!("{}.parquet", self.batch.name()))
    }

    /// The numbers of the releases on the disk.
    pub fn numbers(&self) -> Vec<u32> {
        let entries = fs::read_dir(self.versions()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.strip_prefix('v')?.parse().ok()).collect()
    }

    fn share(&self, path: &Path, mode: u32) -> io::Result<()> {
        if self.group.is_some_and(|group| path.metadata().is_ok_and(|it| it.gid() != group)) {
            std::os::unix::fs::chown(path, None, self.group)?;
        }
        fs::set_permissions(path, Permissions::from_mode(mode))
    }

    /// Makes a folder, and those above it up to the releases folder.
    fn make(&self, folder: &Path) -> Result<()> {
        let mode = self.mode | (self.mode & 0o444) >> 2;
        if let Some(parent) = folder.parent().filter(|_| folder != self.root) {
            self.make(parent)?;
        }

        match folder.metadata() {
            Ok(found) if self.is_widened && found.mode() & mode != mode => {
                self.share(folder, found.mode() | mode).context("open up", folder)
            }
            Ok(_) => Ok(()),
            Err(_) => {
                fail_point("mkdir")?;
                match DirBuilder::new().mode(0o700).create(folder) {
                    // Another publisher got there first, perhaps under another account.
                    Err(_) if folder.is_dir() => {}
                    made => made.and_then(|()| self.share(folder, mode)).context("create", folder)?,
                }
                sync(folder.parent().unwrap_or(folder))
            }
        }
    }

    /// Keeps every other publisher of this batch waiting, in this store or another, until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        let versions = self.versions();
        self.make(&versions)?;
        File::open(&versions).and_then(|folder| folder.lock().map(|()| folder)).context("lock", &versions)
    }

    /// Likewise for the whole dataset, so that what is published stays as it was judged. Take it after [`Folder::lock`].
    pub fn lock_dataset(&self) -> Result<File> {
        let dataset = self.dataset();
        File::open(&dataset).and_then(|folder| folder.lock().map(|()| folder)).context("lock", &dataset)
    }

    fn create<T>(&self, path: &Path, fill: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        fail_point("write")?;
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(path).context("create", path)?;
        let result = fill(&mut file)
            .map_err(|error| Error { message: format!("cannot write {}: {error}", path.display()), ..error })?;
        self.share(path, self.mode).context("write", path)?;
        sync(path).map(|()| result)
    }

    /// Makes a version out of sight and renames it into place. `describe` gets the data file, and gives the manifest.
    pub fn add_version<T>(
        &self,
        number: u32,
        write_data: impl FnOnce(&mut File) -> Result<T>,
        describe: impl FnOnce(&Path, T) -> Result<String>,
    ) -> Result<()> {
        let candidate = self.versions().join(".candidate");
        unless_missing(fs::remove_dir_all(&candidate)).context("remove", &candidate)?;
        let build = || {
            self.make(&candidate)?;
            let written = self.create(&candidate.join(DATA_FILE), write_data)?;
            let manifest = describe(&candidate.join(DATA_FILE), written)?;
            self.create(&candidate.join(MANIFEST_FILE), |file| Ok(file.write_all(manifest.as_bytes())?))?;
            sync(&candidate)?;
            rename(&candidate, &self.version(number))
        };
        build().inspect_err(|_| drop(fs::remove_dir_all(&candidate)))
    }

    /// Replaces the batch's file in `current/` with a version's, in one step.
    pub fn switch_to(&self, number: u32) -> Result<()> {
        let current = self.current();
        let copy = self.versions().join(".current");
        let data = self.version(number).join(DATA_FILE);
        self.make(current.parent().unwrap_or(&current))?;
        // A run that was killed may have made a folder, or renamed the version, and not synced it.
        self.versions().ancestors().take(4).try_for_each(sync)?;
        unless_missing(fs::remove_file(&copy)).context("remove", &copy)?;
        // A copy, not a link: a reader that writes to its file must not change the version.
        (self.create(&copy, |file| Ok(io::copy(&mut File::open(&data)?, file)?)))
            .and_then(|_| rename(&copy, &current))
            .inspect_err(|_| drop(fs::remove_file(&copy)))
    }

    pub fn withdraw_current(&self) -> Result<()> {
        let current = self.current();
        let Some(folder) = current.parent().filter(|folder| folder.exists()) else { return Ok(()) };
        fail_point("remove")?;
        unless_missing(fs::remove_file(&current)).context("remove", &current)?;
        sync(folder)
    }
}
