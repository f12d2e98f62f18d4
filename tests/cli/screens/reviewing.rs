//! Holding rows back, signing several things at once, notes and handover, key by key.

use super::driver::Driver;
use crate::support::{POSITIONS, Sandbox};
use lazaret::State;
use serde_json::json;

const DAY: &str = "positions/day";
const THREE_BAD: &str = "id,qty,price\nr1,x,1\nr2,y,20\nr3,z,400\n";

fn proposed(rows: &str, fixes: &[&str]) -> (Sandbox, Driver) {
    let sandbox = Sandbox::with(POSITIONS);
    sandbox.import("day.csv", rows, "", 3);
    for fix in fixes {
        sandbox.json(&format!("propose {DAY} {fix} --reason checked --as steward"), 0);
    }
    let mut driver = Driver::open(&sandbox, "reviewer", DAY);
    driver.size = (80, 24);
    driver.press("3");
    (sandbox, driver)
}

#[test]
fn a_row_is_opened_whole_and_held_back_while_the_totals_follow() {
    let (sandbox, mut driver) = proposed(THREE_BAD, &["--column qty --set qty=1"]);
    driver.shows("USD +421.00").press("x").shows("go to one of its rows");
    driver.press("Enter j Enter").shows("qty y → 1").shows("Row 2, line 3: quarantined").press("Esc");
    driver.press("x").shows("1 held back · the rest: value USD +401.00").press("x").lacks("held back");
    driver.press("x Esc a").shows("Approve part").paste("it is 3").press("Enter").shows("in part");
    driver.shows("held back  line 3 (r2): it is 3").lacks("row 2");

    let answer = &sandbox.json("proposals 1", 0)["answer"];
    assert_eq!((&answer["held_back"], &answer["reason"]), (&json!([2]), &json!("it is 3")));
}

#[test]
fn rows_that_depend_on_each_other_are_held_back_one_after_the_other() {
    let (_sandbox, mut driver) = proposed("id,qty,price\nr1,1,1\nr1,2,1\nr3,1,-1\n", &["--row 1,2,3 --exclude"]);
    let to_first_conflict = if driver.press("Enter").text().contains("▸ line 4") { "j" } else { "" };
    driver.press(to_first_conflict).press("x").shows("cannot be approved in part").press("a").lacks("Approve part");
    driver.press("j x a").paste("which one?").press("Enter");
    assert_eq!(driver.status(DAY).rows.quarantined, 2);
}

#[test]
fn marked_proposals_are_approved_together_after_a_preview() {
    let (sandbox, mut driver) =
        proposed(THREE_BAD, &["--row 1 --set qty=1", "--row 2 --set qty=1", "--row 3 --set qty=1"]);
    driver.press("Space j Space").shows("2 marked").press("a").shows("Approve 2 proposals?").shows("USD +400.00");
    driver.lacks("USD +20.00").press("Enter").shows("Approved 2 proposals: 1, 3").lacks("marked");
    assert_eq!(sandbox.json("proposals", 0)["proposal"], 2);
}

#[test]
fn a_note_is_shown_beside_its_row_and_in_release_and_history() {
    let (_sandbox, mut driver) = proposed(THREE_BAD, &["--row 2 --set qty=1"]);
    driver.press("Enter N").shows("Note on line 3 (r2)").paste("ticket 7").press("Enter").refresh().shows("✎ ticket 7");
    driver.press("4 G").shows("row 2 (r2): ticket 7").press("N").paste("late").press("Enter").refresh();
    driver.press("5").shows("✎ noted").shows("late");
}

#[test]
fn only_the_previewed_revisions_are_published() {
    let sandbox = Sandbox::with(POSITIONS);
    let deliver =
        |name: &str, qty: u8, more: &str| sandbox.import(name, format!("id,qty,price\nr1,{qty},1\n"), more, 0);
    deliver("a.csv", 1, "");
    deliver("b.csv", 2, "");
    let mut driver = Driver::open(&sandbox, "reviewer", "positions/a");
    driver.press("4 A").shows("Publish 2 batches of positions?").shows("positions/b@1").shows("USD 2.00");

    deliver("b.csv", 3, "--revise --reason again");
    deliver("c.csv", 4, "");
    driver.paste("publish").press("Enter").shows("Published 1 batch of positions, but not these");
    let states = ["a", "b", "c"].map(|name| driver.status(&format!("positions/{name}")).state);
    assert_eq!(states, [State::Published, State::Ready, State::Ready]);
}

