//! Rows that are left out while a question about them is open.

use super::stake::Stake;
use crate::support::{Error, Result, plural};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// Who follows up a parked row, and by when. To park a row again changes only the terms that are given.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[allow(missing_docs)]
pub struct ParkTerms {
    pub owner: Option<String>,
    pub due: Option<Date>,
}

impl ParkTerms {
    /// An owner as someone typed it.
    pub(crate) fn read_owner(text: &str) -> Result<String> {
        let name =
            Some(text.trim()).filter(|it| (1..=100).contains(&it.chars().count()) && !it.contains(char::is_control));
        name.map(String::from).ok_or_else(|| Error::usage("an owner is a name of 1 to 100 characters", "name one"))
    }

    /// A due date as someone typed it.
    pub(crate) fn read_due(text: &str) -> Result<Date> {
        let date = text.trim().parse().ok().filter(|date: &Date| date.to_string() == text.trim());
        date.ok_or_else(|| Error::usage("a due date is written as 2026-12-31", "give the year, month and day"))
    }
}

/// ` for sam until 2026-12-16`, to follow a verb. It is empty if there are no terms.
impl fmt::Display for ParkTerms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.iter().try_for_each(|owner| write!(f, " for {owner}"))?;
        self.due.iter().try_for_each(|due| write!(f, " until {due}"))
    }
}

/// The open question about a parked row.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Parking {
    /// The proposal that gave it these terms.
    pub proposal: u64,
    /// When the delivery arrived in which it was first parked.
    pub since: Timestamp,
    /// Its owner and due date.
    #[serde(flatten)]
    pub terms: ParkTerms,
}

impl Parking {
    /// The same question after `proposal` has parked its row again.
    pub fn renewed(&self, given: &ParkTerms, proposal: u64) -> Self {
        let owner = given.owner.clone().or_else(|| self.terms.owner.clone());
        let terms = ParkTerms { owner, due: given.due.or(self.terms.due) };
        Self { proposal: if terms == self.terms { self.proposal } else { proposal }, since: self.since, terms }
    }
}

impl fmt::Display for Parking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "parked{}, open since {}", self.terms, self.since.strftime("%Y-%m-%d"))
    }
}

/// The rows of a batch that share one open question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ParkedRows {
    /// The question.
    #[serde(flatten)]
    pub parking: Parking,
    /// How many they are, and their money.
    #[serde(flatten)]
    pub stake: Stake,
    /// How many of them the latest delivery lacks.
    pub absent: u64,
}

impl ParkedRows {
    /// One entry for each question, oldest proposal first.
    pub fn merged(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut groups = BTreeMap::<Parking, Self>::new();
        for rows in all {
            if let Some(group) = groups.get_mut(&rows.parking) {
                group.stake.merge(&rows.stake);
                group.absent += rows.absent;
            } else {
                groups.insert(rows.parking.clone(), rows);
            }
        }
        groups.into_values().collect()
    }
}

impl fmt::Display for ParkedRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parking { proposal, since, terms } = &self.parking;
        write!(f, "{}{terms}, open since {}", plural(self.stake.rows, "row"), since.strftime("%Y-%m-%d"))?;
        write!(f, " (proposal {proposal})")?;
        match self.absent {
            0 => Ok(()),
            absent => write!(f, "; the delivery lacks {}", plural(absent, "row")),
        }
    }
}

/// A row of an earlier delivery of the batch.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct EarlierRow {
    /// The last revision in which it stands parked.
    pub revision: u32,
    /// Its number there.
    pub row: u64,
    /// Its key or id, or else its number, for people.
    pub label: String,
}
