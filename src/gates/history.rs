//! What the rest of a dataset says about a batch.

use crate::model::{BatchName, BatchRef};
use crate::revision::{Account, Tally};
use crate::value::Amount;
use std::collections::BTreeMap;

/// What the rest of the dataset says about a batch.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// A batch that these bytes were delivered as before.
    pub repeat_of: Option<BatchName>,
    /// The row counts of the batches before it.
    pub earlier_rows: Vec<u64>,
    pub shared_keys: Option<SharedKeys>,
    /// The batches in which the `unique` gate cannot look, since they lack its columns.
    pub without_unique_columns: Vec<BatchName>,
    /// The releases that `previous` and `unchanged` have read.
    pub compared_with: Vec<BatchRef>,
    /// A release of which the names do not tell whether it is the one before this batch.
    pub unordered: Option<BatchName>,
    /// If the earlier releases are no longer those of the import, how the rows fare against the present ones.
    pub recompared: Option<Recompared>,
    /// For a `statement` gate that `continues`, unless no batch comes before this one.
    pub earlier_balances: Option<EarlierBalances>,
}

/// Where the batches before left this batch's accounts.
#[derive(Debug, Clone)]
pub struct EarlierBalances {
    /// The batch just before.
    pub nearest: BatchName,
    /// With the nearest batch that has the account. There are two balances where its rows fit both orders.
    pub closing: BTreeMap<Account, (BatchName, Vec<Amount>)>,
}

/// Accepted rows whose unique columns stand in another batch too, and the first of them.
#[derive(Debug, Clone)]
pub struct SharedKeys {
    pub rows: u64,
    pub line: Option<u64>,
    pub key: String,
    pub other: BatchName,
}

/// The rules that look back, run again.
#[derive(Debug, Clone, Default)]
pub struct Recompared {
    /// Accepted rows that would now be held.
    pub broken: Tally,
    /// The columns in which no row finds an earlier value.
    pub unmatched: Vec<usize>,
}
