//! Where a delivery is cut into blocks changes no verdict.

use crate::contract::Contract;
use crate::model::Actor;
use crate::ops::{Desk, Import, RowRef};
use crate::revision::Selection;
use crate::stored::Stored;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use std::sync::Arc;

const CONTRACT: &str = r#"
name = "t"
key = ["id"]
totals = ["amount"]
source.footer = "^Trailer"
gates.trailer_rows = 'count (\d+)'
columns.id.type = "integer"
columns.amount = { type = "decimal", scale = 3 }
columns.note = { type = "text", required = false }
"#;

/// `#` stands for an id, and `~` for a byte that is not UTF-8.
const CSV_LINES: &[&str] = &[
    "#,1.50,a",
    "#,2,",
    "#,1.250,b",
    "#,\"1,5\",c",
    "#,bad,d",
    "#,3,\"two\nlines\"",
    "#,3,\"a \"\"b\"\", c\"",
    "#,4,\"open",
    "#,4,shut\"",
    "\"#\"x,5,e",
    "#,6",
    "#,7,f,g",
    "#,8,h,",
    "",
    ",,",
    "id,amount,note",
    "#,9,M~ller",
    "\"",
    "#,1,\"\n\n\"",
];
const JSON_RECORDS: &[&str] = &[
    r#"{"id":#,"amount":1.5}"#,
    r#"{"id":#,"amount":2,"note":"a},{\"id\":1}]"}"#,
    r#"{"amount":"1.250","id":#}"#,
    r#"{"id":#,"amount":"bad"}"#,
    r#"{"id":#,"amount":1,"amount":2}"#,
    r#"{"id":#,"amount":"#,
    r#"{"id":#,"note":"open"#,
    r#"{"id":#,"amount":NaN}"#,
    r#"{"id":#,"amount":1e2,"more":[1,{"a":2}]}"#,
    r#"{"id":#,"amount":3,"note":"M~ller"}"#,
    "{\n    \"id\": #,\n    \"amount\": 4\n  }",
    "12.5",
    "null",
    "",
];

fn records(shapes: &'static [&'static str]) -> impl Strategy<Value = Vec<String>> {
    let record = (select(shapes), 0..40u8).prop_map(|(shape, id): (&str, u8)| shape.replace('#', &id.to_string()));
    prop::collection::vec(record, 0..25)
}

fn verdict(import: &Import) -> Value {
    let snapshot = Desk::new("", Actor::current(None)).check(import).unwrap();
    let mut rows = Vec::new();
    let mut raw = Vec::new();
    let keep = |row| {
        rows.push(row);
        Ok(())
    };
    snapshot.rows(&Selection::default(), keep).unwrap();
    snapshot.write_raw(&mut raw).unwrap();
    assert_eq!(raw, std::fs::read(&import.file).unwrap());
    assert_eq!(rows.len() as u64, snapshot.status.rows.received);
    let framing = snapshot.reader.delivery.framing.to_stored();
    let by_key = Vec::from_iter((0..40).map(|id| snapshot.find(&RowRef::Key(vec![id.to_string()])).ok()));
    json!({ "status": snapshot.status, "rows": rows, "framing": framing, "by_key": by_key })
}

fn assert_same_at_every_size(name: &str, text: &str, source: &str, block_bytes: usize) {
    let folder = tempfile::tempdir().unwrap();
    let bytes: Vec<u8> = text.bytes().map(|byte| if byte == b'~' { 0xfc } else { byte }).collect();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let contract = Contract::parse(&format!("{CONTRACT}{source}"), "test", &|_, _| Ok(Vec::new())).unwrap();
    let import = Import::new(folder.path().join(name), Arc::new(contract));
    let whole = verdict(&import);
    for block_bytes in [1, block_bytes] {
        assert_eq!(verdict(&Import { block_bytes, ..import.clone() }), whole, "at {block_bytes} bytes:\n{text}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn delimited(
        title in select(&["", "Report\n\n", "\u{feff}"][..]),
        lines in records(CSV_LINES),
        footer in select(&["", "\n", "\nTrailer count 3\n\n7,1,late\n"][..]),
        newline in select(&["\n", "\r\n", "\r"][..]),
        source in select(&["", "source.multiline = true"][..]),
        size in 2..200usize,
    ) {
        let text = format!("{title}id,amount,note\n{}{footer}", lines.join("\n")).replace('\n', newline);
        assert_same_at_every_size("a.csv", &text, source, size);
    }

    #[test]
    fn keys_that_mostly_ascend(
        strays in prop::collection::vec((0..30usize, 0..40usize, 1..3u8), 0..4),
        size in 2..60usize,
    ) {
        let mut lines = Vec::from_iter((0..40).filter(|id| id % 4 != 0).map(|id| format!("{id},1,")));
        strays.into_iter().for_each(|(at, id, amount)| lines.insert(at, format!("{id},{amount},")));
        assert_same_at_every_size("a.csv", &format!("id,amount,note\n{}", lines.join("\n")), "", size);
    }

    #[test]
    fn json_lines(
        lines in records(JSON_RECORDS),
        footer in select(&["", "\n", "\nTrailer count 3\n"][..]),
        newline in select(&["\n", "\r\n"][..]),
        size in 2..200usize,
    ) {
        assert_same_at_every_size("a.jsonl", &format!("{}{footer}", lines.join("\n")).replace('\n', newline), "", size);
    }

    #[test]
    fn json_array(
        records in records(JSON_RECORDS),
        (gap, last_gap) in select(&[("", ""), (" ", " "), ("\n  ", "\n"), ("\n", "\n")][..]),
        is_nested: bool,
        cut in select(&[0, 0, 1, 9][..]),
        size in 2..200usize,
    ) {
        let array = format!("[{gap}{}{last_gap}]", records.join(&format!(",{gap}")));
        let (text, source) = match is_nested {
            true => (format!("{{\"rows\":{array},\n\"count\":3}}"), "source.records = \"/rows\""),
            false => (array, ""),
        };
        assert_same_at_every_size("a.json", &text[..text.len().saturating_sub(cut)], source, size);
    }
}
