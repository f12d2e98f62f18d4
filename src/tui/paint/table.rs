//! Lists and tables, of which only the rows in view are made.

use super::canvas::{Canvas, Hit};
use super::cursor::ListCursor;
use super::text::{fit, width};
use crate::support::count;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::{Line, Span};

const GAP: usize = 2;
/// The most columns that a text takes from others.
const LONG_TEXT: usize = 20;
/// Up to this rank a text is cut as far as [`SHORT_TEXT`] rather than left out.
const LAST_VITAL: usize = 3;
const SHORT_TEXT: usize = 10;

pub struct TableColumn {
    title: String,
    is_number: bool,
    /// Where not all fit, those of the lowest rank are shown.
    rank: usize,
    least: usize,
}

impl TableColumn {
    /// Aligned left, and cut if need be.
    pub fn text(title: &str, rank: usize) -> Self {
        Self { title: title.into(), is_number: false, rank, least: 0 }
    }

    /// Aligned right, and shown whole or not at all.
    pub fn number(title: &str, rank: usize) -> Self {
        Self { is_number: true, ..Self::text(title, rank) }
    }

    /// Keeps it from changing its width as rows scroll by.
    pub fn at_least(self, least: usize) -> Self {
        Self { least, ..self }
    }
}

/// Each column's width; `None` for one that is left out.
fn widths(columns: &[TableColumn], rows: &[Vec<Line<'_>>], room: usize) -> Vec<Option<usize>> {
    let natural = |at: usize| {
        let cells = rows.iter().filter_map(|row| row.get(at)).map(width);
        cells.chain([width(&columns[at].title.as_str().into()), columns[at].least]).max().unwrap_or(0)
    };
    let mut widths = vec![None; columns.len()];
    let mut left = room + GAP;
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by_key(|&at| columns[at].rank);
    for &at in &order {
        let column = &columns[at];
        let natural = natural(at);
        let need = if column.is_number { natural } else { natural.min(LONG_TEXT.max(column.least)) };
        let is_squeezed =
            !column.is_number && (column.rank == 0 || (column.rank <= LAST_VITAL && left >= SHORT_TEXT + GAP));
        let need = if is_squeezed { need.min(left.saturating_sub(GAP)) } else { need };
        if need > 0 && need + GAP <= left {
            widths[at] = Some(need);
            left = left - need - GAP;
        }
    }

    for &at in &order {
        if let Some(width) = &mut widths[at] {
            let more = (natural(at) - *width).min(left);
            *width += more;
            left -= more;
        }
    }
    widths
}

fn aligned(columns: &[TableColumn], widths: &[Option<usize>], cells: &[Line<'_>]) -> Line<'static> {
    let mut line = Line::default();
    for ((column, room), cell) in columns.iter().zip(widths).zip(cells) {
        let Some(room) = *room else { continue };
        let cell = fit(cell, room);
        let padding = room.saturating_sub(width(&cell));
        let gap = if line.spans.is_empty() { 0 } else { GAP };
        line.push_span(" ".repeat(gap + if column.is_number { padding } else { 0 }));
        line.extend(cell);
        line.push_span(" ".repeat(if column.is_number { 0 } else { padding }));
    }
    line
}

impl Canvas<'_> {
    /// Fills the inside of the last pane with `len` items.
    pub fn list(&mut self, area: Rect, cursor: &ListCursor, len: usize, item: &dyn Fn(usize) -> Line<'static>) {
        let window = cursor.window(len, area.height.into());
        if window.len() < len {
            self.footnote(area, &format!("{} of {}", count(cursor.at as u64 + 1), count(len as u64)));
        }
        for (at, row) in window.zip(area.rows()) {
            self.line(row, &item(at));
            self.hits.extend(self.pane.map(|pane| (row, Hit::Pane(pane, Some(at)))));
            if at == cursor.at {
                self.select(row);
            }
        }
    }

    /// Shows a row of the last pane as the selected one.
    pub fn select(&mut self, row: Rect) {
        self.line(Rect { x: row.x - 1, width: 1, ..row }, &spans!["▸".cyan()]);
        self.highlight(row);
    }

    /// As [`Canvas::select`] without the pointer, for the further lines of a row that wraps.
    pub fn highlight(&mut self, row: Rect) {
        let row = Rect { x: row.x - 1, width: row.width + 2, ..row };
        let style = match self.is_focused {
            true => Style::new().fg(Color::Reset).reversed().remove_modifier(Modifier::DIM),
            false => Style::new().bold(),
        };
        self.buffer.set_style(row, style);
    }

    /// A list in columns, under their titles if they have any. Returns how many columns had no room.
    pub fn table(
        &mut self,
        mut area: Rect,
        cursor: &ListCursor,
        len: usize,
        columns: &[TableColumn],
        cells: &dyn Fn(usize) -> Vec<Line<'static>>,
    ) -> usize {
        let head = area;
        if columns.iter().any(|column| !column.title.is_empty()) {
            area.y += 1;
            area.height = area.height.saturating_sub(1);
        }
        let window = cursor.window(len, area.height.into());
        let rows: Vec<_> = window.clone().map(cells).collect();
        let widths = widths(columns, &rows, area.width.into());
        if head != area {
            let titles: Vec<Line<'_>> = columns.iter().map(|it| Span::from(it.title.as_str()).dim().into()).collect();
            self.line(head, &aligned(columns, &widths, &titles));
        }
        self.list(area, cursor, len, &|at| aligned(columns, &widths, &rows[at - window.start]));
        columns.iter().zip(widths).filter(|(column, width)| width.is_none() && !column.title.is_empty()).count()
    }
}
