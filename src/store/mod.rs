//! All SQL. No policy.
//!
//! A [`Store`] reads. Every write goes through a [`Tx`], which notes the rows that it adds and puts their
//! hashes into the next event of the log.

mod batches;
mod connection;
mod deliveries;
mod log;
mod members;
mod parts;
mod proposals;
mod releases;
mod seals;
mod staging;
mod upkeep;

pub use batches::{BatchHead, Revision};
pub use deliveries::DeliveryId;
pub use parts::StoredPart;
pub use proposals::{Answer, Proposal};
pub use releases::{Publication, Release, Retraction, Signoff};
pub use staging::Staging;

use crate::support::{Error, Result, fail_point};
use parking_lot::ReentrantMutex;
use rusqlite::{Connection, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One connection to a store. Clones share it, so workers can fetch blocks in turn and decode them side by side.
#[derive(Clone)]
pub struct Store {
    connection: Arc<ReentrantMutex<Connection>>,
    /// Absolute; empty for a scratch store.
    path: PathBuf,
}

/// A write in progress. It holds the store's one write lock, so nothing slow belongs in it.
pub struct Tx<'a> {
    store: &'a Store,
    unsealed: RefCell<Vec<(&'static str, [i64; 2])>>,
}

impl Deref for Tx<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Store {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work` as one transaction, which is on the disk when this returns.
    pub fn write<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.transact("FULL", work)
    }

    /// `synchronous` is SQLite's setting: with `NORMAL` a commit survives a crash, but perhaps not a power cut.
    fn transact<T>(&self, synchronous: &str, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        let connection = self.connection.lock();
        fail_point("begin")?;
        self.adopt()?;
        self.batch(&format!("PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE"))?;
        let result = work(&Tx { store: self, unsealed: RefCell::default() })
            .and_then(|done| fail_point("commit").and_then(|()| self.batch("COMMIT")).map(|()| done));
        if !connection.is_autocommit() {
            // The first error is the one to report.
            connection.execute_batch("ROLLBACK").ok();
        }
        result.and_then(|done| fail_point("committed").map(|()| done))
    }

    /// Runs `work` on one unchanging view of the store.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.lock().is_autocommit() {
            return work();
        }
        self.batch("BEGIN")?;
        let result = work();
        self.connection.lock().execute_batch("ROLLBACK").ok();
        result
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection.lock()).map_err(|error| connection::explain(error, &self.path))
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.with(|connection| connection.execute_batch(sql))
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.with(|connection| connection.prepare_cached(sql)?.execute(params))
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        row: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|connection| connection.prepare_cached(sql)?.query_map(params, row)?.collect())
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        row: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.with(|connection| connection.prepare_cached(sql)?.query_map(params, row)?.next().transpose())
    }

    /// A number that changes whenever another connection commits.
    pub fn data_version(&self) -> Result<i64> {
        self.with(|connection| connection.pragma_query_value(None, "data_version", |row| row.get(0)))
    }
}

impl Tx<'_> {
    /// Adds a row that the next event will seal, and returns its id.
    fn insert(&self, table: &'static str, sql: &str, params: impl Params) -> Result<i64> {
        self.execute(sql, params)?;
        let id = self.connection.lock().last_insert_rowid();
        self.will_seal(table, [id, 0]);
        Ok(id)
    }

    fn will_seal(&self, table: &'static str, key: [i64; 2]) {
        self.unsealed.borrow_mut().push((table, key));
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::damaged)
}

/// Reads a JSON column; SQL null reads as JSON null.
pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into()))
}
