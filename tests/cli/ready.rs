//! Publishing all ready batches of a dataset.

use crate::support::{ONE_BAD_ROW, POSITIONS, Sandbox};
use serde_json::json;

#[test]
fn ready_batches_go_in_the_order_of_their_days_and_a_refusal_stops_no_other() {
    let sandbox = Sandbox::with(POSITIONS);
    let rows = |qty: u8| format!("id,qty,price\nr1,{qty},1\n");
    for (qty, day) in (1..).zip(["04.01.2027", "30.12.2026", "31.12.2026"]) {
        sandbox.import("in.csv", rows(qty), &format!("--batch {day}"), 0);
    }
    sandbox.import("in.csv", ONE_BAD_ROW, "--batch 29.12.2026", 3);
    sandbox.import("in.csv", rows(9), "--batch 31.12.2026 --revise --reason r --as reviewer", 0);

    let lines = sandbox.objects("publish positions --ready --as reviewer", 5);
    let batches = Vec::from_iter(lines.iter().map(|it| it["batch"].clone()));
    assert_eq!(json!(batches), json!(["positions/30.12.2026", null, "positions/04.01.2027"]));
    assert!(lines[1]["error"]["message"].as_str().unwrap().starts_with("positions/31.12.2026@2"));

    assert_eq!(sandbox.json("publish positions --ready --as other", 0)["state"], "published");
    sandbox.run("publish positions --ready").exits(0).says("No batch of positions is ready");
    for mistake in ["publish positions", "publish positions/30.12.2026 --ready", "publish nothing --ready"] {
        sandbox.run(mistake).exits(2);
    }
}
