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
use crate::support::{Result, clip, list};
use foldhash::{HashMap, HashSet};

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
                change: None,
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
    let Compared { fixed, before, after, .. } = compare(respelling, &|_, edit| edit.parking.is_none())?;
    let mut successors = Successors::new(&before, &after, &fixed);
    Ok(fixed.iter().map(|it| decide(it, successors.of(it), respelling.has_new_contract())).collect())
}

/// What becomes of those parked rows that `is_open` picks by their numbers.
///
/// One that has come back as several rows under its key has an entry for each.
pub fn reconcile_parked(respelling: Respelling<'_>, is_open: &(dyn Fn(u64) -> bool + Sync)) -> Result<Vec<Carried>> {
    let compared = compare(respelling, &|row, edit| edit.parking.is_some() && is_open(row))?;
    let Compared { fixed, before, after, .. } = &compared;
    let new = &respelling.to.delivery;
    // Under a header that does not fit, a row may pass only because the cell in question was not read.
    if !new.layout.drift(&respelling.to.contract, &new.framing).is_empty() {
        return Ok(fixed.iter().map(|it| Carried { fate: Fate::StillParked, ..it.carried.clone() }).collect());
    }

    let mut successors = Successors::new(before, after, fixed);
    let mut fates = Vec::from_iter(fixed.iter().map(|it| decide_parked(it, successors.of(it), &compared)));

    // To park one of several rows under a key would accept another, which nobody chose.
    let mut taken: HashSet<u64> = fates.iter().filter_map(|it| it.new_row).collect();
    let mut seen = HashSet::default();
    let mut rivals = Vec::new();
    for (fixed, carried) in fixed.iter().zip(&fates).filter(|(_, carried)| carried.fate.returns()) {
        for key in fixed.handles.iter().filter(|&it| is_by_key(it) && seen.insert(it)) {
            for rival in undecided_under(key, &compared).into_iter().filter(|it| taken.insert(it.row)) {
                let record = escape_bytes(rival.raw.as_deref().unwrap_or_default());
                let change = Some(format!("another row has its key, and is parked too: {}", clip(&record, MAX_CHARS)));
                rivals.push(Carried { change, ..with_fate(fixed, carried.fate, Some((rival, false))) });
            }
        }
    }
    fates.extend(rivals);
    Ok(fates)
}

/// How much of a record or a cell a proposal's reason quotes.
const MAX_CHARS: usize = 80;

/// The row that takes a fixed one's place, and whether it is unchanged.
type Successor<'a> = Option<(&'a MatchedRow, bool)>;

/// Some fixed rows, and the rows of both deliveries that answer to their handles.
#[derive(Default)]
struct Compared {
    fixed: Vec<FixedRow>,
    before: RowsByHandle,
    after: RowsByHandle,
    /// The columns of a row's spelling.
    columns: Vec<String>,
}

fn compare(respelling: Respelling<'_>, wanted: Wanted<'_>) -> Result<Compared> {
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
        return Ok(Compared::default());
    }

    let wanted: HashSet<RowHandle> = fixed.iter().flat_map(|it| it.handles.iter().cloned()).collect();
    let columns = new.compared.iter().map(|(_, field)| field.name.clone()).collect();
    Ok(Compared { before: old.find(&wanted)?, after: new.find(&wanted)?, fixed, columns })
}

/// The new rows under a key, but for those that already stood beside the parked ones as they are.
fn undecided_under<'a>(key: &RowHandle, compared: &'a Compared) -> Vec<&'a MatchedRow> {
    let mut known = HashMap::<&[String], usize>::default();
    for row in compared.before.get(key).into_iter().flatten().filter(|row| !row.is_parked) {
        *known.entry(row.spelling.as_slice()).or_default() += 1;
    }
    let mut is_known =
        |row: &MatchedRow| known.get_mut(row.spelling.as_slice()).filter(|n| **n > 0).map(|n| *n -= 1).is_some();
    let rows = compared.after.get(key).into_iter().flatten();
    rows.map(|row| &**row).filter(|row| !is_known(row)).collect()
}

fn decide_parked(fixed: &FixedRow, successor: Successor<'_>, compared: &Compared) -> Carried {
    let passes = |row: &MatchedRow| row.is_accepted || row.settlement == Some(Settlement::ByContract);
    let any_under_key = |rows: &RowsByHandle, test: &dyn Fn(&MatchedRow) -> bool| {
        fixed.handles.iter().filter(|it| is_by_key(it)).filter_map(|it| rows.get(it)).flatten().any(|row| test(row))
    };
    // A row that is left out has no finding for the conflict that it was in.
    let was_in_conflict = || any_under_key(&compared.before, &|row| row.spelling != fixed.own.spelling);
    let fate = match successor {
        Some((successor, _)) if !passes(successor) => Fate::StillWrong,
        // It passed before, too. Whoever parked it doubted it for a reason that the contract does not know.
        Some((_, true)) if !fixed.was_rejected => Fate::StillInDoubt,
        Some(_) if !fixed.was_rejected && !was_in_conflict() => Fate::StillInDoubt,
        Some(_) => Fate::Settled,
        // Of several rows under one key, the source has kept another.
        None if any_under_key(&compared.after, &passes) => Fate::Settled,
        None => Fate::StillParked,
    };
    let changed = successor.filter(|(_, is_unchanged)| !is_unchanged);
    let change = changed.map(|(successor, _)| change_in_words(&fixed.own, successor, &compared.columns));
    Carried { change, ..with_fate(fixed, fate, successor) }
}

/// `px 2.00 → 3.00`, or the new record if either does not split into cells.
fn change_in_words(old: &MatchedRow, new: &MatchedRow, columns: &[String]) -> String {
    let has_cells = |row: &MatchedRow| row.spelling.len() == columns.len();
    if !has_cells(old) || !has_cells(new) || old.spelling == new.spelling {
        return format!("now {}", clip(&escape_bytes(new.raw.as_deref().unwrap_or_default()), MAX_CHARS));
    }
    let shown = |text: &str| if text.is_empty() { "∅".to_owned() } else { clip(text, MAX_CHARS).into_owned() };
    let cells = columns.iter().zip(old.spelling.iter().zip(&new.spelling)).filter(|(_, (was, now))| was != now);
    list(cells.map(|(column, (was, now))| format!("{column} {} → {}", shown(was), shown(now))))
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
