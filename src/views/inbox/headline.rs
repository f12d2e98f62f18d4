//! What a list of items comes to.

use super::words::time_span;
use crate::model::{BatchName, ItemKind, Stake, money};
use crate::ops::{Item, Subject};
use crate::support::{count, plural};
use crate::value::Amount;
use jiff::Timestamp;
use std::collections::BTreeMap;

/// What amounts must share to be added up.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Unit(String),
    /// A column without a unit adds up only with itself.
    Column {
        dataset: String,
        column: String,
    },
}

/// The count, age and money of some items. No row's money is in it twice.
#[derive(Debug, Clone, Default)]
pub struct Headline {
    open: u64,
    overdue: u64,
    oldest: Option<Timestamp>,
    /// `None` for a sum of more than 38 digits.
    sums: BTreeMap<Measure, Option<Amount>>,
    unknown: u64,
}

/// Whether a kind is about rows that other items may hold too. The other kinds say which rows they share.
fn is_answer(kind: ItemKind) -> bool {
    match kind {
        ItemKind::Draft | ItemKind::Proposal | ItemKind::Stale => true,
        ItemKind::Late | ItemKind::Gate | ItemKind::Rejects | ItemKind::Publish | ItemKind::Parked => false,
    }
}

fn amounts<'a>(item: &'a Item, stake: &'a Stake) -> impl Iterator<Item = (Measure, Amount)> {
    stake.money.iter().map(|it| {
        let column = || Measure::Column { dataset: item.id.batch.dataset().into(), column: it.column.clone() };
        (it.unit.clone().map_or_else(column, Measure::Unit), it.sum)
    })
}

impl Headline {
    /// A batch's proposals count only if none of its other items has rows, and then by the largest in each unit.
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        let mut headline = Self::default();
        let mut by_batch = BTreeMap::<&BatchName, Vec<&Item>>::new();
        for item in items {
            headline.open += 1;
            headline.overdue += u64::from(item.is_overdue);
            headline.oldest = Some(headline.oldest.map_or(item.since, |it| it.min(item.since)));
            by_batch.entry(&item.id.batch).or_default().push(item);
        }

        for items in by_batch.values() {
            let (answers, others): (Vec<&Item>, Vec<&Item>) = items.iter().partition(|it| is_answer(it.id.kind));
            headline.unknown += others.iter().map(|it| it.stake.unknown).sum::<u64>();
            others
                .iter()
                .flat_map(|it| amounts(it, &it.stake))
                .for_each(|(measure, amount)| headline.add(measure, amount));

            // Rows that are left to other batches are not among the accepted ones.
            let is_listed =
                |kind| others.iter().any(|it| it.id.kind == kind && !matches!(it.id.subject, Subject::LeftTo(_)));
            for item in &others {
                for (_, twice) in item.shared.iter().filter(|(kind, _)| is_listed(*kind)) {
                    headline.unknown = headline.unknown.saturating_sub(twice.unknown);
                    amounts(item, twice)
                        .for_each(|(measure, it)| headline.add(measure, Amount::new(-it.mantissa, it.scale)));
                }
            }

            if others.iter().all(|it| it.stake.rows == 0) {
                let mut moves = Vec::from_iter(answers.iter().flat_map(|it| amounts(it, &it.stake)));
                // Of each measure the last stays, which is the largest.
                moves.sort();
                BTreeMap::from_iter(moves).into_iter().for_each(|(measure, amount)| headline.add(measure, amount));
            }
        }
        headline
    }

    fn add(&mut self, measure: Measure, amount: Amount) {
        let sum = self.sums.entry(measure).or_insert(Some(Amount::default()));
        *sum = sum.and_then(|it| it.checked_add(amount));
    }

    /// `7 open · 2 overdue · oldest 4d`.
    pub fn counts(&self, now: Timestamp) -> String {
        let mut parts = vec![format!("{} open", count(self.open))];
        parts.extend((self.overdue > 0).then(|| format!("{} overdue", count(self.overdue))));
        parts.extend(self.oldest.map(|at| format!("oldest {}", time_span(now.duration_since(at).as_secs()))));
        parts.join(" · ")
    }

    /// `USD 1,234.50`, for each unit.
    pub fn amounts(&self) -> Vec<String> {
        let text = |(measure, sum): (&Measure, &Option<Amount>)| {
            let label = match measure {
                Measure::Unit(unit) => unit.clone(),
                Measure::Column { dataset, column } => format!("{dataset}.{column}"),
            };
            sum.map_or_else(|| format!("{label} too large to add"), |sum| money(Some(&label), sum))
        };
        self.sums.iter().map(text).collect()
    }

    /// `3 rows of unknown amount`, if there are any.
    pub fn unknown(&self) -> Option<String> {
        (self.unknown > 0).then(|| format!("{} of unknown amount", plural(self.unknown, "row")))
    }
}
