//! `publish` and `retract`.

use super::status::show_status;
use crate::cli::out::{Out, WARN};
use crate::cli::parsers::parsed;
use crate::cli::show;
use crate::model::{BatchName, BatchRef, Impact, Pin, Status};
use crate::ops::{Desk, PublishOptions, restatement_of};
use crate::release::Restatement;
use crate::support::{MAX_LISTED, Result, list, plural};
use crate::views::hole_remedy;

#[derive(clap::Args)]
pub struct PublishArgs {
    /// The batch; with @N, it is a conflict if that is no longer the latest revision
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// Signs off your own --revise, or your own stand-in for a retracted release; the log and the manifest will say so
    #[arg(long = "self")]
    allow_self: bool,
    /// After a restore, numbers the release after the versions on the disk that this store does not know
    #[arg(long)]
    past_unknown: bool,
    /// Publishes although a column's type, scale, unit or letter case differs from the dataset's releases
    #[arg(long)]
    mixed_types: bool,
    /// Once: lets this store publish into a dataset's folder that another store made
    #[arg(long)]
    shared: bool,
}

pub fn publish(args: &PublishArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let options = PublishOptions {
        allow_self: args.allow_self,
        past_unknown: args.past_unknown,
        mixed_types: args.mixed_types,
        shared: args.shared,
    };
    let status = desk.publish_with(&args.batch, options)?;
    out.either(&status, |out, status| show_status(out, status, ""));

    let waiting = desk.proposals(Some(&status.batch), true)?;
    if !waiting.is_empty() {
        let numbers = list(waiting.iter().map(|it| it.number));
        out.note((WARN, "note"), &format!("still open, and not in this release: proposal {numbers}"));
    }

    if !out.is_json {
        let published = desk.snapshot(&status.batch.at(Pin::Revision(status.revision)))?;
        restatement_of(desk, &published)?.iter().for_each(|restatement| show_restatement(out, restatement));
    }
    note_holes(&status, desk, out)
}

/// Names the batches that lack rows, now that one has been published or retracted.
pub(super) fn note_holes(changed: &Status, desk: &Desk, out: &mut Out) -> Result<()> {
    let mut holes = desk.holes_after(changed)?;
    // With its status in words, a batch has told of its own.
    holes.retain(|it| out.is_json || it.batch != changed.batch);
    for status in holes.iter().take(MAX_LISTED) {
        let hole = status.hole().unwrap_or_default();
        out.note((WARN, "hole"), &format!("{} is not complete: {hole}; {}", status.batch, hole_remedy(status)));
    }
    if holes.len() > MAX_LISTED {
        let more = plural((holes.len() - MAX_LISTED) as u64, "more batch");
        out.note((WARN, "hole"), &format!("and {more}; `lazaret status {}` lists them", changed.batch.dataset()));
    }
    Ok(())
}

fn show_restatement(out: &mut Out, restatement: &Restatement) {
    show::impact(out, &format!("since v{}", restatement.since), &restatement.total);
    for (label, part) in [("  vendor's", &restatement.vendor), ("  ours", &restatement.ours)] {
        let moved = Impact::brief(part);
        if !moved.is_empty() {
            out.field(label, &moved);
        }
    }
}

pub fn retract(batch: &BatchName, reason: &str, allow_self: bool, desk: &Desk, out: &mut Out) -> Result<()> {
    let status = desk.retract_with(batch, reason, allow_self)?;
    out.either(&status, |out, status| {
        show::headline(out, status, "it is out of current/ and of exports; its history stays")
    });
    note_holes(&status, desk, out)
}
