//! `import` and `check`.

use super::inspect::reject_table;
use crate::cli::args::{instant, parsed};
use crate::cli::out::{Out, WARN};
use crate::cli::{DONE, Exit, NOT_FIT, show};
use crate::fix::{Carried, Fate};
use crate::gates::Blocker;
use crate::model::{ControlTotal, Controls, Pin, RowState, State, Status};
use crate::ops::{Desk, Import, ImportOutcome, Imported};
use crate::revision::Selection;
use crate::support::{Error, ErrorKind, Result, clip, list, plural};
use crate::validate::load_contract;
use jiff::Timestamp;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many earlier fixes, and how many of a checked file's rejects, are shown.
const MAX_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct DeliveryArgs {
    /// The contract
    #[arg(long, short, value_name = "C")]
    contract: PathBuf,
    /// The batch's name, instead of the one that the contract gives
    #[arg(long, value_name = "NAME")]
    batch: Option<String>,
    /// The source's count of records
    #[arg(long, value_name = "N")]
    expect_rows: Option<u64>,
    /// The source's total of a column; repeat it for each column or currency
    #[arg(long, value_name = "COL[:UNIT]=AMOUNT", value_parser = parsed::<ControlTotal>)]
    expect_total: Vec<ControlTotal>,
    /// The source's hash of the file
    #[arg(long, value_name = "H")]
    expect_sha256: Option<String>,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// CSV and its kin, JSON, JSON Lines or xlsx, also in .gz, .zst or .zip; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    delivery: DeliveryArgs,
    /// Where the file came from, for lineage; by default its path
    #[arg(long, value_name = "TEXT")]
    origin: Option<String>,
    /// Replaces the batch's earlier delivery
    #[arg(long, requires = "reason")]
    revise: bool,
    /// Why it does
    #[arg(long, value_name = "R", requires = "revise", allow_hyphen_values = true)]
    reason: Option<String>,
    /// When the rows could first be known; by default now
    #[arg(long, value_name = "T", value_parser = instant)]
    available_at: Option<Timestamp>,
    /// Publishes each batch that is ready
    #[arg(long)]
    publish: bool,
    /// With --publish, signs off your own --revise; the log and the manifest will say so
    #[arg(long = "self", requires = "publish")]
    allow_self: bool,
    /// Goes on after a file that is held or fails
    #[arg(long)]
    keep_going: bool,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// As for import
    file: PathBuf,
    #[command(flatten)]
    delivery: DeliveryArgs,
    /// Stops at the first violation
    #[arg(long)]
    fail_fast: bool,
}

impl DeliveryArgs {
    fn import(&self, file: &Path) -> Result<Import> {
        let controls =
            Controls { rows: self.expect_rows, totals: self.expect_total.clone(), sha256: self.expect_sha256.clone() };
        Ok(Import {
            batch: self.batch.clone(),
            controls,
            ..Import::new(file, Arc::new(load_contract(&self.contract)?))
        })
    }
}

pub(super) fn exit_of(status: &Status) -> Exit {
    if status.state == State::Held { NOT_FIT } else { DONE }
}

pub fn import(args: &ImportArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    let common = Import {
        origin: args.origin.clone(),
        revise: args.reason.clone(),
        available_at: args.available_at,
        ..args.delivery.import(Path::new(""))?
    };

    let is_backfill = args.files.len() > 1;
    if is_backfill && (common.batch.is_some() || common.controls != Controls::default()) {
        return Err(Error::usage(
            "--batch and the --expect options speak of one file, and there are several",
            "import them one at a time, or read the figures from each file with trailer gates",
        ));
    }

    let mut worst = DONE;
    for (at, file) in args.files.iter().enumerate() {
        let exit = match import_one(&Import { file: file.clone(), ..common.clone() }, args, desk, out) {
            Err(error) if is_backfill && error.kind != ErrorKind::Cancelled => {
                out.error(&Error { message: format!("{}: {}", file.display(), error.message), ..error })
            }
            result => result?,
        };
        // A failure needs a script's attention more than a held batch does.
        worst = if matches!(worst, DONE | NOT_FIT) && exit != DONE { exit } else { worst };
        let left = args.files.len() - at - 1;
        if exit != DONE && !args.keep_going && left > 0 {
            out.note(
                (WARN, "stopped"),
                &format!(
                    "{} not read; --keep-going goes on past a held batch or a failure",
                    plural(left as u64, "file")
                ),
            );
            break;
        }
    }
    Ok(worst)
}

