//! Writing out the rows of the releases that an export has picked.

use super::decisions::released_rows;
use super::export_plan::{ExportPlan, ReleaseSpan, plan_releases};
use super::export_request::{Export, ExportFormat, Exported};
use crate::ops::desk::Desk;
use crate::release::{CsvWriter, Frame, JsonWriter, Projection, Released, write_parquet};
use crate::revision::DecodedBlock;
use crate::support::Result;
use std::io::Write;

/// A release, and the way from its columns to the export's.
type Source<'a> = (Released, Projection<'a>);

impl Desk {
    /// Picks the releases, and refuses before a byte is written if they will not do.
    pub fn plan_export(&self, export: &Export) -> Result<ExportPlan> {
        plan_releases(self, export, false)
    }

    /// Writes the planned rows. Unless `is_verbatim`, CSV text that a spreadsheet would run as a formula is guarded.
    pub fn export(
        &self,
        plan: &ExportPlan,
        format: ExportFormat,
        is_verbatim: bool,
        out: &mut (dyn Write + Send),
    ) -> Result<Exported> {
        let columns = &plan.columns;
        let mut done = plan.outline();
        let source = |span: &ReleaseSpan| {
            let released = released_rows(self, &self.snapshot(&span.release)?)?;
            let projection = Projection::new(&released.columns(), columns);
            Ok((released, projection))
        };
        let sources = plan.spans.iter().map(source).collect::<Result<Vec<_>>>()?;

        let frame = |(released, projection): &Source<'_>, decoded: DecodedBlock, mut mask: Vec<bool>| {
            if let Some(time) = plan.available_by {
                mask.iter_mut()
                    .zip(released.available_at(&decoded.block))
                    .for_each(|(keep, at)| *keep &= at <= time.as_microsecond().into());
            }
            projection.apply(released.frame(decoded, &mask))
        };

        if format == ExportFormat::Parquet {
            let groups: Vec<_> = sources
                .iter()
                .flat_map(|source| source.0.groups().into_iter().map(move |shares| (source, shares)))
                .collect();
            self.progress.begin("exporting", groups.len() as u64);
            let fill = |(source, shares): (&Source<'_>, Vec<_>), write: &mut dyn FnMut(Frame) -> Result<()>| {
                shares.iter().try_fold(0, |rows, share| {
                    let frame = source.0.share(share).and_then(|(decoded, mask)| frame(source, decoded, mask))?;
                    let rows = rows + frame.rows as u64;
                    write(frame).map(|()| rows)
                })
            };
            write_parquet(out, columns, groups, fill, |rows| {
                done.rows += rows;
                self.progress.advance(1)
            })?;
            return Ok(done);
        }

        if format == ExportFormat::Csv && !columns.is_empty() {
            let mut header = CsvWriter::new(is_verbatim);
            header.record(columns.iter().map(|column| &column.name));
            out.write_all(header.text.as_bytes())?;
        }

        self.progress.begin("exporting", 0);
        for source @ (released, _) in &sources {
            let render = |decoded: DecodedBlock| {
                let mask = decoded.block.accepted();
                let frame = frame(source, decoded, mask)?;
                let mut csv = CsvWriter::new(is_verbatim);
                match format {
                    ExportFormat::Csv => csv.frame(columns, &frame, |_| ()),
                    _ => JsonWriter::new(columns, &frame.columns).lines(frame.rows, &mut csv.text),
                }
                Ok((frame.rows as u64, csv))
            };
            released.reader.scan(released.reader.blocks(), render, |(rows, csv)| {
                done.rows += rows;
                done.guarded += csv.guarded;
                Ok(out.write_all(csv.text.as_bytes())?)
            })?;
        }
        Ok(done)
    }
}
