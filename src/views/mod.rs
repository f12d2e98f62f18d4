//! What the review screens read and stage.
//!
//! A [`Workbench`] is one revision with the actor's draft laid over it. A [`Listing`] is some of its rows in some
//! order, read a page of [`Entry`]s at a time, and a [`Trial`] is what one more step of the draft would do.

mod boards;
mod entry;
mod listing;
mod stage;

pub use boards::{Comparison, Overview, Review, SignOff, Signing};
pub use entry::{Entry, Offer, Worth};
pub use listing::{Filter, Listing, Order, Scope, Values};
pub use stage::{Intent, Pick, Trial};

use crate::contract::Contract;
use crate::fix::Changes;
use crate::model::{BatchRef, Cause, Fix, ProposalState, Role, RowState, Standing, Status};
use crate::ops::{Desk, Effect, Preview, Snapshot};
use crate::revision::{DecodedBlock, RevisionReader};
use crate::store::Proposal;
use crate::support::{Error, ErrorKind, Result};
use std::collections::BTreeMap;

/// The findings that share a cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Group {
    /// What they have in common.
    pub cause: Cause,
    /// Whether they hold their rows.
    pub standing: Standing,
    /// The column or rule at fault.
    pub subject: String,
    /// How many rows have one.
    pub rows: u64,
    /// How many of those neither the draft nor a proposal deals with.
    pub open: u64,
}

/// A revision, with all that is under way to change it.
#[derive(Clone)]
pub struct Workbench {
    /// The revision as it is stored.
    pub base: Snapshot,
    drafted: Snapshot,
    /// The actor's draft, as the steps in which it can be undone.
    pub steps: Vec<Vec<Fix>>,
    /// What the draft does; `None` if it is empty or no longer applies.
    pub effect: Option<Effect>,
    /// Why the draft no longer applies.
    pub trouble: Option<Error>,
    /// Why the actor cannot stage fixes here.
    pub read_only: Option<String>,
    /// The proposals that wait for a reviewer.
    pub waiting: Vec<Proposal>,
    /// Their rows in order, each with its proposal.
    proposed: Vec<(u64, u64)>,
    /// How many rejects they deal with.
    pub proposed_rejects: u64,
    /// The actor's last proposal, if it was declined.
    pub declined: Option<Proposal>,
    /// The revision's findings by cause, most rows first.
    pub groups: Vec<Group>,
}

impl Workbench {
    /// The contract that the rows were read by.
    pub fn contract(&self) -> &Contract {
        self.base.contract()
    }

    /// The status that approving the draft would give.
    pub fn drafted(&self) -> &Status {
        &self.drafted.status
    }

    /// The delivery's header line, which shows how a record is written.
    pub fn header(&self) -> &str {
        &self.base.reader.delivery.layout.header_text
    }

    /// Which of the batch's deliveries the rows are from. Row numbers mean nothing in another.
    pub fn delivery(&self) -> u32 {
        self.base.reader.delivery.number
    }

    /// Rejects that neither the draft nor a proposal deals with.
    pub fn open_rejects(&self) -> u64 {
        self.drafted().rows.quarantined.saturating_sub(self.proposed_rejects)
    }

    /// Rejects that the draft deals with.
    pub fn staged_rejects(&self) -> u64 {
        self.base.status.rows.quarantined.saturating_sub(self.drafted().rows.quarantined)
    }

    /// Takes on what the whole draft makes of the stored revision.
    fn lay_over(&mut self, preview: Preview) {
        self.drafted.status = preview.status;
        self.drafted.reader = preview.reader;
        self.drafted.revision.waivers = preview.waivers;
        self.effect = Some(preview.effect);
    }

    fn proposal_of(&self, row: u64) -> Option<u64> {
        self.proposed.binary_search_by_key(&row, |(row, _)| *row).ok().map(|at| self.proposed[at].1)
    }
}

/// The records of rows, by row number.
pub type Records = BTreeMap<u64, String>;

impl Snapshot {
    /// The records that some changes exclude or dismiss. No cell of theirs changes, yet a reviewer must see them.
    pub fn left_out(&self, changes: &Changes) -> Result<Records> {
        let gone = changes.largest.iter().filter(|it| matches!(it.after, RowState::Excluded | RowState::Dismissed));
        let mut records = Records::new();
        for (block, indexes) in by_block(&self.reader, gone.map(|it| it.row))? {
            let decoded = self.reader.open(block)?;
            for index in indexes {
                let row = decoded.view(&self.reader, index)?;
                let values = || row.values.keys().map(|name| row.shown(name)).collect::<Vec<_>>().join(", ");
                records.insert(row.row, row.replacement.clone().or(row.raw.clone()).unwrap_or_else(values));
            }
        }
        Ok(records)
    }
}

/// Row numbers by block, as positions in it.
fn by_block(reader: &RevisionReader, rows: impl IntoIterator<Item = u64>) -> Result<BTreeMap<u32, Vec<usize>>> {
    let mut blocks = BTreeMap::<u32, Vec<usize>>::new();
    for row in rows {
        let (block, index) = reader.locate(row)?;
        blocks.entry(block).or_default().push(index);
    }
    Ok(blocks)
}

