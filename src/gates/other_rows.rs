//! The rows that other batches have accepted, matched with ours one for one.
//!
//! Equal rows of one batch are numbered, and a row repeats only the one with its values and its number. So a dataset
//! ends up with as many of them as the delivery that had the most, in whatever order the deliveries came.

use super::comparison::{ComparedRow, Digest};
use foldhash::HashMap;

/// A row of another batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct OtherRow {
    /// Its revision, by position among those that were searched.
    pub source: u32,
    pub row: u64,
    pub line: Option<u64>,
}

/// How one of our rows stands to another batch's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Repeat,
    /// It has the key, and no row has its values.
    Amendment,
    /// It has the values, but is one more of them.
    Surplus,
}

/// Numbers the equal rows of one batch. They must come in their order.
#[derive(Default)]
pub struct Occurrences(HashMap<Digest, u32>);

impl Occurrences {
    /// `recorded` is the number that the row was given before, where earlier ones may not have been read.
    pub fn next(&mut self, row: &ComparedRow, recorded: Option<u32>) -> u32 {
        let last = self.0.entry(row.values).or_default();
        *last = recorded.unwrap_or(last.saturating_add(1));
        *last
    }
}

/// Each map gives a position in `rows`.
#[derive(Default)]
pub struct OtherRows {
    rows: Vec<OtherRow>,
    by_key: HashMap<Digest, u32>,
    by_occurrence: HashMap<(Digest, u32), u32>,
    /// By values, a row that is not the first with them.
    later_ones: HashMap<Digest, u32>,
}

impl OtherRows {
    /// Of several that could be named, a repeat gets the first that was added, and an amendment the last.
    pub fn add(&mut self, compared: &ComparedRow, occurrence: u32, row: OtherRow) {
        let at = self.rows.len() as u32;
        self.rows.push(row);
        self.by_key.insert(compared.key, at);
        self.by_occurrence.entry((compared.values, occurrence)).or_insert(at);
        if occurrence > 1 {
            self.later_ones.entry(compared.values).or_insert(at);
        }
    }

    pub fn find(&self, ours: &ComparedRow, occurrence: u32) -> Option<(Likeness, OtherRow)> {
        let numbered = |occurrence| self.by_occurrence.get(&(ours.values, occurrence));
        let (likeness, &at) = (numbered(occurrence).map(|at| (Likeness::Repeat, at)))
            .or_else(|| Some((Likeness::Surplus, numbered(1).or_else(|| self.later_ones.get(&ours.values))?)))
            .or_else(|| Some((Likeness::Amendment, self.by_key.get(&ours.key)?)))?;
        Some((likeness, self.rows[at as usize]))
    }
}
