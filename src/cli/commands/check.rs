//! `check`.

use super::delivery::DeliveryArgs;
use super::rejects::RejectTable;
use crate::cli::exit::{Exit, exit_of};
use crate::cli::out::Out;
use crate::cli::show;
use crate::interop::TestReport;
use crate::model::{GateKind, RowState, Status};
use crate::ops::{Desk, Import, Snapshot};
use crate::revision::{Row, Selection};
use crate::support::{Error, Result};
use crate::views::failed_gates;
use std::path::PathBuf;

/// How many rejects are shown.
const MAX_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// As for import
    file: PathBuf,
    #[command(flatten)]
    delivery: DeliveryArgs,
    /// Stops at the first violation
    #[arg(long)]
    fail_fast: bool,
    /// How to write the verdict
    #[arg(long, default_value = "text")]
    format: CheckFormat,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum CheckFormat {
    Text,
    /// JUnit XML, with a test case for each column, rule and gate
    Junit,
}

pub fn check(args: &CheckArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    if args.format == CheckFormat::Junit {
        return junit(args, desk, out);
    }

    let Verdict { checked, status, is_cut_short } = verdict(args, desk)?;
    let rejects = first_rejects(&checked, if args.fail_fast { 1 } else { MAX_SHOWN })?;
    if out.is_json {
        let mut object = serde_json::json!(status);
        object["first_rejects"] = serde_json::json!(rejects);
        object["stopped_early"] = is_cut_short.into();
        out.json(&object);
        return Ok(exit_of(&status));
    }

    if is_cut_short {
        show::headline(out, &status, "stopped at the first violation");
        failed_gates(&status).for_each(|gate| out.field("gate", &gate.failure()));
    } else {
        show::status(out, &status, "checked; nothing was stored");
    }

    if !rejects.is_empty() {
        let has_more = !is_cut_short && status.rows.quarantined > rejects.len() as u64;
        out.line(if has_more { "The first rejects:" } else { "" });
        let mut table = RejectTable::new(out.stream(), checked.contract());
        rejects.iter().try_for_each(|row| table.add(row, &[]))?;
        table.finish()?;
    }
    Ok(exit_of(&status))
}

struct Verdict {
    checked: Snapshot,
    status: Status,
    is_cut_short: bool,
}

fn verdict(args: &CheckArgs, desk: &Desk) -> Result<Verdict> {
    let checked = desk.check(&Import { fail_fast: args.fail_fast, ..args.delivery.import(&args.file)? })?;
    let mut status = checked.status.clone();
    let is_cut_short = args.fail_fast && status.rows.quarantined > 0;
    if is_cut_short {
        // The rest of the file was not read, so nothing may be said of the whole.
        status.gates.retain(|gate| gate.kind == GateKind::Columns);
        status.totals.clear();
    }
    Ok(Verdict { checked, status, is_cut_short })
}

fn junit(args: &CheckArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    if out.is_json {
        return Err(Error::usage("--json and --format junit ask for two forms", "give one of them"));
    }

    let report = |it: Verdict| Ok((TestReport::of(&it.checked, &it.status, it.is_cut_short)?, exit_of(&it.status)));
    let (TestReport(xml), exit) = match verdict(args, desk).and_then(report) {
        Ok((report, exit)) => (report, Ok(exit)),
        Err(error) => (TestReport::of_error(&args.file.display().to_string(), &error), Err(error)),
    };
    // By lines, so that a closed pipe leaves the exit code as it is.
    xml.lines().for_each(|line| out.line(line));
    exit
}

fn first_rejects(checked: &Snapshot, most: usize) -> Result<Vec<Row>> {
    let mut rejects = Vec::new();
    let scanned = checked.rows(&Selection { state: Some(RowState::Quarantined), ..Selection::default() }, |row| {
        rejects.push(row);
        // An error is the only way to end the scan early.
        if rejects.len() < most { Ok(()) } else { Err(Error::cancelled()) }
    });
    if rejects.len() < most {
        scanned?;
    }
    Ok(rejects)
}
