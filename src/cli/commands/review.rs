//! `propose`, `proposals`, `approve`, `decline` and `withdraw`.

use super::Which;
use crate::cli::args::parsed;
use crate::cli::out::{BOLD, Out, PLAIN, WARN};
use crate::cli::show;
use crate::cli::table::Table;
use crate::model::{Action, BatchName, BatchRef, Impact, ProposalState, signed_money};
use crate::ops::{Desk, Preview, Remedy};
use crate::store::Proposal;
use crate::support::{Error, ErrorKind, Result, count, plural};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ProposeArgs {
    /// The batch; with @N, it is a conflict if that is no longer the latest revision
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// Why, for the reviewer and the log
    #[arg(long, value_name = "R", allow_hyphen_values = true)]
    reason: String,
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    what: What,
}

#[derive(clap::Args)]
#[group(required = true)]
#[command(next_help_heading = "What to do")]
struct What {
    /// Gives a cell new text, read as the contract reads a cell; repeat it for several
    #[arg(long, value_name = "COL=TEXT")]
    set: Vec<String>,
    /// Takes each reject's suggestion, where just one fits
    #[arg(long, conflicts_with_all = ["set", "replace", "add", "exclude", "dismiss", "waive", "recheck", "file"])]
    suggested: bool,
    /// Replaces one row's record, written as in the delivery
    #[arg(long, value_name = "RECORD", allow_hyphen_values = true)]
    replace: Option<String>,
    /// Supplies a record that the delivery lacks; repeat it for several
    #[arg(long, value_name = "RECORD", allow_hyphen_values = true)]
    add: Vec<String>,
    /// Leaves real records out; the release is then not complete
    #[arg(long, conflicts_with_all = ["set", "replace", "dismiss"])]
    exclude: bool,
    /// Says that the rows were never records
    #[arg(long, conflicts_with_all = ["set", "replace"])]
    dismiss: bool,
    /// Accepts rows despite a rule, a code such as range, or a column's checks; or the batch despite a gate
    #[arg(long, value_name = "RULE_OR_GATE")]
    waive: Vec<String>,
    /// Changes no row, but judges the batch again against the rest of its dataset
    #[arg(long)]
    recheck: bool,
    /// Reads many fixes from a worksheet, as `rejects --format csv` writes it
    #[arg(long, value_name = "F", conflicts_with_all = ["set", "replace", "add", "exclude", "dismiss", "waive", "recheck", "Which"])]
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ProposalsArgs {
    /// A proposal's number, to see it in full; or a batch, to list only its proposals
    #[arg(value_name = "N|BATCH")]
    which: Option<String>,
    /// Lists answered proposals too
    #[arg(long)]
    all: bool,
}

impl What {
    fn actions(&self) -> Result<Vec<Action>> {
        let set = |text: &String| match text.split_once('=') {
            Some((column, text)) => Ok(Action::Set { column: column.trim().into(), text: text.into() }),
            None => Err(Error::usage(format!("--set {text} has no ="), "write --set COLUMN=TEXT")),
        };
        let mut actions = Vec::from_iter(self.replace.clone().map(Action::Replace));
        actions.extend(self.set.iter().map(set).collect::<Result<Vec<_>>>()?);
        actions.extend(self.add.iter().cloned().map(Action::Add));
        actions.extend(
            [(self.exclude, Action::Exclude), (self.dismiss, Action::Dismiss), (self.recheck, Action::Recheck)]
                .into_iter()
                .filter_map(|(is_given, it)| is_given.then_some(it)),
        );
        actions.extend(self.waive.iter().cloned().map(Action::Waive));
        Ok(actions)
    }
}

pub fn propose(args: &ProposeArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let remedy = match &args.what.file {
        Some(file) => Remedy::Worksheet(file.clone()),
        None if args.what.suggested => Remedy::Suggested(args.which.selection()),
        None => Remedy::Actions(args.which.selection(), args.what.actions()?),
    };
    let proposed = desk.propose(&args.batch, &remedy, &args.reason)?;

    if proposed.skipped > 0 {
        out.note(
            (WARN, "note"),
            &format!("{} had no single suggestion, and stay as they are", plural(proposed.skipped, "selected reject")),
        );
    }

    if out.is_json {
        out.json(&proposed.proposal);
        return Ok(());
    }
    let remark = if proposed.preview.is_none() { "(made before; nothing changed)" } else { "" };
    in_full(&proposed.proposal, proposed.preview, remark, 10, desk, out)
}

pub fn proposals(args: &ProposalsArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    if let Some(number) = args.which.as_ref().and_then(|text| text.parse().ok()) {
        let proposal = desk.proposal(number)?;
        if !out.is_json {
            return in_full(&proposal, None, "", usize::MAX, desk, out);
        }
        let mut object = json!(proposal);
        object["changes"] = json!(desk.proposal_fixes(number)?.1.largest);
        out.json(&object);
        return Ok(());
    }

    let proposals =
        desk.proposals(args.which.as_ref().map(|text| text.parse::<BatchName>()).transpose()?.as_ref(), !args.all)?;
    if out.is_json {
        proposals.iter().for_each(|proposal| out.json(proposal));
        return Ok(());
    }

    let mut table = Table::new(out.stream(), [">#", "batch", "state", "author", "fixes", "impact", "reason"]);
    for it in &proposals {
        let answer = it
            .answer
            .as_ref()
            .and_then(|answer| Some(format!(" ({}: {})", answer.by, answer.reason.as_ref()?)))
            .unwrap_or_default();
        table.row([
            it.number.to_string(),
            it.batch.to_string(),
            it.state.to_string(),
            it.author.clone(),
            it.summary.clone(),
            Impact::brief(&it.impact),
            it.reason.clone() + &answer,
        ])?;
    }

    if !table.finish()? {
        out.line(if args.all { "No proposals." } else { "No open proposals; --all lists the answered ones." });
    }
    Ok(())
}

/// An open proposal is shown as approving it now would turn out.
fn in_full(
    proposal: &Proposal,
    known: Option<Preview>,
    remark: &str,
    most_rows: usize,
    desk: &Desk,
    out: &mut Out,
) -> Result<()> {
    let number = proposal.number;
    let is_open = proposal.state == ProposalState::Open;
    out.styled(&[
        (BOLD, &format!("Proposal {number}")),
        (PLAIN, &format!(" on {}@{}  {}  {remark}", proposal.batch, proposal.revision, proposal.state)),
    ]);

    out.field("fixes", &proposal.summary);
    out.field("by", &format!("{} at {}", proposal.author, proposal.at));
    out.field("reason", &proposal.reason);
    let now = match is_open.then(|| known.map_or_else(|| desk.review(proposal), Ok)).transpose() {
        Err(error) if error.kind == ErrorKind::Conflict => {
            out.field("stale", &format!("{}; {}", error.message, error.hint));
            None
        }
        result => result?,
    };
    show::impact(out, "impact", now.as_ref().map_or(&proposal.impact, |now| &now.effect.impact));
    if let Some(now) = &now {
        now.status
            .gates
            .iter()
            .filter(|gate| !gate.passed)
            .for_each(|gate| out.field(if gate.waived { "waived" } else { "still fails" }, &gate.failure()));
        out.field("afterwards", &format!("{}: {}", now.status.state, show::counts(&now.status)));
    }

    if let Some(answer) = &proposal.answer {
        out.field(
            &answer.state.to_string(),
            &format!("by {} at {}  {}", answer.by, answer.at, answer.reason.as_deref().unwrap_or_default()),
        );
    }

    let changes = now.as_ref().map_or_else(
        || desk.proposal_fixes(number).map(|(_, changes)| changes),
        |now| Ok(now.effect.changes.clone()),
    )?;
    let mut table = Table::new(out.stream(), [">row", "id", ">amount", "state", "change"]);
    for it in changes.largest.iter().take(most_rows) {
        let state = format!("{} → {}", it.before.map_or("added".into(), |state| state.to_string()), it.after);
        let what = it
            .cells
            .iter()
            .map(ToString::to_string)
            .chain(it.waives.iter().map(|message| format!("waives {message}")))
            .chain((!it.is_named).then(|| "through another row".into()));
        let amount = it.amount.map(|amount| signed_money(it.unit.as_deref(), amount)).unwrap_or_default();
        table.row([
            it.row.to_string(),
            it.id.clone().unwrap_or_default(),
            amount,
            state,
            what.collect::<Vec<_>>().join(", "),
        ])?;
    }

    table.finish()?;
    let more = (changes.named + changes.others).saturating_sub(changes.largest.len().min(most_rows) as u64);
    if more > 0 {
        out.line(&format!(
            "and {} more, none of them larger; `lazaret proposals {number}` lists up to 1,000",
            count(more)
        ));
    }

    if now.is_some() {
        out.field("next", &format!("a second person runs `lazaret approve {number}`"));
    }
    Ok(())
}

pub fn approve(number: u64, allow_self: bool, desk: &Desk, out: &mut Out) -> Result<()> {
    let status = desk.approve(number, allow_self)?;
    out.either(&status, |out, status| show::status(out, status, &format!("proposal {number} approved"), true));
    Ok(())
}

pub fn answered(proposal: &Proposal, out: &mut Out) {
    out.either(proposal, |out, it| {
        out.line(&format!("Proposal {} on {} is {}: {}", it.number, it.batch, it.state, it.summary))
    });
}
