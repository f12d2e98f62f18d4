//! Whatever is pressed, at whatever size, nothing panics and the store stays sound.

use super::driver::{Driver, key};
use crate::support::{POSITIONS, Sandbox};
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const KEYS: &str = "Enter Enter Enter Enter Enter Esc Esc Tab Tab Space Up Down Left PgDn Backspace Ctrl-u j j j k h l g G \
                    1 2 2 2 2 3 3 4 5 s s S S e e f E K p p u U x w d A C b a a n o / < > [ ] X L R y M : ? 0 é 日";
const PASTES: [&str; 8] = [
    "qty * 2",
    "publish",
    "self",
    "r9,1,2",
    "qty > 1",
    "\x1b[2J\n\t",
    "日本語\u{301}\u{200d}",
    "9999999999999999999999999999",
];
const SIZES: [(u16, u16); 7] = [(80, 24), (80, 24), (81, 25), (150, 24), (300, 90), (1, 1), (0, 0)];

fn mash(driver: &mut Driver, seed: u64, events: u64) {
    let keys: Vec<&str> = KEYS.split_whitespace().collect();
    for step in 0..events {
        let draw = |salt: u64, below: usize| xxh3_64_with_seed(&(step * 8 + salt).to_le_bytes(), seed) as usize % below;
        let column = draw(2, 90) as u16;
        let row = draw(3, 30) as u16;
        let modifiers = KeyModifiers::NONE;
        let kind = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown][draw(4, 2)];
        match draw(0, 30) {
            0 => driver.size = SIZES[draw(1, SIZES.len())],
            1 | 2 => driver.app.handle(Event::Paste(PASTES[draw(1, PASTES.len())].into())),
            3 => driver.app.handle(Event::Mouse(MouseEvent { kind, column, row, modifiers })),
            _ => driver.app.handle(key(keys[draw(1, keys.len())])),
        }
        // Some frames are drawn while their rows are still being read.
        driver.draw();
        if draw(5, 4) > 0 {
            driver.app.settle();
        }
    }
    driver.frame();
}

#[test]
fn random_keys_on_the_demo() {
    let sandbox = Sandbox::new();
    mash(&mut Driver::demo(&sandbox), 0, 500);
    sandbox.run("verify").exits(0);
}

#[test]
fn random_keys_on_awkward_rows() {
    let seeds = std::env::var("SCREEN_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 1..=seeds {
        let sandbox = Sandbox::with(POSITIONS);
        let long = "長い".repeat(300);
        let rows = format!(
            "id,qty,price\nr1,1O,-1\nr2,1,\"1,250\"\nr3,1,1\nr3,2,1\nr4,1,1\nr4,1,1\n{long},{long},1\n\"open\n,,\n\x1b,\0,\t\n"
        );
        sandbox.import("day.csv", [rows.as_bytes(), b"\xff,1,1\n"].concat(), "--expect-total value=9", 3);
        sandbox.import("empty.csv", "id,qty,price\n", "", 3);
        sandbox.import("good.csv", "id,qty,price\nr1,1,1\n", "", 0);
        mash(&mut Driver::open(&sandbox, "steward", "positions/day"), seed, 600);
        sandbox.run("verify").exits(0);
    }
}
