//! The rows whose amounts may be added up: those of one account, in one unit.

use crate::block::Block;
use crate::contract::Contract;
use crate::stored;
use crate::validate::unit_of;
use foldhash::HashMap;
use std::fmt;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Account {
    /// The values of the gate's `by` columns; empty if it has none.
    pub name: String,
    pub unit: Option<String>,
}
stored_as!(struct Account => stored::Account { name, unit });

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name.as_str(), &self.unit) {
            (name, None) => f.write_str(name),
            ("", Some(unit)) => f.write_str(unit),
            (name, Some(unit)) => write!(f, "{name} in {unit}"),
        }
    }
}

/// What some rows add up to. Sums wrap, so that no amount can overflow them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Movement {
    pub sum: i128,
    /// The part of it that another batch has.
    pub repeated: i128,
    /// How many of the rows no other batch has.
    pub new_rows: u64,
}
stored_as!(struct Movement => stored::Movement { sum, repeated, new_rows });

impl Movement {
    pub fn of_row(amount: i128, is_new: bool) -> Self {
        Self { sum: amount, repeated: if is_new { 0 } else { amount }, new_rows: is_new.into() }
    }

    pub fn add(&mut self, more: Self) {
        self.sum = self.sum.wrapping_add(more.sum);
        self.repeated = self.repeated.wrapping_add(more.repeated);
        self.new_rows += more.new_rows;
    }
}

/// The accounts of a block, and for each row the position of its own among them.
pub(super) fn accounts_of(
    contract: &Contract,
    block: &Block,
    amount: usize,
    by: &[usize],
) -> (Vec<Account>, Vec<usize>) {
    let field = &contract.fields[amount];
    let unit_column = field.unit.column();
    let account = |index: usize| {
        let values = by.iter().map(|&at| block.columns[at].text(index, contract.fields[at].kind).unwrap_or_default());
        Account { name: values.collect::<Vec<_>>().join(", "), unit: unit_of(field, block, index).map(String::from) }
    };

    if by.is_empty() && unit_column.is_none() {
        return ((0..block.len().min(1)).map(account).collect(), vec![0; block.len()]);
    }

    let mut accounts = Vec::new();
    let mut known = HashMap::<Vec<u8>, usize>::default();
    let mut identity = Vec::new();
    let position = |index: usize| {
        identity.clear();
        block.write_identity(index, by.iter().copied().chain(unit_column), &mut identity);
        known.get(&identity).copied().unwrap_or_else(|| {
            known.insert(identity.clone(), accounts.len());
            accounts.push(account(index));
            accounts.len() - 1
        })
    };
    let positions = (0..block.len()).map(position).collect();
    (accounts, positions)
}
