//! Rows that another batch has too, on screen.

use super::driver::Driver;
use crate::support::{POSITIONS, Sandbox};

fn two_days(more: &str, second: &str, options: &str, code: i32) -> Sandbox {
    let sandbox = Sandbox::with(&format!("{POSITIONS}gates.unique = ['id']\n{more}"));
    sandbox.import("a.csv", "id,qty,price\nr1,1,10\nr2,2,10\n", "--publish", 0);
    sandbox.import("b.csv", format!("id,qty,price\n{second}"), options, code);
    sandbox
}

#[test]
fn an_amended_row_is_shown_beside_the_other_batchs() {
    let sandbox = two_days("", "r3,3,10\nr1,5,10\n", "", 3);
    let mut driver = Driver::open(&sandbox, "steward", "positions/b");
    driver.press("Enter").shows("a, line 2   here").shows("≠ qty");
    driver.shows("correct the other batch").press("d").shows("it would not be complete");
}

#[test]
fn repeats_are_dismissed_by_their_suggestion() {
    let sandbox = two_days("", "r1,1,10\nr2,2,10\nr3,3,10\n", "", 3);
    let mut driver = Driver::open(&sandbox, "steward", "positions/b");
    driver.press("Enter").shows("repeats a row of positions/a").press("S Enter").propose();
    assert_eq!(sandbox.json("approve 1 --as reviewer", 0)["complete"], true);
}

#[test]
fn a_retraction_warns_of_the_hole_and_triage_takes_the_rows_back() {
    let sandbox = two_days("batch.overlap = 'dismiss'", "r2,2,10\nr3,3,10\n", "--publish", 0);
    let mut driver = Driver::open(&sandbox, "reviewer", "positions/a");
    driver.press("4 X").shows("It has rows of positions/b").paste("wrong").press("Enter");
    driver.shows("Now positions/b lacks 1 row");

    let mut driver = Driver::open(&sandbox, "steward", "positions/b");
    driver.press("1").shows("lacks 1 row").press("4").shows("no published batch has 1 row");
    driver.press("2").shows("takes them back").press("C Enter").propose();
    assert_eq!(sandbox.json("approve 1 --as reviewer", 0)["rows"]["accepted"], 2);
}
