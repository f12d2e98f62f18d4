//! `diff`.

use crate::cli::out::{BOLD, Out, PLAIN};
use crate::cli::parsers::parsed;
use crate::cli::show;
use crate::cli::table::{TextTable, left, right};
use crate::model::BatchRef;
use crate::ops::Desk;
use crate::release::push_json_text;
use crate::revision::{Difference, RowDifference};
use crate::support::{Result, count};
use serde_json::json;
use std::io::Write;

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A batch, with @N or @vN
    #[arg(value_parser = parsed::<BatchRef>)]
    a: BatchRef,
    /// Another revision of it, or another batch
    #[arg(value_parser = parsed::<BatchRef>)]
    b: BatchRef,
    /// Shows only the counts and the money
    #[arg(long)]
    summary: bool,
}

pub fn diff(args: &DiffArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let difference = match (args.summary, out.is_json) {
        (true, _) => desk.diff_summary(&args.a, &args.b),
        (false, true) => list_as_json(args, desk, out.stream()),
        (false, false) => list_as_table(args, desk, out.stream()),
    }?;

    if out.is_json {
        let mut summary = json!(difference);
        summary["from"] = args.a.to_string().into();
        summary["to"] = args.b.to_string().into();
        out.json(&summary);
        return Ok(());
    }

    let counts = format!(
        ": {} added · {} removed · {} changed",
        count(difference.added),
        count(difference.removed),
        count(difference.changed)
    );
    out.styled(&[(BOLD, &format!("{} → {}", args.a, args.b)), (PLAIN, &counts)]);
    difference.columns_added.iter().for_each(|name| out.field("new column", name));
    difference.columns_removed.iter().for_each(|name| out.field("lost column", name));
    show::impact(out, "accepted", &difference.impact);
    Ok(())
}

fn list_as_table(args: &DiffArgs, desk: &Desk, stream: &mut (dyn Write + Send)) -> Result<Difference> {
    let mut table = TextTable::new(stream, &[left("change"), right("row"), left("key"), left("what")]);
    let mut cells: [String; 4] = Default::default();
    let difference = desk.diff(&args.a, &args.b, |it| {
        cells.iter_mut().for_each(String::clear);
        let [change, row, key, what] = &mut cells;
        change.push_str(it.change);
        row.push_str(itoa::Buffer::new().format(it.after.or(it.before).map_or(0, |(row, _)| row)));
        key.push_str(&it.key);
        it.write_description(what);
        table.row(&cells)
    })?;
    table.finish()?;
    Ok(difference)
}

fn list_as_json(args: &DiffArgs, desk: &Desk, stream: &mut (dyn Write + Send)) -> Result<Difference> {
    let mut line = String::new();
    desk.diff(&args.a, &args.b, |row| {
        line.clear();
        write_json_line(row, &mut line);
        Ok(stream.write_all(line.as_bytes())?)
    })
}

/// What serde gives, in a third of the time, since only users' texts are searched for what to escape.
fn write_json_line(row: &RowDifference, out: &mut String) {
    out.push_str(r#"{"change":""#);
    out.push_str(row.change);
    out.push_str(r#"","key":"#);
    push_json_text(&row.key, out);
    for (name, version) in [(r#","before":"#, row.before), (r#","after":"#, row.after)] {
        out.push_str(name);
        let Some((number, state)) = version else {
            out.push_str("null");
            continue;
        };
        out.push('[');
        out.push_str(itoa::Buffer::new().format(number));
        out.push_str(",\"");
        out.push_str(state.name());
        out.push_str("\"]");
    }

    out.push_str(r#","cells":["#);
    for (at, cell) in row.cells.iter().enumerate() {
        if at > 0 {
            out.push(',');
        }
        out.push_str(r#"{"column":"#);
        push_json_text(&cell.column, out);
        out.push_str(r#","before":"#);
        push_json_text(&cell.before, out);
        out.push_str(r#","after":"#);
        push_json_text(&cell.after, out);
        out.push('}');
    }
    out.push_str("]}\n");
}

#[test]
fn a_line_is_what_serde_gives() {
    use crate::model::RowState::{Accepted, Quarantined};
    let cell =
        |after: &str| crate::revision::CellChange { column: "q\"ty".into(), after: after.into(), before: "é".into() };
    for (before, cells) in [(None, vec![]), (Some((7, Quarantined)), vec![cell("a\\b\n\u{1}"), cell("")])] {
        let row = RowDifference { change: "changed", key: "id=\t1".into(), before, after: Some((12, Accepted)), cells };
        let mut line = String::new();
        write_json_line(&row, &mut line);
        assert_eq!(line, crate::cli::out::json_line(&row));
    }
}
