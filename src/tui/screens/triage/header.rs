//! The lines above the panes: the money, and what the steward must hear.

use crate::model::{Impact, State, money, signed_money};
use crate::tui::paint::{gap, key_hint, refusal, width};
use crate::views::DraftView;
use ratatui::style::Stylize;
use ratatui::text::Line;

/// A part of the money line. Where not all fit, those of the lowest rank stay.
struct MoneyPart {
    rank: usize,
    line: Line<'static>,
}

fn money_parts(draft: &DraftView) -> Vec<MoneyPart> {
    let status = draft.drafted();
    let kind = match status.state {
        _ if draft.effect.is_some() => "with draft ",
        State::Held => "subtotal ",
        _ => "total ",
    };

    let mut parts = Vec::new();
    for impact in Impact::between(&draft.base.status.totals, &status.totals) {
        let mut line = spans![kind.dim(), money(impact.unit.as_deref(), impact.after).bold()];
        if status.totals.iter().any(|other| other.column != impact.column) {
            line.push_span(format!(" {}", impact.column).dim());
        }
        parts.push(MoneyPart { rank: parts.len() * 2, line });

        if !impact.change.is_zero() {
            let line = spans![signed_money(None, impact.change).cyan()];
            parts.push(MoneyPart { rank: parts.len() * 2 + 1, line });
        }
    }

    for gate in status.gates.iter().filter(|gate| gate.is_control()) {
        let rank = if gate.passed { 2 } else { 1 };
        parts.push(MoneyPart { rank, line: spans!["control ".dim(), gap(gate)] });
    }
    parts
}

/// The totals as the draft leaves them, and how far they are from the source's.
pub(super) fn money_line(draft: &DraftView, room: usize) -> Line<'static> {
    let mut parts = money_parts(draft);
    while parts.len() > 1 && parts.iter().map(|part| width(&part.line) + 3).sum::<usize>() > room + 3 {
        let least_needed = (0..parts.len()).max_by_key(|&at| parts[at].rank).unwrap_or(0);
        parts.remove(least_needed);
    }

    let mut line = Line::default();
    for part in parts {
        if !line.spans.is_empty() {
            line.push_span(" · ".dim());
        }
        line.extend(part.line);
    }
    line
}

/// What the steward must hear before going on.
pub(super) fn banner(draft: &DraftView) -> Option<Line<'static>> {
    let stale = draft.failure.as_ref().map(|error| refusal(format!("Your draft no longer applies: {}", error.message)));
    stale.or_else(|| {
        let proposal = draft.declined.as_ref().filter(|_| draft.steps.is_empty())?;
        let answer = proposal.answer.as_ref()?;
        let mut line = refusal(format!("{} declined proposal {}: ", answer.by, proposal.number));
        line.push_span(answer.reason.clone().unwrap_or_default().bold());
        line.extend(key_hint("  `b` brings it back to rework."));
        Some(line)
    })
}
