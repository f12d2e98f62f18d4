//! The one function from a batch and some fixes to their outcome, for preview, `propose` and `approve`.

use super::additions::added_block;
use super::breaks::check_only_explains;
use super::changes::{Changes, review};
use super::dismissal::could_be_record;
use super::kept_cells::{Rewritten, keep_cells};
use super::looked_up::looked_up;
use super::parking::{follow_parking, settle_carried};
use super::row_actions::{BlockActions, record_hint, refusal};
use super::waive::waive;
use crate::block::{Block, Edit, NumberFlags, Removal};
use crate::contract::{Contract, Place};
use crate::model::{Action, Fix};
use crate::revision::{
    DecodedBlock, KeyLookup, RevisionReader, Rewrite, more_keys, read_amended_cells, settle_keys, settle_windows,
    split_record,
};
use crate::source::Slot;
use crate::support::{Error, Result};
use crate::validate::{Validator, key_hashes};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// A batch after some fixes.
pub struct Outcome {
    pub reader: RevisionReader,
    pub changes: Changes,
    /// A digest of the rows that the fixes name, what they look up, and their key peers. A proposal freezes it.
    pub digest: String,
}

/// Keys that an edit touched.
#[derive(Default)]
struct Touched {
    keys: KeyLookup,
    /// Index entries for keys that are new to their block.
    entries: Vec<u64>,
    digest: Vec<u8>,
}

/// Applies `fixes` as the proposal numbered `proposal`. It fails if a fix is invalid or any row would gain a finding.
pub fn apply(before: &RevisionReader, validator: Validator<'_>, fixes: &[Fix], proposal: u64) -> Result<Outcome> {
    check_only_explains(before, fixes)?;
    let mut actions: BTreeMap<u32, BlockActions<'_>> = BTreeMap::new();
    for fix in fixes {
        for &row in &fix.rows {
            let (block, index) = before.locate(row)?;
            actions.entry(block).or_default().entry(index).or_default().push(&fix.action);
        }
    }

    let mut reader = before.clone();
    let mut touched = Touched::default();
    let mut digest = Sha256::new();
    let edit = |decoded: &mut DecodedBlock| edit_block(before, validator, decoded, &actions[&decoded.number], proposal);
    reader.rewrite(actions.keys().copied(), edit, |more| {
        touched.keys.merge(more.keys);
        touched.entries.extend(more.entries);
        digest.update(more.digest);
        Ok(())
    })?;

    let added = added_block(before, validator, fixes, proposal)?;
    settle_carried(&mut reader, fixes, added.as_ref(), proposal)?;
    if let Some(block) = added {
        let number = reader.push(&block)?;
        for (index, hash) in key_hashes(&before.contract, &block).into_iter().enumerate() {
            touched.keys.add(&before.contract, &block, index, hash);
            touched.entries.extend(hash.map(|hash| hash | u64::from(number)));
        }
    }

    if !touched.entries.is_empty() {
        reader.put(more_keys(&touched.entries)?);
    }
    let blocks = touched.keys.blocks(&reader)?;
    digest.update(settle_keys(&mut reader, &touched.keys.hashes, &blocks, Some(proposal))?);
    // A waived row enters the windows, and a window's own rule can be waived only once it has been applied.
    if before.contract.has_windows() {
        waive(&mut reader, &actions, false)?;
        settle_windows(&mut reader, Some(proposal))?;
    }

    waive(&mut reader, &actions, true)?;
    digest.update(looked_up(before, &reader, fixes)?);
    let changes = review(before, &reader, proposal)?;
    Ok(Outcome { reader, changes, digest: hex::encode(digest.finalize()) })
}

/// The position of a column that a fix may set.
pub(super) fn settable(contract: &Contract, name: &str) -> Result<usize> {
    Some(contract.column(name)?).filter(|&column| column < contract.inputs).ok_or_else(|| {
        Error::usage(format!("{name} is a derived column"), "set the columns that it is worked out from")
    })
}

/// A cell that another column reads too, as its sign or as a part, cannot be set alone: that column would not follow.
fn check_shared_cell(reader: &RevisionReader, column: usize, actions: &[&Action]) -> Result<()> {
    let contract = &*reader.contract;
    let Some(own) = contract.fields[column].input().map(|input| &input.place) else { return Ok(()) };
    let slots = &reader.delivery.layout.slots;
    let is_set = |at| {
        actions.iter().any(|it| matches!(it, Action::Set { column, .. } if contract.column(column).ok() == Some(at)))
    };
    let reads_it = |at: usize, place: &Place| {
        let is_shared = matches!(slots[column], Slot::At(position) if slots[at].positions().contains(&position));
        place.cells().len() > 1 && (is_shared || place.cells().iter().any(|cell| cell.is_same_cell(own)))
    };
    match contract.inputs().find(|&(at, _, input)| reads_it(at, &input.place) && !is_set(at)) {
        None => Ok(()),
        Some((_, other, _)) => Err(Error::unfit(
            format!(
                "{} is read from the cell of {} too, and would keep its value",
                other.name, contract.fields[column].name
            ),
            format!("set {} as well, or replace the record", other.name),
        )),
    }
}

