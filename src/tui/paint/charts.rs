//! Bars and sparklines.

use ratatui::text::Span;

/// Parts of a whole in `room` columns. Every part that is there gets one.
pub fn bar(parts: &[(u64, Span<'static>)], room: usize) -> Vec<Span<'static>> {
    let whole: u128 = parts.iter().map(|(part, _)| u128::from(*part)).sum();
    let share = |part: u64| if part == 0 { 0 } else { (u128::from(part) * room as u128 / whole).max(1) as usize };
    let mut widths: Vec<usize> = parts.iter().map(|(part, _)| share(*part)).collect();
    let used: usize = widths.iter().sum();
    if let Some(widest) = widths.iter_mut().max().filter(|_| whole > 0) {
        *widest = (*widest + room).saturating_sub(used);
    }
    parts.iter().zip(widths).map(|((_, glyph), width)| Span::styled(glyph.content.repeat(width), glyph.style)).collect()
}

pub fn sparkline(values: &[u64]) -> String {
    let most = values.iter().copied().max().unwrap_or(0).max(1);
    values.iter().map(|value| ['_', '▁', '▂', '▃', '▄', '▅', '▆', '▇'][(value * 7).div_ceil(most) as usize]).collect()
}
