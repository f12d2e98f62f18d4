//! Groups as the rows of a block.

use super::figures::Group;
use crate::block::{Block, Column, NumberFlags};
use crate::contract::{Contract, ReconcileTerms};
use crate::model::{BreakKind, Finding, Reason, signed_money};
use crate::source::Span;
use crate::support::{Values, list};
use crate::validate::unit_of;
use crate::value::{Amount, Kind, NULL};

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
        let mut parts = Vec::new();
        for (figures, compared) in group.figures.iter().zip(&self.terms.compared) {
            let field = &self.contract.fields[compared.difference];
            if figures.is_in_doubt() {
                let sides = self.terms.datasets.iter().zip(figures.lacks).filter(|(_, lacks)| *lacks);
                parts.extend(sides.map(|(dataset, _)| format!("{} empty in {dataset}", compared.name)));
            }
            if !figures.agrees(compared) {
                let difference = Amount::new(figures.difference(), field.kind.scale());
                parts.push(format!(
                    "{} {}",
                    compared.name,
                    signed_money(unit_of(field, &self.block, index), difference)
                ));
            }
        }
        Finding::of_row(parts.join(", "), Reason::Break(kind))
    }
}

/// Each value of a key in canonical text.
pub fn key_texts<'a>(contract: &'a Contract, key: &'a [u8]) -> impl Iterator<Item = String> {
    let mut values = Values(key);
    contract.fields[..contract.key.len()].iter().map(move |field| match field.kind {
        Kind::Text => String::from_utf8_lossy(values.bytes()).into(),
        kind => Some(values.number()).filter(|&it| it != NULL).map(|it| kind.text(it)).unwrap_or_default(),
    })
}

/// `fund=Growth, isin=US0378331005`.
pub fn key_in_words(contract: &Contract, key: &[u8]) -> String {
    list(contract.fields.iter().zip(key_texts(contract, key)).map(|(field, text)| format!("{}={text}", field.name)))
}
