//! The three-way comparison of a fixed row: as first delivered, as we fixed it, and as delivered again.

use super::additions::{HeadedRows, NewPlace};
use super::approved::{ApprovedActions, is_only_left_to_other_batch};
use super::fate::{Carried, Fate};
use super::matching::{FixedRow, MatchedRow, Matching, RowHandle, RowsByHandle, Side, by_text, is_by_id, is_by_key};
use super::respell::Respelling;
use super::successors::Successors;
use crate::block::{Edit, Settlement};
use crate::model::{Action, Standing};
use crate::revision::{DecodedBlock, escape_bytes, label, names, positions, read_cells};
use crate::support::Result;
use foldhash::HashSet;

/// Picks fixed rows, by their numbers and edits.
type Wanted<'a> = &'a (dyn Fn(u64, &Edit) -> bool + Sync);

fn fixed_rows(
    old: &Side<'_>,
    respelling: Respelling<'_>,
    matching: &Matching,
    wanted: Wanted<'_>,
) -> Result<Vec<FixedRow>> {
    let mut fixed = Vec::new();
    let headed =
        if old.reader.counts().added > 0 { HeadedRows::of(respelling.to)? } else { HeadedRows::none(respelling.to) };
    let of_block = |decoded: DecodedBlock| {
        let mut rows = Vec::new();
        let is_added = decoded.block.is_added();
        for (index, edit) in decoded.block.notes.iter().filter_map(|note| Some((note.index(), note.edit.as_deref()?))) {
            if !wanted(decoded.row(index), edit) {
                continue;
            }
            let row = decoded.view(old.reader, index)?;
            let is_removed = edit.removal.is_some() || is_only_left_to_other_batch(decoded.block.note(index));
            let mut handles = old.handles(&decoded.block, index);
            // The fix may have changed the very key that the source still sends.
            let mut cells = old.delivered_cells(edit.original.as_deref());
            cells.iter_mut().for_each(|cells| decoded.fill_headings(old.reader, index, cells));
            let delivered = cells
                .as_ref()
                .map(|cells| old.handles(&read_cells(old.validator, [cells.as_slice()]), 0))
                .unwrap_or_default();
            handles.extend(edit.original.as_deref().filter(|_| delivered.is_empty()).map(by_text));
            handles.extend(delivered);
            handles.sort_by_key(|handle| handle[0]);
            handles.dedup();
            // An id may only number the rows, and another row under it must not close the question about this one.
            let doubts_key =
                row.findings.iter().filter_map(|it| it.column.as_ref()).any(|it| matching.key.contains(it));
            if edit.parking.is_some() && !doubts_key && handles.iter().any(is_by_key) {
                handles.retain(|handle| !is_by_id(handle));
            }
            let key = label(&row, if matching.key.is_empty() { &matching.id } else { &matching.key });
            let proposal = edit.proposals.last().copied().unwrap_or(0);
            let place =
                if is_added { headed.new_place(respelling, &decoded.block, index)? } else { NewPlace::Anywhere };
            let ApprovedActions { actions, fit } =
                ApprovedActions::of(respelling, place, &decoded.block, index, edit, cells.as_deref());
            let was_rejected = row.findings.iter().any(|it| it.standing == Standing::Open);
            let carried = Carried {
                fate: Fate::Gone,
                key,
                old_row: row.row,
                new_row: None,
                was: row.raw,
                actions,
                now: None,
                proposal,
                proposals: edit.proposals.clone(),
            };
            if !(carried.actions.is_empty() || (is_added && is_removed && edit.parking.is_none())) {
                rows.push(FixedRow {
                    own: old.candidate(&decoded, index)?,
                    handles,
                    is_added,
                    is_removed,
                    was_rejected,
                    fit,
                    carried,
                });
            }
        }
        Ok(rows)
    };

    old.reader.scan(old.reader.blocks_where(|summary| summary.has_edits), of_block, |rows| {
        fixed.extend(rows);
        Ok(())
    })?;
    Ok(fixed)
}

/// What becomes of each fix of one delivery now that another replaces it, but for its parked rows.
pub fn reconcile(respelling: Respelling<'_>) -> Result<Vec<Carried>> {
    let decide = |fixed: &FixedRow, successor: Successor<'_>, _: &RowsByHandle| {
        decide(fixed, successor, respelling.has_new_contract())
    };
    compare(respelling, &|_, edit| edit.parking.is_none(), &decide)
}

/// What becomes of those parked rows that `is_open` picks by their numbers.
pub fn reconcile_parked(respelling: Respelling<'_>, is_open: &(dyn Fn(u64) -> bool + Sync)) -> Result<Vec<Carried>> {
    let new = &respelling.to.delivery;
    // Under a header that does not fit, a row may pass only because the cell in question was not read.
    let is_read = new.layout.drift(&respelling.to.contract, &new.framing).is_empty();
    let decide = |fixed: &FixedRow, successor: Successor<'_>, after: &RowsByHandle| match is_read {
        true => decide_parked(fixed, successor, after),
        false => Carried { fate: Fate::StillParked, ..fixed.carried.clone() },
    };
    compare(respelling, &|row, edit| edit.parking.is_some() && is_open(row), &decide)
}

