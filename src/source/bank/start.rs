//! Knows a bank statement by its start, and lays out its columns.

use super::columns::map_columns;
use super::outline::Part;
use super::walker::Walker;
use super::{camt, mt940};
use crate::contract::Contract;
use crate::source::delivered::Delivered;
use crate::source::layout::{BankFormat, BankSyntax, Layout, Syntax, TableStart};
use crate::source::limits::HEAD_BYTES;
use crate::source::lines::{margin_lines, newline_of, without_bom};
use crate::support::{Error, Result};

/// The family of bank messages that a text starts like.
pub fn bank_format_of(start: &[u8]) -> Option<BankFormat> {
    let start = without_bom(start).trim_ascii_start();
    if camt::is_camt(start) { Some(BankFormat::Camt) } else { mt940::is_swift(start).then_some(BankFormat::Mt940) }
}

/// The other messages of each family have entries too, but these may not be final, and no balances prove them.
pub fn refuse_other_message(format: BankFormat, text: &[u8], file: &Delivered) -> Result<()> {
    let start = &text[..text.len().min(HEAD_BYTES)];
    let (other, wanted) = match format {
        BankFormat::Mt940 => (mt940::other_message(start), "MT940"),
        BankFormat::Camt => (camt::other_message(start).map(String::from), "camt.053"),
    };
    let Some(other) = other else { return Ok(()) };
    let hint = format!("ask the bank for the day's statement in {wanted}, which has booked entries and their balances");
    Err(Error::unfit(format!("{} is {other}, which lazaret does not read", file.label()), hint))
}

pub fn bank_table_start(text: &[u8], format: BankFormat, contract: &Contract, name: &str) -> TableStart {
    let text = &text[..text.len().min(HEAD_BYTES)];
    let syntax = BankSyntax { format, newline: newline_of(text) };
    let mut layout = Layout::new(Syntax::Bank(syntax));
    map_columns(&mut layout, format, contract);

    // The lines above the first entry are skipped like those between the others, but a contract may read them as a title.
    let (_, outline) = Walker::new(syntax, contract).cut(text, 1, true, 1);
    let start_of_entry = |part: &Part| if let Part::Entry(span) = part { Some(span.range().start) } else { None };
    let first_entry = outline.parts.iter().find_map(start_of_entry).unwrap_or(text.len());
    layout.title = margin_lines(&text[..first_entry], syntax.newline);
    layout.fix_constants(contract, name);
    TableStart::without_header(layout, 0)
}
