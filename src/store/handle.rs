//! A connection to a store, its transactions, and the few shapes of statement that the tables need.

use super::errors::explain;
use crate::source::Delivered;
use crate::stored::Stored;
use crate::support::{Error, Result, fail_point};
use parking_lot::ReentrantMutex;
use rusqlite::{Connection, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// One connection to a store. Clones share it, so workers can fetch blocks in turn and decode them side by side.
#[derive(Clone)]
pub struct Store {
    pub(super) connection: Arc<ReentrantMutex<Connection>>,
    /// Absolute. A scratch store has none.
    pub(super) path: Option<PathBuf>,
    /// In a trial, the store that it stands in for.
    pub(super) real: Option<Arc<Store>>,
    /// In a scratch store, the file that has its one delivery's text.
    pub(super) text_file: Arc<OnceLock<Delivered>>,
}

/// A write in progress. It holds the store's one write lock, so nothing slow belongs in it.
pub struct Tx<'a> {
    store: &'a Store,
    pub(super) unsealed: RefCell<Vec<(&'static str, [i64; 2])>>,
}

impl Deref for Tx<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Tx<'_> {
    /// Adds a row that the next event will seal, and returns its id.
    pub(super) fn insert(&self, table: &'static str, sql: &str, params: impl Params) -> Result<i64> {
        self.execute(sql, params)?;
        let id = self.connection.lock().last_insert_rowid();
        self.will_seal(table, [id, 0]);
        Ok(id)
    }

    pub(super) fn will_seal(&self, table: &'static str, key: [i64; 2]) {
        self.unsealed.borrow_mut().push((table, key));
    }
}

impl Store {
    /// The store's file.
    pub fn path(&self) -> Result<&Path> {
        self.path
            .as_deref()
            .ok_or_else(|| Error::usage("a check's store is temporary, and has no file", "import the delivery instead"))
    }

    /// Runs `work` as one transaction, which is on the disk when this returns.
    pub fn write<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.transact("FULL", work)
    }

    /// `synchronous` is SQLite's setting: with `NORMAL` a commit survives a crash, but perhaps not a power cut.
    pub(super) fn transact<T>(&self, synchronous: &str, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        let connection = self.connection.lock();
        fail_point("begin")?;
        self.adopt()?;
        self.batch(&format!("PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE"))?;
        let result = self
            .migrate()
            .and_then(|()| work(&Tx { store: self, unsealed: RefCell::default() }))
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

    pub(super) fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection.lock()).map_err(|error| explain(error, self.path.as_deref()))
    }

    pub(super) fn batch(&self, sql: &str) -> Result<()> {
        self.with(|connection| connection.execute_batch(sql))
    }

    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.with(|connection| connection.prepare_cached(sql)?.execute(params))
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        row: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|connection| connection.prepare_cached(sql)?.query_map(params, row)?.collect())
    }

    /// The first `most` rows that `keep` makes something of. No further rows are read.
    pub(super) fn some<T>(
        &self,
        sql: &str,
        params: impl Params,
        most: usize,
        keep: impl FnMut(&Row<'_>) -> rusqlite::Result<Option<T>>,
    ) -> Result<Vec<T>> {
        self.with(|connection| {
            connection.prepare_cached(sql)?.query_map(params, keep)?.filter_map(Result::transpose).take(most).collect()
        })
    }

    pub(super) fn first<T>(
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

pub(super) fn to_json(value: &impl Stored<Form: Serialize>) -> Result<String> {
    serde_json::to_string(&value.to_stored()).map_err(Error::damaged)
}

/// Reads a JSON column; SQL null reads as JSON null.
pub(super) fn json<T: Stored<Form: DeserializeOwned>>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text)
        .map(T::from_stored)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into()))
}
