//! The files that are made from the screens. With `UPDATE_DOCS=1` these tests write them.

use super::driver::Driver;
use crate::support::Sandbox;
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use std::path::Path;

/// A character's width and height, and the margin, in pixels.
const CELL: (usize, usize) = (9, 18);
const MARGIN: usize = 14;
const PAPER: &str = "#14171f";

#[track_caller]
fn assert_current(file: &str, made: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, made).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|stored| stored == made);
    assert!(is_current, "{file} is stale; run `UPDATE_DOCS=1 cargo test --test cli screens::generated`");
}

fn ink(cell: &Cell) -> &'static str {
    match cell.fg {
        Color::Red => "#f47a85",
        Color::Green => "#8fd18b",
        Color::Cyan => "#62c9e0",
        Color::Magenta => "#c99af5",
        _ => "#d9dee9",
    }
}

/// Each character is placed by itself, so that no font can shift a column.
fn svg(frame: &Buffer) -> String {
    let columns = usize::from(frame.area.width);
    let rows = usize::from(frame.area.height);
    let width = columns * CELL.0 + 2 * MARGIN;
    let height = rows * CELL.1 + 2 * MARGIN;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" \
         font-family=\"Menlo, 'DejaVu Sans Mono', Consolas, monospace\" font-size=\"15\">\n\
         <title>The Triage screen of lazaret demo</title>\n<rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"{PAPER}\"/>\n"
    );
    for (row, cells) in frame.content.chunks(columns).enumerate() {
        let mut x = MARGIN;
        let y = MARGIN + row * CELL.1;
        for run in cells.chunk_by(|a, b| (a.fg, a.modifier) == (b.fg, b.modifier)) {
            let has = |modifier| run[0].modifier.contains(modifier);
            let mut fill = ink(&run[0]);
            if has(Modifier::REVERSED) {
                svg += &format!(
                    "<rect x=\"{x}\" y=\"{y}\" width=\"{}\" height=\"{}\" fill=\"{fill}\"/>\n",
                    run.len() * CELL.0,
                    CELL.1
                );
                fill = PAPER;
            }
            let inked = run.iter().enumerate().filter(|(_, cell)| cell.symbol() != " ");
            let (places, text): (Vec<String>, String) =
                inked.map(|(at, cell)| ((x + at * CELL.0).to_string(), cell.symbol())).unzip();
            let weight = if has(Modifier::BOLD) { " font-weight=\"bold\"" } else { "" };
            let shade = if has(Modifier::DIM) { " opacity=\".55\"" } else { "" };
            if !text.is_empty() {
                let places = places.join(" ");
                let text = text.replace('&', "&amp;").replace('<', "&lt;");
                svg += &format!("<text x=\"{places}\" y=\"{}\" fill=\"{fill}\"{weight}{shade}>{text}</text>\n", y + 14);
            }
            x += run.len() * CELL.0;
        }
    }
    svg + "</svg>\n"
}

#[test]
fn the_page_of_keys_is_current() {
    assert_current("docs/keys.md", &lazaret::tui::keys_page());
}

#[test]
fn the_screenshot_is_current() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::demo(&sandbox);
    driver.size = (124, 30);
    assert_current("assets/screenshot.svg", &svg(&driver.press("Enter j j S Enter g Enter s s s Tab Tab Tab").frame()));
}