impl Desk {
    /// Opens a revision for review. Unless there is a draft or a proposal, it reads no rows.
    pub fn workbench(&self, batch: &BatchRef) -> Result<Workbench> {
        let base = self.snapshot(batch)?;
        // Its clones go to other threads, which then need no transaction on this connection.
        base.suggester()?;

        let is_latest = base.batch.revision == base.status.revision;
        let read_only = match () {
            () if !is_latest => Some(format!("revision {} is history", base.status.revision)),
            () if base.batch.is_retracted => Some("the batch is retracted".into()),
            () => self.require(Role::Steward).err().map(|error| error.message),
        };
        let mut proposals = if is_latest { self.proposals(Some(&batch.batch), false)? } else { Vec::new() };
        proposals.retain(|it| it.delivery == base.revision.delivery);

        let last_own = proposals.iter().rfind(|it| self.actor.is(&it.author));
        let declined = last_own.filter(|it| it.state == ProposalState::Declined).cloned();
        proposals.retain(|it| it.state == ProposalState::Open);
        let mut proposed = Vec::new();
        for proposal in &proposals {
            let (fixes, changes) = self.proposal_fixes(proposal.number)?;
            let rows = fixes.into_iter().flat_map(|fix| fix.rows).chain(changes.largest.iter().map(|it| it.row));
            proposed.extend(rows.filter(|&row| row < base.reader.next_row()).map(|row| (row, proposal.number)));
        }

        proposed.sort_unstable();
        proposed.dedup_by_key(|(row, _)| *row);
        let steps = if read_only.is_none() { self.draft(&base)? } else { Vec::new() };
        let bench = Workbench {
            drafted: base.clone(),
            base,
            steps: Vec::new(),
            effect: None,
            trouble: None,
            read_only,
            waiting: proposals,
            proposed,
            proposed_rejects: 0,
            declined,
            groups: Vec::new(),
        };
        with_draft(self, &bench, steps)
    }
}

/// The bench under another draft. One that does not apply is kept, so that it can be undone step by step.
fn with_draft(desk: &Desk, bench: &Workbench, steps: Vec<Vec<Fix>>) -> Result<Workbench> {
    let mut bench = Workbench { drafted: bench.base.clone(), steps, effect: None, trouble: None, ..bench.clone() };
    if !bench.steps.is_empty() {
        match desk.preview(&bench.base, &bench.steps.concat()) {
            Ok(preview) => bench.lay_over(preview),
            Err(error) if matches!(error.kind, ErrorKind::Unfit | ErrorKind::Usage) => bench.trouble = Some(error),
            Err(error) => return Err(error),
        }
    }
    count_groups(desk, &mut bench).map(|()| bench)
}

fn count_groups(desk: &Desk, bench: &mut Workbench) -> Result<()> {
    let reader = with_progress(desk, &bench.drafted).reader;
    let mut open: BTreeMap<_, u64> = reader.summary().causes.into_iter().map(|(key, it)| (key, it.0)).collect();
    let blocks = by_block(&reader, bench.proposed.iter().map(|(row, _)| *row))?;
    let mut rejects = 0;
    let causes = |decoded: DecodedBlock| {
        let notes = blocks[&decoded.number].iter().filter_map(|&index| decoded.block.note(index));
        let held = notes.filter(|note| note.state() == RowState::Quarantined);
        Ok(held.map(|note| note.findings.iter().map(|it| (it.standing, it.cause)).collect()).collect())
    };

    reader.scan(blocks.keys().copied(), causes, |rows: Vec<Vec<_>>| {
        rejects += rows.len() as u64;
        for key in rows.into_iter().flatten() {
            open.entry(key).and_modify(|rows| *rows = rows.saturating_sub(1));
        }
        Ok(())
    })?;

    let contract = &reader.contract;
    let group = |((standing, cause), (rows, ..)): ((Standing, Cause), (u64, _, _))| {
        let rule = cause.rule.map(|at| contract.rules[usize::from(at)].name.as_str());
        let column = cause.column().map(|at| contract.fields[at].name.as_str());
        let subject = rule.or(column).unwrap_or(if cause.code.is_about_key() { "key" } else { "line" }).into();
        Group { cause, standing, subject, rows, open: open.get(&(standing, cause)).copied().unwrap_or(0) }
    };
    bench.groups = bench.base.reader.summary().causes.into_iter().map(group).collect();
    bench.groups.sort_by_key(|group| (group.standing, std::cmp::Reverse(group.rows)));
    bench.proposed_rejects = rejects;
    Ok(())
}

/// A snapshot whose scans this desk's progress shows and can cancel.
fn with_progress(desk: &Desk, snapshot: &Snapshot) -> Snapshot {
    let mut snapshot = snapshot.clone();
    snapshot.reader.progress = desk.progress.clone();
    snapshot
}
