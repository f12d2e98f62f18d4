//! Groups as the rows of a block.

use super::figures::Group;
use crate::block::{Block, Column, NumberFlags};
use crate::contract::{Contract, ReconcileTerms};
use crate::model::{BreakKind, Finding, Reason};
use crate::source::Span;
use crate::support::{MAX_LISTED, Values, list_of};
use crate::validate::unit_of;
use crate::value::{Amount, Kind, NULL};

const SEPARATOR: &str = ", ";

/// The rows, with no words yet in `first_seen` and `likely_cause`. A row's line is its number.
pub struct Rows<'a> {
    contract: &'a Contract,
    terms: &'a ReconcileTerms,
    pub block: Block,
}

impl<'a> Rows<'a> {
    pub fn new(contract: &'a Contract, terms: &'a ReconcileTerms, first_row: u64, rows: usize) -> Self {
        let mut block = Block::new(contract, Some(first_row));
        block.spans = (0..rows as u32).map(|line| Span { start: 0, end: 0, line }).collect();
        block.flags = vec![NumberFlags::default(); rows];
        for column in &mut block.columns {
            match column {
                Column::Numbers(numbers) => numbers.reserve_exact(rows),
                Column::Text(texts) => texts.ends.reserve_exact(rows),
            }
        }
        Self { contract, terms, block }
    }

    #[inline]
    pub fn push(&mut self, group: Group<'_>) {
        let mut key = Values(group.key);
        for column in &mut self.block.columns[..self.contract.key.len()] {
            match column {
                Column::Text(texts) => texts.push(key.bytes()),
                Column::Numbers(numbers) => numbers.push(key.number()),
            }
        }

        let mut put = |column: usize, number: i128| {
            if let Column::Numbers(numbers) = &mut self.block.columns[column] {
                numbers.push(number);
            }
        };
        for (figures, compared) in group.figures.iter().zip(&self.terms.compared) {
            put(compared.sums[0], figures.sums[0]);
            put(compared.sums[1], figures.sums[1]);
            put(compared.difference, figures.difference());
        }
        put(self.terms.row_counts[0], group.rows[0].into());
        put(self.terms.row_counts[1], group.rows[1].into());
    }

    /// The finding of the row at `index`, which is this group.
    pub fn finding(&self, index: usize, group: Group<'_>, kind: BreakKind) -> Finding {
        let mut text = String::with_capacity(32 * group.figures.len());
        for (figures, compared) in group.figures.iter().zip(&self.terms.compared) {
            let field = &self.contract.fields[compared.difference];
            if figures.is_in_doubt() {
                for (dataset, _) in self.terms.datasets.iter().zip(figures.lacks).filter(|(_, lacks)| *lacks) {
                    text.extend([&compared.name, " empty in ", dataset, SEPARATOR]);
                }
            }
            if !figures.agrees(compared) {
                let difference = Amount::new(figures.difference(), field.kind.scale());
                text.push_str(&compared.name);
                text.push(' ');
                difference.write_signed(unit_of(field, &self.block, index), &mut text);
                text.push_str(SEPARATOR);
            }
        }
        text.truncate(text.len().saturating_sub(SEPARATOR.len()));
        Finding::of_row(text, Reason::Break(kind))
    }
}

/// Appends `fund=Growth, isin=US0378331005`.
pub fn push_key(contract: &Contract, key: &[u8], out: &mut String) {
    let mut values = Values(key);
    let (listed, more) = contract.fields[..contract.key.len()].split_at(contract.key.len().min(MAX_LISTED));
    for (at, field) in listed.iter().enumerate() {
        if at > 0 {
            out.push_str(SEPARATOR);
        }
        out.push_str(&field.name);
        out.push('=');
        match field.kind {
            Kind::Text => out.push_str(str::from_utf8(values.bytes()).unwrap_or_default()),
            kind => Some(values.number()).filter(|&it| it != NULL).into_iter().for_each(|it| kind.write(it, out)),
        }
    }
    if !more.is_empty() {
        out.push_str(&list_of(&[], more.len() as u64));
    }
}
