//! What earlier releases hold of the columns that rules look back at.

use crate::block::{Column, Texts};
use crate::model::BatchRef;
use crate::support::Result;
use foldhash::HashMap;
use std::sync::Arc;

/// The releases before a batch. They are counted from 0, the nearest.
pub trait Past: Send + Sync {
    /// Each key's value in the column `of`, from the nearest release that has one, starting at `from`.
    ///
    /// A key that never had a value is found empty if the release `from` lists it.
    fn find(&self, of: usize, keys: &[&str], from: usize) -> Result<Vec<Option<PastValue>>>;

    fn name(&self, release: usize) -> Option<BatchRef>;
}

/// One column of a release, in today's type, with one row for each key.
#[derive(Debug)]
pub struct PastColumn {
    /// Each key's place in the other fields.
    pub places: HashMap<String, usize>,
    pub values: Column,
    /// Empty where there is none.
    pub units: Texts,
    /// For how many releases before it each value had stood, if the release knows.
    pub streaks: Vec<Option<u32>>,
    /// The block that each row is in.
    pub blocks: Vec<u32>,
    /// When each row was observed; empty if the release does not say.
    pub observed: Vec<i128>,
}

impl PastColumn {
    /// Of several rows with one key, that of the highest rank counts: one with a value, then the latest, then the last.
    pub fn rank(&self, place: usize) -> (bool, Option<i128>, u32) {
        (!self.values.is_null(place), self.observed.get(place).copied(), self.blocks[place])
    }

    /// A key's place, if it has a value.
    pub fn filled(&self, key: &str) -> Option<usize> {
        self.places.get(key).copied().filter(|&place| !self.values.is_null(place))
    }
}

/// One key's value in an earlier release.
#[derive(Debug, Clone)]
pub struct PastValue {
    pub release: usize,
    pub column: Arc<PastColumn>,
    pub place: usize,
}

impl PastValue {
    pub fn is_null(&self) -> bool {
        self.column.values.is_null(self.place)
    }

    pub fn unit(&self) -> Option<&str> {
        Some(self.column.units.str(self.place)).filter(|unit| !unit.is_empty() && !self.is_null())
    }

    pub fn streak(&self) -> Option<u32> {
        self.column.streaks[self.place]
    }

    /// Whether a row of today's has this very value.
    pub fn equals(&self, now: &Column, index: usize) -> bool {
        let then = &self.column.values;
        !self.is_null()
            && then.bytes(self.place) == now.bytes(index)
            && then.numbers().get(self.place) == now.numbers().get(index)
    }
}
