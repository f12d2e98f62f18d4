//! `publish`, `retract`, `export` and `join`.

use super::{note_guarded, write_to};
use crate::cli::args::{instant, parsed};
use crate::cli::out::{BOLD, Out, WARN};
use crate::cli::show;
use crate::model::{BatchName, BatchRef, Impact, Pin, Target};
use crate::ops::{Desk, Export, ExportFormat, Exported, Join, restatement_of};
use crate::support::{Error, Result, count, list, plural};
use jiff::Timestamp;
use jiff::civil::Date;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct PublishArgs {
    /// The batch; with @N, it is a conflict if that is no longer the latest revision
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// Signs off your own --revise; the log and the manifest will say so
    #[arg(long = "self")]
    allow_self: bool,
    /// After a restore, numbers the release after the versions on the disk that this store does not know
    #[arg(long)]
    past_unknown: bool,
    /// Publishes although a column's type or scale differs from the dataset's last release
    #[arg(long)]
    mixed_types: bool,
}

#[derive(clap::Args)]
struct Reading {
    /// Refuses a release that is not fit for this purpose of its contract
    #[arg(long, value_name = "P")]
    purpose: Option<String>,
    /// Goes on despite batches that are missing, unpublished or not complete
    #[arg(long)]
    allow_partial: bool,
    /// Writes to a file
    #[arg(long, short, value_name = "F")]
    output: Option<PathBuf>,
    /// Does not guard CSV text that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A dataset, or a batch with @vN if need be
    #[arg(value_name = "DATASET|BATCH", value_parser = parsed::<Target>)]
    target: Target,
    /// The first day, for batches named by date
    #[arg(long, value_name = "DAY")]
    from: Option<Date>,
    /// The last day
    #[arg(long, value_name = "DAY")]
    to: Option<Date>,
    /// Gives what had been published by this time
    #[arg(long, value_name = "T", value_parser = instant)]
    as_of: Option<Timestamp>,
    /// Gives the rows that were available by this time
    #[arg(long, value_name = "T", value_parser = instant)]
    available_by: Option<Timestamp>,
    /// By default that of --output's extension, else jsonl with --json, else csv
    #[arg(long)]
    format: Option<ExportFormat>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct JoinArgs {
    /// A dataset whose contract has a [join] rule
    dataset: String,
    /// A CSV or xlsx file with a column of times, and the columns of the rule's keys
    file: PathBuf,
    /// The header of its times
    #[arg(long, value_name = "COL")]
    time: String,
    /// Their format, as in a contract, unless they are ISO 8601
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// The zone of times that carry no offset
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

pub fn publish(args: &PublishArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let mut desk = desk.clone();
    desk.mixes_types = args.mixed_types;
    let status = desk.publish(&args.batch, args.allow_self, args.past_unknown)?;
    out.either(&status, |out, status| show::status(out, status, "", true));

    let waiting = desk.proposals(Some(&status.batch), true)?;
    if !waiting.is_empty() {
        out.note(
            (WARN, "note"),
            &format!("still open, and not in this release: proposal {}", list(waiting.iter().map(|it| it.number))),
        );
    }

    if !out.is_json
        && let Some(restatement) =
            restatement_of(&desk, &desk.snapshot(&status.batch.at(Pin::Revision(status.revision)))?)?
    {
        show::impact(out, &format!("since v{}", restatement.since), &restatement.total);
        for (label, part) in [("  vendor's", &restatement.vendor), ("  ours", &restatement.ours)] {
            Some(Impact::brief(part)).filter(|text| !text.is_empty()).inspect(|text| out.field(label, text));
        }
    }
    Ok(())
}

pub fn retract(batch: &BatchName, reason: &str, desk: &Desk, out: &mut Out) -> Result<()> {
    let status = desk.retract(batch, reason)?;
    out.either(&status, |out, status| {
        show::headline(out, status, "it is out of current/ and of exports; its history stays")
    });
    Ok(())
}

pub fn export(args: &ExportArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let reading = &args.reading;
    let extension = reading
        .output
        .as_ref()
        .and_then(|path| path.extension()?.to_str())
        .and_then(|it| clap::ValueEnum::from_str(it, true).ok());
    let format = args.format.or(extension).unwrap_or(if out.is_json { ExportFormat::Jsonl } else { ExportFormat::Csv });
    if reading.output.is_none()
        && ((out.is_json && format != ExportFormat::Jsonl) || (out.is_terminal && format == ExportFormat::Parquet))
    {
        return Err(Error::usage("that format cannot go to this standard output", "name a file with --output"));
    }

    let from = args.from;
    let to = args.to;
    let as_of = args.as_of;
    let available_by = args.available_by;
    let export = Export {
        from,
        to,
        as_of,
        available_by,
        purpose: reading.purpose.clone(),
        allow_partial: reading.allow_partial,
        target: args.target.clone(),
    };

    let plan = desk.plan_export(&export)?;
    let exported =
        write_to(reading.output.as_deref(), desk, out, |stream| desk.export(&plan, format, reading.verbatim, stream))?;
    reading.report(&exported, out);
    Ok(())
}

pub fn join(args: &JoinArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let reading = &args.reading;
    if out.is_json && reading.output.is_none() {
        return Err(Error::usage(
            "join writes CSV, which cannot share standard output with --json",
            "name a file with --output",
        ));
    }

    let dataset = args.dataset.clone();
    let file = args.file.clone();
    let time = args.time.clone();
    let time_format = args.time_format.clone();
    let timezone = args.timezone.clone();
    let purpose = reading.purpose.clone();
    let join = Join { dataset, file, time, time_format, timezone, purpose, allow_partial: reading.allow_partial };
    let (joined, matched) =
        write_to(reading.output.as_deref(), desk, out, |stream| desk.join(&join, reading.verbatim, stream))?;
    reading.report(&joined, out);
    out.note((BOLD, "joined"), &format!("{} of {} found a value", count(matched), plural(joined.rows, "row")));
    Ok(())
}

impl Reading {
    fn report(&self, exported: &Exported, out: &mut Out) {
        if !exported.holes.is_empty() {
            out.note((WARN, "partial"), &list(&exported.holes));
        }
        note_guarded(exported.guarded, out);
        if let Some(path) = self.output.as_ref().filter(|path| path.is_file()) {
            let sources = plural(exported.releases.len() as u64, "release");
            out.either(exported, |out, it| {
                out.line(&format!("Wrote {} from {sources} to {}.", plural(it.rows, "row"), path.display()))
            });
        }
    }
}
