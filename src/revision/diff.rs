//! What changed between two revisions, in rows and in money.

use super::cell_change::CellChange;
use super::reader::{DecodedBlock, RevisionReader};
use super::row::Row;
use crate::model::{Impact, RowState, same_column};
use crate::support::{Result, in_order};
use crate::validate::portable_key;
use crate::value::Amount;
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use xxhash_rust::xxh3::xxh3_128;

/// One row that differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RowDifference {
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
    /// Its key or id, as in `account=A1, isin=US0378331005`; empty if the contract has neither.
    pub key: String,
    /// Its number and state on the first side.
    pub before: Option<(u64, RowState)>,
    /// Its number and state on the second.
    pub after: Option<(u64, RowState)>,
    /// The cells that differ.
    pub cells: Vec<CellChange>,
}

impl RowDifference {
    /// `quarantined → accepted: qty bad → 1`, or the values of a row that stands on one side only.
    pub fn describe(&self) -> String {
        let cell = |cell: &CellChange| match (self.before, self.after) {
            (Some(_), Some(_)) => cell.to_string(),
            _ => format!("{}={}{}", cell.column, cell.before, cell.after),
        };
        let cells = self.cells.iter().map(cell).collect::<Vec<_>>().join(", ");
        match self.before.zip(self.after).filter(|((_, before), (_, after))| before != after) {
            Some(((_, before), (_, after))) if cells.is_empty() => format!("{before} → {after}"),
            Some(((_, before), (_, after))) => format!("{before} → {after}: {cells}"),
            None => cells,
        }
    }
}

/// How two revisions differ in all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Difference {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
    pub columns_added: Vec<String>,
    pub columns_removed: Vec<String>,
    pub impact: Vec<Impact>,
}

/// `account=A1, isin=US0378331005`.
pub fn label(row: &Row, columns: &[String]) -> String {
    columns.iter().map(|name| format!("{name}={}", row.shown(name))).collect::<Vec<_>>().join(", ")
}

pub fn names(reader: &RevisionReader, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
    columns.into_iter().map(|at| reader.contract.fields[at].name.clone()).collect()
}

/// The positions of columns by name, if the revision has them all.
pub fn positions(reader: &RevisionReader, names: &[String]) -> Option<Vec<usize>> {
    names.iter().map(|name| reader.contract.column(name).ok()).collect()
}

/// Hands each differing row to `each`.
///
/// Within one delivery rows are matched by number. Otherwise accepted rows are matched by key, or else by id.
pub fn compare(
    a: &RevisionReader,
    b: &RevisionReader,
    mut each: impl FnMut(RowDifference) -> Result<()>,
) -> Result<Difference> {
    let [of_a, of_b] = [a, b].map(|side| names(side, 0..side.contract.visible));
    let [before, after] = [a, b].map(|side| side.summary().totals(&side.contract, &side.contract.totals));
    let has = |names: &[String], name: &str| names.iter().any(|it| same_column(it, name));
    let only = |these: &[String], those: &[String]| these.iter().filter(|name| !has(those, name)).cloned().collect();
    let mut difference = Difference {
        columns_added: only(&of_b, &of_a),
        columns_removed: only(&of_a, &of_b),
        impact: Impact::between(&before, &after),
        ..Difference::default()
    };

    let shared: Vec<String> = only(&of_b, &difference.columns_added);
    let across_days = a.delivery.batch != b.delivery.batch && !b.contract.previous_by.is_empty();
    let key = names(b, if across_days { b.contract.previous_by.clone() } else { b.contract.key.clone() });
    let key = [key, names(b, b.contract.id)]
        .into_iter()
        .find(|key| !key.is_empty() && positions(a, key).is_some())
        .unwrap_or_default();

    let mut report = |before: Option<Row>, after: Option<Row>| {
        let (change, count) = match (&before, &after) {
            (None, _) => ("added", &mut difference.added),
            (_, None) => ("removed", &mut difference.removed),
            _ => ("changed", &mut difference.changed),
        };
        *count += 1;
        let mut cells = CellChange::between(before.as_ref(), after.as_ref());
        let is_rescaled = |cell: &CellChange| {
            b.contract.column(&cell.column).is_ok_and(|at| b.contract.fields[at].kind.is_number())
                && cell.before.parse::<Amount>().is_ok_and(|it| cell.after.parse() == Ok(it))
        };
        cells.retain(|cell| has(&shared, &cell.column) && !is_rescaled(cell));
        let key = after.as_ref().or(before.as_ref()).map(|row| label(row, &key)).unwrap_or_default();
        let [before, after] = [before, after].map(|side| side.map(|row| (row.row, row.state)));
        each(RowDifference { change, key, before, after, cells })
    };
    if a.delivery == b.delivery { by_number(a, b, &mut report) } else { by_key(a, b, &shared, &key, &mut report) }?;
    Ok(difference)
}

type Report<'a> = &'a mut dyn FnMut(Option<Row>, Option<Row>) -> Result<()>;

fn by_number(a: &RevisionReader, b: &RevisionReader, report: Report<'_>) -> Result<()> {
    by_note(a, b, &mut |old, new| {
        let differs = old.as_ref().map(|it| (it.state, &it.values)) != new.as_ref().map(|it| (it.state, &it.values));
        if differs { report(old, new) } else { Ok(()) }
    })
}

impl RevisionReader {
    /// Hands on both versions of each row that anything was done to, up to a `later` revision of the same delivery.
    pub fn rows_with_other_notes(&self, later: &Self, report: Report<'_>) -> Result<()> {
        by_note(self, later, report)
    }
}

