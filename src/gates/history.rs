//! What the rest of a dataset says about a batch.

use crate::model::BatchName;

/// What the rest of the dataset says about a batch.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// A batch that these bytes were delivered as before.
    pub repeat_of: Option<BatchName>,
    /// The row counts of the batches before it.
    pub earlier_rows: Vec<u64>,
    pub shared_keys: Option<SharedKeys>,
}

/// Accepted rows whose unique columns stand in another batch too, and the first of them.
#[derive(Debug, Clone)]
pub struct SharedKeys {
    pub rows: u64,
    pub line: Option<u64>,
    pub key: String,
    pub other: BatchName,
}
