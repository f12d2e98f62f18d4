//! A stated figure against the rows that it covers.

use super::flaw::{Doubt, Flaw, Subject};
use crate::contract::Contract;
use crate::model::{StatedFigure, StatedValue};
use crate::revision::{Account, AddedRow, Movement};
use crate::support::clip;
use crate::value::{Amount, Fault};
use std::ops::RangeInclusive;

/// Rows that must lead from one figure to another.
#[derive(Debug, Clone)]
pub(super) struct StatedSum {
    /// `None` where it has no rows to tell by.
    pub account: Option<Account>,
    /// The lines before which an added row would belong to it.
    pub lines: RangeInclusive<u64>,
    pub from: Amount,
    pub to: Amount,
    /// Where each of those two stands.
    pub from_line: u64,
    pub to_line: u64,
    pub movement: Movement,
    pub scale: u8,
}

impl StatedSum {
    fn reached_with(&self, more: i128) -> Amount {
        let sum = Amount::new(self.movement.sum.wrapping_add(more), self.scale);
        self.from.checked_add(sum).unwrap_or(sum)
    }

    fn holds_with(&self, more: i128) -> bool {
        self.reached_with(more) == self.to
    }

    pub fn flaw(&self, subject: Subject) -> Option<Flaw> {
        (!self.holds_with(0)).then(|| Flaw::Differs {
            subject,
            line: Some(self.to_line),
            account: self.account.clone().unwrap_or_default(),
            stated: self.to,
            reached: self.reached_with(0),
        })
    }

    /// Rows have no name of their account unless the gate has `by`.
    fn may_have(&self, row: &Account) -> bool {
        self.account.as_ref().is_none_or(|own| {
            (row.name.is_empty() || own.name == row.name) && (row.unit.is_none() || own.unit == row.unit)
        })
    }
}

/// Counts each added row in the sum that it belongs to, and says how many belong to none.
///
/// One whose fix names no line goes to the sum that it mends; or else to the first that is off, or the only one.
pub(super) fn place_added(sums: &mut [StatedSum], added: &[AddedRow], is_only_sum: bool) -> u64 {
    let (placed, unplaced): (Vec<&AddedRow>, Vec<_>) = added.iter().partition(|row| row.before_line.is_some());
    let mut outside = 0;
    for row in placed.into_iter().chain(unplaced) {
        let find = |test: &dyn Fn(&StatedSum) -> bool| sums.iter().position(|it| it.may_have(&row.account) && test(it));
        let found = match row.before_line {
            Some(line) => find(&|sum| sum.lines.contains(&line)),
            None => {
                find(&|sum| sum.holds_with(row.amount.sum)).or_else(|| find(&|sum| is_only_sum || !sum.holds_with(0)))
            }
        };
        match found {
            Some(at) => sums[at].movement.add(row.amount),
            None => outside += 1,
        }
    }
    outside
}

/// A figure as `column` reads its cells in this unit. Where no row gives a unit, the figure's own stands.
pub(super) fn read_figure(
    contract: &Contract,
    column: usize,
    figure: &StatedFigure,
    unit: Option<&str>,
) -> Result<Amount, Doubt> {
    let text = match &figure.value {
        StatedValue::Amount(amount) => return Ok(*amount),
        StatedValue::Text(text) => text,
    };
    let field = &contract.fields[column];
    let read = |unit| field.read_figure(text, unit, contract.source.mark);
    let unreadable = |fault| Doubt::new(figure.line, format!("the source's figure {:?} {fault}", clip(text, 80)));
    match read(unit) {
        Err(Fault::WrongUnit { found, .. }) if unit.or(field.unit.fixed()).is_none() => {
            field.read_figure(text, Some(&found), contract.source.mark).map_err(unreadable)
        }
        result => result.map_err(unreadable),
    }
}
