//! Pruning, backups, and SQLite's own checks.

use super::connection::{beside, mark_as_backup};
use super::errors::explain;
use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use super::seals::TEXT_VALUES;
use crate::block::Part;
use crate::support::{Error, ErrorKind, IoContext, Progress, Result, fail_point};
use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};
use std::fs::File;
use std::path::{Path, PathBuf};

const RAW_PARTS: &str = "FROM part WHERE delivery = ?1 AND kind IN ('original', 'text') AND length(data) IS NOT NULL";

impl Store {
    /// A store's file, and those that may stand beside it.
    pub fn file_names(store: &Path) -> [PathBuf; 4] {
        ["", "-wal", "-shm", "-lock"].map(|suffix| beside(store, suffix))
    }

    pub fn pruned_at(&self, delivery: DeliveryId) -> Result<Option<Timestamp>> {
        let at: Option<String> = self.first("SELECT at FROM pruning WHERE id = ?1", [delivery.0], |row| row.get(0))?;
        at.map(|at| at.parse().map_err(Error::damaged)).transpose()
    }

    /// How much of the store a delivery's raw bytes take.
    pub fn raw_size(&self, delivery: DeliveryId) -> Result<u64> {
        Ok(self
            .first(&format!("SELECT coalesce(sum(length(data)), 0) {RAW_PARTS}"), [delivery.0], |row| row.get(0))?
            .unwrap_or(0))
    }

    /// Stores what is to outlast a block's text. Nothing reads it until [`Tx::add_pruning`] has sealed it.
    pub fn keep_text_values(&self, delivery: DeliveryId, part: &Part) -> Result<()> {
        self.transact("NORMAL", |tx| match tx.pruned_at(delivery)? {
            None => tx.put_part(delivery, 0, part),
            Some(_) => Ok(()),
        })
    }

    /// Overwrites a delivery's raw bytes, a little at a time. Their hashes stay.
    pub fn erase_raw(&self, delivery: DeliveryId) -> Result<()> {
        self.batch("PRAGMA secure_delete = ON")?;
        let some = format!("UPDATE part SET data = NULL WHERE rowid IN (SELECT rowid {RAW_PARTS} LIMIT 32)");
        while self.write(|tx| tx.execute(&some, [delivery.0]))? > 0 {}
        Ok(())
    }

    /// Gives free pages back to the file system.
    pub(super) fn release_free_pages(&self) -> Result<()> {
        while self.first("PRAGMA freelist_count", [], |row| row.get::<_, u64>(0))? > Some(0) {
            self.transact("NORMAL", |tx| tx.all("PRAGMA incremental_vacuum(1000)", [], |_| Ok(())))?;
        }
        Ok(())
    }

    /// Shrinks the file, and empties the write-ahead log, which may still hold what was erased.
    pub fn compact(&self) -> Result<()> {
        self.release_free_pages()?;
        fail_point("checkpoint")?;
        match self.first("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            Some(true) => Err(Error::new(
                ErrorKind::Busy,
                "another process is still reading what was erased",
                "run `lazaret prune --yes` again when it is done",
            )),
            _ => Ok(()),
        }
    }

    /// Copies one view of the store into an empty file, while others go on working.
    pub fn copy_into(&self, file: &Path, progress: &Progress) -> Result<()> {
        let in_copy = |error| explain(error, Some(file));
        let mut copy = Connection::open(file).map_err(in_copy)?;
        copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").map_err(in_copy)?;
        // Within one read the copy never has to start again, whatever others write.
        self.read(|| {
            progress.begin(
                "copying",
                self.first("SELECT page_count FROM store, pragma_page_count", [], |row| row.get(0))?.unwrap_or(0),
            );
            let source = self.connection.lock();
            let backup = Backup::new(&source, &mut copy).map_err(in_copy)?;
            while backup.step(1000).map_err(in_copy)? != StepResult::Done {
                fail_point("copy")?;
                progress.advance(1000)?;
            }
            Ok(())
        })?;
        drop(copy);
        File::options().write(true).open(file).and_then(|file| mark_as_backup(&file)).context("write", file)
    }

    /// What SQLite finds wrong with its own structures.
    pub fn structural_faults(&self) -> Result<Vec<String>> {
        let mut faults = self.all("PRAGMA integrity_check(10)", [], |row| row.get::<_, String>(0))?;
        faults.retain(|fault| fault != "ok");
        faults.extend(self.all(
            "SELECT DISTINCT 'rows of ' || \"table\" || ' have lost their ' || parent FROM pragma_foreign_key_check",
            [],
            |row| row.get(0),
        )?);
        Ok(faults)
    }
}

impl Tx<'_> {
    pub fn add_pruning(&self, delivery: DeliveryId, at: Timestamp) -> Result<()> {
        self.will_seal(TEXT_VALUES, [delivery.0, 0]);
        self.insert("pruning", "INSERT INTO pruning VALUES (?1, ?2)", (delivery.0, at.to_string())).map(drop)
    }
}
