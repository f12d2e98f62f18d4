//! A first look at a file for which there is no contract yet.

use super::bank::{BANK_COLUMNS, refuse_other_message};
use super::delimited::{Scanner, possible_dialects};
use super::delivered::Delivered;
use super::json::{is_json, nested_records};
use super::layout::{BankFormat, Dialect};
use super::limits::{HEAD_BYTES, MAX_RECORD_BYTES};
use super::lines::line_starts;
use super::open::open_text;
use crate::contract::Contract;
use crate::contract::spec::Format;
use crate::support::Result;
use std::collections::BTreeMap;

/// What the start of a file shows.
#[derive(Debug, Default)]
pub struct Survey {
    /// The format of a bank statement. Its only line is then the names of its columns.
    pub bank: Option<BankFormat>,
    pub is_json: bool,
    /// The pointer to a JSON document's array of records, unless that is the document itself.
    pub records: Option<String>,
    pub dialect: Option<Dialect>,
    /// The cells of the first lines of delimited text.
    pub lines: Vec<Vec<String>>,
    /// The commonest number of fields among them.
    pub width: usize,
}

impl Survey {
    /// The first line that is about as full as the table below it: its header, or else its first row.
    pub fn first_of_table(&self) -> Option<usize> {
        let filled = |cells: &Vec<String>| cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_sheet = self.dialect.is_some_and(|dialect| dialect.is_sheet);
        let fits = |cells: &Vec<String>| is_sheet || cells.len().abs_diff(self.width) <= 1;
        let mut fills: Vec<usize> =
            self.lines.iter().filter(|cells| fits(cells)).map(filled).filter(|&n| n > 0).collect();
        fills.sort_unstable();
        let usual = *fills.get(fills.len() / 2)?;
        self.lines.iter().position(|cells| fits(cells) && filled(cells) >= (usual * 3).div_ceil(4))
    }
}

/// Only `contract`'s source options count: a format, sheet, encoding or delimiter that the user has named.
pub fn survey_file(file: &Delivered, contract: &Contract) -> Result<Survey> {
    let (mut buffer, format) = open_text(file, contract, contract.source.format)?;
    if let Some(bank) = BankFormat::of(format) {
        buffer.fill(HEAD_BYTES)?;
        refuse_other_message(bank, buffer.bytes(), file)?;
        let lines = vec![BANK_COLUMNS.map(String::from).into()];
        return Ok(Survey { bank: Some(bank), lines, width: BANK_COLUMNS.len(), ..Survey::default() });
    }

    buffer.fill(4 << 10)?;
    if is_json(format, buffer.bytes()) {
        buffer.fill(MAX_RECORD_BYTES)?;
        let records = nested_records(buffer.bytes()).filter(|_| format != Some(Format::Jsonl));
        return Ok(Survey { is_json: true, records, ..Survey::default() });
    }

    let text = buffer.whole_lines()?;
    let dialects = possible_dialects(text, contract, format.is_some_and(Format::is_typed));
    let surveys = dialects.into_iter().map(|dialect| split(text, dialect));

    // A delimiter that yields the header as well as the rows beats a decimal comma that only splits the rows.
    let best = surveys.rev().max_by_key(|(survey, even_lines)| (survey.width > 1, *even_lines, survey.width));
    Ok(best.map(|(survey, _)| survey).unwrap_or_default())
}

fn split(text: &[u8], dialect: Dialect) -> (Survey, usize) {
    let mut lines = Vec::new();
    let mut widths = BTreeMap::new();
    let mut next = 0;
    for start in line_starts(text, dialect.newline) {
        if let Some((cells, end)) = Scanner::new(text, dialect).texts(start).filter(|_| start >= next) {
            *widths.entry(cells.len()).or_insert(0) += usize::from(cells.iter().any(|cell| !cell.is_empty()));
            next = end + 1;
            lines.push(cells);
        }
    }
    let (width, even_lines) =
        widths.into_iter().max_by_key(|&(width, lines)| (lines * width.min(2), width)).unwrap_or_default();
    (Survey { dialect: Some(dialect), lines, width, ..Survey::default() }, even_lines)
}
