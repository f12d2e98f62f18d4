//! Which items to show, and in what order.

use crate::model::ItemKind;
use crate::ops::Item;
use crate::support::{Error, Result};
use crate::value::{Amount, read_duration};
use clap::ValueEnum;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use std::cmp::{Ordering, Reverse};
use std::fmt;
use std::str::FromStr;

/// What the items are sorted by. Equal ones stay oldest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ItemOrder {
    /// Oldest first
    #[default]
    Age,
    /// The largest figure first; units are not converted
    Money,
    /// Soonest first
    Due,
    Kind,
    Owner,
    Batch,
}

impl ItemOrder {
    pub fn next(self) -> Self {
        let all = Self::value_variants();
        all[(self as usize + 1) % all.len()]
    }

    /// An item that lacks what is sorted by comes last. Unknown money comes before none.
    pub fn compare(self, a: &Item, b: &Item) -> Ordering {
        let money = |it: &Item| Reverse((it.stake.money.iter().map(|it| it.sum).max(), it.stake.unknown));
        let due = |it: &Item| it.due.map_or(Timestamp::MAX, |due| due.at);
        let owner = |it: &Item| (it.owner.is_none(), it.owner.as_deref().map(str::to_lowercase));
        match self {
            Self::Age => a.since.cmp(&b.since),
            Self::Money => money(a).cmp(&money(b)),
            Self::Due => due(a).cmp(&due(b)),
            Self::Kind => a.id.kind.cmp(&b.id.kind),
            Self::Owner => owner(a).cmp(&owner(b)),
            Self::Batch => a.id.batch.cmp(&b.id.batch),
        }
    }
}

impl fmt::Display for ItemOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// `1000` in any unit, or `USD=1000`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Threshold {
    unit: Option<String>,
    least: Amount,
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (unit, amount) = text.split_once('=').map_or((None, text), |(unit, amount)| (Some(unit.into()), amount));
        let least = amount.parse().map_err(|why: String| Error::usage(why, "write 1000, or USD=1000 for one unit"))?;
        Ok(Self { unit, least })
    }
}

impl Threshold {
    /// Rows of unknown amount may be worth anything, so they reach every threshold.
    fn may_be_reached_by(&self, item: &Item) -> bool {
        let is_unit = |unit: Option<&str>| {
            self.unit.as_ref().is_none_or(|wanted| unit.is_some_and(|it| it.eq_ignore_ascii_case(wanted)))
        };
        item.stake.unknown > 0 || item.stake.money.iter().any(|it| is_unit(it.unit.as_deref()) && it.sum >= self.least)
    }
}

/// An item passes if it meets all that is set.
#[derive(Debug, Clone, Default)]
pub struct ItemFilter {
    /// Any of these.
    pub kinds: Vec<ItemKind>,
    pub owner: Option<String>,
    pub is_unassigned: bool,
    pub older_than: Option<SignedDuration>,
    pub at_least: Option<Threshold>,
    pub due_by: Option<Date>,
    pub is_overdue: bool,
    /// In lower case. Each must stand in its kind, batch, owner or detail.
    pub words: Vec<String>,
}

impl ItemFilter {
    /// As typed on screen: `rejects gate prices @steward >2d >USD=1000 <2026-12-31 overdue`.
    pub fn of_search(text: &str, actor: &str) -> Self {
        let mut filter = Self::default();
        for word in text.to_lowercase().split_whitespace() {
            let above = word.strip_prefix('>');
            if let Ok(kind) = ItemKind::from_str(word, true) {
                filter.kinds.push(kind);
            } else if let Some(threshold) = above.and_then(|it| it.parse().ok()) {
                filter.at_least = Some(threshold);
            } else if let Some(age) = above.and_then(|it| read_duration(it).ok()) {
                filter.older_than = Some(age);
            } else if let Some(day) = word.strip_prefix('<').and_then(|it| it.parse().ok()) {
                filter.due_by = Some(day);
            } else if let Some(owner) = word.strip_prefix('@') {
                filter.owner = Some(owner.into());
            } else {
                match word {
                    "mine" => filter.owner = Some(actor.into()),
                    "overdue" => filter.is_overdue = true,
                    "unassigned" => filter.is_unassigned = true,
                    _ => filter.words.push(word.into()),
                }
            }
        }
        filter
    }

    pub fn passes(&self, item: &Item, now: Timestamp) -> bool {
        let owner = item.owner.as_deref().unwrap_or_default();
        let has_words = || {
            let text = format!("{} {} {owner} {}", item.id.kind, item.id.batch, item.detail).to_lowercase();
            self.words.iter().all(|word| text.contains(word))
        };

        (self.kinds.is_empty() || self.kinds.contains(&item.id.kind))
            && self.owner.as_ref().is_none_or(|it| it.trim().to_lowercase() == owner.to_lowercase())
            && (!self.is_unassigned || item.owner.is_none())
            && self.older_than.is_none_or(|age| now.duration_since(item.since) >= age)
            && self.at_least.as_ref().is_none_or(|it| it.may_be_reached_by(item))
            && self.due_by.is_none_or(|day| item.due.is_some_and(|due| due.day <= day))
            && (!self.is_overdue || item.is_overdue)
            && (self.words.is_empty() || has_words())
    }
}
