//! Rows that share a key, side by side.

use crate::support::clip;
use crate::tui::paint::{fit, place, width};
use crate::views::Entry;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

/// Rows that share a key, a column each. The cells that differ come first.
pub(super) fn side_by_side(rows: &[Entry], own: u64) -> Vec<Line<'static>> {
    let Some(first) = rows.first() else { return Vec::new() };
    let differs = |name: &str| rows.iter().any(|other| other.now.shown(name) != first.now.shown(name));
    let mut names: Vec<&str> = first.now.values.keys().map(String::as_str).collect();
    names.sort_by_key(|name| !differs(name));

    let room = |entry: &Entry| {
        names
            .iter()
            .map(|name| width(&entry.now.shown(name).into()))
            .chain([place(entry.now.line).len()])
            .max()
            .unwrap_or(0)
            .min(40)
    };

    let rooms = Vec::from_iter(rows.iter().map(room));
    let labels = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(20);
    let line = |label: Span<'static>, cell: &dyn Fn(&Entry) -> Span<'static>| {
        let mut line = Line::from(label);
        for (other, &room) in rows.iter().zip(&rooms) {
            let cell = fit(&cell(other).into(), room);
            line.push_span(" ".repeat((room + 2).saturating_sub(width(&cell))));
            line.extend(cell);
        }
        line
    };

    let heading =
        |it: &Entry| if it.now.row == own { place(it.now.line).bold().underlined() } else { place(it.now.line).dim() };
    let row = |name: &&str| {
        let label = format!("{} {:<labels$}", if differs(name) { '≠' } else { ' ' }, clip(name, 19));
        let styled = |text: String| if differs(name) { text.red().bold() } else { text.dim() };
        line(styled(label), &|entry| styled(entry.now.shown(name).into()))
    };
    std::iter::once(line(" ".repeat(labels + 2).into(), &heading)).chain(names.iter().map(row)).collect()
}
