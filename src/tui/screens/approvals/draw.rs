//! The three panes: the proposals, what the selected one comes to, and its rows.

use super::rows::{draw_wrapped, held_back_line};
use super::state::{ApprovalsScreen, LIST, ROWS, SUMMARY, ShownReview};
use super::view::{moves, origin, part_lines, proposal_cells, proposal_columns, summary_lines};
use crate::support::{count, plural};
use crate::tui::context::ScreenContext;
use crate::tui::paint::{Canvas, absence, key_hint, list_and_details, wrap};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

/// On a screen lower than this, the list gives way to the proposal.
const LOW: u16 = 30;
/// What the other columns of the list take, about.
const BESIDE_MOVES: usize = 33;

impl ApprovalsScreen {
    pub(super) fn draw_all(&self, canvas: &mut Canvas<'_>, area: Rect, cx: &ScreenContext) {
        let proposals = cx.proposals();
        let Some(selected) = self.position(cx).map(|at| &proposals[at]) else {
            let inner = canvas.pane(area, Some(LIST), "Proposals".into());
            let none = "Nothing has been proposed yet. Fixes are staged in Triage (`2`), and `p` there proposes them.";
            return canvas.text(inner, &[if cx.overview.is_pending() { absence(None) } else { key_hint(none) }]);
        };

        let in_view = match (area.height < LOW, cx.focus) {
            (true, LIST) => proposals.len().min(4),
            (true, _) => 1,
            (false, _) => proposals.len(),
        };
        let [list, details] = list_and_details(area, in_view);
        self.draw_list(canvas, list, cx);

        let title = format!("Proposal {} · {}", selected.number, selected.made_on());
        match self.shown.last().filter(|(key, _)| key.number == selected.number) {
            Some((_, shown)) => self.draw_review(canvas, details, title, shown, cx),
            None => {
                let inner = canvas.pane(details, Some(SUMMARY), title.into());
                canvas.text(inner, &[absence(self.shown.error())]);
            }
        }
    }

    fn draw_list(&self, canvas: &mut Canvas<'_>, area: Rect, cx: &ScreenContext) {
        let proposals = cx.proposals();
        let mut title = spans!["Proposals"];
        title.extend((!self.marks.is_empty()).then(|| format!(" · {} marked", count(self.marks.len() as u64)).cyan()));
        let inner = canvas.pane(area, Some(LIST), title);

        let now = cx.now();
        let window = self.cursor.window(proposals.len(), usize::from(inner.height).saturating_sub(1));
        let names = proposals[window].iter().map(|it| it.batch.to_string().len() + origin(it).len()).max().unwrap_or(0);
        let room = usize::from(inner.width).saturating_sub(BESIDE_MOVES + names);
        canvas.table(inner, &self.cursor, proposals.len(), &proposal_columns(), &|at| {
            proposal_cells(&proposals[at], self.marks.contains(&proposals[at].number), now, room)
        });
    }

    fn draw_review(&self, canvas: &mut Canvas<'_>, area: Rect, title: String, shown: &ShownReview, cx: &ScreenContext) {
        let lines = match self.held_rows() {
            _ if !shown.batches.is_empty() => {
                let inner = canvas.pane(area, Some(SUMMARY), title.into());
                return canvas.sheet(inner, &shown.batches, &self.scroll);
            }
            Some(held) => part_lines(&shown.review, held, self.part.fresh().map(|it| &**it).ok_or(self.part.error())),
            None => summary_lines(&shown.review),
        };
        if shown.rows.is_empty() {
            let inner = canvas.pane(area, Some(SUMMARY), title.into());
            return canvas.sheet(inner, &lines, &self.scroll);
        }

        let height = usize::from(area.height);
        let columns = usize::from(area.width).saturating_sub(4);
        let needed: usize = lines.iter().map(|line| wrap(line, columns, height).len()).sum();
        let least_rows = if cx.focus == ROWS { height / 2 } else { height / 3 };
        let for_rows = least_rows.min(2 * shown.rows.len() + 2).max(3);
        let for_summary = (needed + 2).min(height.saturating_sub(for_rows));
        let [top, bottom] = Layout::vertical([Constraint::Length(for_summary as u16), Constraint::Fill(1)]).areas(area);

        let inner = canvas.pane(top, Some(SUMMARY), title.into());
        canvas.sheet(inner, &lines, &self.scroll);

        let inner = canvas.pane(bottom, Some(ROWS), self.rows_title(shown, columns));
        draw_wrapped(canvas, inner, ROWS, (&self.row_cursor, &self.top_row), shown.rows.len(), &|at| {
            let item = &shown.rows[at];
            let is_held = item.was_held_back || self.held_rows().is_some_and(|rows| rows.contains(&item.change.row));
            if is_held { held_back_line(item) } else { item.line.clone() }
        });
    }

    /// With rows held back it has the money too, which the summary may have no room for.
    fn rows_title(&self, shown: &ShownReview, columns: usize) -> Line<'static> {
        let rows = &shown.review.rows;
        let mut title = spans![plural(rows.count(), "row")];
        let held = self.held_rows().map_or(shown.review.proposal.held_back().len(), |rows| rows.len());
        if held > 0 {
            title.push_span(format!(" · {} held back", count(held as u64)).red());
        }

        match self.part.fresh().filter(|_| self.held_rows().is_some()) {
            Some(part) => {
                let moved = moves(&part.status.impact(), columns.saturating_sub(title.width() + 16));
                title.extend((!moved.is_empty()).then(|| format!(" · the rest: {moved}").into()));
            }
            None if rows.unlisted() > 0 => {
                title.push_span(format!(", of which the {} largest", count(rows.listed().len() as u64)).dim());
            }
            None if rows.count() > 1 && held == 0 && rows.listed().iter().any(|it| it.money().is_some()) => {
                title.push_span(", the most money first".dim());
            }
            None => {}
        }
        title
    }
}
