//! Rows that share a key, side by side.

use crate::support::clip;
use crate::tui::paint::{fit, width};
use crate::views::{ComparedCells, Entry, SideBySide};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

/// Rows of one batch that share a key.
pub(super) fn side_by_side(rows: &[Entry], own: u64) -> Vec<Line<'static>> {
    versions(&SideBySide::of_rows(&Vec::from_iter(rows.iter().map(|entry| &entry.now)), own))
}

/// A column for each version. The cells that differ come first.
pub(super) fn versions(table: &SideBySide) -> Vec<Line<'static>> {
    let room = |(at, heading): (usize, &String)| {
        let cells = table.lines.iter().map(|line| width(&line.cells[at].as_str().into()).min(40));
        cells.chain([width(&heading.as_str().into())]).max().unwrap_or(0)
    };

    let rooms = Vec::from_iter(table.headings.iter().enumerate().map(room));
    let labels = table.lines.iter().map(|line| line.column.chars().count()).max().unwrap_or(0).min(20);
    let line = |label: Span<'static>, cell: &dyn Fn(usize) -> Span<'static>| {
        let mut line = Line::from(label);
        for (at, &room) in rooms.iter().enumerate() {
            let cell = fit(&cell(at).into(), room);
            line.push_span(" ".repeat((room + 2).saturating_sub(width(&cell))));
            line.extend(cell);
        }
        line
    };

    let heading = |at: usize| {
        let text = table.headings[at].clone();
        if table.own == Some(at) { text.bold().underlined() } else { text.dim() }
    };
    let row = |it: &ComparedCells| {
        let label = format!("{} {:<labels$}", if it.differs { '≠' } else { ' ' }, clip(&it.column, 19));
        let styled = |text: String| if it.differs { text.red().bold() } else { text.dim() };
        line(styled(label), &|at| styled(it.cells[at].clone()))
    };
    std::iter::once(line(" ".repeat(labels + 2).into(), &heading)).chain(table.lines.iter().map(row)).collect()
}
