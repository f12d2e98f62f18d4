//! The cursor in the list of batches, which decides the current batch.

use super::excuse::show_excuse;
use super::items::{BatchItem, batch_cells, batch_columns, is_misread, items, missing_cells, needs_work};
use super::trend::{draw_trend, trend_batches};
use crate::model::{BatchName, Counts, State};
use crate::ops::BatchLine;
use crate::support::{count, plural};
use crate::tui::command::{Command, Tab, Unavailable, unless};
use crate::tui::context::ScreenContext;
use crate::tui::loader::{AnyLoader, Loader};
use crate::tui::paint::{Canvas, ListCursor, key_hint, totals_within};
use crate::tui::request::{Destination, Request};
use crate::tui::screen::{Need, Screen};
use crate::views::arrivals;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};

/// On the border below the list: their label, and the position in the list.
const ROOM_BESIDE_TOTALS: usize = 24;

#[derive(Default)]
pub struct BatchesScreen {
    search: String,
    arrivals: Loader<Vec<BatchName>, Vec<Counts>>,
    items: Vec<BatchItem>,
    /// The overview's serial and the search that the items were made for.
    made_for: Option<(u64, String)>,
    cursor: ListCursor,
    /// The missing days that the cursor is on, if it is on no batch.
    selected_gap: Option<BatchItem>,
}

/// Where a batch's next step is.
fn next_tab(line: &BatchLine) -> Tab {
    if line.open_proposals > 0 { Tab::Approvals } else { Tab::for_state(line.state) }
}

impl BatchesScreen {
    fn line_at<'a>(&self, at: usize, cx: &'a ScreenContext) -> Option<&'a BatchLine> {
        if let BatchItem::Batch(at) = self.items.get(at)? { cx.batches().get(*at) } else { None }
    }

    fn selected_line<'a>(&self, cx: &'a ScreenContext) -> Option<&'a BatchLine> {
        self.line_at(self.cursor.at, cx)
    }

    fn select(&mut self, at: usize, cx: &ScreenContext) -> Request {
        self.cursor.at = at;
        let line = self.selected_line(cx);
        self.selected_gap = self.items.get(at).filter(|_| line.is_none()).cloned();
        line.map_or(Request::Nothing, |line| Request::SelectBatch(line.batch.clone()))
    }

    /// Where the cursor belongs: on what it was on, or else on the first batch that needs something.
    fn place(&self, cx: &ScreenContext) -> Option<usize> {
        let first = |test: &dyn Fn(&BatchLine) -> bool| {
            (0..self.items.len()).find(|&at| self.line_at(at, cx).is_some_and(test))
        };
        let gap = self.items.iter().position(|item| Some(item) == self.selected_gap.as_ref());
        gap.or_else(|| first(&|line| cx.is_current(&line.batch))).or_else(|| first(&needs_work))
    }

    fn is_on_excused(&self) -> bool {
        matches!(self.selected_gap, Some(BatchItem::Missing { is_excused: true, .. }))
    }

    fn open_excuse(&self, cx: &ScreenContext) -> Option<Request> {
        let BatchItem::Missing { dataset, first, last, .. } = self.selected_gap.as_ref()? else { return None };
        let overview = cx.overview()?;
        Some(show_excuse(overview.excuse_for(dataset, *first)?, *first, *last, overview.cannot_excuse.clone()))
    }

    fn next_to_do(&self, cx: &ScreenContext) -> Option<usize> {
        let at = self.cursor.at;
        (at + 1..self.items.len()).chain(0..at).find(|&at| self.line_at(at, cx).is_some_and(needs_work))
    }

    fn title(&self, batches: &[BatchLine]) -> String {
        let held = batches.iter().filter(|line| line.state == State::Held).count();
        let filter = if self.search.is_empty() { String::new() } else { format!(" · with \"{}\"", self.search) };
        format!("{} · {} held{filter}", plural(batches.len() as u64, "batch"), count(held as u64))
    }
}