/// Folds a row's actions into its edit, and says whether its cells changed.
fn fold(reader: &RevisionReader, validator: Validator<'_>, edit: &mut Edit, actions: &[&Action]) -> Result<bool> {
    let mut is_rewritten = false;
    for action in actions {
        match action {
            Action::Set { column, text } => {
                let column = settable(&reader.contract, column)?;
                check_shared_cell(reader, column, actions)?;
                let column = column as u16;
                edit.sets.retain(|(other, _)| *other != column);
                edit.sets.push((column, text.clone()));
                edit.removal = None;
                is_rewritten = true;
            }
            Action::Replace(record) => {
                edit.record = Some(record.trim_end_matches(['\r', '\n']).into());
                edit.sets = Vec::new();
                edit.removal = None;
                is_rewritten = true;
            }
            Action::Exclude | Action::Park(_) => edit.removal = Some(Removal::Excluded),
            Action::Include => edit.removal = None,
            Action::GiveUp(_) | Action::ParkAbsent(..) => {}
            Action::Dismiss => {
                let has_number = edit.text().is_none_or(|text| could_be_record(reader, validator, text));
                edit.removal = Some(Removal::Dismissed { has_number, is_covered: false });
            }
            Action::Waive(_) | Action::Add(_) | Action::Insert { .. } | Action::WaiveGate(_) | Action::Recheck => {}
            // Their values follow them as fixes of their own.
            Action::Formula(_) | Action::Patch(_) => {}
        }
    }
    Ok(is_rewritten)
}

fn edit_block(
    reader: &RevisionReader,
    validator: Validator<'_>,
    decoded: &mut DecodedBlock,
    actions: &BlockActions<'_>,
    proposal: u64,
) -> Result<(Rewrite, Touched)> {
    let contract = &*reader.contract;
    let mut touched = Touched::default();
    let old_keys = key_hashes(contract, &decoded.block);
    let mut edits = Vec::new();
    let mut rewritten = Vec::new();
    let mut cells = Vec::new();

    for (&index, actions) in actions {
        let mut edit = decoded.edit(reader, index)?;
        touched.keys.add(contract, &decoded.block, index, old_keys[index]);
        touched.digest.extend(
            decoded.row(index).to_le_bytes().into_iter().chain(edit.proposals.last().unwrap_or(&0).to_le_bytes()),
        );
        if fold(reader, validator, &mut edit, actions)? {
            cells.push(
                decoded
                    .cells(reader, validator, index, &edit)
                    .ok_or_else(|| unsplit(reader, validator, decoded.row(index), &edit))?,
            );
            rewritten.push(index);
        }
        follow_parking(reader, decoded.row(index), &mut edit, actions, proposal);
        edit.proposals.push(proposal);
        edits.push((index, edit));
    }

    let rows: Vec<_> = rewritten.iter().map(|&index| Rewritten { index, actions: &actions[&index] }).collect();
    let keep = |fresh: &mut Block, findings: &mut Vec<_>| keep_cells(reader, &decoded.block, &rows, fresh, findings);
    validator.lookback.lookups.remember(contract, &decoded.block, &rewritten);
    let fresh = read_amended_cells(validator, cells.iter().map(Vec::as_slice), &keep);
    let block = &mut decoded.block;
    block.ensure_notes(actions.keys().copied());
    if !rewritten.is_empty() {
        block.columns.iter_mut().zip(&fresh.columns).for_each(|(column, new)| column.replace(&rewritten, new));
    }

    for (at, &index) in rewritten.iter().enumerate() {
        let proofs = block.flags[index].0 & (NumberFlags::PROVES_POINT | NumberFlags::PROVES_COMMA);
        block.flags[index].0 = fresh.flags[at].0 | proofs;
        block.note_mut(index).findings = fresh.note(at).map(|note| note.findings.clone()).unwrap_or_default();
    }

    for (index, edit) in edits {
        let note = block.note_mut(index);
        note.set_edit(edit, rewritten.binary_search(&index).is_ok() || actions[&index].contains(&&Action::Include));
        note.changed_by = Some(proposal);
        note.apply_waivers();
        for action in &actions[&index] {
            let Action::Set { column, .. } = action else { continue };
            let column = settable(contract, column)?;
            let is_waived_next = actions[&index].iter().any(|action| matches!(action, Action::Waive(_)));
            if let Some(finding) = note.finding_on(column).filter(|finding| finding.is_open() && !is_waived_next) {
                let why = finding.message(Some(&contract.fields[column].name));
                return Err(refusal(decoded.first_row + index as u64, why, "give a value that the contract accepts"));
            }
        }
    }

    let new_keys = if rewritten.is_empty() { old_keys.clone() } else { key_hashes(contract, block) };
    for &index in actions.keys() {
        touched.keys.add(contract, block, index, new_keys[index]);
        touched.entries.extend(
            new_keys[index].filter(|_| new_keys[index] != old_keys[index]).map(|hash| hash | u64::from(decoded.number)),
        );
    }
    Ok((if rewritten.is_empty() { Rewrite::Notes } else { Rewrite::All }, touched))
}

fn unsplit(reader: &RevisionReader, validator: Validator<'_>, row: u64, edit: &Edit) -> Error {
    match edit.record.as_ref().map(|record| split_record(reader, validator, record.as_bytes())) {
        Some(Err(why)) => refusal(row, format!("the new record {why}"), record_hint(reader)),
        _ => refusal(
            row,
            "its record does not split into cells, so none can be set",
            "replace the whole record, or exclude or dismiss it",
        ),
    }
}
