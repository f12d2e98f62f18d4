//! Finds a delimited file's dialect and header, and holds them against the contract.

use super::dialect::possible_dialects;
use super::scanner::Scanner;
use super::splitter::Splitter;
use crate::contract::{Contract, MAX_COLUMNS, Place};
use crate::source::drift::describe_drift;
use crate::source::heading::{HeaderNames, is_declared_title};
use crate::source::layout::{Dialect, Layout, Slot, Syntax, TableStart};
use crate::source::lines::{count_byte, is_blank, line_end, line_starts, margin_lines};
use crate::source::records::RowTest;
use crate::support::{Error, Result, clip, list, plural};
use std::collections::BTreeMap;

/// How many records decide whether rows end in a delimiter.
const SAMPLE_RECORDS: usize = 1_000;

/// The start of a delivery, in which its header is looked for.
pub struct HeaderSearch<'a> {
    pub text: &'a [u8],
    pub contract: &'a Contract,
    pub is_sheet: bool,
    pub file_name: &'a str,
    pub test: RowTest<'a>,
}

struct HeaderLine {
    dialect: Dialect,
    start: usize,
    end: usize,
    cells: Vec<String>,
}

/// How the first records fare under a layout.
#[derive(Default)]
struct RowSample {
    /// How many are valid rows.
    valid: usize,
    /// How many split at all.
    split: usize,
    /// Whether a valid one ends in an empty field.
    ends_empty: bool,
}

