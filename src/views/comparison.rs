//! How two revisions differ.

use crate::model::BatchRef;
use crate::ops::Desk;
use crate::revision::{Difference, RowDifference};
use crate::support::Result;

/// A comparison describes this many rows, and counts the rest.
const MAX_DIFFERENCES: usize = 1_000;

/// The difference between two revisions, of one batch or of two.
#[derive(Debug, Clone)]
pub struct RevisionComparison {
    /// In all.
    pub difference: Difference,
    /// The first rows that do.
    pub rows: Vec<RowDifference>,
}

impl RevisionComparison {
    pub fn read(desk: &Desk, from: &BatchRef, to: &BatchRef) -> Result<Self> {
        let mut rows = Vec::new();
        let difference = desk.each_difference(from, to, &mut |row| {
            if rows.len() < MAX_DIFFERENCES {
                rows.push(row.clone());
            }
            Ok(())
        })?;
        Ok(Self { difference, rows })
    }
}
