//! `reapply`.

use super::proposals::show_review;
use super::reapplication::show_reapplication;
use crate::cli::out::Out;
use crate::cli::parsers::parsed;
use crate::model::Target;
use crate::ops::{Desk, Reapply};
use crate::support::Result;
use crate::validate::load_contract;
use crate::views::{ProposalReview, ReapplicationReview};
use jiff::civil::Date;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct ReapplyArgs {
    /// A dataset, or one of its batches
    #[arg(value_name = "DATASET|BATCH", value_parser = parsed::<Target>)]
    target: Target,
    /// The new contract
    #[arg(long, short, value_name = "C")]
    contract: PathBuf,
    /// The first day, for batches named by date
    #[arg(long, value_name = "DAY")]
    from: Option<Date>,
    /// The last day
    #[arg(long, value_name = "DAY")]
    to: Option<Date>,
    /// Shows what the contract would change, and writes nothing
    #[arg(long)]
    dry_run: bool,
    /// Why the contract changes, for its reviewer
    #[arg(long, value_name = "R", required_unless_present = "dry_run", allow_hyphen_values = true)]
    reason: Option<String>,
}

pub fn reapply(args: &ReapplyArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let contract = Arc::new(load_contract(&args.contract)?);
    let reapply = Reapply { from: args.from, to: args.to, ..Reapply::new(args.target.clone(), contract) };
    let Some(reason) = args.reason.as_ref().filter(|_| !args.dry_run) else { return dry_run(&reapply, desk, out) };

    let proposal = desk.propose_contract(&reapply, reason)?;
    if out.is_json {
        out.json(&proposal);
        return Ok(());
    }
    show_review(out, &ProposalReview::read(desk, proposal)?, "")
}

fn dry_run(reapply: &Reapply, desk: &Desk, out: &mut Out) -> Result<()> {
    let review = ReapplicationReview::of(desk, desk.try_contract(reapply)?, &reapply.contract)?;
    let tried = &review.tried;
    if out.is_json {
        tried.batches.iter().for_each(|it| out.json(it));
        tried.untried.iter().for_each(|it| out.json(it));
        review.contracts.iter().for_each(|it| out.json(it));
    } else if tried.batches.is_empty() && tried.untried.is_empty() {
        out.line("Those batches are under this contract already.");
    } else {
        show_reapplication(out, &review);
        let propose = if tried.batches.is_empty() { "" } else { "; --reason R in place of --dry-run proposes it" };
        out.field("next", &format!("nothing was written{propose}"));
    }
    Ok(())
}