#[test]
fn a_refusal_that_a_flag_overrules_has_a_key() {
    let sandbox = Sandbox::with(POSITIONS);
    sandbox.import("a.csv", "id,qty,price\nr1,1,1\n", "--publish", 0);
    sandbox.write("c.toml", POSITIONS.replace("scale = 2", "scale = 3"));
    sandbox.import("b.csv", "id,qty,price\nr1,2,1\n", "", 0);
    std::fs::create_dir_all(sandbox.path("releases/positions/versions/b/v4")).unwrap();

    let mut driver = Driver::open(&sandbox, "reviewer", "positions/b");
    driver
        .press("4")
        .shows("m allows it")
        .shows("m allow  ")
        .lacks("all ready")
        .press("p")
        .lacks("to confirm")
        .press("s")
        .shows("no other store's folder");
    driver.press("m").shows("u allows it").press("u p").shows("although").paste("publish").press("Enter");
    assert_eq!(driver.status("positions/b").release.unwrap().number, 5);
}

#[test]
fn a_colleagues_draft_is_seen_and_taken_over_and_both_stay_its_authors() {
    let (sandbox, _) = proposed(THREE_BAD, &[]);
    let mut first = Driver::open(&sandbox, "first", DAY);
    let mut second = Driver::open(&sandbox, "second", DAY);
    second.press("T").shows("nobody else has a draft");
    first.press("e 2 Enter e 3 Enter");
    second.refresh().shows("first (2 rows)").press("T").shows("qty y → 3").press("Enter").refresh();
    second.shows("2 staged").lacks("Also drafting");
    first.propose().shows("taken over");

    second.propose();
    sandbox.run("approve 1 --as first").exits(5);
    sandbox.json("approve 1 --except-row 2 --reason 'it is 4' --as third", 0);
    let mut first = Driver::open(&sandbox, "first", DAY);
    first.shows("third held back line 3 (r2) of proposal 1: it is 4").press("b").shows("1 staged").propose();
    sandbox.run("approve 2 --as second").exits(5);
}

#[test]
fn triage_shows_a_note_beside_its_row_until_the_file_is_replaced() {
    let (sandbox, mut driver) = proposed(THREE_BAD, &[]);
    driver.press("2 N").shows("Note on line 2 (r1)").paste("ticket 7").press("Enter").refresh().shows("✎ ticket 7");
    sandbox.import("day.csv", "id,qty,price\nr9,x,1\n", "--revise --reason other", 3);
    driver.refresh().lacks("✎ ticket 7").shows("row 1 (r1) of delivery 1: ticket 7");
}

#[test]
fn a_refused_value_is_warned_of_and_gives_way_to_the_suggestion() {
    let (sandbox, _) = proposed("id,qty,price\nr1,3OO,1\n", &["--row 1 --set qty=4000"]);
    Driver::open(&sandbox, "steward", DAY).press("3").shows("a approve as self");
    sandbox.run("decline 1 --reason misread --as reviewer").exits(0);
    let mut driver = Driver::open(&sandbox, "steward", DAY);
    driver.press("2 b").shows("repeats what was refused").shows("misread").lacks("Nothing is left");
    driver.press("p").shows("repeats what was refused").press("Esc s").shows("qty=300").lacks("repeats what");
}

#[test]
fn the_ready_batches_of_every_dataset_are_published_at_once() {
    let sandbox = Sandbox::with(POSITIONS);
    sandbox.import("a.csv", "id,qty,price\nr1,1,1\n", "", 0);
    sandbox.write("c.toml", POSITIONS.replace("positions", "trades"));
    sandbox.import("b.csv", "id,qty,price\nr1,2,1\n", "", 0);
    let mut driver = Driver::open(&sandbox, "reviewer", "positions/a");
    driver.press("4").shows("first of this batch").press("E").shows("Publish 2 batches of positions, trades?");
    driver.paste("publish").press("Enter");
    assert_eq!(["positions/a", "trades/b"].map(|it| driver.status(it).state), [State::Published; 2]);
}

#[test]
fn an_excluded_row_says_who_left_it_out_and_why() {
    let (sandbox, _) = proposed("id,qty,price\nr1,1,1\nr2,x,1\n", &["--row 2 --exclude"]);
    sandbox.run("approve 1 --as reviewer").exits(0);
    let mut driver = Driver::open(&sandbox, "steward", DAY);
    driver.press("2 j").shows("excluded by #1, of steward: checked").shows("I brings this row back").lacks("fixed by");
}
