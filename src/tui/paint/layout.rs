//! How a screen is divided.

use ratatui::layout::{Constraint, Layout, Rect};

/// From this many columns on, a list and its details stand side by side.
const WIDE: u16 = 150;

/// The areas of a list of `len` rows and of its details.
pub fn list_and_details(area: Rect, len: usize) -> [Rect; 2] {
    if area.width >= WIDE {
        return Layout::horizontal([Constraint::Percentage(45), Constraint::Fill(1)]).areas(area);
    }
    let rows = (len.max(1) + 3).min(usize::from(area.height) * 2 / 5) as u16;
    Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(area)
}
