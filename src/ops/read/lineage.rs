//! A row's story, and the difference between two revisions.

use super::decisions::{own_decisions, reapplied, released_rows};
use super::read_again::{reading_before, row_before};
use super::revision::open_revision;
use super::sides::sides_of_row;
use super::snapshot::Snapshot;
use crate::contract::spec::DerivedSpec;
use crate::model::{BatchName, BatchRef, LookupPin, Pin, Remark, RowState};
use crate::ops::desk::Desk;
use crate::reconcile::SideRows;
use crate::release::{Decision, DeliveryInfo};
use crate::revision::{CellChange, DecodedBlock, Difference, Row, RowDifference, Selection, compare, rows_with_key};
use crate::support::{Error, Result, list};
use crate::value::Kind;
use indexmap::IndexMap;
use serde::Serialize;

/// One row, by whatever a user knows of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RowRef {
    /// Its number.
    Number(u64),
    /// The source's id for it.
    Id(String),
    /// Its key: values in the key's order, or `column=value`, apart or joined by commas.
    Key(Vec<String>),
}

/// A row, back to its delivery.
#[derive(Debug, Clone, Serialize)]
pub struct Lineage {
    /// Its batch.
    pub batch: BatchName,
    /// The revision that was asked about.
    pub revision: u32,
    /// That revision's release.
    pub release: Option<u32>,
    /// The row as it stands there.
    #[serde(flatten)]
    pub row: Row,
    /// The file that it came in.
    pub delivery: DeliveryInfo,
    /// The revision whose delivery was read again, under another contract, to make this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_again_from: Option<BatchRef>,
    /// When that file's raw bytes were pruned.
    pub pruned_at: Option<jiff::Timestamp>,
    /// The hash of the contract that it was read by.
    pub contract: String,
    /// When it was observed, if the contract says which column tells.
    pub observed: Option<String>,
    /// When it could first be known as it stands.
    pub available_at: String,
    /// When the revision was published.
    pub published_at: Option<jiff::Timestamp>,
    /// The zone in which dates are meant.
    pub timezone: String,
    /// The row as delivered; `None` if a fix added it.
    pub delivered: Option<Row>,
    /// Each approval that changed it, oldest first.
    pub fixes: Vec<Step>,
    /// How each derived value comes about.
    pub derived: Vec<Derivation>,
    /// For a row of a reconciliation, the rows of the left and the right that went into it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sides: Vec<SideRows>,
    /// The last release of an earlier delivery, and how the row differs from its namesake there.
    pub earlier_release: Option<(u32, Vec<CellChange>)>,
    /// The approvals that left its fix out, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held_back_in: Vec<Decision>,
    /// The notes on it, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Remark>,
    /// What each lookup found for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<LookedUp>,
}

/// What one lookup found for a row.
#[derive(Debug, Clone, Serialize)]
pub struct LookedUp {
    /// The lookup, and the release that it read.
    #[serde(flatten)]
    pub pin: LookupPin,
    /// The values that the contract reads there.
    pub values: IndexMap<String, Option<String>>,
    /// The row that has them, back to its own delivery; `None` if there is no single one.
    pub found: Option<Box<Lineage>>,
}

/// One approval's change to a row.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    /// Who proposed and approved it, and why.
    #[serde(flatten)]
    pub decision: Decision,
    /// Whether it named this row; if not, the row changed because another did.
    pub is_named: bool,
    /// Whether it pinned other releases for lookups.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_repinned: bool,
    /// The row's state before; `None` if this added it.
    pub before: Option<RowState>,
    /// And after.
    pub after: RowState,
    /// The cells that changed.
    pub cells: Vec<CellChange>,
}

/// A derived value, with its expression and inputs.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs)]
pub struct Derivation {
    pub column: String,
    pub expr: String,
    pub inputs: IndexMap<String, Option<String>>,
    pub value: Option<String>,
}

impl Snapshot {
    /// The rows that a reference means: several where an id or key repeats.
    pub fn find(&self, row: &RowRef) -> Result<Vec<u64>> {
        let (rows, what) = match row {
            RowRef::Number(number) => (self.reader.locate(*number).map(|_| vec![*number])?, String::new()),
            RowRef::Id(id) => {
                (self.select(&Selection { ids: vec![id.clone()], ..Selection::default() })?, format!("id {id}"))
            }
            RowRef::Key(parts) => {
                (rows_with_key(&self.reader, &self.key_values(parts))?, format!("key {}", list(parts)))
            }
        };

        if rows.is_empty() { Err(self.no_row_with(&what)) } else { Ok(rows) }
    }

    /// `what` is such as `id T1`.
    pub(crate) fn no_row_with(&self, what: &str) -> Error {
        Error::usage(
            format!("{} has no row with the {what}", self.name()),
            format!("`lazaret rows {}` lists its rows", self.name()),
        )
    }

