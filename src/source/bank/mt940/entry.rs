//! A `:61:` with its `:86:` to cells.

use super::fields::{StatementLine, leading_amount};
use super::information::{read_structure, unwrap};
use super::line::tagged;
use crate::model::Malformed;
use crate::source::bank::columns::Column;
use crate::source::bank::entry::{Direction, Entry, append, lacks};

/// The most characters that the account owner's reference has.
const REFERENCE_LENGTH: usize = 16;

pub fn read_entry(text: &str, entry: &mut Entry) -> Result<(), Malformed> {
    let field = tagged(text.as_bytes()).filter(|it| it.tag == b"61").ok_or_else(|| lacks("the tag :61:", text))?;
    let line = StatementLine::read(&text[text.len() - field.content.len()..])?;
    line.value_date.write(&mut entry[Column::ValueDate]);
    line.entry_date.unwrap_or(line.value_date).write(&mut entry[Column::BookingDate]);
    entry.set_amount(Column::Amount, line.amount);
    entry.set(Column::Code, line.code);
    entry.set(Column::Reversal, if line.is_reversal { "true" } else { "false" });

    let mut lines = line.rest.split(['\n', '\r']);
    read_references(lines.next().unwrap_or_default(), entry);
    read_texts(lines.filter(|line| !line.trim().is_empty()), entry)?;
    read_original_amount(line.direction, entry);
    entry.fall_back_on(Column::Text, Column::Details);
    Ok(())
}

fn read_references(text: &str, entry: &mut Entry) {
    let (own, banks) = text.split_once("//").unwrap_or((text, ""));
    // Some banks fill the reference up with spaces, and go on with a name.
    let padded = own.split_at_checked(REFERENCE_LENGTH).filter(|(reference, _)| reference.ends_with("  "));
    let (own, details) = padded.unwrap_or((own, ""));
    entry.set(Column::Reference, own);
    entry.set(Column::BankReference, banks);
    entry.set(Column::Details, details);
}

/// Reads the lines below the first: more of the `:61:`, its `:86:`, and the bank's own `:NS:`.
fn read_texts<'a>(lines: impl Iterator<Item = &'a str>, entry: &mut Entry) -> Result<(), Malformed> {
    let mut information = Vec::new();
    let mut is_information = false;
    for line in lines {
        let mut content = line;
        if let Some(field) = tagged(line.as_bytes()) {
            match field.tag {
                b"61" | b"60F" | b"60M" | b"62F" | b"62M" => return Err(Malformed::NotOneRecord),
                b"86" | b"NS" => {
                    is_information = field.tag == b"86";
                    content = &line[line.len() - field.content.len()..];
                }
                _ => {}
            }
        }

        if is_information {
            information.push((line, content));
        } else {
            append(&mut entry[Column::Details], " ", content.trim());
        }
    }

    let text = unwrap(&information);
    read_structure(&text, entry);
    entry.set(Column::Text, &text);
    Ok(())
}

/// `/OCMT/USD12,50/` gives the amount before its conversion.
fn read_original_amount(direction: Direction, entry: &mut Entry) {
    let read = |column: Column| {
        let (currency, rest) = entry[column].split_once("/OCMT/")?.1.split_at_checked(3)?;
        let (amount, rest) = leading_amount(rest, direction)?;
        let is_whole =
            currency.bytes().all(|byte| byte.is_ascii_uppercase()) && (rest.is_empty() || rest.starts_with('/'));
        is_whole.then(|| (currency.to_owned(), amount))
    };
    if let Some((currency, amount)) = read(Column::Details).or_else(|| read(Column::Text)) {
        entry.set(Column::OriginalCurrency, &currency);
        entry.set_amount(Column::OriginalAmount, amount);
    }
}
