//! Trailing statistics. A row's window holds only rows that come before it, so later data never changes it.

use super::reader::{DecodedBlock, RevisionReader, Rewrite};
use crate::block::{Block, Column};
use crate::contract::spec::Stat;
use crate::contract::{Contract, Origin, Trailing};
use crate::model::{ArithmeticFault, Finding, Reason};
use crate::support::Result;
use crate::validate::{add_findings, apply_rules, derive, hold_moves_after_flat_window};
use crate::value::{NULL, Round, fits, pow10};
use arrow_buffer::i256;
use foldhash::HashMap;

/// In place of the z-score of a value that differs from a window whose values are all the same.
const UNBOUNDED: i128 = ArithmeticFault::ByZero.value();

/// A row that takes part. Rows sort by group, then by their order column, then as they were delivered.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    group: usize,
    order: i128,
    row: u64,
    value: i128,
}

fn is_windowed(contract: &Contract, finding: &Finding) -> bool {
    finding.cause.column().is_some_and(|at| contract.fields[at].is_windowed())
        || finding.cause.rule.is_some_and(|at| contract.rules[usize::from(at)].is_windowed)
}

/// A row that only a window's own rule holds stays in the windows, or one outlier would move all after it.
fn takes_part(contract: &Contract, block: &Block) -> Vec<bool> {
    block.mask(|note| {
        note.own_removal().is_none() && note.own_findings().all(|it| !it.is_open() || is_windowed(contract, it))
    })
}

/// Works out every trailing statistic of the batch, and what rests on them.
pub fn settle_windows(reader: &mut RevisionReader, proposal: Option<u64>) -> Result<()> {
    let contract = reader.contract.clone();
    let mut results = Vec::new();
    for (at, field) in contract.fields.iter().enumerate() {
        if let Origin::Trailing(window) = &field.origin {
            results.push((at, statistic(reader, window, field.kind.scale())?));
        }
    }

    let fill = |decoded: &mut DecodedBlock| {
        let block = &mut decoded.block;
        let first = decoded.first_row as usize - 1;
        let before = block.clone();
        block.notes.iter_mut().for_each(|note| note.findings.retain(|finding| !is_windowed(&contract, finding)));
        let mut unbounded = Vec::new();
        for (at, values) in &results {
            let mut values = values[first..first + block.len()].to_vec();
            let rows: Vec<usize> = (0..values.len()).filter(|&index| values[index] == UNBOUNDED).collect();
            rows.iter().for_each(|&index| values[index] = NULL);
            unbounded.push((*at, rows));

            let overflows = values.iter_mut().enumerate().filter(|(_, value)| **value != NULL && !fits(**value));
            let findings = overflows.map(|(index, value)| {
                *value = NULL;
                (index, Finding::of_column(*at, "", Reason::Arithmetic(ArithmeticFault::Overflow)))
            });
            add_findings(block, findings.collect());
            block.columns[*at] = Column::Numbers(values);
        }
        derive(&contract, block, true);
        apply_rules(&contract, block, true);
        unbounded.iter().for_each(|(at, rows)| hold_moves_after_flat_window(&contract, block, *at, rows));
        if proposal.is_some() {
            let moved: Vec<usize> = (0..block.len())
                .filter(|&index| {
                    results
                        .iter()
                        .any(|(at, _)| before.columns[*at].numbers()[index] != block.columns[*at].numbers()[index])
                })
                .collect();
            block.ensure_notes(moved.iter().copied());
            moved.into_iter().for_each(|index| block.note_mut(index).changed_by = proposal);
        }
        block.notes.retain(|note| !note.is_blank());
        Ok((if *block == before { Rewrite::Nothing } else { Rewrite::All }, ()))
    };
    reader.rewrite(if results.is_empty() { Vec::new() } else { reader.blocks() }, fill, |()| Ok(()))
}