impl HeaderSearch<'_> {
    pub fn table_start(&self) -> Result<TableStart> {
        let dialects = possible_dialects(self.text, self.contract, self.is_sheet);
        let newline = dialects[0].newline;
        let first = line_starts(self.text, newline).next().unwrap_or(self.text.len());
        let mut layout = Layout::new(Syntax::Delimited(dialects[0]));
        layout.slots = vec![Slot::Fixed(String::new()); self.contract.inputs];

        let Some(found) = self.find(&dialects) else {
            if !is_blank(&self.text[first..]) {
                layout.drift.push(self.no_header(first, newline));
            }
            return Ok(TableStart::without_header(layout, first));
        };

        if found.cells.len() > MAX_COLUMNS {
            let message = format!(
                "the header has {}, and the limit is {MAX_COLUMNS}",
                plural(found.cells.len() as u64, "column")
            );
            return Err(Error::unfit(message, "check that this is the right file, and that its lines have ends"));
        }

        layout.syntax = Syntax::Delimited(found.dialect);
        layout.title = margin_lines(&self.text[..found.start], newline);
        layout.fix_constants(self.contract, self.file_name);
        if self.contract.source.no_header {
            self.map_positions(&mut layout, found.dialect, &self.text[found.start..]);
            return Ok(TableStart::without_header(layout, found.start));
        }

        let rows_start = self.text.len().min(found.end + 1);
        layout.header = found.cells;
        layout.header_line = Some(1 + count_byte(newline, &self.text[..found.start]));
        self.map_header(&mut layout);
        let line = &self.text[found.start..found.end];
        if HeaderNames::of(self.contract).columns == 0 && self.sample(&layout, found.dialect, line).valid > 0 {
            layout
                .drift
                .push("the first line is a row, not a header; a file with none needs source.header = false".into());
        }

        layout.header_text = String::from_utf8_lossy(line).trim_end_matches('\r').into();
        self.settle_trailing_delimiter(&mut layout, found.dialect, &self.text[rows_start..]);
        Ok(TableStart { layout, title_end: found.start, rows_start })
    }

    /// How many fields the columns that are taken by position need.
    fn needed_width(&self) -> usize {
        let positions = self.contract.inputs().filter_map(|(_, _, input)| match input.place {
            Place::Position(position) => Some(position + 1),
            _ => None,
        });
        positions.max().unwrap_or(0)
    }

    /// The first line that has the most of the contract's headers.
    fn find(&self, dialects: &[Dialect]) -> Option<HeaderLine> {
        let names = HeaderNames::of(self.contract);
        if names.columns == 0 {
            return self.find_by_width(dialects);
        }

        let mut best: Option<(usize, HeaderLine)> = None;
        for start in line_starts(self.text, dialects[0].newline) {
            for &dialect in dialects {
                let Some((cells, end)) = Scanner::new(self.text, dialect).texts(start) else { continue };
                let named = names.count_in(&cells);
                if named > best.as_ref().map_or(0, |(score, _)| *score) {
                    best = Some((named, HeaderLine { dialect, start, end, cells }));
                }
            }
            if best.as_ref().is_some_and(|(score, _)| *score == names.columns) {
                break;
            }
        }
        best.map(|(_, found)| found)
    }

    /// With no header to match, the delimiter that gives the most lines enough fields, and the first line.
    fn find_by_width(&self, dialects: &[Dialect]) -> Option<HeaderLine> {
        let needed = self.needed_width();
        let newline = dialects[0].newline;
        let evenness = |dialect: &&Dialect| {
            let (width, lines) = self.usual_width(**dialect, self.text);
            (width >= needed.max(2), width == needed, lines)
        };
        let dialect = *dialects.iter().rev().max_by_key(evenness)?;
        line_starts(self.text, newline).find_map(|start| {
            let own_end = line_end(self.text, start, newline);
            let (cells, end) = Scanner::new(self.text, dialect).texts(start).unwrap_or((Vec::new(), own_end));
            let is_title = cells.len() < needed
                && (!self.contract.source.no_header || is_declared_title(self.contract, &self.text[start..own_end]));
            (!is_blank(&self.text[start..own_end]) && !is_title).then_some(HeaderLine { dialect, start, end, cells })
        })
    }

    /// The commonest number of fields, and how many of the first lines have it.
    fn usual_width(&self, dialect: Dialect, text: &[u8]) -> (usize, usize) {
        let mut widths = BTreeMap::new();
        for (cells, _) in
            line_starts(text, dialect.newline).filter_map(|start| Scanner::new(text, dialect).texts(start))
        {
            *widths.entry(cells.len()).or_insert(0) += usize::from(cells.iter().any(|cell| !cell.is_empty()));
        }
        let needed = self.needed_width();
        widths.into_iter().rev().max_by_key(|&(width, lines)| (lines, width == needed)).unwrap_or((needed, 0))
    }

    fn no_header(&self, first: usize, newline: u8) -> String {
        let line = String::from_utf8_lossy(&self.text[first..line_end(self.text, first, newline)]);
        let wanted = list(self.contract.inputs().map(|(_, field, _)| &field.name));
        let cause = match line.contains('\0') {
            true => "it looks like UTF-16 with no byte-order mark, which needs source.encoding = \"utf-16le\"".into(),
            false => format!("the first line is {:?}", clip(line.trim_end(), 100)),
        };
        format!("no line is a header with {wanted}; {cause}")
    }

    fn map_header(&self, layout: &mut Layout) {
        let names = HeaderNames::of(self.contract);
        let mut positions = vec![Vec::new(); self.contract.inputs];
        for (position, header) in layout.header.iter().enumerate() {
            names.columns_under(header).for_each(|column| positions[column].push(position));
        }

        let mut lost = Vec::new();
        let mut is_claimed = vec![false; layout.header.len()];
        for (at, field, input) in self.contract.inputs() {
            match &input.place {
                Place::Position(position) if *position < layout.header.len() => positions[at].push(*position),
                Place::FileName(_) | Place::Title(_) => continue,
                _ => {}
            }
            positions[at].iter().for_each(|&position| is_claimed[position] = true);
            match (positions[at].as_slice(), &input.place) {
                ([position], _) => layout.slots[at] = Slot::At(*position),
                ([], Place::Named(headers)) => lost.push(headers[0].as_str()),
                ([], _) => lost.push(field.name.as_str()),
                (all, _) => layout.drift.push(format!(
                    "the header names {} twice, in fields {}",
                    field.name,
                    list(all.iter().map(|at| at + 1))
                )),
            }
        }

        let unclaimed = (0..layout.header.len()).filter(|&position| !is_claimed[position]);
        let (unnamed, others): (Vec<_>, Vec<_>) = unclaimed.partition(|&position| layout.header[position].is_empty());
        let others: Vec<&str> = others.into_iter().map(|position| layout.header[position].as_str()).collect();
        layout.drift.extend(describe_drift(&lost, &others, self.contract));
        layout.width = layout.header.len();
        if !self.contract.source.ignores_other_columns {
            layout.spare = unnamed;
        }
    }

    fn map_positions(&self, layout: &mut Layout, dialect: Dialect, rows: &[u8]) {
        for (at, _, input) in self.contract.inputs() {
            if let Place::Position(position) = input.place {
                layout.slots[at] = Slot::At(position);
            }
        }

        let needed = self.needed_width();
        let (usual, _) = self.usual_width(dialect, rows);
        let ignores = self.contract.source.ignores_other_columns;
        layout.width = if ignores { usual.clamp(needed, MAX_COLUMNS) } else { needed };
        if !ignores {
            self.settle_trailing_delimiter(layout, dialect, rows);
        }

        if usual > layout.width || (usual < layout.width && !dialect.is_sheet) {
            layout.drift.push(format!("rows have {}, and the contract reads {needed}", plural(usual as u64, "field")));
        }
    }

    fn sample(&self, layout: &Layout, dialect: Dialect, text: &[u8]) -> RowSample {
        let mut splitter = Splitter::new(text, layout, dialect, self.contract, Some(self.test));
        let mut sample = RowSample::default();
        for _ in 0..SAMPLE_RECORDS {
            if splitter.is_done() {
                break;
            }
            let is_valid = splitter.step_is_valid(self.test);
            let records = &splitter.records;
            sample.valid += usize::from(is_valid);
            sample.split += records.len() - records.faults.len();
            sample.ends_empty |=
                is_valid && records.cells.last().is_some_and(|&cell| records.bytes(cell).trim_ascii().is_empty());
        }
        sample
    }

    /// Rows may all end in a delimiter that the header lacks, or lack one that it has.
    fn settle_trailing_delimiter(&self, layout: &mut Layout, dialect: Dialect, rows: &[u8]) {
        let usual = self.usual_width(dialect, rows).0;
        let mut other = Layout { width: usual, ..layout.clone() };
        let is_unread = |position: usize| {
            layout.header.get(position).is_some_and(String::is_empty) && !layout.slots.contains(&Slot::At(position))
        };
        if usual == layout.width + 1 && !dialect.is_sheet {
            other.spare.push(layout.width);
        } else if usual < layout.width && !dialect.is_sheet && (usual..layout.width).all(is_unread) {
            other.spare.retain(|&position| position < usual);
        } else {
            return;
        }

        let RowSample { split, ends_empty, .. } = self.sample(layout, dialect, rows);
        // Where the last column may be empty, rows that an unquoted comma has shifted look just the same.
        let margin = if ends_empty && usual > layout.width { 9 } else { 1 };
        if self.sample(&other, dialect, rows).split > split * margin {
            *layout = other;
        }
    }
}
