//! The formula editor.

use super::triage::{held_under, proposed};
use crate::support::POSITIONS;

const PENCE: &str = "id,qty,price\nr1,1,1200\nr2,2,3400\nr3,3,5\n";

fn capped() -> String {
    POSITIONS.replace("gt = 0", "gt = 0, max = 1000")
}

#[test]
fn a_formula_is_previewed_on_every_row_and_total_and_then_staged() {
    let (sandbox, mut driver) = held_under(&capped(), PENCE);
    driver.press("f").shows("Formula for all 2 listed rows").shows("raw(price)").shows("regexp_replace(").lacks("✗");
    driver.paste("price / 100").shows("price 1200.00 → 12.00").shows("price 3400.00 → 34.00").shows("r2");
    driver.shows("USD +80.00").shows("ready to publish").lacks("regexp_replace(");
    driver.press("F1").shows("regexp_replace(").press("F1 Tab").shows("Formula for line 2").lacks("→ 34.00");

    driver.press("Tab Enter").shows("Staged: a formula for price, 2 rows");
    assert_eq!(proposed(&mut driver)[0], "set price to (price / 100) [1, 2]");
    assert_eq!(sandbox.json("approve 1 --as reviewer", 0)["totals"][0]["sum"], "95.00");
    sandbox.run("verify --reprocess").exits(0);
}

#[test]
fn a_formula_that_fails_says_why_and_on_which_row() {
    let (_sandbox, mut driver) = held_under(&capped(), PENCE);
    driver.press("f").paste("price / 3").shows("would round").shows("line 3 · r2").shows("r2,2,3400");
    driver.press("Enter").shows("Formula for").lacks("In your draft");
    driver.press("Ctrl-u").paste("prize / 100").shows("✗").shows("prize");
    driver.press("Ctrl-u").paste("price / 2").shows("✗ price").shows("line 3 · r2");

    let (_sandbox, mut driver) = held_under(&capped(), "id,qty,price\nr1,1,1200\nr2,1,1300\nr3,x,3400\n");
    driver.press("f").paste("price / 100").shows("1 row stays a reject for another cause, as at line 4");
}

#[test]
fn several_columns_get_a_formula_in_one_step() {
    let (_sandbox, mut driver) = held_under(&capped(), "id,qty,price\nr1,1 pc,1200\nr2,2 pc,3400\n");
    driver.press("f").paste("replace(raw(qty), ' pc', '')").press("Down").paste("price / 100");
    driver.press("Enter").shows("with draft USD 80.00").press("u").shows("2 open");
}

#[test]
fn the_preview_scrolls_and_the_last_formula_typed_wins() {
    let rows: String = (1..=60).map(|row| format!("r{row},1,{}\n", 10_000 - row * 100)).collect();
    let (_sandbox, mut driver) = held_under(&capped(), &format!("id,qty,price\n{rows}"));
    driver.size = (80, 24);
    driver.press("f").paste("price / 10").lacks("→ 400.00").press(&"PgDn ".repeat(20)).shows("→ 400.00");

    // Neither key waits for its preview, and Enter stages what is typed by then.
    ["0", "Enter"].into_iter().for_each(|name| driver.app.handle(super::driver::key(name)));
    driver.shows("with draft USD 4,170.00");
}

#[test]
fn a_formula_builds_on_what_is_staged_and_gives_way_to_a_later_fix() {
    let (_sandbox, mut driver) = held_under(&capped(), PENCE);
    driver.press("f").paste("price / 10").press("Enter Enter g f Tab").paste("price / 10").shows("120.00 → 12.00");
    driver.press("Enter g j e 7 Enter");
    let fixes = ["set price to (price / 10) [1]", "set price=120.00 [1]"];
    let later = ["set price to (price / 10) [1]", "set price=12.00 [1]", "set price=7 [2]"];
    assert_eq!(proposed(&mut driver), [&fixes[..], &later].concat());
}

#[test]
fn the_preview_lists_more_rows_than_a_proposal_describes() {
    let rows: String = (1..=1_201).map(|row| format!("r{row},1,2000\n")).collect();
    let (_sandbox, mut driver) = held_under(&capped(), &format!("id,qty,price\n{rows}"));
    driver.size = (120, 220);
    driver.press("f").paste("price / 100").press(&"PgDn ".repeat(8)).shows("line 1,202  r1201");
}
