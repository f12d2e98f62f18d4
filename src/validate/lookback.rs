//! Gives each row its key's last published value, for `previous` and `unchanged`.

use super::keys::portable_key;
use super::lookups::Lookups;
use super::past::{Past, PastValue};
use super::rules::{add_findings, inputs_text, rule_finding, undecided_rows};
use super::unit::unit_of;
use crate::block::{Block, Column};
use crate::contract::{Contract, Origin};
use crate::model::{BatchRef, Reason};
use crate::support::{Error, Result};
use crate::value::NULL;
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};

/// The earlier releases, and those of other datasets, as expressions see them. By default there are none.
#[derive(Default)]
pub struct Lookback {
    pub lookups: Lookups,
    past: Option<Box<dyn Past>>,
    traces: Mutex<Traces>,
}

/// What the look-ups so far have met.
#[derive(Default)]
struct Traces {
    releases: BTreeSet<usize>,
    columns_found_empty: BTreeSet<usize>,
    failure: Option<Error>,
}

/// A row whose last published value is in another unit than its own.
struct OtherUnit {
    index: usize,
    unit: String,
}

impl Lookback {
    pub fn new(past: impl Past + 'static) -> Self {
        Self { past: Some(Box::new(past)), ..Self::default() }
    }

    pub fn with(self, lookups: Lookups) -> Self {
        Self { lookups, ..self }
    }

    /// Fails if a release could not be read. Whoever stores what a validator made must ask this first.
    pub fn check(&self) -> Result<()> {
        self.lookups.check()?;
        self.traces.lock().failure.clone().map_or(Ok(()), Err)
    }

    /// The nearest release, and each older one that has given a value.
    pub fn compared_with(&self) -> Vec<BatchRef> {
        let mut releases = self.traces.lock().releases.clone();
        releases.insert(0);
        releases.into_iter().filter_map(|release| self.past.as_ref()?.name(release)).collect()
    }

    /// The columns in which some row's key was found, but never with a value.
    pub fn columns_found_empty(&self) -> Vec<usize> {
        self.traces.lock().columns_found_empty.iter().copied().collect()
    }

    /// Fills the block's hidden fields.
    pub fn fill(&self, contract: &Contract, block: &mut Block) {
        let Some(past) = &self.past else { return };
        if let Err(error) = self.try_fill(&**past, contract, block) {
            self.traces.lock().failure.get_or_insert(error);
        }
    }

    fn try_fill(&self, past: &dyn Past, contract: &Contract, block: &mut Block) -> Result<()> {
        let keys: Vec<String> =
            (0..block.len()).map(|index| portable_key(contract, &contract.previous_by, block, index)).collect();
        let keys: Vec<&str> = keys.iter().map(String::as_str).collect();

        let mut other_units = Vec::new();
        for of in looked_at(contract) {
            let mut found = self.find(past, of, &keys, 0)?;
            other_units.push((of, take_other_units(contract, block, of, &mut found)));
            for (at, _) in hidden_fields(contract).filter(|&(_, source)| source == of) {
                block.columns[at] = match contract.fields[at].origin {
                    Origin::Unchanged(_) => self.streaks(past, of, &keys, &block.columns[of], &found)?,
                    _ => values(contract, of, &found),
                };
            }
        }
        other_units.iter().for_each(|(of, rows)| hold_other_units(contract, block, *of, rows));
        Ok(())
    }

    fn find(&self, past: &dyn Past, of: usize, keys: &[&str], from: usize) -> Result<Vec<Option<PastValue>>> {
        let found = past.find(of, keys, from)?;
        let mut traces = self.traces.lock();
        for value in found.iter().flatten() {
            if value.is_null() {
                traces.columns_found_empty.insert(of);
            } else {
                traces.releases.insert(value.release);
            }
        }
        Ok(found)
    }

    /// In how many releases running each row has had its value. It goes back until a release knows its own count.
    fn streaks(
        &self,
        past: &dyn Past,
        of: usize,
        keys: &[&str],
        now: &Column,
        found: &[Option<PastValue>],
    ) -> Result<Column> {
        let mut streaks: Vec<i128> = found.iter().map(|value| if value.is_some() { 0 } else { NULL }).collect();
        // The rows that are still being counted, by the release at which they go on.
        let mut waiting = BTreeMap::<usize, Vec<usize>>::new();
        let mut step: Vec<(usize, Option<PastValue>)> = found.iter().cloned().enumerate().collect();
        loop {
            for (index, value) in step {
                let Some(value) = value.filter(|value| value.equals(now, index)) else { continue };
                streaks[index] += 1;
                match value.streak() {
                    Some(before) => streaks[index] += i128::from(before),
                    None => waiting.entry(value.release + 1).or_default().push(index),
                }
            }

            let Some((from, rows)) = waiting.pop_first() else { return Ok(Column::Numbers(streaks)) };
            let their_keys: Vec<&str> = rows.iter().map(|&index| keys[index]).collect();
            step = rows.into_iter().zip(self.find(past, of, &their_keys, from)?).collect();
        }
    }
}

fn values(contract: &Contract, of: usize, found: &[Option<PastValue>]) -> Column {
    let kind = contract.fields[of].kind;
    let null = Column::nulls(kind, 1);
    let mut values = Column::new(kind);
    for value in found {
        match value {
            Some(value) => values.push_from(&value.column.values, value.place),
            None => values.push_from(&null, 0),
        }
    }
    values
}

/// Pence are not compared with pounds: such a value is taken out of `found`.
fn take_other_units(contract: &Contract, block: &Block, of: usize, found: &mut [Option<PastValue>]) -> Vec<OtherUnit> {
    let mut rows = Vec::new();
    for (index, value) in found.iter_mut().enumerate() {
        let Some(own) = unit_of(&contract.fields[of], block, index) else { continue };
        let Some(unit) = value.as_ref().and_then(PastValue::unit).filter(|&unit| unit != own) else { continue };
        rows.push(OtherUnit { index, unit: unit.into() });
        *value = None;
    }
    rows
}

/// A rule that could not run for want of the same unit has not passed.
fn hold_other_units(contract: &Contract, block: &mut Block, of: usize, rows: &[OtherUnit]) {
    if rows.is_empty() {
        return;
    }

    let looks_at_column = |read: &usize| hidden_fields(contract).any(|pair| pair == (*read, of));
    for (at, rule) in contract.rules.iter().enumerate().filter(|(_, rule)| rule.reads.iter().any(looks_at_column)) {
        let undecided = undecided_rows(rule, block);
        let finding = |row: &OtherUnit| {
            let reason = Reason::PreviousInOtherUnit { rule: rule.name.clone(), unit: row.unit.clone() };
            rule_finding(contract, at, inputs_text(contract, block, row.index, &[of]), reason)
        };
        let held = rows.iter().filter(|row| undecided[row.index] && !block.columns[of].is_null(row.index));
        let findings = held.map(|row| (row.index, finding(row))).collect();
        add_findings(block, findings);
    }
}

/// Each hidden field, and the field that it looks back at.
pub fn hidden_fields(contract: &Contract) -> impl Iterator<Item = (usize, usize)> + '_ {
    contract.fields.iter().enumerate().filter_map(|(at, field)| match field.origin {
        Origin::Previous(of) | Origin::Unchanged(of) => Some((at, of)),
        _ => None,
    })
}

/// The columns that rules look back at.
pub fn looked_at(contract: &Contract) -> BTreeSet<usize> {
    hidden_fields(contract).map(|(_, of)| of).collect()
}