/// The row that takes a fixed one's place, and whether it is unchanged.
type Successor<'a> = Option<(&'a MatchedRow, bool)>;

fn compare(
    respelling: Respelling<'_>,
    wanted: Wanted<'_>,
    decide: &dyn Fn(&FixedRow, Successor<'_>, &RowsByHandle) -> Carried,
) -> Result<Vec<Carried>> {
    let in_both = |columns: Vec<usize>| {
        Some(names(respelling.to, columns))
            .filter(|names| positions(respelling.from, names).is_some())
            .unwrap_or_default()
    };
    let contract = &respelling.to.contract;
    let inputs = (0..contract.inputs).flat_map(|at| in_both(vec![at])).collect();
    let matching =
        Matching { id: in_both(contract.id.into_iter().collect()), key: in_both(contract.key.clone()), inputs };
    let old = Side::new(respelling.from, respelling.from_validator, &matching, contract);
    let new = Side::new(respelling.to, respelling.to_validator, &matching, contract);
    let fixed = fixed_rows(&old, respelling, &matching, wanted)?;
    if fixed.is_empty() {
        return Ok(Vec::new());
    }

    let wanted: HashSet<RowHandle> = fixed.iter().flat_map(|it| it.handles.iter().cloned()).collect();
    let before = old.find(&wanted)?;
    let after = new.find(&wanted)?;
    let mut successors = Successors::new(&before, &after, &fixed);
    Ok(fixed.iter().map(|it| decide(it, successors.of(it), &after)).collect())
}

fn decide_parked(fixed: &FixedRow, successor: Successor<'_>, after: &RowsByHandle) -> Carried {
    let passes = |row: &MatchedRow| row.is_accepted || row.settlement == Some(Settlement::ByContract);
    // Of several rows under one key, the source has kept another.
    let under_key = || fixed.handles.iter().filter(|it| is_by_key(it)).filter_map(|it| after.get(it)).flatten();
    let fate = match successor {
        // It passed before, too. Whoever parked it doubted it for a reason that the contract does not know.
        Some((_, true)) if !fixed.was_rejected => Fate::StillWrong,
        Some((successor, _)) if passes(successor) => Fate::Settled,
        Some(_) => Fate::StillWrong,
        None if under_key().any(|row| passes(row)) => Fate::Settled,
        None => Fate::StillParked,
    };
    with_fate(fixed, fate, successor)
}

fn decide(fixed: &FixedRow, successor: Successor<'_>, has_new_contract: bool) -> Carried {
    let is_waived = fixed.carried.actions.iter().any(|action| matches!(action, Action::Waive(_)));
    let agrees = |successor: &MatchedRow| {
        !fixed.is_removed && successor.values == fixed.own.values && (successor.is_accepted || !is_waived)
    };
    let was_left_to_other_batch = fixed.is_removed && fixed.own.settlement == Some(Settlement::ByHand);
    let fate = match successor {
        // To dismiss it again would lose it, if no other batch has it now.
        Some((successor, true)) if was_left_to_other_batch => match successor.settlement {
            Some(Settlement::Held) => Fate::StillWrong,
            Some(Settlement::ByContract) => Fate::Agrees,
            _ if successor.is_accepted => Fate::NowPasses,
            _ => Fate::NoLongerFits,
        },
        None if fixed.is_added && !fixed.fit => Fate::NoLongerFits,
        None if fixed.is_added => Fate::StillWrong,
        None if fixed.is_removed => Fate::Agrees,
        None => Fate::Gone,
        Some((successor, _)) if agrees(successor) => Fate::Agrees,
        Some((_, true)) if !fixed.fit => Fate::NoLongerFits,
        Some((successor, true)) if has_new_contract && successor.is_accepted => match fixed.carried.actions[..] {
            // The row was left out because it was rejected, and the contract has been mended since.
            [Action::Exclude] if fixed.was_rejected => Fate::NowPasses,
            _ => Fate::PassesUnfixed,
        },
        Some((_, true)) => Fate::StillWrong,
        Some((_, false)) => Fate::ThirdValue,
    };
    with_fate(fixed, fate, successor)
}

fn with_fate(fixed: &FixedRow, fate: Fate, successor: Successor<'_>) -> Carried {
    let now = successor.and_then(|(successor, _)| successor.raw.as_deref()).map(escape_bytes);
    Carried { fate, new_row: successor.map(|(successor, _)| successor.row), now, ..fixed.carried.clone() }
}
