//! `export` and `join`.

use super::output::{note_guarded, write_to};
use crate::cli::out::{BOLD, Out, WARN};
use crate::cli::parsers::{instant, parsed};
use crate::model::Target;
use crate::ops::{Desk, Export, ExportFormat, Exported, Join};
use crate::support::{Error, Result, count, list, plural};
use jiff::Timestamp;
use jiff::civil::Date;

use std::path::PathBuf;

#[derive(clap::Args)]
struct ExtractArgs {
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
    extract: ExtractArgs,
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
    extract: ExtractArgs,
}

pub fn export(args: &ExportArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let extract = &args.extract;
    let extension = extract.output.as_ref().and_then(|path| path.extension()?.to_str());
    let of_extension = extension.and_then(|it| clap::ValueEnum::from_str(it, true).ok());
    let usual = if out.is_json { ExportFormat::Jsonl } else { ExportFormat::Csv };
    let format = args.format.or(of_extension).unwrap_or(usual);

    let spoils_json = out.is_json && format != ExportFormat::Jsonl;
    let spoils_terminal = out.is_terminal && format == ExportFormat::Parquet;
    if extract.output.is_none() && (spoils_json || spoils_terminal) {
        return Err(Error::usage("that format cannot go to this standard output", "name a file with --output"));
    }

    let export = Export {
        from: args.from,
        to: args.to,
        as_of: args.as_of,
        available_by: args.available_by,
        purpose: extract.purpose.clone(),
        allow_partial: extract.allow_partial,
        target: args.target.clone(),
    };

    let plan = desk.plan_export(&export)?;
    let exported =
        write_to(extract.output.as_deref(), desk, out, |stream| desk.export(&plan, format, extract.verbatim, stream))?;
    extract.report(&exported, out);
    Ok(())
}

pub fn join(args: &JoinArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let extract = &args.extract;
    if out.is_json && extract.output.is_none() {
        return Err(Error::usage(
            "join writes CSV, which cannot share standard output with --json",
            "name a file with --output",
        ));
    }

    let join = Join {
        dataset: args.dataset.clone(),
        file: args.file.clone(),
        time: args.time.clone(),
        time_format: args.time_format.clone(),
        timezone: args.timezone.clone(),
        purpose: extract.purpose.clone(),
        allow_partial: extract.allow_partial,
    };

    let (joined, matched) =
        write_to(extract.output.as_deref(), desk, out, |stream| desk.join(&join, extract.verbatim, stream))?;
    extract.report(&joined, out);
    out.note((BOLD, "joined"), &format!("{} of {} found a value", count(matched), plural(joined.rows, "row")));
    Ok(())
}

impl ExtractArgs {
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