    fn key_values(&self, parts: &[String]) -> Vec<String> {
        let contract = self.contract();
        let parts: Vec<&str> = match parts {
            [joined] if contract.key.len() > 1 => joined.split(',').collect(),
            _ => parts.iter().map(String::as_str).collect(),
        };
        let named = |at: &usize| {
            parts
                .iter()
                .filter_map(|part| part.split_once('='))
                .find(|(name, _)| contract.column(name.trim()).ok() == Some(*at))
                .map(|(_, value)| value)
        };

        let values =
            contract.key.iter().map(named).collect::<Option<Vec<_>>>().filter(|values| values.len() == parts.len());
        values.unwrap_or_else(|| parts.clone()).into_iter().map(String::from).collect()
    }
}

impl Desk {
    /// Takes a row back to its delivery, through every fix, and into the rows that it was looked up in.
    pub fn why(&self, snapshot: &Snapshot, number: u64) -> Result<Lineage> {
        Ok(Lineage { lookups: self.looked_up(snapshot, number)?, ..self.own_lineage(snapshot, number)? })
    }

    /// It goes one step, since a dataset that looks up itself leads back through every day.
    fn looked_up(&self, snapshot: &Snapshot, number: u64) -> Result<Vec<LookedUp>> {
        let contract = snapshot.contract();
        let (block, index) = snapshot.reader.locate(number)?;
        let mut all = Vec::new();
        for (position, (lookup, pin)) in contract.lookups.iter().zip(&snapshot.status.lookups).enumerate() {
            let block = snapshot.reader.open(block)?.block;
            let row = snapshot.validator()?.lookback.lookups.row_of(contract, position, &block, index)?;
            let desk = self.real.as_deref().unwrap_or(self);
            let found = pin.release.as_ref().zip(row);
            let found = found.map(|(release, row)| desk.own_lineage(&desk.snapshot(&release.reference())?, row));

            let value = |at: usize| block.columns[at].text(index, contract.fields[at].kind);
            let values = lookup.columns.iter().map(|it| (it.name.clone(), value(it.field))).collect();
            all.push(LookedUp { pin: pin.clone(), values, found: found.transpose()?.map(Box::new) });
        }
        Ok(all)
    }

    fn own_lineage(&self, snapshot: &Snapshot, number: u64) -> Result<Lineage> {
        let store = self.store()?;
        let contract = snapshot.contract();
        let reader = &snapshot.reader;
        let (block, index) = reader.locate(number)?;
        let decoded = reader.open(block)?;
        let row = snapshot.suggester()?.row(&decoded, index)?;
        let decisions = own_decisions(self, snapshot)?;
        let (state, fixes) = self.steps_to(snapshot, number)?;

        let derivation = |(name, spec): (&String, &DerivedSpec)| {
            let reads = contract.column(name).map_or(&[][..], |at| contract.fields[at].reads());
            let value = |at: usize| decoded.block.columns[at].text(index, contract.fields[at].kind);
            let inputs = reads.iter().map(|&at| (contract.fields[at].name.clone(), value(at))).collect();
            Derivation {
                column: name.clone(),
                expr: spec.describe(),
                inputs,
                value: row.values.get(name).cloned().flatten(),
            }
        };

        let history = store.release_history(snapshot.batch.id)?;
        let publication = history.of_revision(snapshot.status.revision).and_then(|it| it.publication.as_ref());
        Ok(Lineage {
            batch: snapshot.status.batch.clone(),
            revision: snapshot.status.revision,
            release: snapshot.status.release.as_ref().map(|it| it.number),
            delivery: (&*reader.delivery).into(),
            read_again_from: reader.delivery.read_again.as_ref().map(|it| it.was.at(Pin::Revision(it.was_revision))),
            pruned_at: store.pruned_at(snapshot.revision.delivery)?,
            contract: contract.hash.clone(),
            observed: contract.time.observed.and_then(|at| row.values[at].clone()),
            available_at: Kind::Timestamp(6).text(released_rows(self, snapshot)?.available_at(&decoded.block)[index]),
            published_at: publication.map(|it| it.at),
            timezone: contract.zone().iana_name().unwrap_or("UTC").into(),
            delivered: state,
            derived: contract.spec.derived.iter().map(derivation).collect(),
            sides: sides_of_row(self, snapshot, &decoded, index)?,
            earlier_release: in_earlier_release(self, snapshot, &row)?,
            held_back_in: decisions.iter().filter(|it| it.held_back.contains(&number)).cloned().collect(),
            notes: self.row_notes(snapshot)?.on(number).to_vec(),
            lookups: Vec::new(),
            fixes,
            row,
        })
    }

    /// Hands on each row that differs between two revisions, and returns the sum of it.
    pub fn diff(
        &self,
        a: &BatchRef,
        b: &BatchRef,
        mut each: impl FnMut(RowDifference) -> Result<()>,
    ) -> Result<Difference> {
        self.each_difference(a, b, &mut |row| each(row.clone()))
    }

