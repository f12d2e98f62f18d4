//! The CSV that stands in for a workbook, a Parquet file or a bank statement, and reads back as the same values.

use crate::contract::Place;
use crate::fix::respell::{Meaning, Respelling};
use crate::revision::{DecodedBlock, RevisionReader};
use crate::source::{Dialect, Slot, sheet_fields};
use crate::support::{Result, in_quotes};
use crate::value::{Amount, NULL};

pub(super) struct StandIn<'a> {
    reader: &'a RevisionReader,
    dialect: Dialect,
    header: Vec<String>,
    /// By delivered column, the fields that it is written to.
    positions: Vec<Vec<usize>>,
}

impl<'a> StandIn<'a> {
    pub fn of(reader: &'a RevisionReader) -> Self {
        let layout = &reader.delivery.layout;
        let dialect = Dialect::stand_in(&reader.contract);
        if !layout.states_balances() {
            let mut header = layout.header.clone();
            header.resize(layout.width, String::new());
            let positions = layout.slots.iter().map(|slot| slot.positions().into()).collect();
            return Self { reader, dialect, header, positions };
        }

        // A bank's format has columns that the contract need not declare, and a CSV file may not.
        let mut header = Vec::<String>::new();
        let mut position = |cell: &Place| {
            let Place::Named(names) = cell else { return None };
            Some(header.iter().position(|it| *it == names[0]).unwrap_or_else(|| {
                header.push(names[0].clone());
                header.len() - 1
            }))
        };
        let cells = reader.contract.inputs().map(|(_, _, input)| input.place.cells());
        let positions = cells.map(|cells| cells.iter().filter_map(&mut position).collect()).collect();
        Self { reader, dialect, header, positions }
    }

    pub fn header(&self) -> String {
        if self.reader.contract.source.no_header { String::new() } else { self.line(&self.header) + "\n" }
    }

    pub fn record(&self, respelling: Respelling<'_>, decoded: &DecodedBlock, index: usize) -> Result<String> {
        let from = respelling.from;
        let layout = &self.reader.delivery.layout;
        let edit = decoded.edit(from, index)?;
        let is_same_sheet = !layout.states_balances() && from.delivery.layout.slots == layout.slots;
        let text = edit.text().filter(|_| is_same_sheet).map(String::from_utf8_lossy);
        let (mut fields, mut is_quoted): (Vec<String>, Vec<bool>) =
            text.as_deref().map(sheet_fields).unwrap_or_default().into_iter().unzip();
        fields.resize(fields.len().max(self.header.len()), String::new());
        is_quoted.resize(fields.len(), true);
        if decoded.block.note(index).is_some_and(|note| note.is_broken()) {
            return Ok(self.line(&fields));
        }

        for (at, field, input) in self.reader.contract.inputs() {
            let (Some(&position), Ok(column)) = (self.positions[at].first(), from.contract.column(&field.name)) else {
                continue;
            };
            // A sheet's number has a point, whatever mark the contract reads in a text.
            let number =
                fields[position].parse::<Amount>().ok().filter(|_| !is_quoted[position] && field.kind.is_number());
            if let Some(number) = number {
                fields[position] = input.style.spell(number);
                is_quoted[position] = true;
            }

            let is_set = edit.sets.iter().any(|(set, _)| usize::from(*set) == column);
            if text.is_some() && !is_set && !matches!(layout.slots[at], Slot::At(_)) {
                continue;
            }
            let value = decoded.block.columns[column].numbers().get(index).filter(|&&it| it != NULL && text.is_none());
            value.iter().for_each(|&&value| fields[position] = from.contract.fields[column].spell(value));
            let meaning = Meaning::in_block(&from.contract, &decoded.block, index, column);
            if let Some(cell) = respelling.cell(&decoded.block, index, column, &meaning, &fields[position]) {
                self.positions[at].iter().for_each(|&other| fields[other].clear());
                fields[position] = cell;
            }
        }
        Ok(self.line(&fields))
    }

    fn line(&self, fields: &[String]) -> String {
        let fields = Vec::from_iter(fields.iter().map(|text| self.dialect.field_for(&as_text(text))));
        fields.join(&char::from(self.dialect.delimiter).to_string())
    }
}

/// Keeps a spreadsheet from running a text as a formula, in a way that a delivery's reader undoes.
fn as_text(text: &str) -> String {
    let is_number = || text[1..].chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
    match text.starts_with(['=', '+', '-', '@']) && !is_number() {
        false => text.into(),
        true if text.contains('"') => format!(" {text}"),
        true => format!("={}", in_quotes(text)),
    }
}