fn import_one(import: &Import, args: &ImportArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    let mut imported = desk.import(import)?;
    let mut published = Ok(());
    if args.publish && imported.status.state != State::Held {
        let revision = imported.status.batch.at(Pin::Revision(imported.status.revision));
        published = desk.publish(&revision, args.allow_self, false).map(|status| imported.status = status);
    }
    out.either(
        &imported,
        |out, imported| if args.files.len() > 1 { one_line(out, imported) } else { in_full(out, imported) },
    );
    published.map(|()| exit_of(&imported.status))
}

fn outcome_word(imported: &Imported) -> &'static str {
    match imported.outcome {
        ImportOutcome::Imported => "imported",
        ImportOutcome::Replayed => "replayed",
        ImportOutcome::Revised => "revised",
    }
}

fn one_line(out: &mut Out, imported: &Imported) {
    let gates = Blocker::all(&imported.status)
        .into_iter()
        .filter(|it| !matches!(it, Blocker::Rejects(_)))
        .map(|it| format!(" · {it}"));
    let fixes =
        (!imported.earlier_fixes.is_empty()).then(|| format!(" · earlier fixes: {}", fates(&imported.earlier_fixes)));

    show::headline(
        out,
        &imported.status,
        &format!(
            "{}  {}{}",
            outcome_word(imported),
            show::counts(&imported.status),
            gates.chain(fixes).collect::<String>()
        ),
    );
}

fn fates(fixes: &[Carried]) -> String {
    list(fixes.chunk_by(|a, b| a.fate == b.fate).map(|same| format!("{} × {}", same.len(), same[0].fate)))
}

fn in_full(out: &mut Out, imported: &Imported) {
    show::status(out, &imported.status, outcome_word(imported), true);
    if imported.earlier_fixes.is_empty() {
        return;
    }

    out.line(&format!("Earlier fixes: {}", fates(&imported.earlier_fixes)));
    for fix in imported.earlier_fixes.iter().take(MAX_SHOWN) {
        out.line(&format!(
            "  {}  {}",
            if fix.key.is_empty() { format!("row {}", fix.old_row) } else { fix.key.clone() },
            fix.fate
        ));
        fix.was.iter().for_each(|was| out.field("  was", &clip(was, 200)));
        out.field("  our fix", &format!("{} (proposal {})", list(&fix.actions), fix.proposal));
        fix.now.iter().filter(|_| fix.fate != Fate::StillWrong).for_each(|now| out.field("  now", &clip(now, 200)));
    }

    if imported.earlier_fixes.len() > MAX_SHOWN {
        out.line(&format!("  `lazaret log {} --json` lists more", imported.status.batch));
    }
}

pub fn check(args: &CheckArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    let checked = desk.check(&Import { fail_fast: args.fail_fast, ..args.delivery.import(&args.file)? })?;
    let mut status = checked.status.clone();
    let mut rejects = Vec::new();
    let (is_cut_short, most) = if args.fail_fast { (status.rows.quarantined > 0, 1) } else { (false, MAX_SHOWN) };
    let gathered = checked.rows(&Selection { state: Some(RowState::Quarantined), ..Selection::default() }, |row| {
        rejects.push(row);
        if rejects.len() < most { Ok(()) } else { Err(Error::cancelled()) }
    });
    gathered.or_else(|error| if rejects.len() == most { Ok(()) } else { Err(error) })?;
    if is_cut_short {
        // The rest of the file was not read, so nothing may be said of the whole.
        status.gates.retain(|gate| gate.gate == "columns");
        status.totals.clear();
    }

    if out.is_json {
        let mut object = serde_json::json!(status);
        object["first_rejects"] = serde_json::json!(rejects);
        object["stopped_early"] = is_cut_short.into();
        out.json(&object);
        return Ok(exit_of(&status));
    }

    if is_cut_short {
        show::headline(out, &status, "stopped at the first violation");
        status.gates.iter().filter(|gate| !gate.passed).for_each(|gate| out.field("gate", &gate.failure()));
    } else {
        show::status(out, &status, "checked; nothing was stored", false);
    }

    if !rejects.is_empty() {
        out.line(if !is_cut_short && status.rows.quarantined > rejects.len() as u64 {
            "The first rejects:"
        } else {
            ""
        });
        reject_table(out.stream(), checked.contract().id.is_some(), |each| rejects.into_iter().try_for_each(each))?;
    }
    Ok(exit_of(&status))
}
