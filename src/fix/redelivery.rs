//! The three-way comparison of a fixed row: as first delivered, as we fixed it, and as delivered again.

use super::respell::actions;
use crate::block::Block;
use crate::contract::{Contract, Field};
use crate::model::{Action, RowState};
use crate::revision::{
    CellText, DecodedBlock, RevisionReader, escape_bytes, label, names, positions, read_cells, split_record,
};
use crate::support::Result;
use crate::validate::{Validator, has_key, portable_key, read_cell, write_portable_key};
use crate::value::NULL;
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use std::sync::Arc;

/// What a redelivery makes of an earlier fix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// The row is as it was, so the fix is proposed again.
    StillWrong,
    /// The row has neither its old values nor ours. The fix is dropped.
    ThirdValue,
    /// The row cannot be found, or told from its equals. The fix is dropped.
    Gone,
    /// The row is as it was, but the fix is no longer valid for it, and is dropped.
    NoLongerFits,
    /// The source now says what the fix said.
    Agrees,
}

impl std::fmt::Display for Fate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::StillWrong => "still wrong: proposed again",
            Self::ThirdValue => "a third value: fix dropped",
            Self::Gone => "row not found: fix dropped",
            Self::NoLongerFits => "fix no longer valid: dropped",
            Self::Agrees => "the source now agrees",
        })
    }
}

/// An earlier fix, and its fate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Carried {
    /// What became of it.
    pub fate: Fate,
    /// The row's key or id.
    pub key: String,
    /// The row in the earlier delivery.
    pub old_row: u64,
    /// The row in the new one.
    pub new_row: Option<u64>,
    /// The record as first delivered.
    pub was: Option<String>,
    /// What the fix did.
    pub actions: Vec<Action>,
    /// The record as delivered now.
    pub now: Option<String>,
    /// The last proposal that fixed the row.
    pub proposal: u64,
}

/// A row of either delivery that may be a fixed row, or its successor.
struct MatchedRow {
    row: u64,
    raw: Option<Vec<u8>>,
    /// What its cells said as delivered or, if it does not split, its text.
    spelling: Vec<String>,
    values: String,
    is_accepted: bool,
}

/// What a row can be recognised by: its text, id, key or values, told apart by a first byte.
type RowHandle = Vec<u8>;

/// The columns of both deliveries by which rows are matched.
struct Matching {
    id: Vec<String>,
    key: Vec<String>,
    inputs: Vec<String>,
}

/// [`Matching`] as positions in one contract.
struct Side<'a> {
    reader: &'a RevisionReader,
    validator: Validator<'a>,
    /// The id, the key, and all values if there is neither.
    handles: [Vec<usize>; 3],
    inputs: Vec<usize>,
    /// The cells that say whether a row has changed, each with the new contract's column, which reads both sides.
    compared: Vec<(usize, &'a Field)>,
}

impl<'a> Side<'a> {
    fn new(reader: &'a RevisionReader, validator: Validator<'a>, matching: &Matching, new: &'a Contract) -> Self {
        let [id, key, inputs] =
            [&matching.id, &matching.key, &matching.inputs].map(|names| positions(reader, names).unwrap_or_default());
        let all = if id.is_empty() && key.is_empty() { inputs.clone() } else { Vec::new() };
        // Beside a key, an id only numbers the rows.
        let counts =
            |at: &usize| *at < reader.contract.inputs && (key.is_empty() || key.contains(at) || !id.contains(at));
        let compared = inputs
            .iter()
            .copied()
            .filter(counts)
            .filter_map(|at| Some((at, &new.fields[new.column(&reader.contract.fields[at].name).ok()?])))
            .collect();
        Self { reader, validator, handles: [id, key, all], inputs, compared }
    }

    /// Hands on the row's id, key or values as handles, each written into `buffer`.
    fn each_handle(&self, block: &Block, index: usize, buffer: &mut String, mut each: impl FnMut(&[u8])) {
        let contract = &self.reader.contract;
        for (sort, columns) in
            ('\x01'..).zip(&self.handles).filter(|(_, columns)| has_key(contract, columns, block, index))
        {
            buffer.clear();
            buffer.push(sort);
            write_portable_key(contract, columns, block, index, buffer);
            each(buffer.as_bytes());
        }
    }

    fn handles(&self, block: &Block, index: usize) -> Vec<RowHandle> {
        let mut handles = Vec::new();
        self.each_handle(block, index, &mut String::new(), |handle| handles.push(handle.into()));
        handles
    }

    fn delivered_cells(&self, raw: Option<&[u8]>) -> Option<Vec<CellText>> {
        split_record(self.reader, self.validator, raw?).ok()
    }

