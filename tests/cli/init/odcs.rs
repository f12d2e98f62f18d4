//! `init` on a file of the Open Data Contract Standard.

use crate::support::Sandbox;
use serde_json::{Value, json};

const HEAD: &str = "kind: DataContract\napiVersion: v3.1.0\n";

const TRADES: &str = r#"
kind: DataContract
apiVersion: v3.1.0
status: active
slaProperties: [{ property: latency, value: 4, unit: d }]
schema:
  - name: trades
    quality:
      - { metric: rowCount, mustBeBetween: [0, 100] }
      - { type: sql, query: select 1, mustBe: 1 }
    properties:
      - name: tradeId
        physicalName: Ref
        logicalType: string
        physicalType: varchar(4)
        primaryKey: true
        logicalTypeOptions: { minLength: 2 }
      - &money
        name: price
        logicalType: number
        physicalType: decimal(20, 2)
        required: true
        logicalTypeOptions: { maximum: 90071992547409.93, multipleOf: 0.05 }
      - { <<: *money, name: fee, required: false }
      - name: booked
        logicalType: date
        logicalTypeOptions: { format: dd/MM/yyyy, exclusiveMinimum: 2020-01-01 }
      - name: country
        logicalType: string
        unique: true
        quality:
          - { metric: invalidValues, mustBe: 0, arguments: { validValues: [NO, 010, null] } }
          - { metric: nullValues, mustBeLessThan: 5, unit: percent }
"#;

fn drafted(sandbox: &Sandbox, file: &str, text: &str, options: &str) -> Value {
    sandbox.write(file, text);
    sandbox.json(&format!("init {file} --output c.toml --force {options}"), 0)
}

fn of_properties(properties: &str) -> String {
    format!("{HEAD}schema:\n  - name: t\n    properties: [{properties}]\n")
}

/// The column or rule that holds each line.
fn rejects(sandbox: &Sandbox, rows: &str) -> Vec<(u64, String)> {
    sandbox.write("d.csv", rows);
    let status = sandbox.json("check d.csv --contract c.toml", 3);
    let subject = |row: &Value| {
        let finding = &row["findings"][0];
        (row["line"].as_u64().unwrap(), finding["rule"].as_str().or(finding["column"].as_str()).unwrap().to_owned())
    };
    status["first_rejects"].as_array().unwrap().iter().map(subject).collect()
}

#[test]
fn what_it_says_is_checked_and_the_rest_is_listed() {
    let sandbox = Sandbox::new();
    let draft = drafted(&sandbox, "trades.odcs.yaml", TRADES, "");
    assert_eq!(
        draft["not_carried_over"],
        json!([
            "country: the check {metric: nullValues, mustBeLessThan: 5, unit: percent}",
            "country: that it is unique; a contract has one key, whose columns must have values",
            "trades: the check {type: sql, query: select 1, mustBe: 1}",
            "slaProperties = [{property: latency, value: 4, unit: d}]",
            "keys that check nothing: status",
        ])
    );
    let contract = sandbox.read("c.toml");
    for line in ["key = [\"trade_id\"]", "max = \"90071992547409.93\"", "rows.min = 1\nrows.max = 99"] {
        assert!(contract.contains(line), "no {line} in {contract}");
    }

    let rows = "Ref,price,fee,booked,country\n\
                a1,90071992547409.90,,03/04/2026,NO\na2,1,0.05,,010\n\
                b,1,,,\nb2345,1,,,\nb3,,,,\nb4,1.01,,,\nb5,90071992547409.95,,,\nb6,1,,01/01/2020,\nb7,1,,,10\n";
    let held = ["trade_id_length", "trade_id", "price", "price_step", "price", "booked", "country"];
    assert_eq!(rejects(&sandbox, rows), (4..).zip(held.map(String::from)).collect::<Vec<_>>());
}

#[test]
fn json_is_read_too_and_one_table_is_picked() {
    let sandbox = Sandbox::new();
    let text = "{\n\t\"kind\":\"DataContract\",\"apiVersion\":\"v3.0.2\",\"schema\":[{\"name\":\"a\"},{\"name\":\"b\",\n\
        \t\"description\":\"\\ud83d\\ude00 \\/\",\"properties\":[{\"name\":\"n\",\"logicalType\":\"number\",\
        \"logicalTypeOptions\":{\"minimum\":0.10000000000000000001,\"exclusiveMinimum\":true}}]}]}";
    sandbox.write("c.json", text);
    sandbox.run("init c.json").exits(2).says("these tables: a, b");
    let draft = drafted(&sandbox, "c.json", text, "--name b");
    assert_eq!(draft["not_carried_over"], json!(["the object a, which needs a contract of its own"]));
    assert_eq!(draft["choices"][0]["key"], "columns.n.scale");
    assert!(sandbox.read("c.toml").contains("gt = \"0.10000000000000000001\""));
}

