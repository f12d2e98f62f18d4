//! What a contract does to past batches.

use super::words::labelled;
use crate::views::{ReviewLine, Weight};
use ratatui::style::Stylize;
use ratatui::text::Line;

pub fn review_lines(review: Vec<ReviewLine>) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for ReviewLine { weight, label, text } in review {
        match weight {
            Weight::Heading => lines.extend([Line::default(), spans![label.bold(), format!("  {text}")]]),
            Weight::Plain => lines.push(labelled(&label, text)),
            Weight::Warning => lines.push(labelled(&label, spans![text.yellow()])),
        }
    }
    lines
}
