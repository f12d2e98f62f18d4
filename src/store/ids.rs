//! The store's own numbers for batches and deliveries.

use crate::stored::Stored;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchId(pub(super) i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct DeliveryId(pub(super) i64);

impl Stored for DeliveryId {
    type Form = i64;

    fn to_stored(&self) -> i64 {
        self.0
    }

    fn from_stored(form: i64) -> Self {
        Self(form)
    }
}

impl DeliveryId {
    /// For hashes that must tell deliveries apart.
    pub fn number(self) -> i64 {
        self.0
    }
}
