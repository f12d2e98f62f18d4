//! A frame as a picture that looks the same in every renderer and with any font.
//!
//! Renderers such as librsvg ignore a list of positions on a text, and its `textLength`. So each character is an
//! element of its own, and borders and bars are shapes, which join whatever the font's line height.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

/// A character's size, and the margin, in pixels.
const WIDTH: usize = 9;
const HEIGHT: usize = 18;
const MARGIN: usize = 14;
const PAPER: &str = "#14171f";

fn ink(cell: &Cell) -> &'static str {
    match cell.fg {
        Color::Red => "#f47a85",
        Color::Green => "#8fd18b",
        Color::Cyan => "#62c9e0",
        Color::Magenta => "#c99af5",
        _ => "#d9dee9",
    }
}

/// The path of some equal border characters, from the top left corner of the first.
fn border(symbol: &str, count: usize) -> Option<String> {
    Some(match (symbol, count) {
        ("─", _) => format!("m0 9.5h{}", count * WIDTH),
        ("│", 1) => "m4.5 0v18".into(),
        ("╭", 1) => "m4.5 18v-4q0-4.5 4.5-4.5".into(),
        ("╮", 1) => "m4.5 18v-4q0-4.5-4.5-4.5".into(),
        ("╰", 1) => "m4.5 0v5q0 4.5 4.5 4.5".into(),
        ("╯", 1) => "m4.5 0v5q0 4.5-4.5 4.5".into(),
        _ => return None,
    })
}

/// How much of a bar's character is inked.
fn shade(symbol: &str) -> Option<&'static str> {
    [("█", "1"), ("▓", ".75"), ("▒", ".55"), ("░", ".35")].into_iter().find(|it| it.0 == symbol).map(|it| it.1)
}

/// Cells of one style, from their top left corner. Within their group, 0 is the baseline.
fn styled_run(cells: &[Cell], mut x: usize, y: usize) -> String {
    let has = |modifier| cells[0].modifier.contains(modifier);
    let mut ink = ink(&cells[0]);
    let mut svg = String::new();
    if has(Modifier::REVERSED) {
        svg += &format!(r#"<rect x="{x}" y="{y}" width="{}" height="{HEIGHT}" fill="{ink}"/>"#, cells.len() * WIDTH);
        ink = PAPER;
    }

    let mut marks = String::new();
    let joins = |a: &Cell, b: &Cell| a.symbol() == b.symbol() && (a.symbol() == "─" || shade(a.symbol()).is_some());
    for same in cells.chunk_by(joins) {
        let symbol = same[0].symbol();
        let width = same.len() * WIDTH;
        if let Some(path) = border(symbol, same.len()) {
            marks += &format!(r#"<path d="M{x} -14{path}" fill="none" stroke="{ink}"/>"#);
        } else if let Some(shade) = shade(symbol) {
            marks += &format!(r#"<rect x="{x}" y="-12" width="{width}" height="14" opacity="{shade}"/>"#);
        } else if symbol != " " {
            marks += &format!(r#"<text x="{x}">{}</text>"#, symbol.replace('&', "&amp;").replace('<', "&lt;"));
        }
        x += width;
    }

    if !marks.is_empty() {
        let weight = if has(Modifier::BOLD) { r#" font-weight="bold""# } else { "" };
        let dim = if has(Modifier::DIM) { r#" opacity=".6""# } else { "" };
        svg += &format!(r#"<g transform="translate(0 {})" fill="{ink}"{weight}{dim}>{marks}</g>"#, y + 14);
    }
    svg
}

pub fn svg(frame: &Buffer, title: &str) -> String {
    let columns = usize::from(frame.area.width);
    let width = columns * WIDTH + 2 * MARGIN;
    let height = usize::from(frame.area.height) * HEIGHT + 2 * MARGIN;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" \
         font-family=\"Menlo, 'DejaVu Sans Mono', Consolas, monospace\" font-size=\"15\">\n\
         <title>{title}</title>\n<rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"{PAPER}\"/>\n"
    );
    for (row, cells) in frame.content.chunks(columns).enumerate() {
        let mut x = MARGIN;
        for run in cells.chunk_by(|a, b| (a.fg, a.modifier) == (b.fg, b.modifier)) {
            svg += &styled_run(run, x, MARGIN + row * HEIGHT);
            x += run.len() * WIDTH;
        }
        svg.push('\n');
    }
    svg + "</svg>\n"
}
