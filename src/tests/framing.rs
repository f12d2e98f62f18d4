//! However a file is broken, its pieces are the file, every line is accounted for, and no block size changes a row.

use super::{PrintedOnFailure, mutate, parse, pick, run};
use crate::contract::Contract;
use crate::model::Cause;
use crate::source::{BLOCK_BYTES, Delivered, Framing, Layout, Reader, Records};
use crate::validate::{Lookback, Validator};
use fastrand::Rng;
use serde_json::{Value, json};
use std::ops::Range;

const COLUMNS: &str = r#"
name = "fuzz"
columns.id.type = "text"
columns.qty.type = "integer"
columns.note.type = "text"
columns.note.required = false
"#;
const NOTES: [&str; 10] = ["", "plain", "a,b", "a;b|c", "say \"so\"", "two\nlines", "a\n\nb", "é€", "}, {", "a\\b]"];
const TOKENS: [&str; 30] = [
    "\"",
    "\"",
    "\"\"",
    ",\"",
    "\",",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    ",",
    ";",
    "\t",
    " ",
    "\0",
    "\x1a",
    "\u{feff}",
    "\nTotal 3\n",
    "id,qty,note\n",
    "r9,9,x\n",
    "{",
    "}",
    "[",
    "]",
    ":",
    "\\",
    "\\ud800",
    "null",
    "1e999",
    "\"qty\":1,",
];

#[derive(Debug, PartialEq)]
struct SplitRow {
    line: u64,
    place: Range<usize>,
    values: Vec<Option<String>>,
    findings: Vec<Cause>,
}

#[derive(Debug, PartialEq)]
struct Split {
    layout: Layout,
    text: Vec<u8>,
    rows: Vec<SplitRow>,
    framing: Framing,
}

fn split(file: &Delivered, contract: &Contract, block_bytes: usize) -> Result<Split, String> {
    let validator = Validator { contract, lookback: &Lookback::default() };
    let test = |records: &Records<'_>| validator.all_read(records);
    let mut reader = Reader::open(file, contract, &test, block_bytes).map_err(|error| error.message)?;
    let mut all = Split { layout: reader.layout.clone(), text: vec![], rows: vec![], framing: Framing::default() };
    for piece in reader.by_ref() {
        let piece = piece.map_err(|error| error.message)?;
        let (block, framing) = validator.piece(&all.layout, &piece);
        let base = all.text.len();
        all.rows.extend(block.spans.iter().enumerate().map(|(index, span)| SplitRow {
            line: block.line(index).unwrap(),
            place: base + span.range().start..base + span.range().end,
            values: block.columns.iter().zip(&contract.fields).map(|(it, field)| it.text(index, field.kind)).collect(),
            findings: block.note(index).iter().flat_map(|note| &note.findings).map(|it| it.cause).collect(),
        }));
        all.framing.merge(framing);
        all.text.extend(piece.text);
    }

    // The text after a JSON array is kept for people to read, in whatever stretches the blocks make of it.
    all.framing.footer.retain(|_| !all.layout.is_json_array());
    all.framing.damage = reader.finish().1;
    Ok(all)
}

fn check_accounts(all: &Split) {
    let newline = all.layout.newline();
    let breaks = |text: &[u8]| text.iter().filter(|&&byte| byte == newline).count() as u64;
    assert!(all.rows.is_sorted_by(|a, b| a.place.end <= b.place.start), "rows overlap");
    for row in &all.rows {
        assert_eq!(row.line, 1 + breaks(&all.text[..row.place.start]), "the line of {row:?}");
    }

    let text = all.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&all.text);
    let framing = &all.framing;
    let is_whole = framing.damage.is_none() && all.layout.drift.is_empty();
    if !all.layout.is_json_array() {
        let in_rows: u64 = all.rows.iter().map(|row| 1 + breaks(&all.text[row.place.clone()])).sum();
        let margins = framing.title_lines + framing.header_lines + framing.footer_lines;
        let others = margins + framing.blank_lines + framing.aside.count();
        let lines = breaks(text) + u64::from(text.last().is_some_and(|&last| last != newline));
        assert!(in_rows + others == lines || text.is_empty(), "{lines} lines: {in_rows} in rows, and {framing:?}");
    } else if let Ok(Value::Array(records)) = serde_json::from_slice(text) {
        assert!(!is_whole || all.rows.len() == records.len(), "{} rows of {}", all.rows.len(), records.len());
    }

    for row in all
        .rows
        .iter()
        .filter(|row| all.layout.dialect().is_none() && all.layout.has_fields() && row.findings.is_empty())
    {
        let record = &all.text[row.place.clone()];
        serde_json::from_slice::<serde::de::IgnoredAny>(record).expect("an accepted record is JSON");
        if let Ok(Value::Number(qty)) = serde_json::from_slice::<Value>(record).map(|it| it["qty"].clone()) {
            assert!(qty.is_f64() || row.values[1] == Some(qty.to_string()), "{row:?}");
        }
    }
}

