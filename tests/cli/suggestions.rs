//! Suggestions, and the spreadsheet round trip.

use crate::support::{POSITIONS, Sandbox};
use serde_json::Value;

/// The suggestions for the first finding of each reject.
fn suggested(sandbox: &Sandbox, batch: &str) -> Vec<Vec<String>> {
    let values = |row: &Value| {
        row["findings"][0]["suggestions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["value"].as_str().unwrap().to_owned())
            .collect()
    };
    sandbox.objects(&format!("rejects {batch}"), 0).iter().map(values).collect()
}

#[test]
fn each_kind_of_slip_has_its_suggestion() {
    let isins: String = (0..300).map(|n| format!("XS{n:03}7654321\n")).collect();
    for (column, cell, expected) in [
        ("type = 'integer'", "\"1,250\"", &["1250"][..]),
        ("type = 'decimal', scale = 2", "\"1,250\"", &["1250", "1.25"]),
        ("type = 'integer'", "1O0", &["100"]),
        ("type = 'integer'", "5B", &[]),
        ("type = 'integer', max = 50", "1O0", &[]),
        ("type = 'decimal', scale = 2", "0.30000000000000004", &["0.3"]),
        ("type = 'decimal', scale = 2", "0.125", &["0.12", "0.13"]),
        ("type = 'date'", "03/04/2026", &["2026-04-03", "2026-03-04"]),
        ("type = 'date', format = '%m/%d/%Y'", "10/14/2024 as of 10/10/2024", &["2024-10-14", "2024-10-10"]),
        ("type = 'text', one_of = ['buy', 'sell']", "BUY", &["buy"]),
        ("type = 'text', one_of = ['buy', 'sell']", "sel", &["sell"]),
        ("type = 'text', one_of = ['A', 'B']", "C", &[]),
        ("type = 'text', identifier = 'isin'", "USO378331005", &["US0378331005"]),
        ("type = 'text', one_of_file = { path = 'list.csv', column = 'isin' }", "XS1237654312", &["XS1237654321"]),
    ] {
        let sandbox = Sandbox::with(&format!("name = 't'\ncolumns.n.type = 'integer'\ncolumns.x = {{ {column} }}"));
        sandbox.write("list.csv", format!("isin\n{isins}"));
        sandbox.import("b.csv", format!("n,x\n1,{cell}\n"), "", 3);
        assert_eq!(suggested(&sandbox, "t/b"), [expected], "{cell} as {column}");
        sandbox.run("propose t/b --suggested --reason r").exits(if expected.len() == 1 { 0 } else { 3 });
    }
}

#[test]
fn split_shifted_and_repeated_lines_have_suggestions() {
    let sandbox = Sandbox::with(POSITIONS);
    sandbox.import("b.csv", "id,qty,price\nr1,2,3,\nr2,4,\"5\nid,qty,price\nr3,1,1\nr3,1,1\nr4,1,1\nr5,1,1\n", "", 3);
    assert_eq!(suggested(&sandbox, "positions/b"), [["r1,2,3"], ["r2,4,5"], ["dismiss"], ["dismiss"]]);
    assert_eq!(sandbox.fix("positions/b", "--suggested")["totals"][0]["sum"], "29.00");
}

#[test]
fn the_control_total_picks_a_reading_and_an_approved_fix_comes_up_again() {
    let sandbox = Sandbox::with(POSITIONS);
    sandbox.import("a.csv", "id,qty,price\nr1,2,\"1,250\"\nr2,1,1\n", "--expect-total value=3.50", 3);
    assert_eq!(sandbox.fix("positions/a", "--suggested")["reconciled"], true);

    sandbox.import("b.csv", "id,qty,price\nr1,dozen,5\n", "--expect-total value=60", 3);
    assert_eq!(suggested(&sandbox, "positions/b"), [["12"]]);
    sandbox.fix("positions/b", "--suggested");
    sandbox.import("c.csv", "id,qty,price\nr7,dozen,9\n", "", 3);
    sandbox.run("rejects positions/c").says("12 (approved for this value in proposal 2)");
}

#[test]
fn a_worksheet_comes_back_as_one_proposal() {
    let sandbox = Sandbox::with(POSITIONS);
    sandbox.import("b.csv", "id,qty,price\n007,=1+1,5\nr2,1O,2\nr3,x,1\nr4,1\nr5,y,1\n", "", 3);
    let written = sandbox.run("rejects positions/b --format csv").exits(0).says("1 text cell").stdout;
    assert!(written.contains(",'=1+1,"), "{written}");
    sandbox.write("untouched.csv", &written);
    sandbox.run("propose positions/b --file untouched.csv --reason r").exits(2).says("has no fixes");

    sandbox.write("mixed.csv", "row,id,column,fix\n1,r2,qty,5\n");
    sandbox.run("propose positions/b --file mixed.csv --reason r").exits(2).says("row 1 does not have the id r2");

    // As a German spreadsheet saves it: semicolons, CRLF, another order, and the id's zeros gone.
    let checks: Vec<&str> = written.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect();
    let lines = ["5;r5;qty;;", "4;;;r4,1,3;", "3;r3;qty;;Exclude", "2;r2;qty;;suggested", "1;7;qty;2;"];
    let saved: String =
        lines.iter().zip(checks.iter().rev()).map(|(line, check)| format!("{line};{check}\r\n")).collect();
    sandbox.write("saved.csv", format!("Row;Id;Column;Fix;Action;Check\r\n{saved};;;;;\r\n"));
    sandbox.import("other.csv", "id,qty,price\na,x,1\nb,x,1\nc,x,1\nd,x,1\n", "", 3);
    sandbox.run("propose positions/other --file saved.csv --reason r").exits(4).says("line 3");

    let status = sandbox.fix("positions/b", "--file saved.csv");
    assert_eq!([&status["rows"]["accepted"], &status["rows"]["excluded"], &status["rows"]["quarantined"]], [3, 1, 1]);
    assert_eq!(status["totals"][0]["sum"], "33.00");
    assert_eq!(sandbox.json("propose positions/b --file saved.csv --reason checked --as steward", 0)["proposal"], 1);
}
