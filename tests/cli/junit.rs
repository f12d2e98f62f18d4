//! `check --format junit`.

use crate::support::{POSITIONS, Sandbox};
use quick_xml::events::Event;
use regex::Regex;
use std::collections::BTreeMap;

/// By `group name`: `passed`, or the result's type and message.
fn results(contract: &str, rows: impl AsRef<[u8]>, options: &str, code: i32) -> BTreeMap<String, String> {
    let sandbox = Sandbox::with(contract);
    sandbox.write("d.csv", rows);
    let xml = sandbox.run(&format!("check d.csv --contract c.toml --format junit {options}")).exits(code).stdout;

    let is_xml_char = |c: char| matches!(c, '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
    assert!(xml.chars().all(is_xml_char), "{xml}");
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().unwrap() != Event::Eof {}

    let case =
        r#"<testcase classname="\w+\.(\w+)" name="([^"<]*)" time="0"(?:/>|>\s*<\w+ type="(\w+)" message="([^"<]*)">)"#;
    let result = |it: regex::Captures<'_>| {
        let outcome = it.get(3).map_or("passed".into(), |kind| format!("{}: {}", kind.as_str(), &it[4]));
        (format!("{} {}", &it[1], &it[2]), outcome)
    };
    let all: BTreeMap<_, _> = Regex::new(case).unwrap().captures_iter(&xml).map(result).collect();
    let failures = all.values().filter(|it| it.starts_with("held")).count();
    assert!(xml.contains(&format!(r#"tests="{}" failures="{failures}""#, all.len())), "{xml}");
    assert_eq!(failures > 0, code == 3, "{xml}");
    all
}

fn with_rules() -> String {
    let more = "rules.small.check = 'qty < 10'\nrules.cheap = { check = 'price < 60', severity = 'warn' }\n\
                rules.moved.check = 'price < 2 * previous(price)'\ngates.rows.min = 1\ngates.unique = ['id']\n\
                gates.volume.tolerance = '10%'";
    format!("{POSITIONS}{more}")
}

#[test]
fn only_what_ran_on_every_row_passes() {
    let all = results(&with_rules(), "id,qty,price\nr1,2,100\nr2,3,50\n", "", 0);
    let passed: Vec<&str> = all.iter().filter(|(_, it)| *it == "passed").map(|(name, _)| name.as_str()).collect();
    let expected = "columns id, columns price, columns qty, columns value, gates columns, gates decimal_mark, \
                    gates empty, gates rows, rows key, rows lines, rules small";
    assert_eq!(passed.join(", "), expected);
    assert!(all["rules cheap"].starts_with("warning: warns on 1 of 2 rows; line 2"));
    assert_eq!(all["rules moved"], "not_run: not run on 2 of 2 rows, for want of a value");
    assert!(all["gates volume"].contains("no store") && all["gates unique:id"].contains("no store"));

    let all = results(&with_rules(), "id,qty,price\nr1,2,1\nr2,bad,50\nr1,3,1\n", "--expect-rows 4", 3);
    assert!(all["columns qty"].starts_with("held: holds 1 of 3 rows; line 3: qty: &quot;bad&quot;"));
    assert!(all["rows key"].starts_with("held: holds 2 of 3 rows") && all["gates expect_rows"].starts_with("held"));
    assert_eq!(all["rules small"], "not_run: not run on 1 of 3 rows, for want of a value");
    assert_eq!(all["columns value"], all["rules small"]);
}

#[test]
fn nothing_passes_of_a_file_that_was_not_read_whole() {
    for (rows, options) in [("id,qty\nr1,1\n", ""), ("id,qty,price\n", ""), ("id,qty,price\nr1,x,1\n", "--fail-fast")] {
        let all = results(&with_rules(), rows, options, 3);
        let passes = |(name, result): &(&String, &String)| *result == "passed" && !name.starts_with("gates");
        assert_eq!(all.iter().find(passes), None, "{rows}");
        assert!(all.contains_key("gates rows"));
    }
}

#[test]
fn any_text_gives_valid_xml_and_so_does_an_error() {
    let contract = format!("{POSITIONS}rules.\"<a>&\\\"\\u0001\".check = 'qty < 0'");
    let rows = ["id,qty,price\nr1,]]><&\u{1}\u{ffff}\u{1b},1\nr2,1,1\nr3,".as_bytes(), b"\xff,1\n"].concat();
    let all = results(&contract, rows, "", 3);
    assert!(all["columns qty"].contains("]]&gt;&lt;&amp;␁"));
    assert!(all["rules &lt;a&gt;&amp;&quot;␁"].starts_with("held"));

    let all = results("name = <", "", "", 2);
    assert!(all["check d.csv"].starts_with("error: "));
}

#[test]
fn no_gate_passes_that_could_not_read_a_row() {
    let contract = "name = 't'\ncolumns.amt = { type = 'decimal', scale = 2, required = false }\n\
                    columns.d = { type = 'date', required = false }\ncolumns.n.type = 'text'\n\
                    gates = { ordered.column = 'd', not_after_receipt = 'd', balance.column = 'amt', \
                    max_gap = { column = 'd', gap = '3d' }, rows.min = 1 }";
    let on_time = ["ordered:d", "max_gap:d", "not_after_receipt:d"];
    let on_amounts = ["balance:amt", "decimal_mark"];
    for (row, code, has_time, has_amount) in [
        ("0,2026-01-02,b", 0, true, true),
        ("0,2026-01-02,", 3, true, true),
        (",,b", 0, false, true),
        ("x,2026-01-02,b", 3, true, false),
        ("0,2099-99-01,b", 3, false, true),
        ("0,2026-01-02,b,c,d", 3, false, false),
    ] {
        let all = results(contract, format!("amt,d,n\n0,2026-01-01,a\n{row}\n"), "", code);
        for (gates, has_run) in [(&on_time[..], has_time), (&on_amounts, has_amount), (&["rows"], true)] {
            let expected = if has_run { "passed" } else { "not_run: not run on 1 row, for want of a value" };
            gates.iter().for_each(|gate| assert_eq!(all[&format!("gates {gate}")], expected, "{gate} with {row}"));
        }
    }
}
