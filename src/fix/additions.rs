//! Rows that a fix adds, and the headings that they stand under.

use super::respell::{Meaning, Respelling};
use super::row_actions::record_hint;
use crate::block::{Block, Edit};
use crate::model::{Action, Fix, Gate, Skip};
use crate::revision::{CellText, DecodedBlock, RevisionReader, read_cells, split_record};
use crate::source::Slot;
use crate::support::{Error, Result};
use crate::validate::{Validator, portable_key};
use foldhash::HashMap;

/// The block of the rows that `fixes` add, if they add any.
pub(super) fn added_block(
    reader: &RevisionReader,
    validator: Validator<'_>,
    fixes: &[Fix],
    proposal: u64,
) -> Result<Option<Block>> {
    let additions = fixes.iter().filter_map(|fix| fix.action.addition());
    let additions: Vec<_> = additions.map(|(record, line)| (record.trim_end_matches(['\r', '\n']), line)).collect();
    if additions.is_empty() {
        return Ok(None);
    }

    let headed = HeadedRows::of(reader)?;
    let cells = additions.iter().map(|&(record, line)| headed.cells_of(validator, record, line));
    let cells: Vec<Vec<CellText>> = cells.collect::<Result<_>>()?;
    let mut block = read_cells(validator, cells.iter().map(Vec::as_slice));
    for (index, (record, before_line)) in additions.into_iter().enumerate() {
        let edit = Edit { record: Some(record.into()), proposals: vec![proposal], ..Edit::default() };
        block.places.extend(before_line.map(|line| (index as u32, line)));
        let note = block.note_mut(index);
        note.edit = Some(Box::new(edit));
        note.changed_by = Some(proposal);
    }
    Ok(Some(block))
}

/// Where headings give columns, an added row needs a place. By default it goes where a gate misses one.
pub fn place_at_gap(reader: &RevisionReader, gates: &[Gate], fixes: &mut [Fix]) {
    let misses_row = |gate: &&Gate| gate.blocks() && gate.kind.is_proof();
    let line = gates.iter().filter(misses_row).find_map(|gate| gate.line);
    let Some(before_line) = line.filter(|_| has_headings(reader)) else { return };
    for fix in fixes {
        if let Action::Add(record) = &mut fix.action {
            fix.action = Action::Insert { record: std::mem::take(record), before_line };
        }
    }
}

fn has_headings(reader: &RevisionReader) -> bool {
    reader.delivery.layout.slots.contains(&Slot::Heading)
}

/// Where an added row belongs in a new delivery.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NewPlace {
    Anywhere,
    Before(u64),
    /// No heading says what its own did.
    Gone,
}

/// The rows under one heading.
struct HeadedRun {
    /// That of the heading, or 0 above the first.
    line: u64,
    first_row: Option<u64>,
}

/// A delivery's rows by heading. It is empty if no column comes from one.
pub(super) struct HeadedRows<'a> {
    reader: &'a RevisionReader,
    runs: Vec<HeadedRun>,
}

impl<'a> HeadedRows<'a> {
    pub fn none(reader: &'a RevisionReader) -> Self {
        Self { reader, runs: Vec::new() }
    }

    pub fn of(reader: &'a RevisionReader) -> Result<Self> {
        let mut runs = Vec::from_iter(has_headings(reader).then_some(HeadedRun { line: 0, first_row: None }));
        let blocks = if runs.is_empty() { Vec::new() } else { reader.blocks_where(|it| it.counts.added == 0) };
        reader.scan(blocks, Ok, |decoded| {
            add_runs(&decoded, &mut runs);
            Ok(())
        })?;
        Ok(Self { reader, runs })
    }

    /// The cells of a record that is put before `line`, with those of its heading.
    pub fn cells_of(&self, validator: Validator<'_>, record: &str, line: Option<u64>) -> Result<Vec<CellText>> {
        let mut cells = split_record(self.reader, validator, record.as_bytes())
            .map_err(|why| Error::unfit(format!("the record to add {why}"), record_hint(self.reader)))?;
        if !self.runs.is_empty() {
            let (block, index) = self.reader.locate(self.neighbour(line)?)?;
            self.reader.open(block)?.fill_headings(self.reader, index, &mut cells);
        }
        Ok(cells)
    }

