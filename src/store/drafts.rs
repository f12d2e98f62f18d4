//! Drafts: the only rows that are changed in place.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use crate::model::{Author, Fix, Impact};
use crate::stored;
use crate::stored::{pack, unpack};
use crate::support::Result;
use jiff::Timestamp;

/// Someone's staged fixes for a delivery. With no steps, it is no draft.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    /// The steps in which it can be undone.
    pub steps: Vec<Vec<Fix>>,
    /// Everyone who had a hand in it, its owner too.
    pub authors: Vec<Author>,
    /// `None`, as is `saved_at`, in a draft from before times were kept.
    pub started_at: Option<Timestamp>,
    pub saved_at: Option<Timestamp>,
    /// How many rows its fixes name or add.
    pub rows: u64,
    /// How it moved each total when it was saved.
    pub impact: Vec<Impact>,
    /// The revision on which each step was staged. It is kept only for a batch with lookups.
    pub staged_on: Vec<u32>,
}
stored_as!(struct Draft => stored::Draft { steps, authors, started_at, saved_at, rows, impact, staged_on });

impl Draft {
    /// For each step, the revision on which it was staged in one of `drafts`, or else `now`. It may have lost rows since.
    pub(crate) fn revisions_of(steps: &[Vec<Fix>], drafts: &[&Self], now: u32) -> Vec<u32> {
        let revision = |step: &Vec<Fix>| {
            let first = step.first()?;
            let is_same =
                |old: &Fix| old.action == first.action && first.rows.first().is_none_or(|row| old.rows.contains(row));
            let known = drafts.iter().flat_map(|draft| draft.steps.iter().zip(&draft.staged_on));
            known.filter(|(old, _)| old.iter().any(is_same)).map(|(_, revision)| *revision).min()
        };
        steps.iter().map(|step| revision(step).unwrap_or(now)).collect()
    }

    pub fn count_rows(steps: &[Vec<Fix>]) -> u64 {
        let fixes = || steps.iter().flatten();
        let mut rows: Vec<u64> = fixes().flat_map(|fix| &fix.rows).copied().collect();
        rows.sort_unstable();
        rows.dedup();
        (rows.len() + fixes().filter(|fix| fix.action.addition().is_some()).count()) as u64
    }

    fn read(owner: &str, packed: &[u8]) -> Result<Self> {
        let mut draft: Self = unpack(packed)?;
        if draft.authors.is_empty() {
            draft.authors.push(Author { name: owner.into(), account: None });
            draft.rows = Self::count_rows(&draft.steps);
        }
        Ok(draft)
    }
}

/// Letter case does not make a second owner.
fn key(owner: &str) -> String {
    owner.trim().to_lowercase()
}

impl Store {
    pub fn draft_of(&self, delivery: DeliveryId, owner: &str) -> Result<Draft> {
        let sql = "SELECT steps FROM draft WHERE delivery = ?1 AND author = ?2";
        let packed = self.first(sql, (delivery.0, key(owner)), |row| row.get::<_, Vec<u8>>(0))?;
        packed.map_or(Ok(Draft::default()), |packed| Draft::read(owner, &packed))
    }

    /// A delivery's drafts, each with its owner.
    pub fn drafts(&self, delivery: DeliveryId) -> Result<Vec<(String, Draft)>> {
        let sql = "SELECT author, steps FROM draft WHERE delivery = ?1 ORDER BY author";
        let found: Vec<(String, Vec<u8>)> = self.all(sql, [delivery.0], |row| Ok((row.get(0)?, row.get(1)?)))?;
        found.into_iter().map(|(owner, packed)| Draft::read(&owner, &packed).map(|draft| (owner, draft))).collect()
    }

    /// The deliveries that have a draft, be they current or replaced.
    pub fn drafted_deliveries(&self) -> Result<Vec<DeliveryId>> {
        self.all("SELECT DISTINCT delivery FROM draft", [], |row| row.get(0).map(DeliveryId))
    }
}

impl Tx<'_> {
    /// Replaces someone's draft; one with no steps removes it.
    pub fn put_draft(&self, delivery: DeliveryId, owner: &str, draft: &Draft) -> Result<()> {
        if draft.steps.is_empty() {
            let sql = "DELETE FROM draft WHERE delivery = ?1 AND author = ?2";
            return self.execute(sql, (delivery.0, key(owner))).map(drop);
        }
        self.execute("INSERT OR REPLACE INTO draft VALUES (?1, ?2, ?3)", (delivery.0, key(owner), pack(draft)?))
            .map(drop)
    }
}
