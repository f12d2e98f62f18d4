//! Drafts: the only rows that are changed in place.

use super::handle::{Store, Tx};
use super::ids::DeliveryId;
use crate::fix::{DraftStep, PackedStep, pack_steps, rows_of_steps, steps_in_a_line};
use crate::model::{Author, Fix, Impact};
use crate::stored;
use crate::stored::{Packed, Stored};
use crate::support::Result;
use jiff::Timestamp;

/// Someone's staged fixes for a delivery. With no steps, it is no draft.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    /// The steps in which it can be undone.
    pub steps: Vec<PackedStep>,
    /// What they do, in a line.
    pub summary: String,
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

impl Draft {
    /// The same draft with other steps.
    pub fn with_steps(self, steps: &[DraftStep]) -> Result<Self> {
        let added = steps.iter().flat_map(DraftStep::on_batch).filter(|action| action.addition().is_some()).count();
        let rows = (rows_of_steps(steps).len() + added) as u64;
        Ok(Self { steps: pack_steps(steps)?, summary: steps_in_a_line(steps), rows, ..self })
    }

    fn read(owner: &str, packed: &[u8]) -> Result<Self> {
        let stored::Draft { pages, steps, summary, authors, started_at, saved_at, rows, impact, staged_on } =
            stored::Draft::from_bytes(packed)?;
        let mut draft = Self {
            steps: pages
                .into_iter()
                .map(|step| PackedStep(step.iter().map(|page| page.as_slice().into()).collect()))
                .collect(),
            summary,
            authors: Stored::from_stored(authors),
            started_at,
            saved_at,
            rows,
            impact: Stored::from_stored(impact),
            staged_on,
        };
        if draft.authors.is_empty() {
            draft.authors.push(Author { name: owner.into(), account: None });
        }
        if steps.is_empty() {
            return Ok(draft);
        }
        draft.with_steps(&Vec::from_iter(steps.into_iter().map(|step| Vec::<Fix>::from_stored(step).into())))
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        let Self { steps, summary, authors, started_at, saved_at, rows, impact, staged_on } = self;
        let form = stored::Draft {
            pages: steps.iter().map(|step| step.0.iter().map(|page| page.to_vec().into()).collect()).collect(),
            steps: Vec::new(),
            summary: summary.clone(),
            authors: authors.to_stored(),
            started_at: *started_at,
            saved_at: *saved_at,
            rows: *rows,
            impact: impact.to_stored(),
            staged_on: staged_on.clone(),
        };
        form.to_bytes()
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
        self.execute("INSERT OR REPLACE INTO draft VALUES (?1, ?2, ?3)", (delivery.0, key(owner), draft.to_bytes()?))
            .map(drop)
    }
}
