//! Parking, the file for the source, and its patch, on screen.

use super::triage::{held_under, proposed};
use crate::support::{ONE_BAD_ROW, POSITIONS};

const DAY: &str = "positions/day";

#[test]
fn a_row_is_parked_with_an_owner_and_a_date_that_is_checked() {
    let (_sandbox, mut driver) = held_under(POSITIONS, ONE_BAD_ROW);
    driver.press("P").paste("custody").press("Enter").paste("soon").press("Enter").shows("is not a day");
    driver.press("Backspace Backspace Backspace Backspace").paste("2027-02-01").press("Enter").shows("→ parked");
    assert_eq!(proposed(&mut driver), ["park for custody until 2027-02-01 [2]"]);
}

#[test]
fn rows_go_to_the_source_and_its_patch_names_what_it_cannot_take() {
    let (sandbox, mut driver) = held_under(POSITIONS, ONE_BAD_ROW);
    let file = sandbox.path("q.csv").display().to_string();
    driver.press("W").shows("positions-day-questions.csv").press("Ctrl-u").paste(&file).press("Enter");
    assert_eq!(sandbox.read("q.csv"), "id,qty,price\nr2,bad,50\n");
    driver.press("W Ctrl-u").paste(&file).press("Enter").shows("exists").press("Esc");

    sandbox.write("q.csv", "id,qty,price\nr9,1,1\nr2,4,50\n");
    driver.press("L").paste(&file).press("Enter").shows("line 2, id=r9: the batch has no such row").press("Enter");
    assert_eq!(proposed(&mut driver), ["set qty=4 [2]", "from the patch q.csv []"]);
}

#[test]
fn a_parked_row_has_its_topic_and_one_key_brings_it_back() {
    let (sandbox, mut driver) = held_under(POSITIONS, ONE_BAD_ROW);
    sandbox.fix(DAY, "--row 2 --park --owner custody");
    driver.refresh().press("0 /").paste("parked").press("Enter Enter").shows("parked for custody");
    driver.press("I").shows("Staged: include");
}

#[test]
fn a_parked_row_that_the_delivery_lacks_can_be_given_up() {
    let (sandbox, mut driver) = held_under(POSITIONS, ONE_BAD_ROW);
    sandbox.fix(DAY, "--row 2 --park");
    sandbox.import("day.csv", "id,qty,price\nr1,2,100\n", "--revise --reason resent", 0);
    driver.refresh().shows("lacks parked rows").press("O").shows("r2,bad,50").press("Enter Down Enter");
    driver.shows("Staged: give up id=r2").propose();
    assert_eq!(sandbox.json("approve 2 --as reviewer", 0)["complete"], true);
}

#[test]
fn parked_rows_are_counted_once_and_show_their_key_and_date_in_the_smallest_window() {
    let contract = "name = 'positions'\nkey = ['day', 'ticker']\n[columns]\nday.type = 'date'\nvenue.type = 'text'\n\
        desk.type = 'text'\nticker.type = 'text'\nclose = { type = 'decimal', scale = 2 }\n";
    let rows = "day,venue,desk,ticker,close\n2027-01-05,XNYS,rates,IBM,x\n2027-01-05,XNYS,rates,BMW,x\n2027-01-05,XNYS,rates,KO,1\n";
    let (sandbox, mut driver) = held_under(contract, rows);
    sandbox.fix(DAY, "--row 1,2 --park --owner custody --due 2027-01-07");
    driver.size = (80, 24);
    driver.refresh().press("0 /").paste("parked").press("Enter Enter").shows("BMW").shows("due 2027-01-07");
    driver.shows("L load patch").lacks("excluded").press("4").shows("1 of 3 accepted, 2 parked");
}

#[test]
fn a_parked_row_is_not_listed_among_the_excluded() {
    let (sandbox, _) = held_under(POSITIONS, "id,qty,price\nr1,1,1\nr2,x,1\nr3,y,1\n");
    sandbox.fix(DAY, "--row 2 --park");
    sandbox.fix(DAY, "--row 3 --exclude");
    let mut driver = super::driver::Driver::open(&sandbox, "steward", DAY);
    driver.press("2 j").shows("excluded · 1 row").shows("r3").lacks("r2").shows("1  excluded").shows("1  parked");
}
