//! A delivery that is still being read: written in short transactions, and seen by nobody.

use super::connection::beside;
use super::handle::Store;
use super::ids::DeliveryId;
use super::key_tree::KeyScope;
use crate::block::Part;
use crate::support::{IoContext, Result};
use std::fs::File;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

/// How much is staged in one transaction: little enough that other writers hardly wait.
const STAGED_BYTES: usize = 4 << 20;

/// A delivery that no reader sees yet. Dropped unfinished, it is removed; if its process dies, the next import sweeps it.
pub struct Staging {
    store: Store,
    pub id: DeliveryId,
    /// Each with its revision.
    waiting: Vec<(u32, Part)>,
    /// Shared by every live import, so that whoever holds it alone knows all staging to be dead.
    lock: Option<File>,
}

impl Staging {
    pub fn add(&mut self, part: Part) -> Result<()> {
        self.add_to_revision(0, part)
    }

    pub fn add_to_revision(&mut self, revision: u32, part: Part) -> Result<()> {
        self.waiting.push((revision, part));
        if self.waiting.iter().map(|(_, part)| part.data.len()).sum::<usize>() >= STAGED_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let parts = std::mem::take(&mut self.waiting);
        self.store.transact("NORMAL", |tx| {
            parts.iter().try_for_each(|(revision, part)| tx.put_part(self.id, *revision, part))
        })
    }

    /// For a caller that stages many deliveries, and holds one share of the lock for all.
    pub fn give_up_lock(&mut self) {
        self.lock = None;
    }

    /// Its sorted entries for the `unique` gate.
    pub fn add_unique_keys(&self, dataset: &str, entries: &[u64]) -> Result<()> {
        self.store.add_in_steps(KeyScope::unique(dataset), self.id, entries)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is swept later.
        self.store.sweep(Some(self.id)).ok();
    }
}

impl Store {
    pub fn stage(&self) -> Result<Staging> {
        let lock = self.path.is_some().then(|| self.join_importers()).transpose()?;
        let id = self.transact("NORMAL", |tx| {
            tx.first("INSERT INTO delivery DEFAULT VALUES RETURNING id", [], |row| row.get(0))
        })?;
        Ok(Staging { store: self.clone(), id: DeliveryId(id.unwrap_or_default()), waiting: Vec::new(), lock })
    }

    /// Takes a share of the importers' lock, having swept if no other import is alive.
    pub fn join_importers(&self) -> Result<File> {
        let store = self.path()?;
        let path = beside(store, "-lock");
        let create = || File::options().append(true).create(true).mode(store.metadata()?.mode() & 0o666).open(&path);
        let lock = File::open(&path).or_else(|_| create()).context("lock the store with", &path)?;
        if lock.try_lock().is_ok() {
            self.sweep(None)?;
        }
        lock.lock_shared().context("lock the store with", &path)?;
        Ok(lock)
    }

    /// Removes one staged delivery, or all, a little at a time.
    fn sweep(&self, only: Option<DeliveryId>) -> Result<()> {
        let sql = "SELECT id FROM delivery WHERE batch IS NULL AND id = coalesce(?1, id) AND id NOT IN (SELECT delivery FROM revision)";
        let staged: Vec<i64> = self.all(sql, [only.map(|id| id.0)], |row| row.get(0))?;
        for &id in &staged {
            let some = "DELETE FROM part WHERE rowid IN (SELECT rowid FROM part WHERE delivery = ?1 LIMIT 200)";
            while self.transact("NORMAL", |tx| tx.execute(some, [id]))? > 0 {}
            self.transact("NORMAL", |tx| {
                tx.execute("DELETE FROM unique_key WHERE delivery = ?1", [id])?;
                tx.execute("DELETE FROM delivery WHERE id = ?1", [id])
            })?;
        }
        if staged.is_empty() { Ok(()) } else { self.release_free_pages() }
    }
}
