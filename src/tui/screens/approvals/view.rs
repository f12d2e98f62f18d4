//! Proposals in a list, and one in full.

use crate::model::{Impact, ProposalState};
use crate::store::Proposal;
use crate::support::count;
use crate::tui::paint::{TableColumn, age, impacts, labelled, outcome, refusal};
use crate::views::{Outlook, ProposalReview, moment};
use jiff::Timestamp;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

fn badge(state: ProposalState) -> Span<'static> {
    match state {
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

pub(super) fn proposal_cells(proposal: &Proposal, now: Timestamp) -> Vec<Line<'static>> {
    vec![
        proposal.number.to_string().into(),
        proposal.batch.to_string().into(),
        badge(proposal.state).into(),
        proposal.author.clone().into(),
        count(proposal.rows).into(),
        Impact::brief(&proposal.impact).into(),
        spans![age(proposal.at, now).dim()],
    ]
}

/// Who wants what and why, and what it does to the money.
pub(super) fn summary_lines(review: &ProposalReview) -> Vec<Line<'static>> {
    let proposal = &review.proposal;
    let mut lines = Vec::from_iter(review.stale().map(|why| refusal(why.message.clone())));
    lines.push(labelled("who", spans![proposal.author.clone(), format!(", {}", moment(proposal.at)).dim()]));
    lines.push(labelled("why", spans![proposal.reason.clone().bold()]));
    lines.push(labelled("what", proposal.summary.clone()));

    if let Some(answer) = &proposal.answer {
        let own = if answer.is_self { ", its own author" } else { "" };
        let reason = answer.reason.as_ref().map(|reason| format!("{reason}  ")).unwrap_or_default();
        let by = format!("by {}{own}, {}", answer.by, moment(answer.at));
        lines.push(labelled(&answer.state.to_string(), spans![reason.bold(), by]));
    }

    lines.extend(match &review.outlook {
        Outlook::Applies(status) => outcome(status),
        Outlook::Stale(_) | Outlook::Dropped => impacts(&review.impact()),
    });
    lines
}
