//! The one function from a batch and some fixes to their outcome, for preview, `propose` and `approve`.

use super::changes::{Changes, review};
use super::edit::{self, CellText, has_number};
use super::key_index::{Sought, more_keys};
use super::keys::key_hashes;
use super::ledger::Rewrite;
use super::waive::waive;
use super::{Ledger, Opened, Validator, settle_keys, settle_windows};
use crate::block::{Block, Edit, Removal, Traits};
use crate::contract::Contract;
use crate::model::{Action, Error, Fix, Result};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// A batch after some fixes.
pub struct Outcome {
    pub ledger: Ledger,
    pub changes: Changes,
    /// A digest of the rows that the fixes name, and of their key peers. A proposal freezes it.
    pub basis: String,
}

/// The actions on each row of one block, in the order given.
pub(super) type BlockActions<'a> = BTreeMap<usize, Vec<&'a Action>>;

/// Keys that an edit touched.
#[derive(Default)]
struct Touched {
    keys: Sought,
    /// Index entries for keys that are new to their block.
    entries: Vec<u64>,
    basis: Vec<u8>,
}

/// Applies `fixes` as the proposal numbered `proposal`. It fails if a fix is invalid or any row would gain a finding.
pub fn apply(before: &Ledger, validator: Validator<'_>, fixes: &[Fix], proposal: u64) -> Result<Outcome> {
    let mut actions: BTreeMap<u32, BlockActions<'_>> = BTreeMap::new();
    for fix in fixes {
        for &row in &fix.rows {
            let (block, index) = before.locate(row)?;
            actions.entry(block).or_default().entry(index).or_default().push(&fix.action);
        }
    }
    let (mut ledger, mut touched, mut basis) = (before.clone(), Touched::default(), Sha256::new());
    let edit = |opened: &mut Opened| edit_block(before, validator, opened, &actions[&opened.number], proposal);
    ledger.rewrite(actions.keys().copied(), edit, |more| {
        touched.keys.merge(more.keys);
        touched.entries.extend(more.entries);
        basis.update(more.basis);
        Ok(())
    })?;
    if let Some(block) = added_block(before, validator, fixes, proposal)? {
        let number = ledger.push(&block)?;
        for (index, hash) in key_hashes(&before.contract, &block).into_iter().enumerate() {
            touched.keys.add(&before.contract, &block, index, hash);
            touched.entries.extend(hash.map(|hash| hash | u64::from(number)));
        }
    }
    if !touched.entries.is_empty() {
        ledger.put(more_keys(&touched.entries)?);
    }
    let blocks = touched.keys.blocks(&ledger)?;
    basis.update(settle_keys(&mut ledger, &touched.keys.hashes, &blocks, Some(proposal))?);
    // A waived row enters the windows, and a window's own rule can be waived only once it has been applied.
    if before.contract.has_windows() {
        waive(&mut ledger, &actions, false)?;
        settle_windows(&mut ledger, Some(proposal))?;
    }
    waive(&mut ledger, &actions, true)?;
    let changes = review(before, &ledger, proposal)?;
    Ok(Outcome { ledger, changes, basis: hex::encode(basis.finalize()) })
}

pub(super) fn refusal(row: u64, why: impl std::fmt::Display, hint: impl Into<String>) -> Error {
    Error::unfit(format!("row {row}: {why}"), hint)
}

/// The position of a column that a fix may set.
pub(super) fn settable(contract: &Contract, name: &str) -> Result<usize> {
    Some(contract.column(name)?).filter(|&column| column < contract.inputs).ok_or_else(|| {
        Error::usage(format!("{name} is a derived column"), "set the columns that it is worked out from")
    })
}

/// Folds a row's actions into its edit, and says whether its cells changed.
fn fold(ledger: &Ledger, edit: &mut Edit, actions: &[&Action]) -> Result<bool> {
    let mut is_rewritten = false;
    for action in actions {
        match action {
            Action::Set { column, text } => {
                let column = settable(&ledger.contract, column)? as u16;
                edit.sets.retain(|(other, _)| *other != column);
                edit.sets.push((column, text.clone()));
                (edit.removal, is_rewritten) = (None, true);
            }
            Action::Replace(record) => {
                (edit.record, edit.sets) = (Some(record.trim_end_matches(['\r', '\n']).into()), Vec::new());
                (edit.removal, is_rewritten) = (None, true);
            }
            Action::Exclude => edit.removal = Some(Removal::Excluded),
            Action::Dismiss => {
                let has_number = edit.text().is_none_or(|text| has_number(text, &ledger.delivery.layout));
                edit.removal = Some(Removal::Dismissed { has_number, is_covered: false });
            }
            Action::Waive(_) | Action::Add(_) | Action::WaiveGate(_) | Action::Recheck => {}
        }
    }
    Ok(is_rewritten)
}

