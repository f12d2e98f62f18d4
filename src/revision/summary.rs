//! What gates and totals need to know of a block. Summaries merge, so a fix redoes only the blocks it touches.

use super::delivery::Delivery;
use crate::block::{Block, Column, NumberFlags, Removal, runs_of};
use crate::contract::{Contract, Naming, RowOrder, Unit};
use crate::model::{Cause, Counts, Finding, Quality, RowState, Standing, Total, slug};
use crate::validate::{inputs_text, unit_of};
use crate::value::{Amount, Code, Kind, NULL, day_number, is_currency, pow10};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How many rows have some trait, and the first of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub rows: u64,
    pub line: u64,
    pub example: String,
}

impl Tally {
    #[inline]
    fn add(&mut self, line: u64, example: impl FnOnce() -> String) {
        if self.rows == 0 {
            self.line = line;
            self.example = example();
        }
        self.rows += 1;
    }

    fn merge(&mut self, later: &Self) {
        if self.rows == 0 {
            self.clone_from(later);
        } else {
            self.rows += later.rows;
        }
    }
}

/// A stretch of time within which no gap is too long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stretch {
    pub first: i128,
    pub last: i128,
    /// The line of its first moment.
    pub line: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub counts: Counts,
    /// By column and unit, over accepted rows.
    pub sums: BTreeMap<(u16, Option<String>), i128>,
    /// Rows by cause: how many, the first one's line, and its finding.
    pub causes: BTreeMap<(Standing, Cause), (u64, u64, Finding)>,
    pub quality: Quality,
    /// Dismissed rows that have a number, and whose key no other row has.
    pub unexplained_dismissals: u64,
    /// The currencies of those, in columns that have several.
    pub dismissed_currencies: BTreeSet<String>,
    /// Whether any row of the block has been fixed, and whether any has a waiver on record.
    pub has_edits: bool,
    pub has_waivers: bool,
    /// The sort keys of the block's least and greatest id, so that a search can pass it by.
    pub ids: Option<(Vec<u8>, Vec<u8>)>,
    /// The accepted values' size before compression.
    pub bytes: u64,
    pub proves_point: bool,
    pub decimal_commas: Tally,
    pub doubtful_points: Tally,
    pub other_time_unit: Tally,
    pub outside_batch: Tally,
    pub after_receipt: Tally,
    pub out_of_order: Tally,
    /// The first value of the ordered column, its line, and the last value.
    order_ends: Option<(i128, u64, i128)>,
    pub stretches: Vec<Stretch>,
    /// By group: how far it is out of balance, and its first line.
    pub imbalances: BTreeMap<String, (i128, u64)>,
}

/// The values of a date or timestamp column that lie on `day`.
pub fn day_range(day: Date, kind: Kind, zone: &TimeZone) -> Range<i128> {
    let start = |day: Date| match kind {
        Kind::Date => Some(day_number(day)),
        _ => Some(i128::from(zone.to_timestamp(day.into()).ok()?.as_second()) * pow10(kind.scale())?),
    };
    start(day).unwrap_or(i128::MAX)..day.tomorrow().ok().and_then(start).unwrap_or(i128::MAX)
}

impl RowOrder {
    fn allows(&self, before: i128, after: i128) -> bool {
        if before == after { !self.strict } else { (before < after) != self.descending }
    }
}

/// The longest step allowed in the gap gate's column, in that column's own unit.
fn gap_limit(contract: &Contract) -> i128 {
    contract.gates.max_gap.map_or(0, |(column, gap)| gap.as_nanos() / contract.fields[column].kind.nanoseconds(1))
}

impl Summary {
    pub fn of(contract: &Contract, delivery: &Delivery, block: &Block) -> Self {
        let mut summary = Self::default();
        let accepted = block.accepted();
        summary.count_rows(contract, delivery, block);
        summary.add_up(contract, delivery, block, &accepted);
        summary.note_marks(block, &accepted);
        summary.note_times(contract, delivery, block);
        summary.note_balances(contract, block, &accepted);
        summary.ids = contract.id.and_then(|id| id_range(&block.columns[id], block.len()));
        summary
    }