/// Checks a sound file against the records that it was made of, and then a mutation of it against itself.
fn check<const N: usize>(rng: &mut Rng, source: &str, name: &str, sound: &str, records: &[[String; N]]) {
    let contract = parse(&format!("{COLUMNS}{source}")).unwrap();
    let split_bytes = |bytes: &[u8], size| split(&Delivered::copy_of(bytes, name).unwrap(), &contract, size);
    let rows = split_bytes(sound.as_bytes(), rng.usize(1..200)).unwrap().rows;
    let read: Vec<Vec<String>> =
        rows.into_iter().map(|it| it.values.into_iter().map(Option::unwrap_or_default).collect()).collect();
    assert_eq!(read, records, "{source:?} on {sound:?}");
    for _ in 0..4 {
        let bytes = mutate(rng, sound.as_bytes(), &TOKENS);
        let _shown = PrintedOnFailure(format!("{source:?} on {name} {}", bytes.escape_ascii()));
        let whole = split_bytes(&bytes, BLOCK_BYTES);
        match (&split_bytes(&bytes, rng.usize(1..120)), &whole) {
            (Ok(cut), Ok(whole)) if cut.text == whole.text => {
                assert_eq!((&cut.rows, &cut.framing), (&whole.rows, &whole.framing))
            }
            (cut, whole) => assert_eq!(cut, whole),
        }
        if let Ok(whole) = whole {
            assert!(whole.text == bytes || !whole.layout.is_verbatim);
            check_accounts(&whole);
        }
    }
}

fn records(rng: &mut Rng) -> Vec<[String; 3]> {
    (0..rng.u8(1..12)).map(|n| [format!("r{n}"), rng.i32(-99..9999).to_string(), pick(rng, &NOTES).into()]).collect()
}

#[test]
fn delimited() {
    run("delimited", 400, |rng| {
        let records = records(rng);
        let delimiter = pick(rng, &[",", ",", ";", "\t", "|"]);
        let newline = pick(rng, &["\n", "\n", "\r\n"]);
        let quotes_all = rng.u8(..4) == 0;
        let cell = |text: &String| match quotes_all || text.contains(['"', '\n', ',', ';', '|']) {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text.clone(),
        };
        let header = ["id", "qty", "note"].join(delimiter);
        let (source, mut lines, footer) = match rng.u8(..6) {
            0 => ("source.header = false", vec![], None),
            1 => ("source.footer = '^Total'", vec!["Holdings".into(), String::new(), header], Some("Total 7".into())),
            2 => ("source.multiline = true", vec![header], None),
            3 => ("source.other_columns = 'ignore'", vec![format!("\u{feff}{header}")], None),
            _ => ("", vec![header], None),
        };
        lines.extend(records.iter().map(|record| record.each_ref().map(cell).join(delimiter)).chain(footer));
        let sound = lines.join(newline) + pick(rng, &[newline, newline, ""]);
        check(rng, source, "fuzz.csv", &sound, &records);
    });
}

#[test]
fn json() {
    run("json", 400, |rng| {
        let records = records(rng);
        let object =
            |[id, qty, note]: &[String; 3]| json!({"id": id, "qty": qty.parse::<i32>().unwrap(), "note": note});
        let objects: Vec<Value> = records.iter().map(object).collect();
        let lines: Vec<String> = objects.iter().map(Value::to_string).collect();
        let (source, name, sound) = match rng.u8(..5) {
            0 => ("", "fuzz.jsonl", lines.join(pick(rng, &["\n", "\r\n", "\n\n"]))),
            1 => ("", "fuzz.json", json!(objects).to_string()),
            2 => ("", "fuzz.json", format!("{:#}\n", json!(objects))),
            3 => ("", "fuzz.json", format!("[\n{}\n]\n", lines.join(",\n"))),
            _ => (
                "source.records = '/a/b'",
                "fuzz.json",
                json!({"z": [1, "]"], "a": {"b": objects}, "n": 2}).to_string(),
            ),
        };
        check(rng, source, name, &sound, &records);
    });
}

#[test]
fn lines_that_are_not_rows() {
    const RULES: &str = r#"
        columns.group = { type = "text", from_heading = '^Group (\w+)', required = false }
        source = { skip = ['^id,', '^Page'], skip_when = "qty = 7777777", escape = '\' }
    "#;
    run("lines_that_are_not_rows", 300, |rng| {
        let mut lines = vec!["id,qty,note".to_owned()];
        let mut group = String::new();
        let mut rows = Vec::new();
        for [id, qty, note] in records(rng) {
            if rng.bool() {
                group = format!("g{}", rng.u8(..));
                lines.push(format!("Group {group}"));
            }
            lines.extend(
                pick(rng, &[None, Some("id,qty,note"), Some("Page \"2"), Some("x,7777777,")]).map(String::from),
            );
            lines.push(format!("{id},{qty},\"{}\"", note.replace('\\', "\\\\").replace('"', "\\\"")));
            rows.push([id, qty, note, group.clone()]);
        }
        check(rng, RULES, "fuzz.csv", &lines.join("\n"), &rows);
    });
}

#[test]
fn fixed_width() {
    const PLACES: &str = r#"
        columns.id.at = [1, 4]
        columns.qty.at = [6, 10]
        columns.note.at = [12, 20]
        source = { format = "fixed", skip = '^Page' }
    "#;
    run("fixed_width", 300, |rng| {
        let mut records = records(rng);
        records.iter_mut().for_each(|[.., note]| *note = note.replace('\n', " "));
        let width = pick(rng, &[0, 9]);
        let lines = records.iter().map(|[id, qty, note]| format!("{id:<4} {qty:>5} {note:<width$}\nPage 1"));
        let sound = lines.collect::<Vec<_>>().join(pick(rng, &["\n", "\r\n", "\n\n"]));
        check(rng, PLACES, "fuzz.txt", &sound, &records);
    });
}
