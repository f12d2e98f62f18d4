//! A cell or line that one setting would mend gets advice that names it.

use crate::support::Sandbox;

/// The advice on a file with the columns `n` and `x`, as one text.
fn advice(source: &str, column: &str, file: &str) -> String {
    let contract =
        format!("name = 't'\nsource = {{ {source} }}\ncolumns.n.type = 'integer'\ncolumns.x = {{ {column} }}");
    let status = Sandbox::with(&contract).import("b.csv", file, "", 3);
    status["advice"].as_array().unwrap().iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
}

#[test]
fn a_cell_gets_the_setting_that_would_read_it() {
    let berlin = "timezone = 'Europe/Berlin'";
    let marked = "type = 'integer', negative = ['DR'], positive = ['CR']";
    for (source, column, cell, need) in [
        ("", "type = 'integer'", "45Cr", r#"columns.x.negative = ["DR"] and positive = ["CR"]"#),
        ("", marked, "(45) CR", ""),
        ("", marked, "45.0", r#"columns.x.positive = ["CR", ""]"#),
        ("", marked, "45 DB", r#"columns.x.negative = ["DR", "DB"] or"#),
        ("", "type = 'decimal', scale = 2, implied = 2", "(1.50)", "no columns.x.implied"),
        ("", "type = 'integer'", "45 apples", ""),
        ("", "type = 'date'", "3 augusti 2026", "source.locale = \"sv\"\n"),
        ("", "type = 'date', format = '%d %b %y'", "3 févr. 26", "source.locale = \"fr\""),
        ("", "type = 'date'", "3 de enero de 2026", "source.locale = \"es\" or \"fil\", and a format"),
        ("", "type = 'date'", "33 May 2026", ""),
        (berlin, "type = 'timestamp'", "2026-12-01 10:00 PST", "source.zones = { PST ="),
        (berlin, "type = 'timestamp'", "2026-12-01 10:00 NPT", "source.zones = { NPT ="),
        ("", "type = 'timestamp'", "2026-12-01 10:00 CET", "a source.timezone that goes by CET"),
        (berlin, "type = 'timestamp', format = '%d.%m.%Y %R'", "01.12.2026 10:00 CET", "format = \"%d.%m.%Y %R %Z\""),
        ("", "type = 'integer'", "'45'", "source.quote = \"'\""),
        ("", "type = 'date'", "Subtotal bonds", "source.skip = ['Subtotal']"),
    ] {
        let given = advice(source, column, &format!("n,x\n1,{cell}\n"));
        assert!(given.contains(need) && given.is_empty() == need.is_empty(), "{cell}: {given}");
    }
}

#[test]
fn half_a_timestamp_is_advised_to_join_the_other() {
    let source = "timezone = 'UTC', other_columns = 'ignore'";
    for from in ["Date", "Time"] {
        let column = format!("type = 'timestamp', from = '{from}', format = '%d.%m.%Y %R'");
        let given = advice(source, &column, "n,Date,Time\n1,01.12.2026,10:00\n");
        assert!(given.contains(r#"columns.x.join = ["Date", "Time"]"#), "{given}");
    }
}

#[test]
fn lines_that_are_no_rows_are_advised_to_be_skipped() {
    for (file, need) in [
        ("n,x\n1,2\nn,x\n3,4\n", "source.skip = ['^n,x']"),
        ("n,x\n1,2\nBonds\n3,4\nFunds\n5,6\n", "source.skip or source.only, if lines such as line 3"),
        ("n,x,memo\n1,2,a\n,,Bonds\n3,4,b\n,,Funds\n5,6,c\n", "2 rows lack both n and x"),
        ("n,x,memo\n1,2,\"a \\\"b\\\"\"\n3,4,\"c \\\"d\\\"\"\n", r"source.escape = '\'"),
        ("'n','x'\n'1','2'\n", "source.quote = \"'\""),
    ] {
        let given = advice("other_columns = 'ignore'", "type = 'integer'", file);
        assert!(given.contains(need), "{file}: {given}");
    }
}