#[test]
fn a_time_is_never_read_in_a_guessed_order_or_zone() {
    let sandbox = Sandbox::new();
    let time = |name: &str, options: &str| {
        format!("{{ name: {name}, logicalType: timestamp, logicalTypeOptions: {{ {options} }} }},")
    };
    let tokyo = time("a", "format: \"dd.MM.yyyy'T'HH:mm:ss.SSS\", defaultTimezone: Asia/Tokyo");
    let others = time("b", "format: yyyy-MM-dd HH:mmXXX") + &time("c", "format: YYYY-MM-DD");
    let draft = drafted(&sandbox, "t.yml", &of_properties(&format!("{tokyo}{others}")), "");
    assert_eq!(draft["not_carried_over"][1], "c: format = YYYY-MM-DD");
    sandbox.import("d.csv", "a,b,c\n03.04.2026T09:00:00.250,2026-04-03 09:00+01:00,x\n", "", 0);
    let values = json!({ "a": "2026-04-03T00:00:00.25Z", "b": "2026-04-03T08:00:00Z", "c": "x" });
    assert_eq!(sandbox.json("rows t/d", 0)["values"], values);

    let draft = drafted(&sandbox, "t.yml", &of_properties(&(tokyo + &time("b", "defaultTimezone: Etc/UTC"))), "");
    assert_eq!(draft["choices"][0]["key"], "source.timezone");
    assert_eq!(draft["not_carried_over"], json!(["a: defaultTimezone = Asia/Tokyo", "b: defaultTimezone = Etc/UTC"]));
}

#[test]
fn yaml_that_cannot_be_trusted_is_refused_at_its_line() {
    let sandbox = Sandbox::new();
    let bomb: String = (1..30).map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{},", at - 1).repeat(9))).collect();
    let chain: String = (1..200).map(|at| format!("a{at}: &a{at} [*a{}]\n", at - 1)).collect();
    let cases = [
        (format!("a0: &a0 x\n{bomb}"), "too large"),
        (format!("a0: &a0 x\n{chain}"), "nested more than 64 deep"),
        (format!("a: {}{}", "[".repeat(200), "]".repeat(200)), "nested more than 64 deep"),
        (format!("a:\n{}x", "- ".repeat(100_000)), "line 4"),
        ("a: &a [*a]".into(), "within its own anchor"),
        ("a: 1\na: 2".into(), "line 4: the key \"a\" stands twice"),
        ("---\nb: 1".into(), "a second document"),
        ("schema: []".into(), "describes no table"),
    ];
    for (text, why) in cases {
        sandbox.write("c.yaml", format!("{HEAD}{text}"));
        sandbox.run("init c.yaml").exits(2).says(why);
    }

    sandbox.write("c.yaml", HEAD.replace("v3.1.0", "v2.2.2"));
    sandbox.run("init c.yaml").exits(2).says("only version 3");
    sandbox.write("d.csv", "kind,n\nDataContract,1\nOther,2\n");
    assert_eq!(sandbox.json("init d.csv", 0)["rows"], 2);
}

#[test]
fn a_format_with_the_day_before_the_month_reads_one_order() {
    let sandbox = Sandbox::new();
    let property = "{name: d, logicalType: date, logicalTypeOptions: {format: yyyy-dd-MM}}";
    let schema = format!("schema:\n- name: t\n  properties:\n  - {property}\n");
    sandbox.write("x.yaml", format!("apiVersion: v3.1.0\nkind: DataContract\n{schema}"));
    sandbox.run("init x.yaml -o c.toml").exits(0);
    let drafted = sandbox.read("c.toml");

    for (format, accepted) in [("%Y-%d-%m", 2), ("%Y-%-d-%-m", 2), ("%Y-%d-%m %H:%M", 0), ("%Y/%d/%m", 3)] {
        sandbox.write("c.toml", drafted.replace("%Y-%d-%m", format));
        sandbox.write("d.csv", "d\n2026-03-04\n2026-03-25\n2026-25-03\n2026-03-26T00:00:00\n");
        assert_eq!(sandbox.json("check d.csv --contract c.toml", 3)["rows"]["accepted"], accepted, "{format}");
    }
    sandbox.write("c.toml", drafted);
    sandbox.import("d.csv", "d\n2026-03-04\n2026-03-25\n", "", 3);
    sandbox.fix("t/d", "--row 2 --set 'd=25 March 2026'");
    sandbox.run("rows t/d").says("2026-04-03").says("2026-03-25");
}