/// Whatever changes a row changes its note, so only blocks whose notes differ are opened.
fn by_note(a: &RevisionReader, b: &RevisionReader, report: Report<'_>) -> Result<()> {
    let blocks = 0..a.summaries().len().max(b.summaries().len()) as u32;
    let differing = |number: u32| {
        if a.has_same_notes(b, number)? {
            return Ok(Vec::new());
        }
        let [old, new] =
            [a, b].map(|side| ((number as usize) < side.summaries().len()).then(|| side.open(number)).transpose());
        let sides = [old?, new?];
        let is_noted = |index: &usize| {
            sides[0].as_ref().map(|it| it.block.note(*index)) != sides[1].as_ref().map(|it| it.block.note(*index))
        };
        let rows = sides.iter().flatten().next().map_or(0, |side| side.block.len());
        let pairs = (0..rows)
            .filter(is_noted)
            .map(|index| sides.each_ref().map(|side| side.as_ref().map(|it| it.view_values(&a.contract, index))));
        Ok(pairs.collect())
    };
    in_order(blocks.map(Ok), differing, |pairs| {
        pairs.into_iter().try_for_each(|[old, new]| b.progress.advance(0).and_then(|()| report(old, new)))
    })
}

fn by_key(a: &RevisionReader, b: &RevisionReader, shared: &[String], key: &[String], report: Report<'_>) -> Result<()> {
    let [mut left_a, mut left_b] = without_equals(a, b, shared)?;
    let take = |side: &RevisionReader, rows: &mut Vec<u64>, each: &mut dyn FnMut(String, Row) -> Result<()>| {
        rows.sort_unstable();
        let mut by_block: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for &row in rows.iter() {
            side.locate(row).map(|(block, index)| by_block.entry(block).or_default().push(index))?;
        }
        let columns = positions(side, key).unwrap_or_default();
        let view = |decoded: DecodedBlock| {
            let keyed = |&index: &usize| {
                (
                    portable_key(&side.contract, &columns, &decoded.block, index),
                    decoded.view_values(&side.contract, index),
                )
            };
            Ok(by_block[&decoded.number].iter().map(keyed).collect::<Vec<_>>())
        };
        side.scan(by_block.keys().copied(), view, |rows| rows.into_iter().try_for_each(|(key, row)| each(key, row)))
    };

    let mut old: IndexMap<String, VecDeque<Row>> = IndexMap::new();
    take(a, &mut left_a, &mut |found, row| {
        if key.is_empty() {
            return report(Some(row), None);
        }
        old.entry(found).or_insert_with(|| VecDeque::with_capacity(1)).push_back(row);
        Ok(())
    })?;
    take(b, &mut left_b, &mut |found, row| report(old.get_mut(&found).and_then(VecDeque::pop_front), Some(row)))?;
    old.into_values().flatten().try_for_each(|row| report(Some(row), None))
}

/// The accepted rows of each side that have no equal on the other.
///
/// The sides are read in step, so that where both keep their order few rows wait for their equal.
fn without_equals(a: &RevisionReader, b: &RevisionReader, shared: &[String]) -> Result<[Vec<u64>; 2]> {
    let sides = [a, b].map(|side| (side, positions(side, shared).unwrap_or_default()));
    let is_alike =
        sides[0].1.iter().zip(&sides[1].1).all(|(&x, &y)| a.contract.fields[x].kind == b.contract.fields[y].kind);
    let mut blocks: Vec<(u64, usize, u32)> = (0..2)
        .flat_map(|side| sides[side].0.blocks().into_iter().map(move |number| (side, number)))
        .map(|(side, number)| (sides[side].0.rows_of(number).start, side, number))
        .collect();
    blocks.sort_unstable();
    b.progress.begin("comparing", blocks.len() as u64);

    let digests = |(_, side, number): (u64, usize, u32)| {
        let (reader, columns) = &sides[side];
        let mut bytes = Vec::new();
        let decoded = reader.open(number)?;
        let digest = |index| {
            bytes.clear();
            match is_alike {
                true => decoded.block.write_identity(index, columns.iter().copied(), &mut bytes),
                false => bytes = portable_key(&reader.contract, columns, &decoded.block, index).into(),
            }
            (xxh3_128(&bytes), decoded.row(index))
        };
        Ok((side, decoded.accepted().map(digest).collect::<Vec<_>>()))
    };

    // A digest's first waiting row and its side; further equal rows of that side wait in `more`.
    let mut waiting = HashMap::<u128, (usize, u64)>::default();
    let mut more = HashMap::<u128, Vec<u64>>::default();
    in_order(blocks.into_iter().map(Ok), digests, |(side, rows)| {
        for (digest, row) in rows {
            match waiting.entry(digest) {
                Entry::Vacant(entry) => drop(entry.insert((side, row))),
                Entry::Occupied(entry) if entry.get().0 == side => more.entry(digest).or_default().push(row),
                Entry::Occupied(mut entry) => match more.get_mut(&digest).and_then(Vec::pop) {
                    Some(next) => entry.get_mut().1 = next,
                    None => drop(entry.remove()),
                },
            }
        }
        b.progress.advance(1)
    })?;

    let mut left = [Vec::new(), Vec::new()];
    for (digest, (side, row)) in waiting {
        left[side].extend(more.remove(&digest).into_iter().flatten().chain([row]));
    }
    Ok(left)
}
