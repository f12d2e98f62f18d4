//! The rows between one stated figure and the next.

use super::account::{Account, Movement};
use crate::block::Block;
use crate::model::{Claim, StatedFigure};
use crate::stored;
use indexmap::IndexMap;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// Every row, whatever its state, and the line of the first.
    pub rows: u64,
    pub first_line: Option<u64>,
    /// Of the rows that count.
    pub sums: Vec<(Account, Movement)>,
    /// `None` where the block ends first.
    pub end: Option<StatedFigure>,
}
stored_as!(struct Section => stored::Section { rows, first_line, sums, end });

/// Cuts a block's rows at the figures that `is_wanted` picks. `row` gives a row that counts its account and amount.
pub(super) fn sections_of(
    block: &Block,
    accounts: &[Account],
    row: impl Fn(usize) -> Option<(usize, Movement)>,
    is_wanted: impl Fn(Claim) -> bool,
) -> Vec<Section> {
    let figures = block.figures.iter().filter(|it| is_wanted(it.figure.claim));
    let ends = figures.map(|it| (block.spans.partition_point(|span| span.start < it.at), Some(it.figure.clone())));

    let mut sections = Vec::new();
    let mut sums = IndexMap::<usize, Movement, foldhash::fast::RandomState>::default();
    let mut start = 0;
    for (stop, end) in ends.chain([(block.len(), None)]) {
        let rows = std::mem::replace(&mut start, stop)..stop;
        rows.clone().filter_map(&row).for_each(|(account, amount)| sums.entry(account).or_default().add(amount));
        if !rows.is_empty() || end.is_some() {
            sections.push(Section {
                rows: rows.len() as u64,
                first_line: rows.min().and_then(|first| block.line(first)),
                sums: sums.drain(..).map(|(account, sum)| (accounts[account].clone(), sum)).collect(),
                end,
            });
        }
    }
    sections
}
