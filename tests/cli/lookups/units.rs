//! A declared unit never relabels a looked-up amount or rate.

use super::*;

const PRICES: &str = "name = 'm'\ncolumns = { id.type = 'text', ccy.type = 'text', \
    px = { type = 'decimal', scale = 2, unit_from = 'ccy' } }\n";
const PRICED: &str = "id,ccy,px\nA,JPY,1000\nB,USD,5\n";
const RATES: &str = "name = 'fx'\ncolumns = { cur.type = 'text', quote.type = 'text', \
    rate = { type = 'decimal', scale = 2, unit_from = 'quote' } }\n";
const OWN: &str = "name = 'book'\ntotals = ['d']\n\
    columns = { id.type = 'text', c.type = 'text', v = { type = 'decimal', scale = 2, unit_from = 'c' } }\n";
const BY_ID: &str = "lookups.m = { dataset = 'm', on = { id = 'id' } }\n";
const BY_CURRENCY: &str = "lookups.fx = { dataset = 'fx', on = { c = 'cur' } }\n";

fn book(lookups: &str, expr: &str, unit: &str) -> String {
    format!("{OWN}{lookups}derived.d = {{ expr = \"{expr}\", scale = 2, round = 'half-even', {unit} }}\n")
}

#[test]
fn a_rate_into_another_currency_holds_its_row() {
    for (expr, rates, sum) in
        [("v * fx.rate", "EUR,USD,1.1\nGBP,JPY,190", "110.00"), ("v / fx.rate", "EUR,EUR,0.8\nGBP,JPY,190", "125.00")]
    {
        let sandbox = with_master(RATES, &format!("cur,quote,rate\n{rates}\n"));
        let contract = book(BY_CURRENCY, expr, "unit = 'USD'");
        let status = deliver(&sandbox, &contract, "15", "id,c,v\n1,EUR,100\n2,GBP,100\n", 3);
        assert_eq!((total(&status), findings(&sandbox)), (sum, vec!["2 unit".into()]), "{expr}");
    }
}

#[test]
fn a_converted_amount_cannot_keep_its_old_unit() {
    let sandbox = with_master(&RATES.replace("unit_from = 'quote'", "unit = 'USD'"), "cur,quote,rate\nEUR,USD,1.1\n");
    sandbox.write("c.toml", book(BY_CURRENCY, "v * fx.rate", "unit_from = 'c'"));
    sandbox.write("in.csv", "id,c,v\n1,EUR,100\n");
    let run = sandbox.run("import in.csv -c c.toml --batch 2026-12-15");
    run.exits(2).says("fx.rate is in USD, and this column in each row's c");
}

#[test]
fn an_amount_in_another_currency_holds_its_row() {
    for (expr, unit, sum) in [
        ("m.px", "unit_from = 'c'", "5.00"),
        ("m.px", "unit = 'USD'", "5.00"),
        ("-abs(2 * coalesce(m.px, 0)) / 4 + 1", "unit = 'USD'", "-1.50"),
    ] {
        let sandbox = with_master(PRICES, PRICED);
        let status = deliver(&sandbox, &book(BY_ID, expr, unit), "15", "id,c,v\nA,EUR,10\nB,USD,5\n", 3);
        assert_eq!((total(&status), findings(&sandbox)), (sum, vec!["1 unit".into()]), "{expr}");
        sandbox.run("rejects book/2026-12-15").says("m.ccy=JPY");
    }
}

#[test]
fn an_amount_that_is_converted_or_only_tested_may_be_in_any_currency() {
    let converted =
        format!("{BY_ID}lookups.fx = {{ dataset = 'fx', on = {{ cur = 'cur' }} }}\nderived.cur.expr = 'm.ccy'\n");
    for (lookups, expr, sum) in
        [(converted.as_str(), "m.px * fx.rate", "15.00"), (BY_ID, "case when m.px > 100 then 1 else m.px end", "6.00")]
    {
        let sandbox = with_master(PRICES, PRICED);
        deliver(&sandbox, RATES, "14 --publish", "cur,quote,rate\nJPY,USD,0.01\nUSD,USD,1\n", 0);
        let status = deliver(&sandbox, &book(lookups, expr, "unit = 'USD'"), "15", "id,c,v\nA,EUR,10\nB,USD,5\n", 0);
        assert_eq!(total(&status), sum, "{expr}");
    }
}

#[test]
fn a_formula_takes_an_amount_only_with_its_currency() {
    let sandbox = with_master(PRICES, PRICED);
    let contract = book(BY_ID, "v", "unit_from = 'c'") + "rules.r.check = 'm.px > 0'";
    deliver(&sandbox, &contract, "15", "id,c,v\nA,EUR,11\n", 0);
    sandbox.run("propose book/2026-12-15 --row 1 --set-expr v=m.px --reason r").exits(3).says("another unit");
    let status = sandbox.fix(TUESDAY, "--row 1 --set-expr v=m.px --set-expr c=m.ccy");
    assert_eq!(status["totals"], json!([{ "column": "d", "unit": "JPY", "sum": "1000.00" }]));
}
