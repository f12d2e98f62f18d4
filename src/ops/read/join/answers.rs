//! The cells of the chosen rows as CSV, put into the order of the user's file.

use super::choice::Chosen;
use super::questions::{AskedFile, HELD_BYTES};
use crate::ops::desk::Desk;
use crate::ops::read::decisions::released_rows;
use crate::ops::read::export_plan::ReleaseSpan;
use crate::release::{ColumnInfo, CsvWriter, Projection, Released};
use crate::support::{Partitions, Result, Values, in_order, push_bytes, push_number};
use std::io::Write;

/// Only one of them is in memory while the file is written.
const PARTITIONS: u32 = 256;

pub struct Answers<'a> {
    columns: &'a [ColumnInfo],
    is_verbatim: bool,
    /// Each record is a row's position in the file, and the rest of its line.
    partitions: Partitions,
    rows_per_partition: u32,
    pub guarded: u64,
}

impl<'a> Answers<'a> {
    /// For a file of so many rows.
    pub fn new(columns: &'a [ColumnInfo], rows: u32, is_verbatim: bool) -> Self {
        let partitions = Partitions::new(PARTITIONS).holding(HELD_BYTES);
        Self { columns, is_verbatim, partitions, rows_per_partition: rows.div_ceil(PARTITIONS).max(1), guarded: 0 }
    }

    pub fn fetch(&mut self, desk: &Desk, spans: &[ReleaseSpan], chosen: &[Chosen]) -> Result<()> {
        chosen.chunk_by(|a, b| a.span == b.span).try_for_each(|chosen| {
            let snapshot = desk.snapshot(&spans[chosen[0].span as usize].release)?;
            self.fetch_from(&released_rows(desk, &snapshot)?, chosen)
        })
    }

    fn fetch_from(&mut self, released: &Released, mut chosen: &[Chosen]) -> Result<()> {
        let reader = &released.reader;
        let by_block = reader.blocks().into_iter().filter_map(|block| {
            let end = reader.rows_of(block).end;
            let own = chosen.split_off(..chosen.partition_point(|it| it.row < end))?;
            (!own.is_empty()).then_some(Ok((block, own)))
        });

        let Self { columns, is_verbatim, .. } = *self;
        let projection = Projection::new(&released.columns(), columns);
        let render = |(block, chosen): (u32, &'_ [Chosen])| {
            let decoded = reader.open(block)?;
            let mut mask = vec![false; decoded.block.len()];
            chosen.iter().for_each(|it| mask[(it.row - decoded.first_row) as usize] = true);
            let frame = projection.apply(released.frame(decoded, &mask))?;

            let mut csv = CsvWriter::new(is_verbatim);
            let mut ends = Vec::with_capacity(frame.rows);
            csv.frame(columns, &frame, |csv| ends.push((csv.text.len(), csv.guarded)));
            Ok((chosen.to_vec(), csv.text, ends))
        };

        let mut record = Vec::new();
        in_order(by_block, render, |(chosen, text, ends)| {
            let mut start = 0;
            let mut guarded_before = 0;
            for (of_row, (end, guarded)) in chosen.chunk_by(|a, b| a.row == b.row).zip(ends) {
                for Chosen { position, .. } in of_row {
                    record.clear();
                    push_number((*position).into(), &mut record);
                    push_bytes(&text.as_bytes()[start..end], &mut record);
                    self.partitions.push(position / self.rows_per_partition, &record)?;
                    self.guarded += guarded - guarded_before;
                }
                start = end;
                guarded_before = guarded;
            }
            reader.progress.advance(0)
        })
    }

    /// Writes each row of the file, followed by its answer or by empty cells.
    pub fn write(&self, asked: &AskedFile, out: &mut dyn Write) -> Result<()> {
        let blank = ",".repeat(self.columns.len()) + "\n";
        let mut position = 0;
        let mut answers = Vec::new();
        let mut places = vec![None; self.rows_per_partition as usize];
        let mut lines = Vec::new();
        asked.records.try_read(0, |records| {
            lines.clear();
            for record in Values(records) {
                let within = position % self.rows_per_partition;
                if within == 0 {
                    answers = self.partitions.read_all(position / self.rows_per_partition)?;
                    let mut rest = Values(&answers);
                    while !rest.0.is_empty() {
                        let at = (rest.number() as u32 - position) as usize;
                        places[at] = Some(answers.len() - rest.0.len());
                        rest.bytes();
                    }
                }
                position += 1;

                lines.extend_from_slice(record);
                match places[within as usize].take() {
                    Some(place) => {
                        lines.push(b',');
                        lines.extend_from_slice(Values(&answers[place..]).bytes());
                    }
                    None => lines.extend_from_slice(blank.as_bytes()),
                }
            }
            Ok(out.write_all(&lines)?)
        })
    }
}
