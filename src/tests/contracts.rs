//! A mutated contract is refused as a mistake, or else keeps its identity and can judge a file.

use super::{PrintedOnFailure, mutate_text, parse, pick, rows_of, run};
use crate::contract::{Contract, ContractText};
use crate::model::Actor;
use crate::ops::{Desk, Import};
use crate::support::{ErrorKind, Result};
use fastrand::Rng;
use std::sync::Arc;

/// One key a line, so that lines can be dropped and their values swapped.
const EVERY_KEY: &str = r#"name = "fuzz"
id = "id"
key = ["id", "day"]
totals = ["value", "qty"]
batch.from_column = "day"
batch.calendar = "weekdays"
batch.holidays = [2026-12-25]
source.delimiter = ","
source.encoding = "utf-8"
source.decimal = "."
source.timezone = "Europe/Berlin"
source.missing = ["N/A"]
source.footer = '^Total'
source.other_columns = "ignore"
columns.id.type = "text"
columns.id.pattern = 'r\d'
columns.id.max_length = 4
columns.day.type = "date"
columns.day.format = ["%Y-%m-%d"]
columns.day.min = 2020-01-01
columns.at.type = "timestamp"
columns.at.scale = 6
columns.at.required = false
columns.qty.type = "integer"
columns.qty.from = "Quantity"
columns.qty.one_of_file = { path = "list.csv", column = "n" }
columns.price.type = "decimal"
columns.price.scale = 2
columns.price.round = "half-even"
columns.price.unit_from = "ccy"
columns.price.gt = 0.5
columns.price.max = 1e6
columns.ccy.type = "text"
columns.ccy.identifier = "currency"
derived.value.expr = "qty * price"
derived.mean.scale = 4
derived.mean.trailing.stat = "mean"
derived.mean.trailing.of = "price"
derived.mean.trailing.rows = 2
rules.jump.when = "qty > 1"
rules.jump.check = "price < 2 * coalesce(previous(price), mean)"
rules.jump.severity = "warn"
gates.rows.min = 1
gates.volume.tolerance = "25%"
gates.reject_rate = "50%"
gates.release_size = "5MB"
gates.max_gap.column = "at"
gates.max_gap.gap = "1h"
gates.ordered.column = "at"
gates.within_batch = "at"
gates.not_after_receipt = "day"
gates.trailer_rows = 'Total (\d+)'
gates.trailer_totals.qty = 'qty (\S+)'
gates.balance.column = "value"
gates.unique = ["id"]
time.observed = "at"
time.lag = "15m"
join.keys = ["id"]
join.max_age = "3d"
retention.raw = "90d"
purposes.valuation.complete = true"#;
const FILE: &str = "id,day,at,Quantity,price,ccy
r1,2026-12-31,2026-12-31T09:00:00Z,1,10.50,USD
r2,2026-12-31,2026-12-31 10:30:00,2,99999999999999999999999999.99,EUR
r3,2026-12-31,N/A,3,-0.005,USD
r3,2026-12-31,9999-12-29T00:00:00Z,bad,1,
r4,2026-12-31,1000-01-02T00:00:00Z,3,7,USD
Total 5 qty 9
";
const VALUES: [&str; 36] = [
    "0",
    "-1",
    "9",
    "28",
    "255",
    "1000000",
    "9223372036854775807",
    "1e-28",
    "1e37",
    "-1e37",
    "nan",
    "0x10",
    "true",
    "false",
    "[]",
    "{}",
    "''",
    "'id'",
    "'day'",
    "'at'",
    "'qty'",
    "'price'",
    "'value'",
    "'mean'",
    "['at', 'value']",
    "'text'",
    "'boolean'",
    "'decimal'",
    "'timestamp'",
    "'zscore'",
    "'previous'",
    "'epoch_ns'",
    "'7000000d'",
    "'(.*)'",
    "9999-12-31",
    "'1000000%'",
];
const TOKENS: [&str; 14] = ["\n", "\"", "'", "[", "]", "{", "}", ".", "=", "#", "\\", "é", "\r", "\u{202e}"];

fn mutated(rng: &mut Rng) -> String {
    let mut lines: Vec<String> = EVERY_KEY.lines().map(String::from).collect();
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..lines.len());
        let other = pick(rng, &lines);
        let (key, value) = sides(&lines[at]);
        let (other_key, other_value) = sides(&other);
        lines[at] = match rng.u8(..8) {
            0 | 1 => String::new(),
            2..=4 => format!("{key} = {}", pick(rng, &VALUES)),
            5 => format!("{key} = {other_value}"),
            6 => format!(
                "{}.{} = {value}",
                other_key.rsplit_once('.').unwrap_or_default().0,
                key.rsplit('.').next().unwrap()
            ),
            _ => mutate_text(rng, &lines[at], &TOKENS),
        };
    }
    lines.join("\n")
}

fn sides(line: &str) -> (&str, &str) {
    line.split_once(" = ").unwrap_or_default()
}

fn restore(toml: &str) -> Result<Contract> {
    let list = vec!["1".into(), "2".into(), "3".into()];
    let lists = ["id", "day", "at", "qty", "price", "ccy"].map(|column| (column.into(), list.clone().into())).into();
    Contract::restore(
        &ContractText { toml: toml.into(), lists, made_columns: None, their_types: Default::default() },
        "stored",
    )
}

#[test]
fn contracts() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("day.csv");
    let desk = Desk::new("", Actor::current(None));
    std::fs::write(&file, FILE).unwrap();
    assert_eq!(desk.check(&Import::new(&file, Arc::new(parse(EVERY_KEY).unwrap()))).unwrap().status.rows.received, 5);
    run("contracts", 500, |rng| {
        let text = mutated(rng);
        let changed: Vec<_> = EVERY_KEY.lines().zip(text.lines()).filter(|(old, new)| old != new).take(4).collect();
        let _shown = PrintedOnFailure(format!("{changed:?}"));
        // As a stored contract, even a text that is refused may open. It must then judge a file without a panic.
        let stored =
            restore(&text).map(|stored| desk.check(&Import::new(&file, Arc::new(stored))).map(|it| it.status.rows));

        let contract = match parse(&text) {
            Ok(contract) => contract,
            Err(error) => return assert!(error.kind == ErrorKind::Usage && !error.hint.is_empty(), "{error:?}"),
        };
        assert_eq!(Contract::restore(&contract.text, &contract.hash).unwrap().hash, contract.hash);
        assert_eq!(parse(&format!("# A comment.\n\n{text}\n")).unwrap().hash, contract.hash);
        match desk.check(&Import::new(&file, Arc::new(contract))) {
            Ok(checked) => {
                let rows = checked.status.rows;
                assert_eq!(stored, Ok(Ok(rows)));
                let head = rows_of(&checked, &Default::default()).len() as u64;
                assert_eq!((rows.accepted + rows.quarantined, head), (rows.received, rows.received));
            }
            Err(error) => assert_ne!(error.kind, ErrorKind::Failure, "{error}"),
        }
    });
}
