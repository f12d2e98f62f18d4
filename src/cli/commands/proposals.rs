//! `proposals`, `approve`, `decline` and `withdraw`.

use super::status::show_status;
use crate::cli::out::{BOLD, Out, PLAIN};
use crate::cli::show;
use crate::cli::table::{TextTable, left, right};
use crate::fix::Change;
use crate::model::{BatchName, Impact, ProposalState};
use crate::ops::Desk;
use crate::store::Proposal;
use crate::support::{Result, clip, count};
use crate::views::{ChangedRows, Outlook, ProposalReview, failed_gates, state_change};
use serde_json::json;

#[derive(clap::Args)]
pub struct ProposalsArgs {
    /// A proposal's number, to see it in full; or a batch, to list only its proposals
    #[arg(value_name = "N|BATCH")]
    which: Option<String>,
    /// Lists answered proposals too
    #[arg(long)]
    all: bool,
}

pub fn proposals(args: &ProposalsArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    if let Some(number) = args.which.as_ref().and_then(|text| text.parse().ok()) {
        return one_proposal(number, desk, out);
    }

    let batch = args.which.as_ref().map(|text| text.parse::<BatchName>()).transpose()?;
    let proposals = desk.proposals(batch.as_ref(), !args.all)?;
    if out.is_json {
        proposals.iter().for_each(|proposal| out.json(proposal));
        return Ok(());
    }

    let mut table = TextTable::new(
        out.stream(),
        &[right("#"), left("batch"), left("state"), left("author"), left("fixes"), left("impact"), left("reason")],
    );
    for it in &proposals {
        let answer = it.answer.as_ref().and_then(|it| Some(format!(" ({}: {})", it.by, it.reason.as_ref()?)));
        table.row(&[
            it.number.to_string(),
            it.batch.to_string(),
            it.state.to_string(),
            it.author.clone(),
            it.summary.clone(),
            Impact::brief(&it.impact),
            it.reason.clone() + &answer.unwrap_or_default(),
        ])?;
    }

    if !table.finish()? {
        out.line(if args.all { "No proposals." } else { "No open proposals; --all lists the answered ones." });
    }
    Ok(())
}

fn one_proposal(number: u64, desk: &Desk, out: &mut Out) -> Result<()> {
    let review = ProposalReview::read(desk, desk.proposal(number)?)?;
    if !out.is_json {
        return show_review(out, &review, "");
    }

    let with_record = |change: &Change| {
        let mut object = json!(change);
        review.rows.left_out(change).inspect(|record| object["record"] = json!(record));
        object
    };
    let mut object = json!(review.proposal);
    object["changes"] = review.rows.listed().iter().map(with_record).collect();
    out.json(&object);
    Ok(())
}

/// `remark` follows the proposal's state.
pub(super) fn show_review(out: &mut Out, review: &ProposalReview, remark: &str) -> Result<()> {
    let proposal = &review.proposal;
    let number = proposal.number;
    let subject = format!(" on {}@{}  {}  {remark}", proposal.batch, proposal.revision, proposal.state);
    out.styled(&[(BOLD, &format!("Proposal {number}")), (PLAIN, &subject)]);
    out.field("fixes", &proposal.summary);
    proposal.standing_terms().iter().for_each(|terms| out.field("stands", terms));
    out.field("by", &format!("{} at {}", proposal.author, proposal.at));
    out.field("reason", &proposal.reason);

    if let Some(why) = review.stale() {
        out.field("stale", &format!("{}; {}", why.message, why.hint));
    }
    show::impact(out, "impact", &review.impact());
    if let Outlook::Applies(status) = &review.outlook {
        for gate in failed_gates(&status.after) {
            out.field(if gate.waived { "waived" } else { "still fails" }, &gate.failure());
        }
        out.field("afterwards", &format!("{}: {}", status.after.state, show::counts(&status.after)));
        status.after.hole().iter().for_each(|hole| out.field("hole", hole));
    }

    if let Some(answer) = &proposal.answer {
        let alone = if answer.is_self { " with --self" } else { "" };
        let reason = answer.reason.as_deref().unwrap_or_default();
        out.field(&answer.state.to_string(), &format!("by {}{alone} at {}  {reason}", answer.by, answer.at));
    }

    change_table(out, &review.rows)?;
    if review.rows.unlisted() > 0 {
        let more = count(review.rows.unlisted());
        out.line(&format!("and {more} more, none of them larger; `lazaret proposals {number}` lists up to 1,000"));
    }

    if proposal.state == ProposalState::Open && review.stale().is_none() {
        out.field("next", &format!("a second person runs `lazaret approve {number}`"));
    }
    Ok(())
}

fn change_table(out: &mut Out, rows: &ChangedRows) -> Result<()> {
    let mut table =
        TextTable::new(out.stream(), &[right("row"), left("id"), right("amount"), left("state"), left("change")]);
    for change in rows.listed() {
        let mut what: Vec<String> = change.cells.iter().map(ToString::to_string).collect();
        what.extend(change.waives.iter().map(|message| format!("waives {message}")));
        what.extend((!change.is_named).then(|| "through another row".into()));
        what.extend(rows.left_out(change).map(|record| format!("│ {}", clip(record, 300))));

        table.row(&[
            change.row.to_string(),
            change.id.clone().unwrap_or_default(),
            change.money().unwrap_or_default(),
            state_change(change.before, change.after),
            what.join(", "),
        ])?;
    }
    table.finish().map(drop)
}

pub fn approve(number: u64, allow_self: bool, desk: &Desk, out: &mut Out) -> Result<()> {
    let status = desk.approve(number, allow_self)?;
    out.either(&status, |out, status| show_status(out, status, &format!("proposal {number} approved")));
    Ok(())
}

pub fn answered(proposal: &Proposal, out: &mut Out) {
    out.either(proposal, |out, it| {
        out.line(&format!("Proposal {} on {} is {}: {}", it.number, it.batch, it.state, it.summary))
    });
}
