//! The columns of a bank statement, and which of them a contract reads.

use crate::contract::{Contract, Place};
use crate::source::heading::fold;
use crate::source::layout::{BankFormat, Layout, Slot};
use crate::support::nearest;

/// In the order of [`BANK_COLUMNS`]. Stored layouts hold these positions, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Account,
    Statement,
    Currency,
    BookingDate,
    ValueDate,
    Amount,
    Reference,
    Text,
    BankReference,
    Code,
    Reversal,
    Counterparty,
    CounterpartyAccount,
    Purpose,
    EndToEndId,
    CreditorReference,
    Details,
    OriginalAmount,
    OriginalCurrency,
    StatementNumber,
}

/// The columns of both formats. Every statement has a use for the first eight.
pub const BANK_COLUMNS: [&str; 20] = [
    "account",
    "statement",
    "currency",
    "booking_date",
    "value_date",
    "amount",
    "reference",
    "text",
    "bank_reference",
    "code",
    "reversal",
    "counterparty",
    "counterparty_account",
    "purpose",
    "end_to_end_id",
    "creditor_reference",
    "details",
    "original_amount",
    "original_currency",
    "statement_number",
];

/// The columns that a format writes above the entries, and not in them.
fn headings_of(format: BankFormat) -> &'static [Column] {
    match format {
        BankFormat::Mt940 => &[Column::Account, Column::Statement, Column::StatementNumber, Column::Currency],
        BankFormat::Camt => &[Column::Account, Column::Statement, Column::StatementNumber],
    }
}

/// The column that a contract's cell names.
pub(super) fn position_of(cell: &Place) -> Option<usize> {
    match cell {
        Place::Named(names) => names.iter().find_map(|name| BANK_COLUMNS.iter().position(|it| fold(it) == fold(name))),
        Place::Position(position) => Some(*position).filter(|&position| position < BANK_COLUMNS.len()),
        _ => None,
    }
}

/// Fills a layout's header, slots and drift. The format fixes the columns, so one that is not declared is no drift.
pub(super) fn map_columns(layout: &mut Layout, format: BankFormat, contract: &Contract) {
    layout.header = BANK_COLUMNS.map(String::from).into();
    layout.width = BANK_COLUMNS.len();

    for (_, field, input) in contract.inputs() {
        let positions: Option<Vec<usize>> = input.place.cells().iter().map(position_of).collect();
        if positions.is_none() && !input.may_be_absent {
            let advice = match nearest(&field.name, BANK_COLUMNS) {
                Some(near) => format!("is it {near:?}?"),
                None => format!("a bank statement has {}", BANK_COLUMNS.join(", ")),
            };
            layout.drift.push(format!("missing: {} ({advice})", field.name));
        }

        let slot = Slot::of(&input.place, positions.unwrap_or_default());
        let is_heading = headings_of(format).iter().any(|&column| slot == Slot::At(column as usize));
        layout.slots.push(if is_heading { Slot::Heading } else { slot });
    }
}
