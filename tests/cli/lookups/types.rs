//! Types, scales and units across two datasets.

use super::*;

const FX: &str = "name = 'fx'\nkey = ['ccy']\n\
    columns = { ccy.type = 'text', rate = { type = 'decimal', scale = 4, unit = 'USD' } }\n";
const VALUED: &str = "name = 'book'\ntotals = ['base']\n\
    columns = { ccy.type = 'text', amount = { type = 'decimal', scale = 2, unit_from = 'ccy' } }\n\
    lookups.fx = { dataset = 'fx', on = { ccy = 'ccy' } }\n\
    derived.base = { expr = 'amount * fx.rate', scale = 2, round = 'half-even', unit = 'USD' }\n";
const RATES: &str = "ccy,rate\nEUR,1.0850\nGBP,1.2500\n";
const AMOUNTS: &str = "ccy,amount\nEUR,100.10\nGBP,2.00\n";

#[track_caller]
fn refused(sandbox: &Sandbox, contract: &str, file: &str, why: &str) {
    sandbox.write("c.toml", contract);
    sandbox.write("in.csv", file);
    sandbox.run("import in.csv -c c.toml --batch 2026-12-15").exits(2).says(why);
}

#[test]
fn a_converted_amount_states_its_unit() {
    let sandbox = with_master(FX, RATES);
    refused(
        &sandbox,
        &VALUED.replace("unit = 'USD'", "unit = 'CHF'"),
        AMOUNTS,
        "fx.rate is in USD, and this column in CHF",
    );
    refused(&sandbox, &VALUED.replace(", unit = 'USD'", ""), AMOUNTS, "unit is unclear");
    refused(&sandbox, &VALUED.replace("fx.rate", "fx.rates"), AMOUNTS, "did you mean rate?");
    refused(&sandbox, &VALUED.replace("fx.rate", "fx.ccy"), AMOUNTS, "expected a number");
    let status = deliver(&sandbox, VALUED, "15", AMOUNTS, 0);
    assert_eq!(status["totals"], json!([{ "column": "base", "unit": "USD", "sum": "111.11" }]));

    let bare = with_master(&FX.replace(", unit = 'USD'", ""), RATES);
    refused(&bare, &VALUED.replace(", unit = 'USD'", ""), AMOUNTS, "fx.rate may convert the amount");
}

#[test]
fn a_column_that_changes_holds_every_row_until_the_contract_says_so() {
    for (old, new, rates, why) in [
        ("scale = 4", "scale = 6", RATES, "columns.rate = { type = \"decimal\", scale = 6, unit = \"USD\" }"),
        ("'USD'", "'CHF'", RATES, "has { type = \"decimal\", scale = 4, unit = \"CHF\" }"),
        ("rate =", "mid =", "ccy,mid\nEUR,1\n", "fx/2026-12-15@v1 has no column rate"),
    ] {
        let sandbox = with_master(FX, RATES);
        deliver(&sandbox, VALUED, "14 --publish", AMOUNTS, 0);
        deliver(&sandbox, &FX.replace(old, new), "15", &format!("{rates}JPY,1\n"), 0);
        publish(&sandbox, "fx/2026-12-15 --mixed-types");

        // Another change to the contract accepts nothing.
        let amounts = AMOUNTS.replace("2.00", "4.00");
        let status = deliver(&sandbox, &format!("{VALUED}gates.rows.min = 1"), "15", &amounts, 3);
        assert!(gate(&status).contains(why), "{}", gate(&status));
        assert_eq!(status["rows"]["accepted"], 0);
        sandbox.run("propose book/2026-12-15 --waive lookups --reason r").exits(3).says("cannot be waived");
        sandbox.run("verify --reprocess").exits(0);

        if new == "scale = 6" {
            let declared = VALUED.replace("'ccy' } }\nderived", &format!("'ccy' }}, {why} }}\nderived"));
            assert_eq!(total(&deliver(&sandbox, &declared, "15 --revise --reason r", &amounts, 0)), "113.61");
        }
    }
}