    fn candidate(&self, decoded: &DecodedBlock, index: usize) -> Result<MatchedRow> {
        let raw = decoded.raw(self.reader, index)?;
        let spell =
            |cells: Vec<CellText>| self.compared.iter().map(|&(at, field)| meaning(field, &cells[at])).collect();
        let spelling = self.delivered_cells(raw).map_or_else(|| Vec::from_iter(raw.map(escape_bytes)), spell);
        let values = portable_key(&self.reader.contract, &self.inputs, &decoded.block, index);
        Ok(MatchedRow {
            row: decoded.row(index),
            raw: raw.map(Vec::from),
            spelling,
            values,
            is_accepted: decoded.block.state(index) == RowState::Accepted,
        })
    }

    /// The rows that answer to each wanted handle, in order.
    fn find(&self, wanted: &HashSet<RowHandle>) -> Result<RowsByHandle> {
        let mut found = RowsByHandle::default();
        let texts: HashSet<&[u8]> = wanted.iter().filter_map(|handle| handle.strip_prefix(&[0])).collect();
        let of_block = |decoded: DecodedBlock| {
            let mut rows = Vec::new();
            let mut buffer = String::new();
            for index in 0..decoded.block.len() {
                let mut handles: Vec<RowHandle> = Vec::new();
                self.each_handle(&decoded.block, index, &mut buffer, |handle| {
                    handles.extend(wanted.get(handle).cloned())
                });
                if !texts.is_empty() {
                    handles.extend(decoded.raw(self.reader, index)?.filter(|raw| texts.contains(raw)).map(by_text));
                }
                if !handles.is_empty() {
                    rows.push((handles, Arc::new(self.candidate(&decoded, index)?)));
                }
            }
            Ok(rows)
        };

        self.reader.scan(self.reader.blocks(), of_block, |rows| {
            for (handles, candidate) in rows {
                handles.into_iter().for_each(|handle| found.entry(handle).or_default().push(candidate.clone()));
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// A cell's value if it has one, and else its text.
fn meaning(field: &Field, cell: &CellText) -> String {
    let unit = field.unit.fixed();
    let value =
        field.input().map(|input| read_cell(field, input, &cell.text, cell.kind, unit).number).filter(|&it| it != NULL);
    value.map_or_else(|| cell.text.trim().into(), |value| field.kind.text(value))
}

fn by_text(raw: &[u8]) -> RowHandle {
    [&[0], raw].concat()
}

/// A row that someone decided on.
struct FixedRow {
    own: MatchedRow,
    handles: Vec<RowHandle>,
    is_added: bool,
    is_removed: bool,
    carried: Carried,
}

fn fixed_rows(old: &Side<'_>, new: &RevisionReader, matching: &Matching) -> Result<Vec<FixedRow>> {
    let mut fixed = Vec::new();
    let of_block = |decoded: DecodedBlock| {
        let mut rows = Vec::new();
        let is_added = decoded.block.is_added();
        for (index, edit) in decoded.block.notes.iter().filter_map(|note| Some((note.index(), note.edit.as_deref()?))) {
            let row = decoded.view(old.reader, index)?;
            let is_removed = edit.removal.is_some();
            let mut handles = old.handles(&decoded.block, index);
            // The fix may have changed the very key that the source still sends.
            let cells = old.delivered_cells(edit.original.as_deref());
            let delivered =
                cells.map(|cells| old.handles(&read_cells(old.validator, [cells.as_slice()]), 0)).unwrap_or_default();
            handles.extend(edit.original.as_deref().filter(|_| delivered.is_empty()).map(by_text));
            handles.extend(delivered);
            handles.sort_by_key(|handle| handle[0]);
            handles.dedup();
            let key = label(&row, if matching.key.is_empty() { &matching.id } else { &matching.key });
            let proposal = edit.proposals.last().copied().unwrap_or(0);
            let actions = actions(old.reader, &row, edit, new);
            let carried = Carried {
                fate: Fate::Gone,
                key,
                old_row: row.row,
                new_row: None,
                was: row.raw,
                actions,
                now: None,
                proposal,
            };
            if !(carried.actions.is_empty() || (is_added && is_removed)) {
                rows.push(FixedRow { own: old.candidate(&decoded, index)?, handles, is_added, is_removed, carried });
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

/// What becomes of each fix in `old` now that `new` replaces it.
pub fn reconcile(old: (&RevisionReader, Validator<'_>), new: (&RevisionReader, Validator<'_>)) -> Result<Vec<Carried>> {
    let in_both = |columns: Vec<usize>| {
        Some(names(new.0, columns)).filter(|names| positions(old.0, names).is_some()).unwrap_or_default()
    };
    let contract = &new.0.contract;
    let inputs = (0..contract.inputs).flat_map(|at| in_both(vec![at])).collect();
    let matching =
        Matching { id: in_both(contract.id.into_iter().collect()), key: in_both(contract.key.clone()), inputs };
    let old = Side::new(old.0, old.1, &matching, contract);
    let new = Side::new(new.0, new.1, &matching, contract);
    let fixed = fixed_rows(&old, new.reader, &matching)?;
    if fixed.is_empty() {
        return Ok(Vec::new());
    }

    let wanted: HashSet<RowHandle> = fixed.iter().flat_map(|it| it.handles.iter().cloned()).collect();
    let before = old.find(&wanted)?;
    let after = new.find(&wanted)?;
    let mut successors = Successors {
        before: &before,
        after: &after,
        fixes: fixed.iter().map(|it| (it.own.row, it.carried.actions.as_slice())).collect(),
        groups: HashMap::default(),
    };
    Ok(fixed.iter().map(|it| decide(it, successors.of(it))).collect())
}

type RowsByHandle = HashMap<RowHandle, Vec<Arc<MatchedRow>>>;

/// The rows of both deliveries that have one handle and one spelling.
#[derive(Default)]
struct EqualRows<'a> {
    before: Vec<&'a MatchedRow>,
    after: Vec<&'a MatchedRow>,
    /// Whether the earlier ones were not all fixed alike.
    is_mixed: bool,
}

/// One handle's rows by spelling, and those of the new delivery whose spelling the old one lacked.
type SameHandle<'a> = (HashMap<&'a [String], EqualRows<'a>>, Vec<&'a MatchedRow>);

struct Successors<'a> {
    before: &'a RowsByHandle,
    after: &'a RowsByHandle,
    fixes: HashMap<u64, &'a [Action]>,
    groups: HashMap<&'a RowHandle, SameHandle<'a>>,
}

impl<'a> Successors<'a> {
    /// The row that succeeds a fixed one, and whether it is unchanged.
    fn of(&mut self, fixed: &'a FixedRow) -> Option<(&'a MatchedRow, bool)> {
        let mut changed = None;
        for handle in &fixed.handles {
            let before = self.before;
            let after = self.after;
            let fixes = &self.fixes;
            let (by_spelling, newcomers) =
                self.groups.entry(handle).or_insert_with(|| group(before.get(handle), after.get(handle), fixes));
            let equals = by_spelling.get(fixed.own.spelling.as_slice()).filter(|_| !fixed.is_added);
            if let Some(equals) = equals.filter(|equals| !equals.after.is_empty()) {
                // Equal rows are matched in order, unless their number has changed and it matters which is which.
                let place = equals.before.partition_point(|row| row.row < fixed.own.row);
                let is_certain = fixed.is_removed || !equals.is_mixed || equals.before.len() == equals.after.len();
                if let Some(successor) = equals.after.get(place).filter(|_| is_certain) {
                    return Some((successor, true));
                }
            }
            changed = changed.or(newcomers
                .iter()
                .take(100)
                .find(|row| row.values == fixed.own.values)
                .or(newcomers.first())
                .copied());
        }
        changed.map(|successor| (successor, false))
    }
}

fn group<'a>(
    before: Option<&'a Vec<Arc<MatchedRow>>>,
    after: Option<&'a Vec<Arc<MatchedRow>>>,
    fixes: &HashMap<u64, &[Action]>,
) -> SameHandle<'a> {
    let mut by_spelling = HashMap::<_, EqualRows<'_>>::default();
    let mut newcomers = Vec::new();
    for row in before.into_iter().flatten() {
        let equals = by_spelling.entry(row.spelling.as_slice()).or_default();
        equals.is_mixed |= equals.before.first().is_some_and(|first| fixes.get(&first.row) != fixes.get(&row.row));
        equals.before.push(row);
    }
    for row in after.into_iter().flatten() {
        match by_spelling.get_mut(row.spelling.as_slice()) {
            Some(equals) => equals.after.push(row),
            None => newcomers.push(&**row),
        }
    }
    (by_spelling, newcomers)
}

fn decide(fixed: &FixedRow, successor: Option<(&MatchedRow, bool)>) -> Carried {
    let is_waived = fixed.carried.actions.iter().any(|action| matches!(action, Action::Waive(_)));
    let agrees = |successor: &MatchedRow| {
        !fixed.is_removed && successor.values == fixed.own.values && (successor.is_accepted || !is_waived)
    };
    let fate = match successor {
        None if fixed.is_added => Fate::StillWrong,
        None if fixed.is_removed => Fate::Agrees,
        None => Fate::Gone,
        Some((successor, _)) if agrees(successor) => Fate::Agrees,
        Some((_, true)) => Fate::StillWrong,
        Some((_, false)) => Fate::ThirdValue,
    };
    let now = successor.and_then(|(successor, _)| successor.raw.as_deref()).map(escape_bytes);
    Carried { fate, new_row: successor.map(|(successor, _)| successor.row), now, ..fixed.carried.clone() }
}
