//! What earlier releases hold of the columns that rules look back at.

use super::key_set::{KeySet, Keys};
use crate::block::{Column, Texts};
use crate::model::BatchRef;
use crate::support::Result;
use crate::value::{Kind, NULL};
use indexmap::IndexSet;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The releases before a batch. They are counted from 0, the nearest.
pub trait Past: Send + Sync {
    /// Each key's value in the column `of`, from the nearest release that has one, starting at `from`.
    ///
    /// A key that never had a value is found empty if the release `from` lists it.
    fn find(&self, of: usize, keys: &Keys, from: usize) -> Result<PastValues>;

    fn name(&self, release: usize) -> Option<BatchRef>;
}

/// Some blocks of a release, with one row for each key.
#[derive(Debug, Default)]
pub struct PastRows {
    pub keys: KeySet,
    /// By today's position. A column that the release lacks is not there.
    pub columns: BTreeMap<usize, Arc<PastColumn>>,
}

/// One column of those, in today's type.
#[derive(Debug, Default)]
pub struct PastColumn {
    /// By the number of their key.
    pub cells: Vec<PastCell>,
    /// Likewise when each row was observed; empty if the release does not say.
    pub observed: Vec<i128>,
    pub texts: Texts,
    /// The empty text stands for no unit.
    pub units: IndexSet<String, foldhash::fast::RandomState>,
}

impl PastColumn {
    pub fn unit_number(&mut self, unit: &str) -> u32 {
        self.units.get_index_of(unit).unwrap_or_else(|| self.units.insert_full(unit.into()).0) as u32
    }
}

#[derive(Debug, Clone, Copy)]
pub struct PastCell {
    /// Null, a number, or a position in the column's texts.
    pub value: i128,
    /// A position in the column's units.
    pub unit: u32,
    /// For how many releases before it the value had stood, if the release knows.
    pub streak: Option<u32>,
    /// The block that its row is in.
    pub block: u32,
}

impl PastCell {
    /// Of several rows with one key, that of the highest rank counts: one with a value, then the latest, then the last.
    pub fn rank(&self, observed: Option<i128>) -> (bool, Option<i128>, u32) {
        (self.value != NULL, observed, self.block)
    }
}

/// One key's value in an earlier release.
#[derive(Clone, Copy)]
pub struct PastValue<'a> {
    pub release: usize,
    column: &'a PastColumn,
    key: usize,
}

impl<'a> PastValue<'a> {
    #[inline]
    fn cell(self) -> &'a PastCell {
        &self.column.cells[self.key]
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.cell().value == NULL
    }

    pub fn unit(self) -> Option<&'a str> {
        Some(self.column.units[self.cell().unit as usize].as_str()).filter(|unit| !unit.is_empty() && !self.is_null())
    }

    pub fn streak(self) -> Option<u32> {
        self.cell().streak
    }

    /// Of a column of texts.
    fn text(self) -> &'a [u8] {
        if self.is_null() { &[] } else { self.column.texts.get(self.cell().value as usize) }
    }

    /// Whether a row of today's has this very value.
    pub fn equals(self, now: &Column, index: usize) -> bool {
        !self.is_null()
            && match now {
                Column::Text(texts) => texts.get(index) == self.text(),
                Column::Numbers(numbers) => numbers[index] == self.cell().value,
            }
    }

    /// A value counts for more than none, and then a nearer release for more than an older one.
    fn rank(self) -> impl Ord {
        (!self.is_null(), Reverse(self.release), self.cell().rank(self.column.observed.get(self.key).copied()))
    }
}

/// What some keys have found, by their position.
pub struct PastValues {
    /// Each with its release.
    sources: Vec<(usize, Arc<PastColumn>)>,
    /// A position in `sources`, and the key's number there.
    places: Vec<Option<(u32, u32)>>,
}

impl PastValues {
    pub fn none(keys: &Keys) -> Self {
        Self { sources: Vec::new(), places: vec![None; keys.hashes().len()] }
    }

    /// Takes the values that a release has under these numbers for the keys at these positions, where they count for more.
    pub fn offer(&mut self, release: usize, column: &Arc<PastColumn>, keys: impl Iterator<Item = (usize, u32)>) {
        let source = self.sources.len() as u32;
        self.sources.push((release, column.clone()));
        for (at, key) in keys {
            if self.get(at).is_none_or(|known| known.rank() < self.value((source, key)).rank()) {
                self.places[at] = Some((source, key));
            }
        }
    }

    pub fn forget(&mut self, at: usize) {
        self.places[at] = None;
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<PastValue<'_>> {
        self.places[at].map(|place| self.value(place))
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<PastValue<'_>>> {
        self.places.iter().map(|place| place.map(|place| self.value(place)))
    }

    #[inline]
    fn value(&self, (source, key): (u32, u32)) -> PastValue<'_> {
        let (release, column) = &self.sources[source as usize];
        PastValue { release: *release, column, key: key as usize }
    }

    /// Null for a key that found nothing.
    pub fn to_column(&self, kind: Kind) -> Column {
        match kind {
            Kind::Text => Column::Text(self.iter().map(|it| it.map_or(&[][..], PastValue::text)).collect()),
            _ => Column::Numbers(self.iter().map(|it| it.map_or(NULL, |it| it.cell().value)).collect()),
        }
    }
}
