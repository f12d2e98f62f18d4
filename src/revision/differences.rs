//! What the rows of a reconciliation add up to: both sides, and their difference in three parts.

use crate::block::Block;
use crate::contract::{Compared, Contract, ReconcileTerms, Unit};
use crate::model::{BatchRef, PinnedRelease, Reconciled, RowState, SplitDifference};
use crate::stored;
use crate::value::{Amount, NULL};
use std::collections::{BTreeMap, BTreeSet};

/// What a reconciliation was made from. With its contract, that decides every row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sides {
    pub left: PinnedRelease,
    pub right: PinnedRelease,
    /// Those of the two releases that were not complete.
    pub incomplete: Vec<PinnedRelease>,
    /// The revision of an earlier batch, from which breaks take their age.
    pub follows: Option<BatchRef>,
    /// The revisions between that one and this, nearest first, whose own ages may no longer have held.
    pub recounted: Vec<BatchRef>,
    /// Into how many parts the keys were dealt, which decides the order of the rows.
    pub partitions: u32,
}
stored_as!(struct Sides => stored::Sides { left, right, incomplete, follows, recounted, partitions });

impl Sides {
    pub fn releases(&self) -> [&PinnedRelease; 2] {
        [&self.left, &self.right]
    }
}

/// Of one block, or of several merged. A comparison is known by its position among the contract's.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Differences {
    /// By comparison and unit.
    sums: BTreeMap<(u16, Option<String>), DifferenceSums>,
    /// By comparison, the matches that have a value on neither side.
    not_compared: BTreeMap<u16, u64>,
    /// The batches in which the open breaks were first seen.
    pub open_since: BTreeSet<String>,
}
stored_as!(struct Differences => stored::Differences { sums, not_compared, open_since });

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct DifferenceSums {
    left: i128,
    right: i128,
    within_tolerance: i128,
    explained: i128,
    open: i128,
}
stored_as!(struct DifferenceSums => stored::DifferenceSums { left, right, within_tolerance, explained, open });

impl std::ops::AddAssign for DifferenceSums {
    fn add_assign(&mut self, other: Self) {
        self.left += other.left;
        self.right += other.right;
        self.within_tolerance += other.within_tolerance;
        self.explained += other.explained;
        self.open += other.open;
    }
}

/// Which part of the whole a row's difference is.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    Match,
    Explained,
    Open,
}

impl Differences {
    /// `None` unless the contract reconciles.
    pub(super) fn of(contract: &Contract, block: &Block) -> Option<Self> {
        let terms = contract.reconcile.as_ref()?;
        let mut found = Self::default();
        let mut shares = vec![Share::Match; block.len()];
        for note in block.notes.iter().filter(|note| !note.findings.is_empty()) {
            let is_open = note.state() != RowState::Accepted;
            shares[note.index()] = if is_open { Share::Open } else { Share::Explained };
            let since = String::from_utf8_lossy(block.columns[terms.first_seen].bytes(note.index()));
            if is_open && !found.open_since.contains(&*since) {
                found.open_since.insert(since.into());
            }
        }

        (0..).zip(&terms.compared).for_each(|(at, compared)| found.add_up(contract, block, &shares, at, compared));
        Some(found)
    }

    fn add_up(&mut self, contract: &Contract, block: &Block, shares: &[Share], at: u16, compared: &Compared) {
        let unit = &contract.fields[compared.difference].unit;
        let [lefts, rights] = compared.sums.map(|column| block.columns[column].numbers());
        let differences = block.columns[compared.difference].numbers();
        let known = |value: i128| if value == NULL { 0 } else { value };
        let mut by_unit = foldhash::HashMap::<&[u8], DifferenceSums>::default();
        let mut plain = DifferenceSums::default();

        for (index, &share) in shares.iter().enumerate() {
            let difference = differences[index];
            if difference == NULL {
                *self.not_compared.entry(at).or_default() += u64::from(share == Share::Match);
                continue;
            }
            let sums = match unit {
                Unit::From(units) => by_unit.entry(block.columns[*units].bytes(index)).or_default(),
                _ => &mut plain,
            };
            sums.left += known(lefts[index]);
            sums.right += known(rights[index]);
            match share {
                Share::Match => sums.within_tolerance += difference,
                Share::Explained => sums.explained += difference,
                Share::Open => sums.open += difference,
            }
        }

        if unit.column().is_none() {
            self.sums.insert((at, unit.fixed().map(String::from)), plain);
        }
        for (unit, sums) in by_unit {
            self.sums.insert((at, (!unit.is_empty()).then(|| String::from_utf8_lossy(unit).into())), sums);
        }
    }

    pub(super) fn merge(&mut self, later: &Self) {
        later.sums.iter().for_each(|(key, sums)| *self.sums.entry(key.clone()).or_default() += *sums);
        later.not_compared.iter().for_each(|(at, rows)| *self.not_compared.entry(*at).or_default() += rows);
        self.open_since.extend(later.open_since.iter().cloned());
    }

    /// As a status shows them.
    pub fn between(&self, contract: &Contract, terms: &ReconcileTerms, sides: &Sides) -> Reconciled {
        let split = |((at, unit), sums): (&(u16, Option<String>), &DifferenceSums)| {
            let compared = terms.compared.get(usize::from(*at))?;
            let amount = |mantissa| Amount::new(mantissa, contract.fields[compared.difference].kind.scale());
            Some(SplitDifference {
                column: compared.name.clone(),
                unit: unit.clone(),
                left: amount(sums.left),
                right: amount(sums.right),
                difference: amount(sums.left - sums.right),
                within_tolerance: amount(sums.within_tolerance),
                explained: amount(sums.explained),
                open: amount(sums.open),
            })
        };
        Reconciled {
            left: sides.left.clone(),
            right: sides.right.clone(),
            incomplete: sides.incomplete.clone(),
            differences: self.sums.iter().filter_map(split).collect(),
        }
    }

    /// The matches on which a comparison did not run, under its key in the contract.
    pub fn not_run(&self, terms: &ReconcileTerms) -> Vec<(String, u64)> {
        let named =
            |(at, rows): (&u16, &u64)| Some((format!("compare.{}", terms.compared.get(usize::from(*at))?.name), *rows));
        self.not_compared.iter().filter(|(_, rows)| **rows > 0).filter_map(named).collect()
    }
}
