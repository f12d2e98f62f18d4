use super::DifferenceKind::{Breaking, Looser, Other, Reading, Stricter};
use super::compare::compare;
use super::{DifferenceKind, differences, settings};
use crate::contract::checked::Contract;
use crate::contract::spec::Spec;
use serde_json::{Value, json};

const BASE: &str = r#"name = "t"
key = ["id", "day"]
totals = ["qty", "price"]
batch.calendar = "weekdays"
source.missing = ["-", "N/A"]
columns.id = { type = "text" }
columns.day = { type = "date", min = 2020-01-01 }
columns.side = { type = "text", one_of = ["buy", "sell"] }
columns.qty = { type = "integer", max = 100 }
columns.price = { type = "decimal", scale = 2, unit = "USD" }
derived.value.expr = "qty * price"
rules.big = { check = "qty < 50" }
gates.reject_rate = "10%"
"#;

fn parse(toml: &str) -> Contract {
    let read_list = |_: &str, file: &crate::contract::spec::ListSpec| Ok(vec!["buy".into(), file.path.clone()]);
    Contract::parse(toml, "c.toml", &read_list).unwrap()
}

fn after(edits: &[(&str, &str)]) -> Vec<(DifferenceKind, String)> {
    let edited = edits.iter().fold(BASE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    differences(&parse(BASE), &parse(&edited)).into_iter().map(|it| (it.kind, it.text)).collect()
}

#[test]
fn each_difference_has_its_words_and_its_direction() {
    let cases = [
        ("max = 100", "max = 99", Stricter, "qty: the greatest value allowed is now 99; it was 100"),
        (", max = 100", "", Looser, "qty: the greatest value allowed is no longer set; it was 100"),
        ("2020-01-01", "2019-01-01", Looser, "day: the least value allowed is now 2019-01-01; it was 2020-01-01"),
        ("min =", "format = '%d/%m/%Y', min =", Reading, "day: the format is now \"%d/%m/%Y\"; it was not set"),
        ("\"sell\"", "\"sell\", \"short\"", Looser, "side: the list of allowed values gains short"),
        ("\"sell\"", "\"short\"", Other, "side: the list of allowed values gains short, and loses sell"),
        ("max = 100", "max = 100, required = false", Looser, "qty: the need for a value no longer applies"),
        (
            "\"10%\"",
            "\"9.5%\"",
            Stricter,
            "the highest share of rows that may go unaccepted is now \"9.5%\"; it was \"10%\"",
        ),
        ("weekdays", "daily", Stricter, "the calendar of due days is now daily; it was weekdays"),
        ("< 50\"", "< 50\", severity = 'warn'", Looser, "rule big: the severity is now warn; it was error"),
        ("< 50", "< 60", Other, "rule big: the check is now \"qty < 60\"; it was \"qty < 50\""),
        ("rules.big", "# ", Looser, "the rule big is gone; it had check = \"qty < 50\", severity = error"),
        ("gates.", "gates.rows.min = 1\ngates.", Stricter, "the gate on the number of rows is new: min = 1"),
        ("gates.", "purposes.risk = {}\ngates.", Other, "the purpose risk is new: no settings"),
        ("[\"id\", \"day\"]", "[\"id\"]", Breaking, "the key is now id; it was id, day"),
        ("columns.side", "# ", Breaking, "the column side is gone"),
        ("derived.value", "derived.worth", Breaking, "the column value is renamed to worth"),
        ("id = { type = \"text\"", "id = { type = \"integer\"", Breaking, "id: the type is now integer; it was text"),
        (
            "one_of = [\"buy\", \"sell\"]",
            "one_of_file = { path = 'buy', column = 'c' }",
            Stricter,
            "side: the list of allowed values loses sell",
        ),
    ];
    for (old, new, kind, text) in cases {
        assert_eq!(after(&[(old, new)]), [(kind, text.to_owned())], "{old} to {new}");
    }
}

#[test]
fn a_change_is_followed_into_the_columns_that_it_reaches() {
    let texts = |edits| after(edits).into_iter().map(|(_, text)| text).collect::<Vec<_>>();
    assert_eq!(
        texts(&[("USD", "EUR")]),
        ["price: the unit is now EUR; it was USD", "value: the unit is now EUR; it was USD"]
    );
    assert_eq!(
        texts(&[("columns.id = {", "columns.ref = { from = 'id',"), ("[\"id\",", "[\"ref\",")]),
        ["the column id is renamed to ref"]
    );

    let headless = |columns: &str| parse(&format!("name = 't'\nsource.header = false\n[columns]\n{columns}"));
    let swapped =
        differences(&headless("a.type = 'text'\nb.type = 'text'"), &headless("b.type = 'text'\na.type = 'text'"));
    assert_eq!(swapped[0].to_string(), "reads differently: b: the header or position is now 1; it was 2");
}

#[test]
fn comments_spelling_and_order_are_no_difference() {
    let edits = [
        ("name = \"t\"\n", "# A remark.\ngates.reject_rate = '10%'\n"),
        ("gates.reject_rate = \"10%\"", "name = 't'"),
        ("[\"id\", \"day\"]", "['DAY', 'id']"),
        ("[\"qty\", \"price\"]", "['price', 'qty']"),
        ("[\"-\", \"N/A\"]", "['N/A', '-']"),
        ("[\"buy\", \"sell\"]", "['sell', 'buy']"),
        ("max = 100", "required = true, from = 'qty', max = 100.0"),
        ("qty * price", "qty*price"),
    ];
    assert_eq!(after(&edits), []);
}

/// Every path of the contract's JSON Schema that ends in a value.
fn leaves(root: &Value, schema: &Value, path: &[String], out: &mut Vec<Vec<String>>) {
    let below = |key: &str| [path, &[key.to_owned()]].concat();
    let target = schema["$ref"].as_str().or(schema["anyOf"][0]["$ref"].as_str());
    if let Some(target) = target {
        leaves(root, root.pointer(&target[1..]).unwrap(), path, out);
    } else if let Some(properties) = schema["properties"].as_object() {
        properties.iter().for_each(|(key, inner)| leaves(root, inner, &below(key), out));
    } else if schema["additionalProperties"].is_object() {
        leaves(root, &schema["additionalProperties"], &below("x"), out);
    } else {
        out.push(path.to_vec());
    }
}

#[test]
fn every_setting_is_mentioned_and_has_words() {
    let schema = json!(schemars::schema_for!(Spec));
    let mut paths = Vec::new();
    leaves(&schema, &schema, &[], &mut paths);
    assert!(paths.len() > 100);

    for path in &paths {
        let steps: Vec<&str> = path.iter().map(String::as_str).collect();
        assert!(settings::find(&steps).is_some(), "give {} a line in difference/settings.rs", path.join("."));
    }

    paths.push(vec!["source".into(), "added_later".into()]);
    for path in paths {
        let holding = |value: Value| path.iter().rev().fold(value, |inner, key| json!({ key: inner }));
        for (old, new) in [(json!("a"), json!("b")), (Value::Null, json!(false)), (json!([1]), json!([]))] {
            let mut found = Vec::new();
            compare(&[], &holding(old), &holding(new), &|_| None, &mut found);
            assert_eq!(found.iter().map(|it| &it.setting).collect::<Vec<_>>(), [&path.join(".")]);
        }
    }
}