fn edit_block(
    ledger: &Ledger,
    validator: Validator<'_>,
    opened: &mut Opened,
    actions: &BlockActions<'_>,
    proposal: u64,
) -> Result<(Rewrite, Touched)> {
    let (contract, mut touched) = (&*ledger.contract, Touched::default());
    let old_keys = key_hashes(contract, &opened.block);
    let (mut edits, mut rewritten, mut cells) = (Vec::new(), Vec::new(), Vec::new());
    for (&index, actions) in actions {
        let mut edit = opened.edit(ledger, index)?;
        touched.keys.add(contract, &opened.block, index, old_keys[index]);
        touched.basis.extend(
            opened.row(index).to_le_bytes().into_iter().chain(edit.proposals.last().unwrap_or(&0).to_le_bytes()),
        );
        if fold(ledger, &mut edit, actions)? {
            cells.push(
                opened
                    .cells(ledger, validator, index, &edit)
                    .ok_or_else(|| unsplit(ledger, validator, opened.row(index), &edit))?,
            );
            rewritten.push(index);
        }
        edit.proposals.push(proposal);
        edits.push((index, edit));
    }
    let fresh = edit::read(validator, cells.iter().map(Vec::as_slice));
    let block = &mut opened.block;
    block.ensure_notes(actions.keys().copied());
    if !rewritten.is_empty() {
        block.columns.iter_mut().zip(&fresh.columns).for_each(|(column, new)| column.replace(&rewritten, new));
    }
    for (at, &index) in rewritten.iter().enumerate() {
        let proofs = block.traits[index].0 & (Traits::PROVES_POINT | Traits::PROVES_COMMA);
        block.traits[index].0 = fresh.traits[at].0 | proofs;
        block.note_mut(index).findings = fresh.note(at).map(|note| note.findings.clone()).unwrap_or_default();
    }
    for (index, edit) in edits {
        let note = block.note_mut(index);
        (note.edit, note.changed_by) = (Some(Box::new(edit)), Some(proposal));
        note.apply_waivers();
        for action in &actions[&index] {
            let Action::Set { column, .. } = action else { continue };
            let column = settable(contract, column)?;
            let is_waived_next = actions[&index].iter().any(|action| matches!(action, Action::Waive(_)));
            if let Some(finding) = note.finding_on(column).filter(|finding| finding.is_open() && !is_waived_next) {
                let why = finding.message(Some(&contract.fields[column].name));
                return Err(refusal(opened.first_row + index as u64, why, "give a value that the contract accepts"));
            }
        }
    }
    let new_keys = if rewritten.is_empty() { old_keys.clone() } else { key_hashes(contract, block) };
    for &index in actions.keys() {
        touched.keys.add(contract, block, index, new_keys[index]);
        touched.entries.extend(
            new_keys[index].filter(|_| new_keys[index] != old_keys[index]).map(|hash| hash | u64::from(opened.number)),
        );
    }
    Ok((if rewritten.is_empty() { Rewrite::Notes } else { Rewrite::All }, touched))
}

fn unsplit(ledger: &Ledger, validator: Validator<'_>, row: u64, edit: &Edit) -> Error {
    match edit.record.as_ref().map(|record| edit::split(ledger, validator, record.as_bytes())) {
        Some(Err(why)) => refusal(row, format!("the new record {why}"), record_hint(ledger)),
        _ => refusal(
            row,
            "its record does not split into cells, so none can be set",
            "replace the whole record, or exclude or dismiss it",
        ),
    }
}

fn record_hint(ledger: &Ledger) -> String {
    match ledger.delivery.layout.header_text.as_str() {
        "" => "write it as the delivery writes its records".into(),
        header => format!("write it as the delivery writes its records: {}", crate::model::clip(header, 200)),
    }
}

fn added_block(ledger: &Ledger, validator: Validator<'_>, fixes: &[Fix], proposal: u64) -> Result<Option<Block>> {
    let records = fixes.iter().filter_map(|fix| match &fix.action {
        Action::Add(record) => Some(record.trim_end_matches(['\r', '\n'])),
        _ => None,
    });
    let split = |record: &str| {
        edit::split(ledger, validator, record.as_bytes())
            .map_err(|why| Error::unfit(format!("the record to add {why}"), record_hint(ledger)))
    };
    let cells: Vec<Vec<CellText>> = records.clone().map(split).collect::<Result<_>>()?;
    let mut block = edit::read(validator, cells.iter().map(Vec::as_slice));
    for (index, record) in records.enumerate() {
        let note = block.note_mut(index);
        note.edit = Some(Box::new(Edit { record: Some(record.into()), proposals: vec![proposal], ..Edit::default() }));
        note.changed_by = Some(proposal);
    }
    Ok((!cells.is_empty()).then_some(block))
}
