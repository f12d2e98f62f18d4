//! What some fixes did to each row, for the reviewer to sign; and the refusal of any that made a row worse.

use super::row_actions::refusal;
use crate::block::Note;
use crate::model::{Finding, RowState, Standing, signed_money};
use crate::revision::{CellChange, DecodedBlock, FindingView, RevisionReader};
use crate::stored;
use crate::support::Result;
use crate::validate::{lacks_input, unit_of};
use crate::value::{Amount, Code, NULL};
use serde::Serialize;
use std::cmp::Reverse;

/// How many changed rows are described in full.
const MAX_DESCRIBED: usize = 1_000;

/// What a proposal does to one row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The row's number.
    pub row: u64,
    /// Its line; `None` for an added row.
    pub line: Option<u64>,
    /// The source's id for it.
    pub id: Option<String>,
    /// Its state before; `None` if this adds it.
    pub before: Option<RowState>,
    /// Its state after.
    pub after: RowState,
    /// The cells that change.
    pub cells: Vec<CellChange>,
    /// The messages of the findings that it waives.
    pub waives: Vec<String>,
    /// Whether a fix names the row; if not, it changes only because another does.
    pub is_named: bool,
    /// What it adds to the first total.
    pub amount: Option<Amount>,
    /// Whether the row has no such amount because a cell cannot be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_amount_unknown: bool,
    /// The unit of that.
    pub unit: Option<String>,
}
stored_as!(struct Change => stored::Change { row, line, id, before, after, cells, waives, is_named, amount, is_amount_unknown, unit });

impl Change {
    /// `USD +50.00`, or `unknown`; `None` if the contract adds nothing up.
    pub fn money(&self) -> Option<String> {
        let known = self.amount.map(|amount| signed_money(self.unit.as_deref(), amount));
        known.or_else(|| self.is_amount_unknown.then(|| "unknown".into()))
    }
}

/// What a proposal does to all rows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    /// How many rows its fixes change or add.
    pub named: u64,
    /// How many more change because of those.
    pub others: u64,
    /// The changes that move the most money, largest first.
    pub largest: Vec<Change>,
}
stored_as!(struct Changes => stored::Changes { named, others, largest });

/// An unknown amount could be the largest of all.
fn magnitude(change: &Change) -> Reverse<u128> {
    Reverse(
        change
            .amount
            .map_or(if change.is_amount_unknown { u128::MAX } else { 0 }, |amount| amount.mantissa.unsigned_abs()),
    )
}

/// Two rows that conflicted and are now equal have lost a finding, not gained one.
fn is_gain(finding: &Finding, before: Option<&Note>) -> bool {
    let was_there = |old: &Finding| {
        old.is_open()
            && (old.cause == finding.cause
                || (old.cause.code, finding.cause.code) == (Code::KeyConflict, Code::Duplicate))
    };
    finding.is_open() && !before.is_some_and(|note| note.findings.iter().any(was_there))
}

pub(super) fn review(before: &RevisionReader, after: &RevisionReader, proposal: u64) -> Result<Changes> {
    let mut all = Changes::default();
    let of_block = |new: DecodedBlock| {
        let old = (new.first_row < before.next_row()).then(|| before.open(new.number)).transpose()?;
        review_block(after, old.as_ref(), &new, proposal)
    };
    after.scan(after.changed_blocks(), of_block, |changes| {
        all.named += changes.named;
        all.others += changes.others;
        all.largest.extend(changes.largest);
        all.largest.sort_by_key(magnitude);
        all.largest.truncate(MAX_DESCRIBED);
        Ok(())
    })?;
    Ok(all)
}

fn review_block(
    reader: &RevisionReader,
    old: Option<&DecodedBlock>,
    new: &DecodedBlock,
    proposal: u64,
) -> Result<Changes> {
    let contract = &*reader.contract;
    let mut changes = Changes::default();
    let total = contract.totals.first().map(|&at| (at, &contract.fields[at]));
    let mut bytes = [Vec::new(), Vec::new()];
    for note in new.block.notes.iter().filter(|note| note.changed_by == Some(proposal)) {
        let index = note.index();
        let earlier = old.and_then(|old| old.block.note(note.index()));
        if let Some(finding) = note.findings.iter().find(|it| note.removal().is_none() && is_gain(it, earlier)) {
            let why = finding.message(finding.cause.column().map(|at| contract.fields[at].name.as_str()));
            return Err(refusal(
                new.row(index),
                format!("it would gain a finding: {why}"),
                "fix or waive that in the same proposal, or choose another fix",
            ));
        }
        for (side, bytes) in [old, Some(new)].into_iter().zip(&mut bytes) {
            bytes.clear();
            side.inspect(|side| side.block.write_identity(index, 0..contract.visible, bytes));
        }
        let open = |note: Option<&Note>| {
            note.iter().flat_map(|note| &note.findings).filter(|it| it.is_open()).map(|it| it.cause).collect::<Vec<_>>()
        };
        let state = old.map(|old| old.block.state(index));
        if bytes[0] == bytes[1]
            && state == Some(note.state())
            && open(earlier) == open(Some(note))
            && old.is_some_and(|old| old.block.flags[index] == new.block.flags[index])
        {
            continue;
        }
        let is_named = note.proposals().last() == Some(&proposal);
        *(if is_named { &mut changes.named } else { &mut changes.others }) += 1;
        let counted = |side: &DecodedBlock, at: usize| {
            Some(side.block.columns[at].numbers()[index])
                .filter(|&it| it != NULL && side.block.state(index) == RowState::Accepted)
                .unwrap_or(0)
        };
        let unit = total.and_then(|(_, field)| unit_of(field, &new.block, index));
        let is_amount_unknown = total.is_some_and(|(at, _)| lacks_input(contract, &new.block, note, &[at]));
        let amount = total.filter(|_| !is_amount_unknown).map(|(at, field)| {
            let same_unit = old.filter(|old| unit_of(field, &old.block, index) == unit);
            Amount::new(counted(new, at) - same_unit.map_or(0, |old| counted(old, at)), field.kind.scale())
        });
        let row = new.row(index);
        let unit = unit.map(String::from);
        changes.largest.push(Change {
            row,
            line: None,
            id: None,
            before: state,
            after: note.state(),
            cells: Vec::new(),
            waives: Vec::new(),
            is_named,
            amount,
            is_amount_unknown,
            unit,
        });
    }

    changes.largest.sort_by_key(magnitude);
    changes.largest.truncate(MAX_DESCRIBED);
    for change in &mut changes.largest {
        let index = (change.row - new.first_row) as usize;
        let before = old.map(|old| old.view_values(contract, index));
        let after = new.view_values(contract, index);
        let is_new = |finding: &&FindingView| {
            let mut old = before.iter().flat_map(|row| &row.findings);
            !old.any(|it| it.cause == finding.cause && it.standing == finding.standing && it.value == finding.value)
        };
        change.waives = after
            .findings
            .iter()
            .filter(|it| it.standing == Standing::Waived)
            .filter(is_new)
            .map(|it| it.message.clone())
            .collect();
        change.cells = CellChange::between(before.as_ref(), Some(&after));
        change.line = after.line;
        change.id = after.id;
    }
    Ok(changes)
}
