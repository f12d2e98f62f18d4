//! The proposals that stand, and those that apply one.

use super::handle::Store;
use super::proposals::{PROPOSALS, Proposal, proposal};
use crate::support::Result;

impl Store {
    /// The proposals that were approved to stand, oldest first. One with rows held back was for its own batch only.
    pub fn standing_fixes(&self, dataset: Option<&str>) -> Result<Vec<Proposal>> {
        let sql = format!(
            "{PROPOSALS} WHERE p.body ->> 'standing' IS NOT NULL AND a.body ->> 'state' = 'approved'
             AND (?1 IS NULL OR (SELECT dataset FROM batch WHERE id = p.batch) = ?1 COLLATE NOCASE) ORDER BY +p.id"
        );
        let mut found = self.all(&sql, [dataset], proposal)?;
        found.retain(|it| it.held_back().is_empty());
        Ok(found)
    }

    /// The proposals that apply a standing fix, oldest first.
    pub fn uses_of(&self, standing_fix: u64) -> Result<Vec<Proposal>> {
        self.all(
            &format!("{PROPOSALS} WHERE p.body ->> '$.applies.proposal' = ?1 ORDER BY p.id"),
            [standing_fix],
            proposal,
        )
    }

    /// Whether a use of a standing fix has asked to renew it, and has been answered.
    pub fn renewal_of(&self, standing_fix: u64) -> Result<Option<Proposal>> {
        let sql = format!(
            "{PROPOSALS} WHERE p.body ->> '$.applies.proposal' = ?1 AND p.body ->> 'standing' IS NOT NULL
             AND a.body ->> 'state' IN ('approved', 'declined') ORDER BY p.id"
        );
        Ok(self.all(&sql, [standing_fix], proposal)?.into_iter().find(|it| it.held_back().is_empty()))
    }

    /// A dataset's newest approved proposals of at most so many rows, newest first.
    pub fn recently_approved(&self, dataset: &str, most: usize, most_rows: u64) -> Result<Vec<Proposal>> {
        let sql = format!(
            "{PROPOSALS} WHERE p.batch IN (SELECT id FROM batch WHERE dataset = ?1) AND a.body ->> 'state' = 'approved'
             AND p.body ->> 'rows' <= ?3 ORDER BY p.id DESC LIMIT ?2"
        );
        self.all(&sql, (dataset, most, most_rows), proposal)
    }
}