/// One statistic for every row, by row number from 0.
fn statistic(reader: &RevisionReader, window: &Trailing, scale: u8) -> Result<Vec<i128>> {
    let mut groups = HashMap::<Vec<u8>, usize>::default();
    let mut points = Vec::new();
    reader.scan(reader.blocks(), Ok, |decoded| {
        let block = &decoded.block;
        let mut group = Vec::new();
        for (index, _) in
            takes_part(&reader.contract, block).into_iter().enumerate().filter(|(_, takes_part)| *takes_part)
        {
            let [order, value] = [window.order, window.of].map(|column| block.columns[column].numbers()[index]);
            group.clear();
            block.write_identity(index, window.by.iter().copied(), &mut group);
            if order != NULL && value != NULL {
                let next = groups.len();
                let group = groups.get(&group).copied().unwrap_or_else(|| *groups.entry(group.clone()).or_insert(next));
                points.push(Point { group, order, row: decoded.row(index), value });
            }
        }
        Ok(())
    })?;

    points.sort_unstable();
    let mut results = vec![NULL; reader.next_row() as usize - 1];
    let scales = (reader.contract.fields[window.of].kind.scale(), scale);
    for group in points.chunk_by(|a, b| a.group == b.group) {
        let mut sums = Sums::default();
        for (at, point) in group.iter().enumerate() {
            let before = sums;
            let leaving = at.checked_sub(window.rows).map(|back| group[back].value);
            sums.slide(point.value, leaving.unwrap_or(0));
            results[point.row as usize - 1] = match (window.stat, leaving) {
                (Stat::Previous, Some(value)) => value,
                (Stat::Mean, _) if at + 1 >= window.rows => sums.mean(window, scales).unwrap_or(i128::MAX),
                (Stat::Zscore, Some(_)) => before.z_score(point.value, window, scale).unwrap_or(i128::MAX),
                _ => NULL,
            };
        }
    }
    Ok(results)
}

/// The sums of a window's values and of their squares. A million squares of 28 digits fit 256 bits.
#[derive(Clone, Copy, Default)]
struct Sums {
    values: i256,
    squares: i256,
}

fn wide(value: i128) -> i256 {
    i256::from_i128(value)
}

impl Sums {
    fn slide(&mut self, entering: i128, leaving: i128) {
        self.values += wide(entering) - wide(leaving);
        self.squares += wide(entering) * wide(entering) - wide(leaving) * wide(leaving);
    }

    /// `None` on overflow.
    fn mean(self, window: &Trailing, (from, to): (u8, u8)) -> Option<i128> {
        let dividend = self.values.wrapping_abs() * wide(pow10(to)?);
        let divisor = wide(window.rows as i128) * wide(pow10(from)?);
        let kept = (dividend / divisor).to_i128()?;
        let rest = dividend % divisor;
        Some(signed(kept, rest.cmp(&(divisor - rest)), self.values, window.round))
    }

    /// Null where the value and all of the window's are the same; `None` on overflow.
    fn z_score(self, value: i128, window: &Trailing, scale: u8) -> Option<i128> {
        let rows = wide(window.rows as i128);
        let distance = rows * wide(value) - self.values;
        let spread = rows * self.squares - self.values * self.values;
        if spread == i256::ZERO {
            return Some(if distance == i256::ZERO { NULL } else { UNBOUNDED });
        }
        // z² = distance² (n − 1) / (n × spread), compared in whole numbers so that rounding is exact.
        let scaled = distance.checked_mul(wide(pow10(scale)?))?;
        let dividend = scaled.checked_mul(scaled)?.checked_mul(rows - i256::ONE)?;
        let divisor = rows.checked_mul(spread)?;
        let kept = (dividend / divisor).to_i128()?.isqrt();
        let halfway = wide(2 * kept + 1).checked_pow(2)?.checked_mul(divisor)?;
        Some(signed(kept, dividend.checked_mul(wide(4))?.cmp(&halfway), distance, window.round))
    }
}

/// A magnitude rounded, with the sign of `of`.
fn signed(kept: i128, dropped: std::cmp::Ordering, of: i256, round: Round) -> i128 {
    let magnitude = kept.saturating_add(round.goes_up(dropped, kept & 1 == 1).into());
    if of.is_negative() { -magnitude } else { magnitude }
}
