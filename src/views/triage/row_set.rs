//! The kinds of rows that can be listed, and the topics that a batch is triaged by.

use crate::block::{Block, Note};
use crate::model::{Cause, Finding, RowState, Standing};
use crate::revision::{RevisionReader, Summary};

/// A kind of rows, which every block's summary counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowSet {
    /// Those with such a finding.
    Cause(Standing, Cause),
    /// Those in one state. The parked ones are not among the excluded, so that no row is counted twice.
    State(RowState),
    /// The excluded rows that are parked.
    Parked,
    /// All, as they were delivered.
    Raw,
}

impl RowSet {
    /// Whether its rows are all rejects.
    pub fn is_rejects(self) -> bool {
        matches!(self, Self::Cause(Standing::Open, _) | Self::State(RowState::Quarantined))
    }

    /// The cause that its rows share.
    pub fn cause(self) -> Option<Cause> {
        if let Self::Cause(_, cause) = self { Some(cause) } else { None }
    }

    pub(super) fn count(self, summary: &Summary) -> u64 {
        match self {
            Self::Cause(standing, cause) => summary.causes.get(&(standing, cause)).map_or(0, |tally| tally.rows),
            Self::State(RowState::Excluded) => summary.counts.excluded.saturating_sub(summary.counts.parked),
            Self::State(state) => summary.counts.of(state),
            Self::Parked => summary.counts.parked,
            Self::Raw => summary.counts.all(),
        }
    }

    /// The finding that puts a row here or, in a set of no one cause, its first.
    pub(super) fn finding(self, note: &Note) -> Option<&Finding> {
        let fits = |it: &&Finding| self.cause().is_none() || self == Self::Cause(it.standing, it.cause);
        note.findings.iter().find(fits).filter(|_| note.removal().is_none())
    }

    pub(super) fn indexes(self, block: &Block) -> Vec<usize> {
        match self {
            Self::Cause(..) => block.notes.iter().filter(|it| self.finding(it).is_some()).map(Note::index).collect(),
            Self::State(RowState::Excluded) => {
                let is_listed = |it: &&Note| it.state() == RowState::Excluded && it.parking().is_none();
                block.notes.iter().filter(is_listed).map(Note::index).collect()
            }
            Self::State(state) => (0..block.len()).filter(|&index| block.state(index) == state).collect(),
            Self::Parked => block.notes.iter().filter(|it| it.parking().is_some()).map(Note::index).collect(),
            Self::Raw => (0..block.len()).collect(),
        }
    }

    pub(super) fn blocks(self, reader: &RevisionReader) -> Vec<u32> {
        reader.blocks_where(|summary| self.count(summary) > 0)
    }
}

/// One thing to look at in a batch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    Rows(RowSet),
    /// By its full name.
    Gate(String),
}