    /// As [`Desk::diff`], with no copy of each row.
    pub(crate) fn each_difference(
        &self,
        a: &BatchRef,
        b: &BatchRef,
        each: &mut dyn FnMut(&RowDifference) -> Result<()>,
    ) -> Result<Difference> {
        compare(&self.snapshot(a)?.reader, &self.snapshot(b)?.reader, Some(each))
    }

    /// As [`Desk::diff`], but the rows are only counted.
    pub fn diff_summary(&self, a: &BatchRef, b: &BatchRef) -> Result<Difference> {
        compare(&self.snapshot(a)?.reader, &self.snapshot(b)?.reader, None)
    }
}

impl Desk {
    /// A row as it was first read, unless a fix added it; and each approval that has changed it since.
    fn steps_to(&self, snapshot: &Snapshot, number: u64) -> Result<(Option<Row>, Vec<Step>)> {
        let contract = snapshot.contract();
        let (block, index) = snapshot.reader.locate(number)?;
        let decoded = snapshot.reader.open(block)?;
        let decisions = own_decisions(self, snapshot)?;
        let mut fixes = Vec::new();
        let changed_by = |decoded: &DecodedBlock| decoded.block.note(index).and_then(|note| note.changed_by);
        let mut state = Some(decoded.view_values(contract, index));
        let mut proposal = changed_by(&decoded);

        while let Some((decision, after)) =
            proposal.and_then(|number| decisions.iter().find(|it| it.proposal == number)).zip(state.as_ref())
        {
            let earlier = open_revision(self, snapshot.revision.delivery, decision.revision - 1)?;
            let decoded = (number < earlier.next_row()).then(|| earlier.open(block)).transpose()?;
            let before = decoded.as_ref().map(|decoded| decoded.view_values(contract, index));
            let is_named = after.proposals.last() == proposal.as_ref();
            let cells = CellChange::between(before.as_ref(), Some(after));
            let is_repinned =
                earlier.lookup_pins()? != self.store()?.revision(snapshot.batch.id, decision.revision)?.status.lookups;
            fixes.insert(
                0,
                Step {
                    decision: decision.clone(),
                    is_named,
                    is_repinned,
                    before: before.as_ref().map(|it| it.state),
                    after: after.state,
                    cells,
                },
            );
            state = before;
            proposal = decoded.as_ref().and_then(changed_by);
        }

        let Some((after, before)) = state.clone().zip(reading_before(self, snapshot)?) else {
            return Ok((state, fixes));
        };
        let old_row = row_before(snapshot, &before, number)?;
        let (first, mut steps) = old_row.map_or(Ok((state, Vec::new())), |row| self.steps_to(&before, row))?;
        let view = |(block, index)| Ok::<_, Error>(before.reader.open(block)?.view_values(before.contract(), index));
        let old = old_row.map(|row| view(before.reader.locate(row)?)).transpose()?;
        let cells = CellChange::between(old.as_ref(), Some(&after));
        let was = old.map(|it| it.state);
        if !cells.is_empty() || was != Some(after.state) {
            let step = |decision| Step {
                decision,
                is_named: true,
                is_repinned: false,
                before: was,
                after: after.state,
                cells,
            };
            steps.extend(reapplied(self, snapshot, &before)?.map(step));
        }
        steps.extend(fixes);
        Ok((first, steps))
    }
}

fn in_earlier_release(desk: &Desk, snapshot: &Snapshot, row: &Row) -> Result<Option<(u32, Vec<CellChange>)>> {
    let store = desk.store()?;
    let contract = snapshot.contract();
    for release in store.release_history(snapshot.batch.id)?.before(snapshot.status.revision) {
        if store.revision(snapshot.batch.id, release.signoff.revision)?.delivery == snapshot.revision.delivery {
            continue;
        }
        let earlier = desk.snapshot(&snapshot.status.batch.at(Pin::Release(release.signoff.number)))?;
        let namesake = match &row.id {
            _ if !contract.key.is_empty() => RowRef::Key(
                contract
                    .key
                    .iter()
                    .map(|&at| format!("{}={}", contract.fields[at].name, row.shown(&contract.fields[at].name)))
                    .collect(),
            ),
            Some(id) => RowRef::Id(id.clone()),
            None => return Ok(None),
        };
        let rows = earlier.find(&namesake).unwrap_or_default();
        let mut found = None;
        if !rows.is_empty() {
            earlier.rows(&Selection { rows, state: Some(RowState::Accepted), ..Selection::default() }, |it| {
                found = Some(it);
                Ok(())
            })?;
        }
        return Ok(Some((release.signoff.number, CellChange::between(found.as_ref(), Some(row)))));
    }
    Ok(None)
}
