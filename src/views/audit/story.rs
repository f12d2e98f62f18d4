//! All that was done to one batch, in the order of its log.

use super::changes::{CellBudget, ChangeList};
use super::facts::{self, ActFact};
use crate::model::{BatchName, BatchRef, Event, EventKind, Pin};
use crate::ops::{ContractTerm, Desk, open_revision};
use crate::store::Revision;
use crate::support::{Error, Result};
use serde_json::Value;

/// An event of the log, and what came of it.
#[derive(Debug, Clone)]
pub struct Act {
    pub event: Event,
    /// The event's hash.
    pub hash: String,
    /// The revision that it made.
    pub revision: Option<u32>,
    pub facts: Vec<ActFact>,
    /// How that revision differs from the one before.
    pub changes: ChangeList,
    /// That earlier revision.
    pub against: Option<BatchRef>,
    /// Whether those changes are the source's.
    pub is_redelivery: bool,
}

impl Act {
    pub fn plain((event, hash): (Event, String)) -> Self {
        Self {
            event,
            hash,
            revision: None,
            facts: Vec::new(),
            changes: ChangeList::default(),
            against: None,
            is_redelivery: false,
        }
    }

    /// Whether its actor stood in for the second person.
    pub fn is_self(&self) -> bool {
        self.event.detail.get("self") == Some(&Value::Bool(true))
    }

    fn number(&self, detail: &str) -> Option<u32> {
        self.event.detail.get(detail)?.as_u64()?.try_into().ok()
    }
}

#[derive(Debug, Clone)]
pub struct BatchStory {
    pub batch: BatchName,
    pub acts: Vec<Act>,
}

impl BatchStory {
    /// The revisions up to `last` are told in full. Of later ones, it has the lines of the log.
    pub fn read(
        desk: &Desk,
        batch: &BatchName,
        last: u32,
        contracts: &[ContractTerm],
        budget: &mut CellBudget,
    ) -> Result<Self> {
        let store = desk.store()?;
        let head = desk.find(batch)?;
        let mut acts: Vec<Act> = desk.events(Some(batch))?.into_iter().map(Act::plain).collect();

        let revisions = store.revisions(head.id)?;
        let mut rest = acts.iter_mut();
        for (at, revision) in revisions.iter().enumerate().take(last as usize) {
            // Nothing can name a revision before it is made.
            let number = revision.status.revision;
            let unlogged = || Error::damaged(format!("the log does not say who made {batch}@{number}"));
            let act = rest.find(|act| act.number("revision") == Some(number)).ok_or_else(unlogged)?;
            tell_revision(desk, act, revision, revisions[..at].last(), contracts, budget)?;
        }

        let history = store.release_history(head.id)?;
        for act in acts.iter_mut().filter(|act| act.event.kind == EventKind::Published) {
            let release = act.number("revision").and_then(|revision| history.of_revision(revision));
            act.facts.extend(release.into_iter().flat_map(facts::of_release));
        }
        Ok(Self { batch: head.name, acts })
    }

    /// How many cells were changed here, and not by the source.
    pub fn changed_cells(&self) -> u64 {
        self.acts.iter().filter(|act| !act.is_redelivery).map(|act| act.changes.cells).sum()
    }
}

fn tell_revision(
    desk: &Desk,
    act: &mut Act,
    revision: &Revision,
    before: Option<&Revision>,
    contracts: &[ContractTerm],
    budget: &mut CellBudget,
) -> Result<()> {
    let store = desk.store()?;
    act.revision = Some(revision.status.revision);
    if let Some(number) = revision.proposal {
        act.facts.extend(facts::of_decision(desk, &desk.proposal(number)?)?);
    }

    let moved = moved_from(desk, act, revision)?;
    let before = moved.as_ref().or(before);
    let delivery = store.delivery(revision.delivery)?;
    let earlier = before.map(|before| store.delivery(before.delivery)).transpose()?;
    let is_new_delivery = before.is_none_or(|before| before.delivery != revision.delivery);
    if is_new_delivery {
        act.facts.extend(facts::of_delivery(&delivery));
        act.facts.push(facts::of_contract(&delivery.contract, earlier.as_ref().map(|it| &*it.contract), contracts));
        act.facts.extend(facts::of_earlier_fixes(&act.event));
        act.facts.extend(facts::of_findings(&revision.status));
    }
    act.facts.extend(facts::of_result(revision, before));

    let Some((before, earlier)) = before.zip(earlier) else { return Ok(()) };
    let old = open_revision(desk, before.delivery, before.status.revision)?;
    let new = open_revision(desk, revision.delivery, revision.status.revision)?;
    act.against = Some(before.status.batch.at(Pin::Revision(before.status.revision)));
    act.is_redelivery = earlier.sha256 != delivery.sha256;
    act.changes = match (is_new_delivery, act.is_redelivery) {
        (false, _) => ChangeList::of_fixes(&old, &new, budget)?,
        (true, false) => ChangeList::of_rereading(&old, &new, budget)?,
        (true, true) => ChangeList::of_redelivery(&old, &new, budget)?,
    };
    Ok(())
}

/// The revision that this one takes the place of, if a new contract moved its rows here from another name.
fn moved_from(desk: &Desk, act: &Act, revision: &Revision) -> Result<Option<Revision>> {
    let was = act.event.detail.get("was").and_then(Value::as_str).and_then(|name| name.parse::<BatchName>().ok());
    let Some(was) = was.filter(|was| *was != revision.status.batch) else { return Ok(None) };
    let revisions = desk.store()?.revisions(desk.find(&was)?.id)?.into_iter();
    Ok(revisions.take_while(|it| it.at <= revision.at && it.proposal != revision.proposal).last())
}
