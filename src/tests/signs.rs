//! Sign marks and implied decimals: what is spelled reads back, and a typed number reads as its text does.

use super::{mutate_text, parse, pick, run};
use crate::contract::Contract;
use crate::source::CellKind;
use crate::validate::read_cell;
use crate::value::{Amount, NULL, pow10};

const SIGN_COLUMN: &str = r#"sign_from = "S/H", negative = ["S"], positive = ["H"]"#;
const SIGNED_TOO: &str = r#"sign_from = "S/H", negative = ["S", "-"], positive = ["H"]"#;
const MARKS: [&str; 11] = [
    "required = true",
    r#"negative = ["DR"]"#,
    r#"negative = ["DR"], positive = ["CR"]"#,
    r#"negative = ["DR", ""], positive = ["CR"]"#,
    r#"negative = [""], positive = ["+"]"#,
    r#"negative = ["-"], positive = ["+"]"#,
    r#"negative = ["Af"], positive = ["", "Bij"]"#,
    r#"negative = ["(Dr)"], positive = ["Paid in"]"#,
    r#"sign_from = "key", negative = ["40", ""], positive = ["50"]"#,
    SIGN_COLUMN,
    SIGNED_TOO,
];

fn contract(source: &str, keys: &str) -> Contract {
    parse(&format!("name = 't'\nsource = {{ {source} }}\ncolumns.x = {{ type = 'decimal', {keys} }}")).unwrap()
}

/// The cell's value, or `!` and the code of its finding.
fn read(contract: &Contract, text: &str, kind: CellKind) -> String {
    let field = &contract.fields[0];
    let cell = read_cell(field, field.input().unwrap(), text, kind, field.unit.fixed());
    match cell.faults.first() {
        Some(fault) => format!("!{}", fault.code()),
        None if cell.number == NULL => String::new(),
        None => field.kind.text(cell.number),
    }
}

#[test]
fn a_spelled_value_reads_back() {
    run("spelled", 3_000, |rng| {
        let scale = pick(rng, &[0, 2, 2, 3, 8, 28]);
        let implied = rng.bool().then(|| pick(rng, &[0, 2, 3, 28]));
        let keys = format!("scale = {scale}, {}", pick(rng, &MARKS));
        let keys = implied.map_or(keys.clone(), |places| format!("{keys}, implied = {places}"));
        let contract = contract(pick(rng, &["", "decimal = '.'", "decimal = ','"]), &keys);
        let field = &contract.fields[0];

        let largest = 10i128.pow(rng.u32(0..=28)) - 1;
        let any = rng.i128(-largest..=largest);
        let step = pow10(scale - implied.unwrap_or(scale).min(scale)).unwrap();
        let value = any - any % step;
        let text = field.spell(value);
        assert_eq!(read(&contract, &text, CellKind::Text), field.kind.text(value), "{text:?} with {keys}");
        assert_eq!(field.read_figure(&text, None, None), Ok(Amount::new(value, scale)), "{text:?} with {keys}");
        if any != value {
            assert!(read(&contract, &field.spell(any), CellKind::Text).starts_with('!'), "{any} with {keys}");
        }

        let mutated = mutate_text(rng, &text, &["DR", " S", " H", "-", "+", "(", ")", " ", ".", "C$", "İ", " 40", ";"]);
        read(&contract, &mutated, pick(rng, &[CellKind::Text, CellKind::Number, CellKind::LongNumber]));
        _ = field.read_figure(&mutated, None, None);
    });
}

#[test]
fn a_sign_column_gives_a_sign_only_where_it_is_certain() {
    let unsigned = contract("missing = ['n/a']", &format!("scale = 2, required = false, {SIGN_COLUMN}"));
    let signed = contract("missing = ['n/a']", &format!("scale = 2, required = false, {SIGNED_TOO}"));
    for (text, if_unsigned, if_signed) in [
        ("24.95 S", "-24.95", "!ambiguous"),
        ("-24.95 S", "!ambiguous", "-24.95"),
        ("24.95 h", "24.95", "24.95"),
        ("-24.95 H", "!ambiguous", "!ambiguous"),
        ("-24.95", "-24.95", "-24.95"),
        ("24.95", "!ambiguous", "!ambiguous"),
        ("0 S", "0.00", "0.00"),
        ("24.95 X", "!type", "!type"),
        ("24.95 -", "!type", "!ambiguous"),
        ("-100 250", "!type", "!type"),
        ("n/a H", "", ""),
    ] {
        for kind in [CellKind::Text, CellKind::Number, CellKind::FormattedNumber] {
            assert_eq!([read(&unsigned, text, kind), read(&signed, text, kind)], [if_unsigned, if_signed], "{text}");
        }
    }

    assert_eq!(read(&unsigned, "0.30000000000000004 S", CellKind::LongNumber), "-0.30");
    assert_eq!(unsigned.fields[0].read_figure("24,95;S", None, None), Ok(Amount::new(-2495, 2)));
}

#[test]
fn a_typed_number_has_its_places_implied_too() {
    let contract = contract("", "scale = 2, implied = 2");
    for (text, value) in [("123456", "1234.56"), ("-5", "-0.05"), ("12.5", "!ambiguous"), ("1e3", "!type")] {
        assert_eq!([CellKind::Text, CellKind::Number].map(|kind| read(&contract, text, kind)), [value; 2]);
    }
    assert_eq!(read(&contract, "1234567890123450", CellKind::LongNumber), "!ambiguous");
}

#[test]
fn keys_that_do_not_fit_are_refused() {
    for (keys, says) in [
        ("type = 'text', negative = ['DR']", "only for the types: integer, decimal"),
        ("type = 'integer', implied = 2", "only for the types: decimal"),
        ("type = 'date', sign_from = 'S'", "only for the types"),
        ("type = 'decimal', scale = 2, implied = 29", "at most 28 digits"),
        ("type = 'decimal', scale = 2, implied = 2, decimal = ','", "no decimal mark is written"),
        ("type = 'integer', sign_from = 'S'", "say which marks"),
        ("type = 'integer', positive = ['CR']", "give `negative` too"),
        ("type = 'integer', negative = ['']", "`positive` must say"),
        ("type = 'integer', negative = ['d'], positive = ['D']", "also in `negative`"),
        ("type = 'integer', negative = ['+']", "keeps its usual meaning"),
        ("type = 'integer', negative = ['()']", "always negative"),
        ("type = 'integer', negative = ['1']", "needs a column of its own"),
        ("type = 'integer', negative = ['475'], sign_from = 'S'", "last digits"),
        ("type = 'integer', negative = ['R'], unit = 'ZAR'", "the column's unit"),
        ("type = 'integer', negative = ['S'], sign_from = 'S', extract = '(.)'", "could drop the mark"),
    ] {
        let error = parse(&format!("name = 't'\ncolumns.x = {{ {keys} }}")).unwrap_err();
        assert!(error.message.contains(says), "{keys}: {}", error.message);
    }
}
