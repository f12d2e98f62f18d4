//! All that a block gives to the gates that prove a delivery by its own figures.

use super::account::{Account, Movement, accounts_of};
use super::chain::Chain;
use super::sections::{Section, sections_of};
use crate::block::Block;
use crate::contract::{Contract, Statement};
use crate::model::Claim;
use crate::stored;
use crate::value::{NULL, pow10};
use std::collections::BTreeMap;

/// How many breaks in running balances a block describes, for each order.
const MAX_BREAKS: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Proof {
    /// The rows between subtotals, at the scale of their column.
    pub subtotals: Vec<Section>,
    pub added_to_subtotals: Vec<AddedRow>,
    /// The rows between opening and closing balances. These and the chains are at [`Statement::scale`].
    pub statements: Vec<Section>,
    pub added_to_statements: Vec<AddedRow>,
    pub chains: BTreeMap<Account, Chain>,
}
stored_as!(struct Proof => stored::Proof { subtotals, added_to_subtotals, statements, added_to_statements, chains });

/// A row that a fix added. It has no line of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AddedRow {
    pub account: Account,
    pub amount: Movement,
    pub balance: Option<i128>,
    /// The line before which it belongs, if its fix says so.
    pub before_line: Option<u64>,
}
stored_as!(struct AddedRow => stored::AddedRow { account, amount, balance, before_line });

/// A block's amounts as one gate sees them.
struct Amounts<'a> {
    contract: &'a Contract,
    block: &'a Block,
    column: usize,
    scale: u8,
    accounts: Vec<Account>,
    account_of_row: Vec<usize>,
    counted: Vec<bool>,
    accepted: Vec<bool>,
}

impl<'a> Amounts<'a> {
    fn new(contract: &'a Contract, block: &'a Block, column: usize, by: &[usize], scale: u8) -> Self {
        let (accounts, account_of_row) = accounts_of(contract, block, column, by);
        Self {
            contract,
            block,
            column,
            scale,
            accounts,
            account_of_row,
            counted: block.counted(),
            accepted: block.accepted(),
        }
    }

    fn value(&self, column: usize, index: usize) -> Option<i128> {
        let factor = pow10(self.scale - self.contract.fields[column].kind.scale())?;
        Some(self.block.columns[column].numbers()[index]).filter(|&it| it != NULL).map(|it| it.wrapping_mul(factor))
    }

    /// The account and amount of a row that counts.
    fn row(&self, index: usize) -> Option<(usize, Movement)> {
        let amount = || Movement::of_row(self.value(self.column, index).unwrap_or(0), self.accepted[index]);
        self.counted[index].then(|| (self.account_of_row[index], amount()))
    }

    fn sections(&self, is_wanted: impl Fn(Claim) -> bool) -> Vec<Section> {
        sections_of(self.block, &self.accounts, |index| self.row(index), is_wanted)
    }

    fn added_rows(&self, balance: Option<usize>) -> Vec<AddedRow> {
        let added = |index: usize| {
            let (account, amount) = self.row(index)?;
            Some(AddedRow {
                account: self.accounts[account].clone(),
                amount,
                balance: balance.and_then(|column| self.value(column, index)),
                before_line: self.block.before_line(index),
            })
        };
        (0..self.block.len()).filter_map(added).collect()
    }

    fn chains(&self, balance: usize) -> BTreeMap<Account, Chain> {
        let mut chains: Vec<Option<Chain>> = vec![None; self.accounts.len()];
        let times = self.contract.row_time().map(|column| self.block.columns[column].numbers());
        let mut room = [MAX_BREAKS; 2];
        for index in 0..self.block.len() {
            let Some(((account, amount), line)) = self.row(index).zip(self.block.line(index)) else { continue };
            let chain = chains[account].get_or_insert_with(|| Chain { first_line: line, ..Chain::default() });
            chain.push(line, amount, self.value(balance, index), &mut room);
            times.map(|it| it[index]).filter(|&time| time != NULL).into_iter().for_each(|time| chain.trend.push(time));
        }
        self.accounts.iter().zip(chains).filter_map(|(account, chain)| Some((account.clone(), chain?))).collect()
    }
}

impl Proof {
    pub(in crate::revision) fn of(contract: &Contract, statement: Option<&Statement>, block: &Block) -> Self {
        let mut proof = Self::default();
        if let Some(column) = contract.gates.subtotals.as_ref().map(|it| it.column) {
            let amounts = Amounts::new(contract, block, column, &[], contract.fields[column].kind.scale());
            match block.is_added() {
                true => proof.added_to_subtotals = amounts.added_rows(None),
                false => proof.subtotals = amounts.sections(|claim| claim == Claim::Subtotal),
            }
        }

        let Some(statement) = statement else { return proof };
        let amounts = Amounts::new(contract, block, statement.amount, &statement.by, statement.scale(&contract.fields));
        if block.is_added() {
            proof.added_to_statements = amounts.added_rows(statement.balance);
            return proof;
        }
        if statement.balance.is_none() || statement.opening.is_some() || statement.closing.is_some() {
            proof.statements = amounts.sections(|claim| claim != Claim::Subtotal);
        }
        proof.chains = statement.balance.map(|column| amounts.chains(column)).unwrap_or_default();
        proof
    }

    pub(in crate::revision) fn merge(&mut self, later: &Self) {
        self.subtotals.extend_from_slice(&later.subtotals);
        self.added_to_subtotals.extend_from_slice(&later.added_to_subtotals);
        self.statements.extend_from_slice(&later.statements);
        self.added_to_statements.extend_from_slice(&later.added_to_statements);
        for (account, more) in &later.chains {
            match self.chains.get_mut(account) {
                Some(chain) => chain.merge(more),
                None => drop(self.chains.insert(account.clone(), more.clone())),
            }
        }
    }
}
