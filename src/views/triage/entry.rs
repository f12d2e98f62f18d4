//! A listed row in full: where it stands, what would mend it, and the money at stake.

use super::row_set::RowSet;
use crate::model::{Cause, RowState, Standing, Suggestion, money};
use crate::revision::{CellChange, CellText, FindingView, Row};
use crate::value::{Amount, Code};

/// What a row adds to the contract's first total once it is accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contribution {
    pub column: String,
    pub unit: Option<String>,
    pub amount: Amount,
}

/// A suggestion, with the money that it brings in.
#[derive(Debug, Clone)]
pub struct PricedSuggestion {
    /// The cause that it mends.
    pub cause: Cause,
    /// The fix and its evidence.
    pub suggestion: Suggestion,
    /// What the row adds with it.
    pub contribution: Option<Contribution>,
}

/// One listed row.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The row with the draft applied.
    pub now: Row,
    /// The row as it is stored, if the draft changes it.
    pub stored: Option<Row>,
    /// The waiting proposal that deals with it.
    pub proposal: Option<u64>,
    /// Its delivered cells as they stand; `None` if its record does not split.
    pub cells: Option<Vec<CellText>>,
    /// What it adds to the first total, if that can be read.
    pub contribution: Option<Contribution>,
    /// The suggestions for all of its open findings.
    pub suggestions: Vec<PricedSuggestion>,
    /// If the draft does to it what a reviewer refused: the suggestions that could take the place of that.
    pub instead: Vec<PricedSuggestion>,
}

impl Entry {
    /// The row before the draft.
    pub fn before(&self) -> &Row {
        self.stored.as_ref().unwrap_or(&self.now)
    }

    /// The cells that the draft changes.
    pub fn staged_cells(&self) -> Vec<CellChange> {
        CellChange::between(Some(self.before()), Some(&self.now))
    }

    /// The finding that still holds the row, as far as a set of rows is concerned.
    pub fn open_finding(&self, set: RowSet) -> Option<&FindingView> {
        let cause = set.cause().filter(|_| set.is_rejects());
        let fits = |it: &&FindingView| it.standing == Standing::Open && cause.is_none_or(|cause| cause == it.cause);
        self.now.findings.iter().find(fits).filter(|_| self.now.state == RowState::Quarantined)
    }

    /// Whether it is held because other rows of its batch have its key.
    pub fn is_in_conflict(&self) -> bool {
        self.now.state == RowState::Quarantined
            && self.now.other.is_none()
            && self.now.findings.iter().any(|it| it.code == Code::KeyConflict)
    }

    /// The most that it adds to the first total, as it is or with a suggestion.
    pub fn at_stake(&self) -> Option<&Contribution> {
        let suggested = self.suggestions.iter().filter_map(|it| it.contribution.as_ref());
        self.contribution.iter().chain(suggested).max_by_key(|it| it.amount.mantissa.unsigned_abs())
    }

    /// Whether taking suggestions in bulk would do anything for it.
    pub fn has_one_fitting_suggestion(&self, set: RowSet) -> bool {
        let mut meant = self.now.findings.iter().filter(|it| set.cause().is_none_or(|cause| cause == it.cause));
        meant.any(|finding| Suggestion::choose(&finding.suggestions).is_some())
    }

    /// What `s` chooses from on this row alone.
    pub fn choices_in(&self, set: RowSet) -> Vec<&PricedSuggestion> {
        let own = self.suggestions_in(set);
        if own.is_empty() { self.instead.iter().collect() } else { own }
    }

    /// The suggestions for the finding that holds it.
    pub fn suggestions_in(&self, set: RowSet) -> Vec<&PricedSuggestion> {
        let cause = self.open_finding(set).map(|finding| finding.cause);
        self.suggestions.iter().filter(|priced| Some(priced.cause) == cause).collect()
    }
}

impl Contribution {
    /// `USD 1,234.50`.
    pub fn money(&self) -> String {
        money(self.unit.as_deref(), self.amount)
    }
}
