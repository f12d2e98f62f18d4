//! Panes, texts and fields.

use super::cursor::Scroll;
use super::text::{fit, width, wrap};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use tui_input::Input;

/// No wider than this, a popup's lines stay easy to read.
const POPUP_COLUMNS: u16 = 100;

/// What a click means.
#[derive(Clone, Copy)]
pub enum Hit {
    /// A tab, by its position.
    Tab(usize),
    /// A pane, and perhaps an item in it.
    Pane(usize, Option<usize>),
}

/// One frame being drawn.
pub struct Canvas<'a> {
    pub(super) buffer: &'a mut Buffer,
    /// The pane that has the keys; `None` while a popup does.
    focus: Option<usize>,
    /// The number of the pane that was opened last, if it can have the keys.
    pub(super) pane: Option<usize>,
    /// Whether that pane has them.
    pub(super) is_focused: bool,
    pub hits: Vec<(Rect, Hit)>,
    pub caret: Option<Position>,
}

impl<'a> Canvas<'a> {
    pub fn new(buffer: &'a mut Buffer, focus: Option<usize>) -> Self {
        Self { buffer, focus, pane: None, is_focused: false, hits: Vec::new(), caret: None }
    }

    /// Draws on the first row of `area`.
    pub fn line(&mut self, area: Rect, line: &Line<'_>) {
        if !area.intersection(self.buffer.area).is_empty() {
            self.buffer.set_line(area.x, area.y, &fit(line, area.width.into()), area.width);
        }
    }

    /// Wraps lines into `area`.
    pub fn text(&mut self, area: Rect, lines: &[Line<'_>]) {
        self.fill(area, lines);
    }

    /// Returns how many of the lines it showed whole.
    fn fill(&mut self, area: Rect, lines: &[Line<'_>]) -> usize {
        let mut rows = area.rows();
        let shows = |line: &&Line<'_>| {
            let wrapped = wrap(line, area.width.into(), usize::from(area.height) + 1);
            wrapped.iter().all(|line| rows.next().map(|row| self.line(row, line)).is_some())
        };
        lines.iter().take_while(shows).count()
    }

    /// A text that scrolls. The border below `area` says how much more there is.
    pub fn sheet(&mut self, area: Rect, lines: &[Line<'_>], scroll: &Scroll) {
        let mut room = usize::from(area.height);
        let fits = |line: &&Line<'_>| {
            room.checked_sub(wrap(line, area.width.into(), room + 1).len()).map(|left| room = left).is_some()
        };
        let top = scroll.top(lines.len().saturating_sub(lines.iter().rev().take_while(fits).count().max(1)));
        let shown = self.fill(area, &lines[top..]);
        scroll.showed(shown);
        if top + shown < lines.len() {
            self.footnote(area, &format!("↓ {} more", lines.len() - top - shown));
        }
    }

    /// Dims what is drawn there, since it is about to be replaced.
    pub fn fade(&mut self, area: Rect) {
        self.buffer.set_style(area, Style::new().dim().not_bold());
    }

    /// A remark at the right of the border below `inner`.
    pub fn footnote(&mut self, inner: Rect, text: &str) {
        let note = spans![format!(" {text} ").fg(Color::Reset).not_bold().dim()];
        let width = (note.width() as u16).min(inner.width);
        self.line(Rect::new(inner.right() - width, inner.bottom(), width, 1), &note);
    }

    /// Draws a border, and returns what lies within its margins. A pane with a number can have the keys.
    pub fn pane(&mut self, area: Rect, number: Option<usize>, title: Line<'_>) -> Rect {
        self.pane = number;
        self.is_focused = number.is_some() && number == self.focus;
        self.hits.extend(number.map(|number| (area, Hit::Pane(number, None))));
        self.border(area, title)
    }

    /// The columns inside a popup.
    pub fn popup_columns(over: Rect) -> u16 {
        POPUP_COLUMNS.min(over.width - 8)
    }

    /// A pane in the middle of `over`, around so many rows if there is room.
    pub fn popup(&mut self, over: Rect, rows: usize, title: Line<'_>) -> Rect {
        let width = Self::popup_columns(over) + 4;
        let height = rows.saturating_add(2).min(over.height.into()) as u16;
        let area = Rect::new(over.x + (over.width - width) / 2, over.y + (over.height - height) / 3, width, height);
        self.buffer.set_style(over, Style::new().dim().not_bold());
        // What stood beside it would be the ends of words and numbers.
        Clear.render(Rect { x: over.x, width: over.width, ..area }, self.buffer);
        self.pane = None;
        self.is_focused = true;
        self.border(area, title)
    }

    fn border(&mut self, area: Rect, title: Line<'_>) -> Rect {
        let style = if self.is_focused { Style::new().cyan() } else { Style::new().dim() };
        Block::bordered().border_type(BorderType::Rounded).border_style(style).render(area, self.buffer);
        let title = fit(&title, usize::from(area.width).saturating_sub(5));
        let title: Line<'_> = [" ".into()].into_iter().chain(title).chain([" ".into()]).collect();
        let style = if self.is_focused { Style::new().bold() } else { Style::new().not_dim() };
        self.line(area.inner(Margin::new(1, 0)), &title.style(style));
        area.inner(Margin::new(2, 1))
    }

    /// A rule across a pane whose inside has the row `row`.
    pub fn divider(&mut self, row: Rect) {
        let rule = format!("├{}┤", "─".repeat(usize::from(row.width) + 2));
        self.line(Rect { x: row.x - 2, width: row.width + 4, ..row }, &spans![rule.cyan()]);
    }

    /// A text being typed, scrolled to its caret. One that `is_selected` goes when the first key is typed.
    pub fn field(&mut self, area: Rect, label: Span<'_>, input: &Input, is_selected: bool) {
        let label = Line::from(label);
        let text = input.value();
        let indent = width(&label);
        let caret = text.char_indices().nth(input.cursor()).map_or(text.len(), |(at, _)| at);
        let room = usize::from(area.width).saturating_sub(indent + 2);
        let before = text[..caret].char_indices().rev().map(|(at, _)| at);
        let start = before.take_while(|&at| width(&text[at..caret].into()) < room).last().unwrap_or(caret);
        let lead = if start > 0 { "…" } else { "" };
        let style = if is_selected { Style::new().reversed() } else { Style::new() };
        self.line(area, &label.into_iter().chain([lead.dim(), Span::styled(&text[start..], style.bold())]).collect());
        let column = indent + width(&spans![lead, &text[start..caret]]);
        self.caret = Some(Position::new(area.x + (column as u16).min(area.width), area.y));
    }
}
