//! A proposal's changed rows, under a cursor.

use crate::fix::Change;
use crate::model::Pin;
use crate::support::count;
use crate::tui::paint::{Canvas, Hit, ListCursor, cell_changes, change_lines, labelled, wrap};
use crate::tui::popup::{Dialog, trace_below};
use crate::tui::request::Request;
use crate::views::ProposalReview;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use std::cell::Cell;

/// A row takes no more lines than this; Enter shows all of it.
const MAX_LINES: usize = 4;

pub(super) struct RowItem {
    pub change: Change,
    /// Whether the approval, which has been given, left it out.
    pub was_held_back: bool,
    pub line: Line<'static>,
}

/// The rows that were held back, if any, and then those that change.
pub(super) fn row_items(review: &ProposalReview) -> Vec<RowItem> {
    let mut items = Vec::new();
    for (rows, was_held_back) in [(&review.held_back, true), (&review.rows, false)] {
        for (change, mut line) in rows.listed().iter().zip(change_lines(rows)) {
            for note in review.notes.on(change.row) {
                let gap = if line.spans.last().is_some_and(|span| span.content.ends_with(' ')) { "" } else { "  " };
                line.push_span(format!("{gap}✎ {}", note.signed()).cyan());
            }
            items.push(RowItem { change: change.clone(), was_held_back, line });
        }
    }
    items
}

pub(super) fn held_back_line(item: &RowItem) -> Line<'static> {
    let lead = "held back  ".red().bold();
    std::iter::once(lead).chain(item.line.iter().map(|span| span.clone().dim())).collect()
}

/// A list whose items wrap. `top` is the first in view.
pub(super) fn draw_wrapped(
    canvas: &mut Canvas<'_>,
    area: Rect,
    pane: usize,
    (cursor, top): (&ListCursor, &Cell<usize>),
    len: usize,
    item: &dyn Fn(usize) -> Line<'static>,
) {
    let height = usize::from(area.height);
    if len == 0 || height == 0 {
        return;
    }
    let wrapped = |at: usize| wrap(&item(at), area.width.into(), MAX_LINES.min(height));
    let at = cursor.at.min(len - 1);

    let mut room = height;
    let fits = |&above: &usize| room.checked_sub(wrapped(above).len()).map(|left| room = left).is_some();
    let first = (top.get().min(at)..=at).rev().take_while(fits).last().unwrap_or(at);
    top.set(first);

    let mut rows = area.rows();
    let mut shown = 0;
    'items: for index in first..len {
        for (part, line) in wrapped(index).into_iter().enumerate() {
            let Some(row) = rows.next() else { break 'items };
            canvas.line(row, &line);
            canvas.hits.push((row, Hit::Pane(pane, Some(index))));
            match (index == at, part) {
                (true, 0) => canvas.select(row),
                (true, _) => canvas.highlight(row),
                (false, _) => {}
            }
        }
        shown += 1;
    }

    // A page is as many items as were in view.
    cursor.window(len, shown);
    if shown < len {
        canvas.footnote(area, &format!("{} of {}", count(at as u64 + 1), count(len as u64)));
    }
}

/// All that the proposal does to a row, above all of the row and its lineage.
pub(super) fn open_row(review: &ProposalReview, item: &RowItem) -> Request {
    let proposal = &review.proposal;
    let change = &item.change;
    let made = proposal.answer.as_ref().and_then(|answer| answer.revision);
    let verb = if made.is_some() && !item.was_held_back { "made" } else { "would make" };

    let heading = format!("Proposal {} {verb} this change: ", proposal.number);
    let mut lines = vec![spans![heading.bold(), change.states()]];
    lines.extend(change.cells.iter().map(|cell| labelled("", cell_changes([cell]))));
    lines.extend(change.waives.iter().map(|finding| labelled("waives", finding.clone())));
    lines.extend(change.gains.iter().map(|finding| labelled("now held", finding.clone())));
    lines.extend(change.money().map(|money| labelled("moves", money)));

    if change.before.is_none() && made.is_none() {
        return Dialog::new("A row that the delivery lacks", lines).tell();
    }
    lines.push(Line::default());
    trace_below(lines, proposal.batch.at(Pin::Revision(made.unwrap_or(review.seen_at))), change.row)
}
