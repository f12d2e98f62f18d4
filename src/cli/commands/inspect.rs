//! `status`, `rejects` and `rows`.

use super::deliver::exit_of;
use super::{Which, note_guarded, write_to};
use crate::cli::args::parsed;
use crate::cli::out::{BOLD, Out, WARN, json_line};
use crate::cli::table::Table;
use crate::cli::{DONE, Exit, show};
use crate::model::{BatchRef, RowState, Standing, State, Target};
use crate::ops::{BatchLine, Desk, Snapshot};
use crate::release::{ColumnInfo, JsonWriter};
use crate::revision::{DecodedBlock, Row, Selection};
use crate::support::{Error, Result, clip, count, list};
use jiff::civil::Date;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct StatusArgs {
    /// A dataset, or a batch with @N or @vN if need be; by default every batch is listed
    #[arg(value_name = "DATASET|BATCH", value_parser = parsed::<Target>)]
    target: Option<Target>,
    /// For a dataset, the first day
    #[arg(long, value_name = "DAY")]
    from: Option<Date>,
    /// And the last
    #[arg(long, value_name = "DAY")]
    to: Option<Date>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RejectsFormat {
    Table,
    /// A worksheet to fill in, for `propose --file`
    Csv,
}

#[derive(clap::Args)]
pub struct RejectsArgs {
    /// The batch, with @N or @vN if need be
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// How to write them
    #[arg(long, default_value = "table", conflicts_with = "json")]
    format: RejectsFormat,
    /// Writes them to a file
    #[arg(long, short, value_name = "F")]
    output: Option<PathBuf>,
    /// Does not guard CSV text that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
pub struct RowsArgs {
    /// The batch, with @N or @vN if need be
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    #[command(flatten)]
    which: Which,
}

pub fn status(args: &StatusArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    match &args.target {
        Some(Target::Dataset(name)) => {
            let dataset = desk.dataset_status(name, args.from, args.to)?;
            if out.is_json {
                out.json(&dataset);
            } else {
                batch_table(&dataset.batches, out)?;
                (!dataset.missing.is_empty()).then(|| {
                    out.styled(&[
                        (WARN, &format!("{} missing: ", count(dataset.missing.len() as u64))),
                        (BOLD, &day_ranges(&dataset.missing)),
                    ])
                });
            }
        }
        _ if args.from.or(args.to).is_some() => {
            return Err(Error::usage(
                "--from and --to are for a dataset",
                "name one, as in `lazaret status positions --from 2026-12-01`",
            ));
        }
        Some(Target::Batch(batch)) => {
            let status = desk.status(batch)?;
            out.either(&status, |out, status| show::status(out, status, "", true));
            return Ok(exit_of(&status));
        }
        None if out.is_json => {
            desk.batches(None)?.iter().try_for_each(|batch| out.stream().write_all(json_line(batch).as_bytes()))?
        }
        None => batch_table(&desk.batches(None)?, out)?,
    }
    Ok(DONE)
}

/// `2026-12-01 to 2026-12-04, 2026-12-07`.
fn day_ranges(days: &[Date]) -> String {
    let range = |run: &[Date]| if let [first, .., last] = run { format!("{first} to {last}") } else { list(run) };
    days.chunk_by(|day, next| day.tomorrow().is_ok_and(|it| it == *next)).map(range).collect::<Vec<_>>().join(", ")
}

fn batch_table(batches: &[BatchLine], out: &mut Out) -> Result<()> {
    let mut table =
        Table::new(out.stream(), ["batch", "state", ">accepted", ">rejects", ">proposals", "release", "totals"]);
    for it in batches {
        let blank_zero = |n: u64| if n == 0 { String::new() } else { count(n) };
        let totals = list(it.totals.iter().map(|total| format!("{} {}", total.column, total.money())));
        let totals = if it.state == State::Held && !totals.is_empty() { format!("so far: {totals}") } else { totals };
        let state = if it.failed_gates.is_empty() {
            it.state.to_string()
        } else {
            format!("{} ({})", it.state, list(&it.failed_gates))
        };
        let release = it.last_release.map(|number| format!("v{number}")).unwrap_or_default();
        table.row([
            format!("{}@{}", it.batch, it.revision),
            state,
            count(it.rows.accepted),
            blank_zero(it.rows.quarantined),
            blank_zero(it.open_proposals),
            release,
            totals,
        ])?;
    }

    if !table.finish()? {
        out.line("No batches.");
    }
    Ok(())
}

/// `fill` hands each reject to its argument. Says whether there was any.
pub(super) fn reject_table(
    out: &mut (dyn Write + Send),
    has_id: bool,
    fill: impl FnOnce(&mut dyn FnMut(Row) -> Result<()>) -> Result<()>,
) -> Result<bool> {
    let with_id = |cells: [String; 5]| {
        cells.into_iter().enumerate().filter(move |(at, _)| has_id || *at != 2).map(|(_, cell)| cell)
    };
    let mut table = Table::new(out, with_id([">row", ">line", "id", "code", "finding"].map(String::from)));
    fill(&mut |row| {
        let mut place = [
            row.row.to_string(),
            row.line.map(|line| line.to_string()).unwrap_or_default(),
            row.id.clone().unwrap_or_default(),
        ];
        let mut line = |code: &str, text: String| {
            let [number, line, id] = std::mem::take(&mut place);
            table.row(with_id([number, line, id, code.into(), text]))
        };
        for finding in row.findings.iter().filter(|finding| finding.standing == Standing::Open) {
            line(finding.code.name(), finding.message.clone())?;
            finding
                .suggestions
                .iter()
                .try_for_each(|it| line("", format!("suggestion: {} ({})", it.value, it.evidence)))?;
        }
        row.raw.iter().try_for_each(|raw| line("", format!("│ {}", clip(raw, 300))))
    })?;
    table.finish()
}

pub fn rejects(args: &RejectsArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let snapshot = desk.snapshot(&args.batch)?;
    let is_json = out.is_json;
    let selection = args.which.selection_in(RowState::Quarantined);
    let guarded = write_to(args.output.as_deref(), desk, out, |stream| match args.format {
        RejectsFormat::Csv => snapshot.write_worksheet(&selection, args.verbatim, stream),
        _ if is_json => write_json_rows(&snapshot, &selection, stream).map(|()| 0),
        _ if reject_table(stream, snapshot.contract().id.is_some(), |each| snapshot.rows(&selection, each))? => Ok(0),
        _ => Ok(writeln!(stream, "No rejects in {}.", snapshot.name()).map(|()| 0)?),
    })?;
    note_guarded(guarded, out);
    Ok(())
}

fn write_json_rows(snapshot: &Snapshot, selection: &Selection, out: &mut dyn Write) -> Result<()> {
    snapshot.map_rows(
        selection,
        |rows| Ok(rows.iter().map(json_line).collect::<String>()),
        |lines| Ok(out.write_all(lines.as_bytes()).and_then(|()| out.flush())?),
    )
}

pub fn rows(args: &RowsArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let snapshot = desk.snapshot(&args.batch)?;
    let selection = args.which.selection_in(RowState::Accepted);
    let state = selection.state.unwrap_or(RowState::Accepted);
    let columns = ColumnInfo::of(snapshot.contract());
    if out.is_json && state != RowState::Accepted {
        return write_json_rows(&snapshot, &selection, out.stream());
    }

    if out.is_json {
        let stream = out.stream();
        return selection.scan(
            &snapshot.reader,
            |decoded, indexes| Ok(accepted_json(&snapshot, &columns, &decoded, &indexes)),
            |lines| Ok(stream.write_all(lines.as_bytes())?),
        );
    }

    let names =
        columns.iter().map(|column| format!("{}{}", if column.kind.is_number() { ">" } else { "" }, column.name));
    let mut table = Table::new(out.stream(), [">row".into(), ">line".into()].into_iter().chain(names));
    selection.scan(
        &snapshot.reader,
        |decoded, indexes| Ok((decoded, indexes)),
        |(decoded, indexes)| {
            indexes.into_iter().map(|index| decoded.view_values(snapshot.contract(), index)).try_for_each(|row| {
                let place = [row.row.to_string(), row.line.map(|line| line.to_string()).unwrap_or_default()];
                table.row(place.iter().map(String::as_str).chain(columns.iter().map(|column| row.shown(&column.name))))
            })
        },
    )?;

    if !table.finish()? {
        out.line(&format!("No {} rows in {}.", state, snapshot.name()));
    }
    Ok(())
}

/// Most accepted rows have nothing but values, and there can be millions, so those skip [`Row`].
fn accepted_json(snapshot: &Snapshot, columns: &[ColumnInfo], decoded: &DecodedBlock, indexes: &[usize]) -> String {
    let mut values = JsonWriter::new(columns, &decoded.block.columns);
    let mut lines = String::new();
    let mut number = itoa::Buffer::new();
    let is_plain = decoded.block.mask(|note| note.findings.is_empty() && note.edit.is_none());
    for &index in indexes {
        if !is_plain[index] {
            lines.push_str(&json_line(&decoded.view_values(snapshot.contract(), index)));
            continue;
        }
        lines.extend(["{\"row\":", number.format(decoded.row(index))]);
        lines.extend([",\"line\":", number.format(decoded.block.line(index)), ",\"values\":"]);
        values.object(index, &mut lines);
        lines.push_str("}\n");
    }
    lines
}
