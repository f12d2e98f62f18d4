//! `rows`.

use super::which::Which;
use crate::cli::out::{Out, json_line};
use crate::cli::parsers::parsed;
use crate::cli::table::{Heading, TextTable, left, right};
use crate::model::{BatchRef, Remark, RowState};
use crate::ops::{Desk, RowNotes, Snapshot};
use crate::release::{ColumnInfo, JsonWriter};
use crate::revision::{DecodedBlock, Row, Selection};
use crate::support::Result;
use serde_json::json;
use std::io::Write;

#[derive(clap::Args)]
pub struct RowsArgs {
    /// The batch, with @N or @vN if need be
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    #[command(flatten)]
    which: Which,
}

pub fn rows(args: &RowsArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let snapshot = desk.snapshot(&args.batch)?;
    let selection = args.which.selection_in(RowState::Accepted);
    let state = selection.state.unwrap_or(RowState::Accepted);
    let columns = ColumnInfo::of(snapshot.contract());
    let notes = desk.row_notes(&snapshot)?;
    if out.is_json && state != RowState::Accepted {
        return write_json_rows(&snapshot, &selection, &notes, out.stream());
    }

    if out.is_json {
        let stream = out.stream();
        return selection.scan(
            &snapshot.reader,
            |decoded, indexes| Ok(accepted_json(&snapshot, &columns, &notes, &decoded, &indexes)),
            |lines| Ok(stream.write_all(lines.as_bytes())?),
        );
    }

    let mut headings = vec![right("row"), right("line")];
    headings.extend(columns.iter().map(|column| Heading { name: &column.name, is_right: column.kind.is_number() }));
    headings.extend((!notes.is_empty()).then(|| left("notes")));
    let mut table = TextTable::new(out.stream(), &headings);
    selection.scan(
        &snapshot.reader,
        |decoded, indexes| Ok((decoded, indexes)),
        |(decoded, indexes)| {
            for index in indexes {
                let row = decoded.view_values(snapshot.contract(), index);
                let mut cells = vec![row.row.to_string(), row.line.map(|line| line.to_string()).unwrap_or_default()];
                cells.extend(columns.iter().map(|column| row.shown(&column.name).to_owned()));
                cells.push(Vec::from_iter(notes.on(row.row).iter().map(Remark::signed)).join("; "));
                table.row(&cells)?;
            }
            Ok(())
        },
    )?;

    if !table.finish()? {
        out.line(&format!("No {} rows in {}.", state, snapshot.name()));
    }
    Ok(())
}

fn json_row(row: &Row, notes: &RowNotes) -> String {
    match notes.on(row.row) {
        [] => json_line(row),
        notes => {
            let mut object = json!(row);
            object["notes"] = json!(notes);
            json_line(&object)
        }
    }
}

pub(super) fn write_json_rows(
    snapshot: &Snapshot,
    selection: &Selection,
    notes: &RowNotes,
    out: &mut dyn Write,
) -> Result<()> {
    snapshot.map_rows(
        selection,
        |rows| Ok(rows.iter().map(|row| json_row(row, notes)).collect::<String>()),
        |lines| Ok(out.write_all(lines.as_bytes()).and_then(|()| out.flush())?),
    )
}

/// Most accepted rows have nothing but values, and there can be millions, so those skip [`Row`].
fn accepted_json(
    snapshot: &Snapshot,
    columns: &[ColumnInfo],
    notes: &RowNotes,
    decoded: &DecodedBlock,
    indexes: &[usize],
) -> String {
    let mut values = JsonWriter::new(columns, &decoded.block.columns);
    let mut lines = String::new();
    let mut number = itoa::Buffer::new();
    let is_plain = decoded.block.mask(|note| note.findings.is_empty() && note.edit.is_none());
    for &index in indexes {
        let Some(line) =
            decoded.block.line(index).filter(|_| is_plain[index] && notes.on(decoded.row(index)).is_empty())
        else {
            lines.push_str(&json_row(&decoded.view_values(snapshot.contract(), index), notes));
            continue;
        };
        lines.extend(["{\"row\":", number.format(decoded.row(index))]);
        lines.extend([",\"line\":", number.format(line), ",\"values\":"]);
        values.object(index, &mut lines);
        lines.push_str("}\n");
    }
    lines
}
