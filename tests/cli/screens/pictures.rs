//! Each screen of the demo at several sizes.

use super::driver::Driver;
use crate::support::Sandbox;
use ratatui::style::{Color, Modifier};

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 32), (180, 40)];

/// Each picture's name, and the keys that lead to it from the one before.
const TOUR: [(&str, &str); 14] = [
    ("inbox", ""),
    ("summary", "s"),
    ("batches", "s 1 g"),
    ("triage", "Enter"),
    ("help", "?"),
    ("editor", "Esc e 1 2 5 0"),
    ("preview", "Esc S"),
    ("conflict", "Enter j j j j j"),
    ("gate", "j"),
    ("release_blocked", "4"),
    ("approvals", "3"),
    ("release_ready", "j R a Enter 4"),
    ("history", "5"),
    ("palette", ": c o"),
];

#[test]
fn every_screen_at_every_size() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::demo(&sandbox);
    for (name, keys) in TOUR {
        driver.press(keys);
        let mut sized = |size| {
            driver.size = size;
            driver.text()
        };
        insta::assert_snapshot!(name, SIZES.map(&mut sized).join("\n"));
    }
}

#[test]
fn a_small_window_gets_a_notice_and_no_colour_keeps_the_cursor() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::demo(&sandbox);
    driver.app.has_colour = false;
    let frame = driver.press("1 g Enter").frame();
    assert!(frame.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    assert!(frame.content.iter().any(|cell| cell.symbol() == "▸" && cell.modifier.contains(Modifier::REVERSED)));
    driver.size = (79, 24);
    driver.shows("This window is 79×24; lazaret needs 80×24");
}
