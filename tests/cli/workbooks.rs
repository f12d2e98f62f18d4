//! xlsx: what a cell holds, and which sheet is read.

use crate::formats::{CONTRACT, failed_gates, gzip, values, zip};
use crate::support::Sandbox;

const MAIN: &str = "xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\"";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Cells are separated by `|`. One that starts with `>` or a space is the rest of its XML element; any other is text.
fn sheet(rows: &[&str]) -> String {
    let row = |(cells, number): (&&str, u32)| {
        let cells = cells.split('|').zip('A'..).filter(|(cell, _)| !cell.is_empty()).map(|(cell, letter)| {
            match cell.starts_with(['>', ' ']) {
                true => format!("<c r=\"{letter}{number}\"{cell}</c>"),
                false => format!("<c r=\"{letter}{number}\" t=\"inlineStr\"><is><t>{cell}</t></is></c>"),
            }
        });
        format!("<row r=\"{number}\">{}</row>", cells.collect::<String>())
    };
    format!(
        "<worksheet {MAIN}><sheetData>{}</sheetData></worksheet>",
        rows.iter().zip(1..).map(row).collect::<String>()
    )
}

/// Style 1 is a date, 2 a date and time, 3 a percentage.
pub fn workbook(sheets: &[(&str, &[&str])], properties: &str) -> Vec<u8> {
    let relation = |id: usize, kind: &str, target: &str| {
        format!("<Relationship Id=\"r{id}\" Type=\"{RELATIONS}/{kind}\" Target=\"{target}\"/>")
    };
    let mut parts = Vec::new();
    let mut names = String::new();
    let mut relations = String::new();
    for ((name, rows), id) in sheets.iter().zip(1..) {
        names += &format!("<sheet name=\"{name}\" sheetId=\"{id}\" r:id=\"r{id}\"/>");
        relations += &relation(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        parts.push((format!("xl/worksheets/sheet{id}.xml"), sheet(rows)));
    }
    let styles = [0, 14, 22, 10].map(|id| format!("<xf numFmtId=\"{id}\"/>")).concat();
    let others = [
        ("[Content_Types].xml", "<Types/>".into()),
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", relation(0, "officeDocument", "xl/workbook.xml"))),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>")),
        ("xl/styles.xml", format!("<styleSheet {MAIN}><cellXfs>{styles}</cellXfs></styleSheet>")),
        (
            "xl/workbook.xml",
            format!("<workbook {MAIN} xmlns:r=\"{RELATIONS}\">{properties}<sheets>{names}</sheets></workbook>"),
        ),
    ];
    parts.extend(others.map(|(name, text)| (name.into(), text)));
    zip(&parts)
}

/// What these cells read as in a column of this kind.
fn read(column: &str, cells: &[&str], properties: &str) -> Vec<String> {
    let contract = format!(
        "name = 't'\nsource = {{ timezone = 'UTC', decimal = ',' }}\ncolumns.n.type = 'text'\ncolumns.x = {{ {column} }}"
    );
    let rows: Vec<String> = cells.iter().map(|cell| format!("a|{cell}")).collect();
    let rows: Vec<&str> = ["n|x"].into_iter().chain(rows.iter().map(String::as_str)).collect();
    let sandbox = Sandbox::with(&contract);
    sandbox.import("b.xlsx", workbook(&[("S", &rows)], properties), "", 0);
    values(&sandbox, "t/b", "x")
}

#[test]
fn cells_are_read_as_the_sheet_shows_them() {
    let numbers =
        ["><v>0.30000000000000004</v>", "><v>-1.5E+3</v>", "1.234", "><f>1+1</f><v>2</v>", "><v>123456789012.34</v>"];
    assert_eq!(
        read("type = 'decimal', scale = 2", &numbers, ""),
        ["0.30", "-1500.00", "1234.00", "2.00", "123456789012.34"]
    );
    let percent = [" s=\"3\"><v>0.1175</v>"];
    assert_eq!(read("type = 'decimal', scale = 2, unit = '%'", &percent, ""), ["11.75"]);
    assert_eq!(read("type = 'decimal', scale = 4", &percent, ""), ["0.1175"]);
    let day = [" s=\"1\"><v>46387</v>"];
    assert_eq!(read("type = 'date'", &day, ""), ["2026-12-31"]);
    assert_eq!(read("type = 'date'", &day, "<workbookPr date1904=\"1\"/>"), ["2031-01-01"]);
    let times = [" s=\"2\"><v>46387.395833333336</v>", " s=\"2\"><v>46387.99999999999</v>"];
    assert_eq!(read("type = 'timestamp'", &times, ""), ["2026-12-31T09:30:00Z", "2027-01-01T00:00:00Z"]);
    assert_eq!(read("type = 'boolean'", &[" t=\"b\"><v>1</v>"], ""), ["true"]);
    let texts = ["00420", "#1, \"a\"\nb", "><v>42</v>", " t=\"str\"><f>\"\"</f><v></v>"];
    assert_eq!(read("type = 'text', required = false", &texts, ""), ["00420", "#1, \"a\"\nb", "42", ""]);
}

#[test]
fn a_formula_with_an_error_or_no_value_is_one_row_that_replace_repairs() {
    let rows = [
        "",
        "|Report",
        "",
        "|name||amount",
        "|a||><v>1</v>",
        "",
        "|b|| t=\"e\"><f>1/0</f><v>#DIV/0!</v>",
        "|c||><f>A1</f>",
        "|d||><f>A1</f><v></v>",
    ];
    let bytes = workbook(&[("Empty", &[]), ("S", &rows)], "");
    let sandbox = Sandbox::with(CONTRACT);
    sandbox.import("b.xlsx.gz", gzip(&bytes), "", 3);
    let rejects = sandbox.objects("rejects t/b", 0);
    assert_eq!(rejects.iter().map(|it| &it["line"]).collect::<Vec<_>>(), [7, 8, 9]);
    sandbox.run("rejects t/b").says("is a formula's error").says("saved with no value").says(",b,,#DIV/0!");
    assert_eq!(sandbox.fix("t/b", "--row 2 --replace ,b,,2.5")["totals"][0]["sum"], "3.50");
    assert_eq!(sandbox.command("raw t/b").output().unwrap().stdout, gzip(&bytes));
    let status = sandbox.import("cut.xlsx", &bytes[..bytes.len() / 2], "", 3);
    assert!(failed_gates(&status).contains(&"intact"));
}

#[test]
fn one_of_several_sheets_must_be_named() {
    let bytes = workbook(&[("Notes", &["hello"]), ("Holdings", &["name|amount", "a|><v>1.5</v>"])], "");
    let sandbox = Sandbox::with(CONTRACT);
    sandbox.write("b.xlsx", bytes);
    sandbox.run("check b.xlsx --contract c.toml").exits(2).says("several sheets: Notes, Holdings");
    sandbox.run("init b.xlsx --sheet Holding").exits(3).says("did you mean \"Holdings\"");
    sandbox.run("init b.xlsx --sheet holdings --output d.toml").exits(0);
    assert_eq!(sandbox.json("check b.xlsx --contract d.toml", 0)["totals"][0]["sum"], "1.50");
}