#[test]
fn a_contract_that_came_before_its_master_is_held_and_read_again_later() {
    let sandbox = Sandbox::new();
    assert!(gate(&deliver(&sandbox, BOOK, "15", HOLDINGS, 3)).contains("import this file again"));
    assert_eq!(findings(&sandbox), ["1 not_found", "2 not_found"]);
    deliver(&sandbox, MASTER, "14 --publish", INSTRUMENTS, 0);
    assert_eq!(total(&deliver(&sandbox, BOOK, "15 --revise --reason r", HOLDINGS, 0)), "35");
    assert_eq!(deliver(&sandbox, BOOK, "15", HOLDINGS, 0)["outcome"], "replayed");
}

#[test]
fn keys_match_by_value_whatever_their_scale() {
    let master = "name = 'm'\nkey = ['k', 'd']\n\
        columns = { k = { type = 'decimal', scale = 2 }, d.type = 'date', v.type = 'integer' }";
    let book = "name = 'book'\ntotals = ['w']\ncolumns = { n.type = 'integer', day.type = 'date' }\n\
        lookups.m = { dataset = 'm', on = { n = 'k', day = 'd' } }\nderived.w.expr = 'm.v'";
    let sandbox = with_master(master, "k,d,v\n1.00,2026-12-01,5\n2.50,2026-12-01,7\n100,2026-12-01,11\n");
    let status = deliver(&sandbox, book, "15", "n,day\n1,2026-12-01\n2,2026-12-01\n100,2026-12-01\n1,2026-12-02\n", 3);
    assert_eq!((total(&status), findings(&sandbox)), ("16", vec!["2 not_found".into(), "4 not_found".into()]));

    let status = deliver(&sandbox, &book.replace("'integer'", "'text'"), "16", "n,day\n1,2026-12-01\n", 3);
    assert!(gate(&status).contains("n is of type text, and k in m/2026-12-14@v1 of type decimal"));
}

#[test]
fn one_lookup_can_give_the_key_and_unit_of_the_next() {
    let prices = "name = 'px'\nkey = ['isin']\n\
        columns = { isin.type = 'text', ccy.type = 'text', close = { type = 'decimal', scale = 2, unit_from = 'ccy' } }";
    let book = "name = 'book'\ntotals = ['base', 'local']\ncolumns = { isin.type = 'text', qty.type = 'integer' }\n\
        lookups.px = { dataset = 'px', on = { isin = 'isin' } }\nlookups.fx = { dataset = 'fx', on = { cur = 'ccy' } }\n\
        derived.cur.expr = 'px.ccy'\nderived.local = { expr = 'qty * px.close', unit_from = 'cur' }\n\
        derived.base = { expr = 'local * fx.rate', unit = 'USD' }\n";
    let sandbox = with_master(FX, RATES);
    deliver(&sandbox, prices, "14 --publish", "isin,ccy,close\nA,GBP,2.00\nB,JPY,5\n", 0);
    let file = "isin,qty\nA,10\nB,1\nC,1\n";
    refused(&sandbox, &book.replace(", unit_from = 'cur'", ""), file, "unit stands in px.ccy");
    refused(&sandbox, &book.replace("qty * px.close", "qty").replace("'px.ccy'", "'fx.ccy'"), file, "must come first");
    refused(&sandbox, &format!("{book}key = ['cur']"), file, "a recheck may change it");

    assert_eq!(total(&deliver(&sandbox, book, "15", file, 3)), "25.000000");
    assert_eq!(findings(&sandbox), ["2 not_found", "3 not_found"]);
}

#[test]
fn amounts_in_two_units_are_not_compared() {
    let limits = "name = 'limits'\n\
        columns = { desk.type = 'text', ccy.type = 'text', cap = { type = 'integer', unit_from = 'ccy' } }";
    let book = "name = 'book'\ncolumns = { desk.type = 'text', risk = { type = 'integer', unit = 'USD' } }\n\
        lookups.limit = { dataset = 'limits', on = { desk = 'desk' } }\nrules.within.check = 'risk <= limit.cap'";
    let sandbox = with_master(limits, "desk,ccy,cap\nrates,USD,10\nfx,JPY,1000\n");
    deliver(&sandbox, book, "15", "desk,risk\nrates,5\nfx,5\n", 3);
    assert_eq!(findings(&sandbox), ["2 rule"]);
    sandbox.run("rejects book/2026-12-15").says("two units").says("limit.ccy=JPY");
}