    pub fn merged<'a>(contract: &Contract, summaries: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        summaries.for_each(|later| all.merge(contract, later));
        all.stretches = joined(std::mem::take(&mut all.stretches), gap_limit(contract));
        all
    }

    /// Every total, with zero for one whose unit is fixed and that has no rows.
    pub fn totals(&self, contract: &Contract, columns: &[usize]) -> Vec<Total> {
        let mut totals = Vec::new();
        for (&column, field) in columns.iter().map(|column| (column, &contract.fields[*column])) {
            let total =
                |unit, sum| Total { column: field.name.clone(), unit, sum: Amount::new(sum, field.kind.scale()) };
            let sums: Vec<_> = self
                .sums
                .iter()
                .filter(|((of, _), _)| usize::from(*of) == column)
                .map(|((_, unit), &sum)| total(unit.clone(), sum))
                .collect();
            totals.extend(match &field.unit {
                Unit::None if sums.is_empty() => vec![total(None, 0)],
                Unit::Fixed(unit) if sums.is_empty() => vec![total(Some(unit.clone()), 0)],
                _ => sums,
            });
        }
        totals
    }

    fn merge(&mut self, contract: &Contract, later: &Self) {
        self.counts += later.counts;
        later.sums.iter().for_each(|(key, sum)| *self.sums.entry(key.clone()).or_default() += sum);
        for (cause, found) in &later.causes {
            self.causes.entry(*cause).and_modify(|(rows, ..)| *rows += found.0).or_insert_with(|| found.clone());
        }

        self.quality.warnings += later.quality.warnings;
        self.quality.waived += later.quality.waived;
        self.quality.corrected += later.quality.corrected;
        self.quality.rounded_cells += later.quality.rounded_cells;
        self.unexplained_dismissals += later.unexplained_dismissals;
        self.dismissed_currencies.extend(later.dismissed_currencies.iter().cloned());
        self.bytes += later.bytes;
        self.proves_point |= later.proves_point;
        self.decimal_commas.merge(&later.decimal_commas);
        self.doubtful_points.merge(&later.doubtful_points);
        self.other_time_unit.merge(&later.other_time_unit);
        self.outside_batch.merge(&later.outside_batch);
        self.after_receipt.merge(&later.after_receipt);
        if let Some((first, line, last)) = later.order_ends {
            self.follow(contract, first, line);
            self.order_ends = self.order_ends.map(|(first, line, _)| (first, line, last));
        }

        self.out_of_order.merge(&later.out_of_order);
        self.stretches.extend(&later.stretches);
        for (group, &(difference, line)) in &later.imbalances {
            self.imbalances.entry(group.clone()).or_insert((0, line)).0 += difference;
        }
    }

    fn count_rows(&mut self, contract: &Contract, delivery: &Delivery, block: &Block) {
        *(if block.first_line == 0 { &mut self.counts.added } else { &mut self.counts.received }) = block.len() as u64;
        for note in &block.notes {
            self.has_edits |= note.edit.is_some();
            self.has_waivers |= note.edit.as_ref().is_some_and(|edit| !edit.waivers.is_empty());
            match (note.state(), note.removal()) {
                (_, Some(Removal::Excluded)) => self.counts.excluded += 1,
                (_, Some(Removal::Dismissed { has_number, is_covered })) => {
                    self.counts.dismissed += 1;
                    self.unexplained_dismissals += u64::from(has_number && !is_covered);
                    let amounts = delivery
                        .summed(contract)
                        .into_iter()
                        .map(|at| &contract.fields[at])
                        .filter(|field| has_number && !is_covered && matches!(field.unit, Unit::From(_)));
                    self.dismissed_currencies.extend(
                        amounts
                            .filter_map(|field| unit_of(field, block, note.index()))
                            .filter(|unit| is_currency(unit))
                            .map(String::from),
                    );
                }
                (RowState::Quarantined, _) => self.counts.quarantined += 1,
                _ => {
                    let has = |standing| u64::from(note.findings.iter().any(|finding| finding.standing == standing));
                    self.quality.warnings += has(Standing::Warning);
                    self.quality.waived += has(Standing::Waived);
                    self.quality.corrected +=
                        u64::from(note.edit.as_ref().is_some_and(|edit| {
                            edit.original.is_some() && edit.record.is_some() || !edit.sets.is_empty()
                        }));
                }
            }
            for finding in note.findings.iter().filter(|_| note.removal().is_none()) {
                let line = block.line(note.index());
                self.causes.entry((finding.standing, finding.cause)).or_insert_with(|| (0, line, finding.clone())).0 +=
                    1;
                let is_time_without_value = |column: usize| {
                    contract.fields[column].kind.is_time()
                        && column < contract.inputs
                        && block.columns[column].is_null(note.index())
                };
                if finding.cause.code == Code::Range && finding.cause.column().is_some_and(is_time_without_value) {
                    self.other_time_unit.add(line, || {
                        finding.message(finding.cause.column().map(|at| contract.fields[at].name.as_str()))
                    });
                }
            }
        }
        self.counts.accepted =
            block.len() as u64 - self.counts.quarantined - self.counts.excluded - self.counts.dismissed;
    }

    fn add_up(&mut self, contract: &Contract, delivery: &Delivery, block: &Block, accepted: &[bool]) {
        for column in delivery.summed(contract).into_iter().filter(|_| self.counts.accepted > 0) {
            let values = block.columns[column]
                .numbers()
                .iter()
                .zip(accepted)
                .map(|(&value, &is_in)| (is_in && value != NULL).then_some(value));
            let mut put = |unit: Option<String>, sum: i128| *self.sums.entry((column as u16, unit)).or_default() += sum;
            match &contract.fields[column].unit {
                Unit::None => put(None, values.flatten().sum()),
                Unit::Fixed(unit) => put(Some(unit.clone()), values.flatten().sum()),
                Unit::From(units) => {
                    let mut sums = foldhash::HashMap::<&[u8], i128>::default();
                    for (index, value) in values.enumerate().filter_map(|(index, value)| Some((index, value?))) {
                        *sums.entry(block.columns[*units].bytes(index)).or_default() += value;
                    }
                    sums.into_iter().for_each(|(unit, sum)| {
                        put((!unit.is_empty()).then(|| String::from_utf8_lossy(unit).into()), sum)
                    });
                }
            }
        }

        if contract.gates.release_bytes.is_some() {
            for (field, column) in contract.columns().iter().zip(&block.columns) {
                self.bytes += match (field.kind, column.select(&runs_of(accepted))) {
                    (_, Column::Text(texts)) => texts.bytes.len() as u64,
                    (Kind::Decimal(_), _) => 16 * self.counts.accepted,
                    _ => 8 * self.counts.accepted,
                };
            }
        }
    }

    /// What a row proved of the delivery's decimal mark stands even if the row is left out.
    fn note_marks(&mut self, block: &Block, accepted: &[bool]) {
        let any = NumberFlags(block.flags.iter().fold(0, |any, flags| any | flags.0));
        self.proves_point = any.has(NumberFlags::PROVES_POINT);
        if any.0 & !NumberFlags::PROVES_POINT == 0 {
            return;
        }

        let is_kept = block.mask(|note| note.removal().is_none());
        for (index, flags) in block.flags.iter().enumerate() {
            self.quality.rounded_cells += if accepted[index] { flags.rounded_cells() } else { 0 };
            if flags.has(NumberFlags::PROVES_COMMA) {
                self.decimal_commas.add(block.line(index), String::new);
            }
            if flags.has(NumberFlags::DOUBTFUL) && is_kept[index] {
                self.doubtful_points.add(block.line(index), String::new);
            }
        }
    }

    /// A row held for a bad price still marks its moment; one that is left out, or a duplicate, does not.
    fn note_times(&mut self, contract: &Contract, delivery: &Delivery, block: &Block) {
        let gates = &contract.gates;
        let zone = contract.zone();
        let counts = block
            .mask(|note| note.removal().is_none() && !note.findings.iter().any(|it| it.cause.code == Code::Duplicate));
        let rows = |column: usize| {
            (0..block.len()).filter(|&index| counts[index]).filter(move |&index| !block.columns[column].is_null(index))
        };
        let value = |column: usize, index: usize| block.columns[column].numbers()[index];
        let tally = |tally: &mut Tally, column: usize, is_at_fault: &dyn Fn(usize) -> bool| {
            rows(column)
                .filter(|&index| is_at_fault(index))
                .for_each(|index| tally.add(block.line(index), || inputs_text(contract, block, index, &[column])));
        };

        if let Some(column) = batch_column(contract, delivery) {
            let kind = contract.fields[column].kind;
            let day = delivery.batch.date().map_or(0..0, |day| day_range(day, kind, &zone));
            tally(&mut self.outside_batch, column, &|index| match kind.is_time() {
                true => !day.contains(&value(column, index)),
                false => !slug(&block.columns[column].text(index, kind).unwrap_or_default())
                    .eq_ignore_ascii_case(delivery.batch.name()),
            });
        }

        if let Some(column) = gates.not_after_receipt {
            let latest = match contract.fields[column].kind {
                Kind::Date => day_number(zone.to_datetime(delivery.received_at).date()),
                kind => delivery.received_at.as_nanosecond() / kind.nanoseconds(1),
            };
            tally(&mut self.after_receipt, column, &|index| value(column, index) > latest);
        }

        // An added row has no place in the file, so it cannot be out of it.
        if let Some(order) = gates.ordered.as_ref().filter(|_| block.first_line > 0) {
            rows(order.column).for_each(|index| self.follow(contract, value(order.column, index), block.line(index)));
        }

        if let Some((column, _)) = gates.max_gap {
            let moments = rows(column).map(|index| Stretch {
                first: value(column, index),
                last: value(column, index),
                line: block.line(index),
            });
            self.stretches = joined(moments.collect(), gap_limit(contract));
        }
    }

    /// Takes the ordered column's next value.
    fn follow(&mut self, contract: &Contract, value: i128, line: u64) {
        let Some((order, (.., last))) = contract.gates.ordered.as_ref().zip(self.order_ends.as_mut()) else {
            self.order_ends = Some((value, line, value));
            return;
        };
        let kind = contract.fields[order.column].kind;
        let before = std::mem::replace(last, value);
        if !order.allows(before, value) {
            self.out_of_order.add(line, || format!("{} follows {}", kind.text(value), kind.text(before)));
        }
    }

    fn note_balances(&mut self, contract: &Contract, block: &Block, accepted: &[bool]) {
        let Some(balance) = &contract.gates.balance else { return };
        for index in (0..block.len()).filter(|&index| accepted[index]) {
            let value =
                |column: usize| Some(block.columns[column].numbers()[index]).filter(|&it| it != NULL).unwrap_or(0);
            let group = self
                .imbalances
                .entry(inputs_text(contract, block, index, &balance.by))
                .or_insert((0, block.line(index)));
            group.0 += value(balance.column) - balance.against.map_or(0, value);
        }
        // Groups may be as many as rows, and one that balances here changes nothing elsewhere.
        self.imbalances.retain(|_, (difference, _)| *difference != 0);
    }
}

/// The column that must agree with the batch's name.
pub fn batch_column(contract: &Contract, delivery: &Delivery) -> Option<usize> {
    contract.gates.within_batch.or(match contract.naming {
        Naming::Column(column) if delivery.is_named_by_column => Some(column),
        _ => None,
    })
}

fn joined(mut stretches: Vec<Stretch>, limit: i128) -> Vec<Stretch> {
    stretches.sort_unstable();
    stretches.dedup_by(|next, run| {
        let touches = next.first - run.last <= limit;
        if touches {
            run.last = run.last.max(next.last);
        }
        touches
    });
    stretches
}

/// The sort keys of a column's least and greatest value.
fn id_range(column: &Column, rows: usize) -> Option<(Vec<u8>, Vec<u8>)> {
    let filled = (0..rows).filter(|&index| !column.is_null(index));
    let order = |&a: &usize, &b: &usize| match column {
        Column::Text(texts) => texts.get(a).cmp(texts.get(b)),
        Column::Numbers(numbers) => numbers[a].cmp(&numbers[b]),
    };
    Some((column.sort_key(filled.clone().min_by(order)?), column.sort_key(filled.max_by(order)?)))
}
