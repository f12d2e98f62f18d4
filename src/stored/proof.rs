//! The part of a summary that the gates `subtotals` and `statement` read.

use super::lines::StatedFigure;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Proof {
    pub subtotals: Vec<Section>,
    pub added_to_subtotals: Vec<AddedRow>,
    pub statements: Vec<Section>,
    pub added_to_statements: Vec<AddedRow>,
    pub chains: BTreeMap<Account, Chain>,
}

impl Proof {
    pub fn is_empty(&self) -> bool {
        [&self.subtotals, &self.statements].iter().all(|it| it.is_empty())
            && [&self.added_to_subtotals, &self.added_to_statements].iter().all(|it| it.is_empty())
            && self.chains.is_empty()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Account {
    pub name: String,
    pub unit: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Movement {
    pub sum: i128,
    pub repeated: i128,
    pub new_rows: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Section {
    pub rows: u64,
    pub first_line: Option<u64>,
    pub sums: Vec<(Account, Movement)>,
    pub end: Option<StatedFigure>,
}

#[derive(Serialize, Deserialize)]
pub struct AddedRow {
    pub account: Account,
    pub amount: Movement,
    pub balance: Option<i128>,
    pub before_line: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Chain {
    pub first_line: u64,
    pub movement: Movement,
    pub oldest_first: Links,
    pub newest_first: Links,
    pub trend: Trend,
    pub has_empty_balances: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Trend {
    pub ends: Option<(i128, i128)>,
    pub rises: bool,
    pub falls: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Links {
    pub ends: Option<(Link, Link)>,
    pub breaks: Vec<Break>,
    pub more_breaks: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub line: u64,
    pub balance: i128,
    pub at_top: i128,
}

#[derive(Serialize, Deserialize)]
pub struct Break {
    pub line: u64,
    pub earlier: i128,
    pub later: i128,
    pub missing: i128,
}