    /// Where a row that was added to an earlier delivery belongs in this one, whose lines may have moved.
    pub fn new_place(&self, respelling: Respelling<'_>, block: &Block, index: usize) -> Result<NewPlace> {
        let is_same_file = respelling.from.delivery.sha256 == self.reader.delivery.sha256;
        let kept_line = block.before_line(index).filter(|_| is_same_file);
        if self.runs.is_empty() {
            return Ok(kept_line.map_or(NewPlace::Anywhere, NewPlace::Before));
        }

        let old_line = block.before_line(index).unwrap_or_default();
        let mut runs: Vec<(u64, u64)> = self.runs.iter().filter_map(|run| Some((run.line, run.first_row?))).collect();
        runs.sort_by_key(|&(line, _)| (line >= old_line, line.abs_diff(old_line)));
        for (line, row) in runs {
            let (number, at) = self.reader.locate(row)?;
            let decoded = self.reader.open(number)?;
            let is_alike = |column: usize| {
                respelling.predecessor(column).is_some_and(|old| {
                    Meaning::in_block(&respelling.from.contract, block, index, old)
                        == Meaning::in_block(&self.reader.contract, &decoded.block, at, column)
                })
            };
            let mut slots = self.reader.delivery.layout.slots.iter().enumerate();
            if slots.all(|(column, slot)| *slot != Slot::Heading || is_alike(column)) {
                let is_still_under = |kept: &u64| self.neighbour(Some(*kept)).is_ok_and(|it| it == row);
                return Ok(NewPlace::Before(kept_line.filter(is_still_under).unwrap_or(line + 1)));
            }
        }
        Ok(NewPlace::Gone)
    }

    /// A row that stands under the same heading as `line`.
    fn neighbour(&self, line: Option<u64>) -> Result<u64> {
        let hint = "say where it belongs with --before-line N";
        let Some(line) = line else {
            let mut rows = self.runs.iter().filter_map(|run| run.first_row);
            let only = rows.next().filter(|_| rows.next().is_none());
            return only.ok_or_else(|| Error::unfit("the record to add could stand under several headings", hint));
        };
        let run = self.runs.iter().rfind(|run| run.line < line).and_then(|run| run.first_row);
        run.ok_or_else(|| Error::unfit(format!("no row shows what the heading above line {line} says"), hint))
    }
}

fn add_runs(decoded: &DecodedBlock, runs: &mut Vec<HeadedRun>) {
    let block = &decoded.block;
    let first_line = block.first_line.unwrap_or_default();
    let headings = block.skipped.iter().filter(|it| it.why == Skip::Heading);
    let mut starts: Vec<(u32, u64)> =
        headings.map(|it| (it.span.start, first_line + u64::from(it.span.line))).collect();
    // An opening balance that names its account, as a bank format's all do, heads its rows too.
    let openings = block.figures.iter().filter(|it| it.figure.claim.is_opening() && it.figure.account.is_some());
    starts.extend(openings.map(|it| (it.at, it.figure.line)));
    starts.sort_unstable();

    let mut index = 0;
    for start in starts.into_iter().map(Some).chain([None]) {
        let end = start.map_or(block.len(), |(at, _)| block.spans.partition_point(|span| span.start < at));
        if let Some(run) = runs.last_mut().filter(|_| index < end) {
            run.first_row.get_or_insert(decoded.row(index));
        }
        runs.extend(start.map(|(_, line)| HeadedRun { line, first_row: None }));
        index = end;
    }
}

/// The positions, in the old and in the new contract, of the delivered columns that both have.
pub(super) fn shared_inputs(respelling: Respelling<'_>) -> [Vec<usize>; 2] {
    let pairs = (0..respelling.to.contract.inputs).filter_map(|at| Some((respelling.predecessor(at)?, at)));
    let (old, new): (Vec<usize>, Vec<usize>) = pairs.unzip();
    [old, new]
}

/// By the values of each added row, how many more such rows the new contract finds in the file than the old did.
pub(super) fn found_in_file(respelling: Respelling<'_>, columns: &[Vec<usize>; 2]) -> Result<HashMap<String, i64>> {
    let mut surplus = HashMap::default();
    let mut count = |reader: &RevisionReader, columns: &[usize], is_added: bool, step: i64| {
        let blocks = reader.blocks_where(|it| if is_added { it.counts.added > 0 } else { it.counts.received > 0 });
        let values = |decoded: DecodedBlock| {
            let of_row = |index| portable_key(&reader.contract, columns, &decoded.block, index);
            Ok(Vec::from_iter((0..decoded.block.len()).map(of_row)))
        };
        reader.scan(blocks, values, |rows| {
            for values in rows {
                match surplus.get_mut(&values) {
                    Some(rows) => *rows += step,
                    None if is_added => drop(surplus.insert(values, 0)),
                    None => {}
                }
            }
            Ok(())
        })
    };
    if respelling.from.counts().added > 0 {
        count(respelling.from, &columns[0], true, 0)?;
        count(respelling.from, &columns[0], false, -1)?;
        count(respelling.to, &columns[1], false, 1)?;
    }
    Ok(surplus)
}
