//! Rows that a batch has dismissed because another batch has them.

use super::name::BatchName;
use serde::Serialize;

/// The rows that a revision leaves to one revision of another batch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RowsElsewhere {
    /// The batch that had them when they were dismissed.
    pub batch: BatchName,
    /// Its revision then.
    pub revision: u32,
    /// How many they are.
    pub rows: u64,
    /// How many of them had other values there.
    pub amended: u64,
    /// How many of them no published batch has with the same values. It is worked out whenever it is asked for.
    pub missing: u64,
}
