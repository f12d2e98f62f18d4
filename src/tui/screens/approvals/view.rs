//! Proposals in a list, and one in full.

use crate::model::{Impact, ProposalState};
use crate::store::Proposal;
use crate::support::{Error, count, list, rows_in_words};
use crate::tui::paint::{TableColumn, absence, age, amounts_within, impacts, labelled, outcome, refusal, review_lines};
use crate::views::{Outlook, PartReview, ProposalReview, moment};
use jiff::Timestamp;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use std::collections::BTreeSet;

fn badge(proposal: &Proposal) -> Span<'static> {
    match proposal.state {
        ProposalState::Approved if proposal.is_returned() => "✓ in part".magenta(),
        ProposalState::Approved if proposal.applies.is_some() => "✓ applied".dim(),
        ProposalState::Open => "◷ waiting".magenta(),
        ProposalState::Approved => "✓ approved".green(),
        ProposalState::Declined => "✗ declined".red(),
        other => format!("– {other}").dim(),
    }
}

pub(super) fn proposal_columns() -> [TableColumn; 7] {
    [
        TableColumn::number("#", 0),
        TableColumn::text("batch", 0),
        TableColumn::text("state", 1).at_least(10),
        TableColumn::text("by", 2),
        TableColumn::number("rows", 4),
        TableColumn::number("moves", 5),
        TableColumn::number("age", 3),
    ]
}

/// The totals that move: all that fit in `room`, or how many there are.
pub(super) fn moves(impact: &[Impact], room: usize) -> String {
    let each = impact.chunks(1).map(Impact::brief).filter(|text| !text.is_empty());
    amounts_within(&Vec::from_iter(each), "total", room)
}

/// `room` is for the money.
pub(super) fn proposal_cells(proposal: &Proposal, is_marked: bool, now: Timestamp, room: usize) -> Vec<Line<'static>> {
    vec![
        spans![if is_marked { "◆ " } else { "" }.cyan(), proposal.number.to_string()],
        proposal.subject().into(),
        badge(proposal).into(),
        list(proposal.authors()).into(),
        count(proposal.rows).into(),
        moves(&proposal.impact, room).into(),
        spans![age(proposal.at, now).dim()],
    ]
}

/// Who wants what and why, and what it does to the money.
pub(super) fn summary_lines(review: &ProposalReview) -> Vec<Line<'static>> {
    let proposal = &review.proposal;
    let mut lines = Vec::from_iter(review.stale().map(|why| refusal(why.message.clone())));
    lines.extend(who_and_why(proposal));
    lines.push(labelled("what", proposal.summary.clone()));
    lines.extend(proposal.standing_terms().into_iter().map(|terms| labelled("stands", spans![terms.magenta()])));

    if let Some(answer) = &proposal.answer {
        let own = if answer.is_self { ", its own author" } else { "" };
        let reason = answer.reason.as_ref().map(|reason| format!("{reason}  ")).unwrap_or_default();
        let by = format!("by {}{own}, {}", answer.by, moment(answer.at));
        lines.push(labelled(&answer.state.to_string(), spans![reason.bold(), by]));
        if !answer.held_back.is_empty() {
            lines.push(labelled(
                "held back",
                spans![rows_in_words(&answer.held_back).red(), ", returned to the author"],
            ));
        }
    }

    lines.extend(match &review.outlook {
        Outlook::Applies(status) => outcome(status),
        Outlook::Stale(_) | Outlook::Dropped => impacts(&review.impact()),
    });
    lines.extend(review.reapplication.iter().flat_map(|it| review_lines(it.overview())));
    lines
}

fn who_and_why(proposal: &Proposal) -> [Line<'static>; 2] {
    [
        labelled("who", spans![list(proposal.authors()), format!(", {}", moment(proposal.at)).dim()]),
        labelled("why", spans![proposal.reason.clone().bold()]),
    ]
}

/// The same without the rows of `held`. In place of `part` there may be why it is refused, or nothing yet.
pub(super) fn part_lines(
    review: &ProposalReview,
    held: &BTreeSet<u64>,
    part: Result<&PartReview, Option<&Error>>,
) -> Vec<Line<'static>> {
    let held = Vec::from_iter(held.iter().copied());
    let mut lines = vec![labelled("held back", spans![rows_in_words(&held).red().bold(), ", to return to the author"])];
    if !review.proposal.standing_terms().is_empty() {
        lines.push(labelled("stands", spans!["no longer: the rest is approved for this batch only".magenta()]));
    }
    match part {
        Ok(part) => lines.extend(outcome(&part.status)),
        Err(why) => lines.push(absence(why)),
    }
    lines.extend(who_and_why(&review.proposal));
    lines
}
