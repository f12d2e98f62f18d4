//! The files that are made from the screens. With `UPDATE_DOCS=1` these tests write them.

use super::driver::Driver;
use super::svg::svg;
use crate::support::Sandbox;
use std::path::Path;

#[track_caller]
fn assert_current(file: &str, made: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, made).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|stored| stored == made);
    assert!(is_current, "{file} is stale; run `UPDATE_DOCS=1 cargo test --test cli screens::generated`");
}

#[test]
fn the_page_of_keys_is_current() {
    assert_current("docs/keys.md", &lazaret::tui::keys_page());
}

#[test]
fn the_screenshots_are_current() {
    let sandbox = Sandbox::new();
    let mut driver = Driver::demo(&sandbox);
    driver.size = (124, 30);
    assert_current("assets/inbox.svg", &svg(&driver.frame(), "The Inbox of lazaret demo"));
    let frame = driver.press("1 g Enter j j S Enter g Enter s s s Tab Tab Tab").frame();
    assert_current("assets/screenshot.svg", &svg(&frame, "The Triage screen of lazaret demo"));
}