impl Screen for BatchesScreen {
    fn purpose(&self) -> &'static str {
        "A held batch has rejects or a failed gate. A steward fixes it in Triage, a second person approves the fixes, \
         and then it can be published."
    }

    fn loaders(&mut self) -> Vec<&mut dyn AnyLoader> {
        vec![&mut self.arrivals]
    }

    fn load(&mut self, cx: &ScreenContext) -> Request {
        let key = Some((cx.overview.serial, self.search.clone()));
        if let Some(overview) = cx.overview().filter(|_| self.made_for != key) {
            self.items = items(overview, &self.search);
            self.made_for = key;
        }
        let request = self.select(self.place(cx).unwrap_or(0), cx);

        let current = self.selected_line(cx).map(|line| &line.batch).or(cx.batch.as_ref());
        let names = current.map_or_else(Vec::new, |batch| trend_batches(cx.batches(), batch));
        self.arrivals.want(&cx.workers, names.clone(), move |desk| arrivals(desk, &names));
        request
    }

    fn is_loading(&self, _need: Need, _cx: &ScreenContext) -> bool {
        false
    }

    fn why_not(&self, command: Command, cx: &ScreenContext) -> Unavailable {
        match command {
            Command::Open => unless(self.selected_line(cx).is_some() || self.is_on_excused(), "no batch is selected"),
            Command::Filter => unless(!cx.batches().is_empty(), "there is no batch yet"),
            Command::Next => unless(self.next_to_do(cx).is_some(), "no other batch needs anything"),
            _ => None,
        }
    }

    fn run(&mut self, command: Command, cx: &ScreenContext) -> Request {
        match command {
            Command::Move(step) => {
                self.cursor.go(step, self.items.len());
                self.select(self.cursor.at, cx)
            }
            Command::Next => self.select(self.next_to_do(cx).unwrap_or(0), cx),
            Command::Open if self.is_on_excused() => self.open_excuse(cx).unwrap_or(Request::Nothing),
            Command::Open => Request::Go(Destination::Latest(cx.line().map_or(Tab::Batches, next_tab))),
            _ => Request::Nothing,
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>, area: Rect, cx: &ScreenContext) {
        let [top, bottom] = Layout::vertical([Constraint::Fill(1), Constraint::Length(5)]).areas(area);
        let inner = canvas.pane(top, Some(0), self.title(cx.batches()).into());
        if self.items.is_empty() {
            let text = match self.search.is_empty() {
                true => "The store is empty. Batches appear here after `lazaret import FILE --contract C`.",
                false => "No batch matches. `Esc` clears the filter.",
            };
            return canvas.text(inner, &[key_hint(text)]);
        }

        let now = cx.now();
        let cells = |at: usize| match &self.items[at] {
            BatchItem::Missing { dataset, first, days, is_excused, .. } => {
                missing_cells(dataset, *first, *days, *is_excused)
            }
            BatchItem::Batch(_) => {
                self.line_at(at, cx).map_or_else(Vec::new, |line| batch_cells(line, now, inner.width.into()))
            }
        };
        canvas.table(inner, &self.cursor, self.items.len(), &batch_columns(), &cells);

        // The table has little or no room for totals, so those of the selected batch stand on its border.
        if let Some(line) = self.selected_line(cx).filter(|it| it.state != State::Held && !it.totals.is_empty()) {
            let totals = totals_within(&line.totals, usize::from(inner.width) - ROOM_BESIDE_TOTALS);
            let border = Rect { y: inner.bottom(), height: 1, width: inner.width - 16, ..inner };
            canvas.line(border, &spans![" total ".dim(), totals, " "].fg(Color::Reset));
        }

        if let Some((overview, (names, arrivals))) = cx.overview().zip(self.arrivals.last()) {
            draw_trend(canvas, bottom, overview, names, arrivals);
        }
    }

    fn next_step(&self, cx: &ScreenContext) -> Option<String> {
        if self.is_on_excused() {
            return Some("`Enter` shows who excused it and why, and can undo that.".into());
        }
        if self.selected_gap.is_some() {
            return Some("The calendar expects a batch here, and none was imported.".into());
        }
        let line = self.selected_line(cx)?;
        Some(match (next_tab(line), line.state) {
            (Tab::Approvals, _) => "`Enter` shows the proposal that waits for a reviewer.".into(),
            (Tab::Release, _) => "Nothing holds this batch. `Enter` shows its release checklist.".into(),
            (_, State::Held) if line.rows.quarantined > 0 && !is_misread(line) => {
                format!("`Enter` shows its {} by cause.", plural(line.rows.quarantined, "reject"))
            }
            (_, State::Held) => "`Enter` shows what holds it.".into(),
            _ => "`Enter` shows its rows, and `5` its history.".into(),
        })
    }

    fn search(&mut self) -> Option<&mut String> {
        Some(&mut self.search)
    }

    fn go_back(&mut self) -> bool {
        !std::mem::take(&mut self.search).is_empty()
    }
}
